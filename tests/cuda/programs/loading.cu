// Libraries of kernels, and the copies that came with CUDA 12 and 13.
#include <cstdio>
#include <cuda.h>

#define SHOW(...) (printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__)), cudaGetLastError())

static const char ptx[] = R"(.version 7.0
.target sm_75
.address_size 64
.visible .global .align 4 .u32 term = 40;
.visible .entry add(.param .u64 sum) {
    .reg .b64 %address;
    .reg .b32 %term;
    ld.param.u64 %address, [sum];
    ld.global.u32 %term, [term];
    red.add.u32 [%address], %term;
    ret;
})";

__global__ void twice(int *x) { *x *= 2; }

static int *x, *y;
static int value(const int *device) {
    int found = -1;
    cudaDeviceSynchronize();
    cudaMemcpy(&found, device, sizeof found, cudaMemcpyDefault);
    return found;
}

static void load() {
    cudaLibrary_t library;
    cudaKernel_t kernel;
    cudaFunction_t function;
    cudaFuncAttributes attributes;
    unsigned count = 0;
    size_t size = 0;
    void *term, *arguments[] = {&x};
    SHOW(cudaLibraryLoadData(&library, ptx, nullptr, nullptr, 0, nullptr, nullptr, 0));
    SHOW(cudaLibraryGetKernelCount(&count, library)), SHOW(count), SHOW(cudaLibraryGetKernel(&kernel, library, "absent"));
    SHOW(cudaLibraryGetKernel(&kernel, library, "add")), SHOW(cudaLaunchKernel((void *)kernel, 1, 2, arguments, 0, 0)), SHOW(value(x));
    SHOW(cudaKernelSetAttributeForDevice(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000, 0));
    SHOW(cudaFuncGetAttributes(&attributes, (void *)kernel)), SHOW(attributes.maxDynamicSharedSizeBytes);
    SHOW(cudaLibraryGetGlobal(&term, &size, library, "term")), SHOW(size), SHOW(value((int *)term)), SHOW(cudaLibraryUnload(library));
    SHOW(cudaGetKernel(&kernel, twice)), SHOW(cudaLaunchKernel((void *)kernel, 1, 1, arguments, 0, 0)), SHOW(value(x));
    SHOW(cudaGetFuncBySymbol(&function, (void *)twice)), SHOW(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, 0, arguments, nullptr)), SHOW(value(x));
}

static void copy() {
    cudaStream_t stream;
    int device = -1, host[] = {5, 6};
    cudaStreamCreate(&stream);
    SHOW(cudaStreamGetDevice(stream, &device)), SHOW(device);
    void *to[] = {y, y + 3};
    const void *from[] = {host, x};
    size_t sizes[] = {8, 4}, first_copies[] = {0, 1};
    cudaMemcpyAttributes attributes[] = {{cudaMemcpySrcAccessOrderDuringApiCall}, {cudaMemcpySrcAccessOrderStream}, {}};
    SHOW(cudaMemcpyBatchAsync(to, from, sizes, 2, attributes, first_copies, 2, stream)), host[1] = 0, SHOW(value(y + 1)), SHOW(value(y + 3));
    SHOW(cudaMemcpyBatchAsync(to, from, sizes, 2, attributes, first_copies, 2, nullptr));
    SHOW(cudaMemcpyBatchAsync(to, from, sizes, 2, attributes + 2, first_copies, 1, stream));
    SHOW(cudaMemcpyBatchAsync(to, from, sizes, 2, attributes, first_copies + 1, 1, stream));
    cudaMemcpy3DPeerParms volume = {};
    volume.srcPtr = make_cudaPitchedPtr(y, 8, 8, 2), volume.dstPtr = make_cudaPitchedPtr(x, 4, 4, 2);
    volume.srcPos = make_cudaPos(4, 0, 0), volume.extent = make_cudaExtent(4, 2, 1);
    SHOW(cudaMemcpy3DPeer(&volume)), SHOW(value(x)), SHOW(value(x + 1));
    volume.dstDevice = 9, SHOW(cudaMemcpy3DPeerAsync(&volume, stream));
}

int main() {
    cudaMalloc(&x, 16), cudaMalloc(&y, 16), cudaMemset(x, 0, 16);
    load(), copy();
    SHOW(cudaChannelFormatKindSignedNormalized16X4), SHOW(cudaChannelFormatKindUnsignedNormalized1010102);
    SHOW(cudaResViewFormatFloat4), SHOW(cudaResViewFormatUnsignedBlockCompressed7), SHOW(cudaJitCacheMode), SHOW(cudaJitOverrideDirectiveValues);
}
