#!/bin/bash
# The parts of the headers and the libraries that have no GPU's output to match.
. "$SOURCE/tests/harness.sh"

test_a_program_may_bring_its_own_half_operators() {
    cat >own.cu <<'END'
#include <cuda_fp4.h>
__device__ inline __half operator+(const __half &a, const __half &b) { return __hsub(a, b); }
__device__ inline __nv_bfloat162 operator*(__nv_bfloat162 a, __nv_bfloat162) { return a; }
static_assert(!__is_convertible(float, __half) && !__is_convertible(__nv_bfloat16, float), "");
__global__ void k() { printf("%g\n", __half2float(__float2half(5) + __float2half(3))); }
int main() { k<<<1, 1>>>(); }
END
    exits 0 assay cc -run own.cu -D__CUDA_NO_{HALF,HALF2,BFLOAT16,BFLOAT162}_OPERATORS__ -D__CUDA_NO_{HALF,BFLOAT16}_CONVERSIONS__
    prints 2
}

test_the_hosts_compilers_take_the_headers() {
    printf '#include <%s>\n' cuda.h cuda_runtime.h cuda_fp4.h cuComplex.h library_types.h nvml.h >all.c
    exits 0 assay env cc -Wall -Werror -c all.c
    exits 0 assay env c++ -Wall -Werror -c all.c
}

# As in the release builds of CMake, and in files that want their assertions all the same.
test_cccl_builds_without_assertions() {
    cat >release.cu <<'END'
#include <cuda/std/limits>
__global__ void unchecked() { assert(!"off"); }
#undef NDEBUG
#include <cassert>
__global__ void checked(int most) { assert(most < cuda::std::numeric_limits<int>::max()); }
int main(int count, char **) {
    unchecked<<<1, 1>>>(), checked<<<1, 1>>>(INT_MAX - 2 + count);
    assert(count < 3);
}
END
    exits 0 assay cc -O3 -DNDEBUG release.cu
    exits 0 assay run --werror ./a.out
    exits 1 assay run --json report.json ./a.out device
    holds report.json '[.findings[] | [.rule, .line]] == [["assertion-failed", 5]]'
    exits 134 ./a.out on host
    says "count < 3"
}

test_thrusts_headers_bring_what_they_do_in_cuda_13() {
    cat >brought.cu <<'END'
#include <stdio.h>
#include <thrust/device_ptr.h>
#include <thrust/system/cuda/detail/par.h>
int main() {
    (void)thrust::cuda::par;
    thrust::pair<int, int> ends(2, 9);
    thrust::counting_iterator<int> first(ends.first), last(ends.second);
    thrust::advance(first, 1);
    printf("%d\n", int(thrust::distance(first, last)));
}
END
    exits 0 assay cc -w -std=c++14 -Xcompiler -std=c++14 brought.cu -run
    prints 6
    exits 0 assay cc -w -std=c++14 -x c++ -c brought.cu
    exits 0 assay env c++ -x c++ -fsyntax-only brought.cu
}

test_thrusts_headers_bring_what_they_did_in_cuda_12() {
    cat >older.cu <<'END'
#include <thrust/device_ptr.h>
int main() {
    int values[] = {4, 9, 2};
    thrust::sort(thrust::host, values, values + 2, thrust::greater<int>());
    printf("%d\n", int(thrust::max_element(values, values + 3) - values));
}
END
    exits 0 assay cc -w older.cu -run
    prints 0
}

test_thrust_keeps_the_functors_of_cuda_12() {
    cat >older.cu <<'END'
#include <thrust/device_vector.h>
#ifdef OWN
namespace thrust { template <class, class> struct unary_function {}; }
#endif
struct twice : thrust::unary_function<int, int> {
    __device__ int operator()(int x) const { return 2 * x; }
};
int main() {
    thrust::device_vector<int> values(2, 3), chosen(std::initializer_list<int>{0, 1});
    thrust::transform_if(values.begin(), values.end(), chosen.begin(), values.begin(), twice(), thrust::identity<int>());
    printf("%d %d\n", int(values[0]), int(values[1]));
}
END
    exits 0 assay cc older.cu -run
    prints "3 6"
    exits 0 assay cc -DOWN -c older.cu
}

# The numbers are mpmath's.
test_the_runtimes_header_brings_utility() {
    cat >pairs.cpp <<'END'
#include <cuda_runtime.h>
#include <stdio.h>
int main() {
    for (int i : {3}) printf("%d\n", std::make_pair(1, std::move(i)).second);
}
END
    exits 0 assay env c++ -c pairs.cpp
    exits 0 assay cc -x cu -run pairs.cpp
    prints 3
}

test_cudas_own_math_works_on_both_sides() {
    cat >math.cu <<'END'
__host__ __device__ void show(float x) {
    float sine, cosine;
    sincospi(x, &sine, &cosine);
    printf("%.5f %.5f %.5f %.5f %.5f %.10g ", erfcinv(x), rsqrt(x), sine, cosine, erfcx(x), erfcx(800.0 * x));
}
__global__ void k() { show(0.25f); }
int main() { show(0.25f), k<<<1, 1>>>(), cudaDeviceSynchronize(), puts("end"); }
END
    exits 0 assay cc math.cu -run
    numbers="0.81342 2.00000 0.70711 0.70711 0.77035 0.002820912657"
    prints "$numbers $numbers end"
}

test_one_thread_of_a_group_calls_for_all() {
    cat >one.cu <<'END'
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__device__ int calls;
template <int N> struct Tile {
    __device__ int ticket() const {
        auto odd = cg::binary_partition<N>(cg::tiled_partition<N>(cg::this_thread_block()), threadIdx.x & 1);
        return cg::invoke_one_broadcast(odd, [](int first) { return atomicAdd(&calls, 1), first; }, threadIdx.x);
    }
};
__global__ void k() {
    int sum = __reduce_add_sync(~0U, Tile<8>().ticket());
    __syncthreads();
    cg::invoke_one(cg::this_thread_block(), [&] { printf("%d %d %d\n", sum, calls, cg::this_grid().dim_threads().x); });
}
int main() { k<<<1, 32>>>(); }
END
    exits 0 assay cc one.cu
    exits 0 assay run --werror ./a.out
    prints "400 8 32"
}

test_device_code_has_the_words_for_a_status() {
    cat >words.cu <<'END'
__global__ void k(cudaError_t status) { printf("%s: %s\n", cudaGetErrorName(status), cudaGetErrorString(status)); }
auto on_host = &cudaGetErrorString;
int main() {
    printf("%s, ", on_host(cudaSuccess));
    k<<<1, 1>>>(cudaErrorMemoryAllocation);
}
END
    exits 0 assay cc words.cu -run
    prints "no error, cudaErrorMemoryAllocation: out of memory"
}

test_a_program_can_tell_which_headers_it_has() {
    for pair in cuda.h:__cuda_cuda_h__ cuda_runtime.h:__DRIVER_TYPES_H__ cublas_v2.h:CUBLAS_V2_H_ cuda_fp16.h:__CUDA_FP16_H__; do
        printf '#include <%s>\n#ifndef %s\n#error\n#endif\n' "${pair%:*}" "${pair#*:}"
    done >marks.c
    exits 0 assay env cc -c marks.c
}

test_nvml_and_nvstd_function() {
    cat >ask.cu <<'END'
#include <nvfunctional>
#include <nvml.h>
__device__ int twice(int x) { return 2 * x; }
__global__ void k(int base) {
    nvstd::function<int(int)> first = twice, second = [=](int x) { return base + x; }, copy = second;
    printf("%d\n", copy(first(3)));
}
int main() {
    nvmlDevice_t device;
    char name[NVML_DEVICE_NAME_BUFFER_SIZE], bus[16];
    unsigned celsius = 9;
    cudaDeviceGetPCIBusId(bus, sizeof bus, 0);
    printf("%s, ", nvmlErrorString(nvmlDeviceGetHandleByIndex(0, &device)));
    if (nvmlInit() || nvmlDeviceGetHandleByPciBusId(bus, &device) || nvmlDeviceGetName(device, name, sizeof name) ||
        nvmlDeviceGetTemperature(device, NVML_TEMPERATURE_GPU, &celsius))
        return 1;
    printf("%s, %u, %s, ", name, celsius, nvmlErrorString(nvmlDeviceGetName(device, bus, 3)));
    k<<<1, 1>>>(10);
}
END
    exits 0 assay cc -run ask.cu -lnvidia-ml
    prints "Uninitialized, assay checked device, 0, Insufficient Size, 16"
    is_silent
}

test_nvtx_marks_nothing_and_the_driver_names_the_device() {
    cat >marks.c <<'END'
#include <cuda.h>
#include <nvToolsExt.h>
#include <nvtx3/nvToolsExtCudaRt.h>
#include <stdio.h>
int main(int count, char **words) {
    char name[30];
    nvtxRangePushA("range");
    if (cuInit(0) || cuDeviceGetName(name, sizeof name, 0)) return 1;
    nvtxRangePop();
    puts(name);
    return count > 1 && cuGreenCtxDestroy(0);
}
END
    exits 0 assay cc -run marks.c -lnvToolsExt -lcuda
    prints "assay checked device"
    exits 2 assay run ./a.out absent
    says "cuGreenCtxDestroy: assay does not support this part of the driver API"
}

# As CUTLASS reaches the driver without linking to it.
test_the_drivers_functions_have_types_by_version() {
    cat >typed.c <<'END'
#include <cudaTypedefs.h>
#include <cuda_runtime.h>
#include <stdio.h>
#define FIND(name, version) ((PFN_##name##_v##version)find(#name, version))
static void *find(const char *name, unsigned version) {
    void *function = NULL;
    cudaGetDriverEntryPointByVersion(name, &function, version, cudaEnableDefault, NULL);
    return function;
}
int main(int count, char **words) {
    CUcontext context;
    CUdeviceptr memory;
    int value = 0;
    if (FIND(cuInit, 2000)(0) || FIND(cuCtxCreate, 3020)(&context, 0, 0) || FIND(cuMemAlloc, 3020)(&memory, 4) ||
        FIND(cuMemsetD32, 3020)(memory, 7, 1) || FIND(cuMemcpyDtoH, 3020)(&value, memory, 4))
        return 1;
    printf("%d\n", value);
    return count > 1 && FIND(cuTensorMapReplaceAddress, 12000)(NULL, NULL);
}
END
    exits 0 assay cc -run typed.c
    prints 7
    exits 2 assay run ./a.out absent
    says "cuTensorMapReplaceAddress: assay does not support"
}

test_what_is_absent_fails_by_name_when_it_is_called() {
    cat >absent.cu <<'END'
__global__ void slanted(cudaTextureObject_t texture) { printf("%g", tex2DGrad<float>(texture, 0, 0, {1, 0}, {0, 9})); }
int main(int count, char **) {
    cudaIpcMemHandle_t handle;
    cudaResourceDesc resource = {cudaResourceTypeArray};
    cudaTextureDesc sampling = {.maxAnisotropy = 4};
    cudaChannelFormatDesc channels = cudaCreateChannelDesc<float>();
    cudaTextureObject_t texture;
    if (count == 1) return 0;
    cudaMallocArray(&resource.res.array.array, &channels, 4, 4);
    cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
    cudaIpcGetMemHandle(&handle, &handle);
    slanted<<<1, 1>>>(texture);
}
END
    exits 0 assay cc absent.cu
    exits 0 assay run ./a.out
    exits 2 assay run ./a.out call
    says "cudaIpcGetMemHandle: assay does not support sharing between processes"
    says "assay does not support anisotropic filtering"
}

test_each_level_and_gathered_texel_is_checked() {
    cat >levels.cu <<'END'
__global__ void fetch(cudaTextureObject_t texture, float level) {
    if (tex2DLod<float>(texture, 0.5f, 0.5f, level) > 0) printf("?");
}
__global__ void gather(cudaTextureObject_t texture) {
    float4 four = tex2Dgather<float4>(texture, 0.5f, 0.5f);
    if (four.w > 0) printf("?");
    if (four.x > 0) printf("?");
}
int main() {
    cudaResourceDesc resource = {cudaResourceTypeMipmappedArray};
    cudaTextureDesc sampling = {.normalizedCoords = 1, .mipmapFilterMode = cudaFilterModeLinear, .maxMipmapLevelClamp = 1};
    cudaChannelFormatDesc channels = cudaCreateChannelDesc<float>();
    cudaTextureObject_t texture;
    cudaArray_t level;
    float zeros[2] = {};
    cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &channels, {2, 2, 0}, 2);
    cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
    cudaGetMipmappedArrayLevel(&level, resource.res.mipmap.mipmap, 0);
    cudaMemcpy2DToArray(level, 0, 0, zeros, 8, 8, 1, cudaMemcpyHostToDevice);
    gather<<<1, 1>>>(texture);
    cudaMemcpy2DToArray(level, 0, 1, zeros, 8, 8, 1, cudaMemcpyHostToDevice);
    fetch<<<1, 1>>>(texture, 0);
    fetch<<<1, 1>>>(texture, 0.25f);
}
END
    exits 0 assay cc levels.cu
    exits 1 assay run --json report.json ./a.out
    holds report.json '[.findings[] | [.rule, .line, .count]] | sort == [["uninitialised-branch", 2, 1], ["uninitialised-branch", 7, 1]]'
}

test_a_shared_variable_of_a_template_keeps_its_name() {
    cat >named.cu <<'END'
template <class T, int size> __global__ void k(const T *, size_t at) {
    __shared__ T _partial_sums[size];
    _partial_sums[at] = 1;
}
int main() { k<float, 4><<<1, 1>>>(nullptr, 4); }
END
    exits 0 assay cc -run named.cu
    says "of \`_partial_sums\` (shared)"
}

run_tests
