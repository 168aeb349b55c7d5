// Faults in kernels.
#include "scenario.cuh"

#include <cassert>

const unsigned ALL = 0xffffffff;

// ---- Addresses ----

__global__ void fill(int *out, int count) {
    if (threadIdx.x < count) out[threadIdx.x] = 1; //! global_overrun: out-of-bounds //! freed_argument: dangling-pointer //! host_argument: invalid-pointer //! null_argument: null-pointer
}
SCENARIO(global_overrun) { fill<<<1, 32>>>(zeros<int>(30), faulty ? 31 : 30); }
SCENARIO(freed_argument) {
    int *out = zeros<int>(32);
    if (faulty) cudaFree(out);
    fill<<<1, 32>>>(out, 32);
}
SCENARIO(host_argument) { fill<<<1, 32>>>(faulty ? new int[32] : zeros<int>(32), 32); }
SCENARIO(null_argument) { fill<<<1, 32>>>(faulty ? nullptr : zeros<int>(32), 32); }

struct View {
    int *data;
};
__global__ void follow(const View *views, int *out, int index) {
    *out = views[0].data[index]; //! nested_overrun: out-of-bounds
}
SCENARIO(nested_overrun) { follow<<<1, 1>>>(on_device(std::vector<View>{{zeros<int>(8)}}), zeros<int>(1), faulty ? 8 : 7); }

__global__ void stage(int *out) {
    extern __shared__ int cells[];
    cells[threadIdx.x] = threadIdx.x; //! shared_overrun: out-of-bounds
    __syncthreads();
    out[threadIdx.x] = cells[0];
}
SCENARIO(shared_overrun) { stage<<<1, 512, faulty ? 512 : 512 * sizeof(int)>>>(zeros<int>(512)); }

__device__ int counters[16];
__global__ void count(int bin) {
    int *bins = counters;
    atomicAdd(bins + bin, 1); //! variable_overrun: out-of-bounds
}
SCENARIO(variable_overrun) { count<<<1, 1>>>(faulty ? 16 : 15); }

__global__ void widen(const float *in, float4 *out) {
    *out = *(const float4 *)in; //! misaligned_vector: misaligned-access
}
SCENARIO(misaligned_vector) { widen<<<1, 1>>>(zeros<float>(8) + (faulty ? 1 : 4), zeros<float4>(1)); }

// ---- The heap ----

__device__ int *kept;
__global__ void allocate(int count) { kept = (int *)malloc(count * sizeof(int)); }
__global__ void release() {
    free(kept); //! heap_double_free: cuda-invalid-free
}
__global__ void touch(int index) {
    kept[index] = 1; //! heap_overrun: out-of-bounds //! heap_use_after_free: dangling-pointer
}
SCENARIO(heap_overrun) {
    allocate<<<1, 1>>>(10);
    touch<<<1, 1>>>(faulty ? 10 : 9);
}
SCENARIO(heap_use_after_free) {
    allocate<<<1, 1>>>(10);
    if (faulty) release<<<1, 1>>>();
    touch<<<1, 1>>>(0);
}
SCENARIO(heap_double_free) {
    allocate<<<1, 1>>>(10);
    release<<<1, 1>>>();
    if (faulty) release<<<1, 1>>>();
}

__global__ void use_briefly(int index) {
    int *cells = new int[10];
    cells[index] = 1; //! fresh_heap_overrun: out-of-bounds //! fresh_heap_underrun: out-of-bounds
    kept = cells;
}
SCENARIO(fresh_heap_overrun) { use_briefly<<<1, 1>>>(faulty ? 10 : 9); }
SCENARIO(fresh_heap_underrun) { use_briefly<<<1, 1>>>(faulty ? -1 : 0); }

__global__ void free_early(bool early) {
    int *cell = (int *)malloc(sizeof *cell);
    if (early) free(cell);
    *(volatile int *)cell = 1; //! fresh_use_after_free: dangling-pointer
    if (!early) free(cell);
}
SCENARIO(fresh_use_after_free) { free_early<<<1, 1>>>(faulty); }

__global__ void copy_last(int *out, bool early) {
    if (early) free(kept);
    *out = *kept; //! copy_after_free: dangling-pointer
}
SCENARIO(copy_after_free) {
    use_briefly<<<1, 1>>>(0);
    copy_last<<<1, 1>>>(zeros<int>(1), faulty);
}

// ---- Uninitialised memory ----

__global__ void increment(int *data) {
    data[threadIdx.x] += 1; //! never_written: uninitialised-store //! partly_copied: uninitialised-store
}
SCENARIO(never_written) {
    int *data;
    cudaMalloc(&data, 32 * sizeof *data);
    if (!faulty) cudaMemset(data, 0, 32 * sizeof *data);
    increment<<<1, 32>>>(data);
}
SCENARIO(partly_copied) {
    int *data, values[32] = {};
    cudaMalloc(&data, sizeof values);
    cudaMemcpy(data, values, faulty ? 32 : sizeof values, cudaMemcpyHostToDevice);
    increment<<<1, 32>>>(data);
}

// ---- Races ----

__global__ void mirror(int *out, bool wait) {
    __shared__ int cells[64];
    if (threadIdx.x < 32) cells[threadIdx.x] = threadIdx.x;
    if (wait) __syncthreads();
    if (threadIdx.x >= 32) out[threadIdx.x] = cells[63 - threadIdx.x]; //! missing_syncthreads: data-race
}
SCENARIO(missing_syncthreads) { mirror<<<1, 64>>>(zeros<int>(64), !faulty); }

__global__ void rotate(int *out, bool wait) {
    __shared__ volatile int cells[32];
    cells[threadIdx.x] = threadIdx.x;
    __syncthreads();
    int before = cells[threadIdx.x / 2];
    if (wait) __syncwarp();
    cells[threadIdx.x] = before + 1; //! missing_syncwarp: data-race
    out[threadIdx.x] = before;
}
SCENARIO(missing_syncwarp) { rotate<<<1, 32>>>(zeros<int>(32), !faulty); }

__global__ void elect(int *out, unsigned candidates) {
    __shared__ int winner;
    if (threadIdx.x < candidates) winner = threadIdx.x; //! two_writers: data-race
    __syncthreads();
    out[threadIdx.x] = winner;
}
SCENARIO(two_writers) { elect<<<1, 64>>>(zeros<int>(64), faulty ? 64 : 1); }

__global__ void scale(float *__restrict__ out, const float *__restrict__ in) {
    out[threadIdx.x] = 2 * in[threadIdx.x]; //! restrict_in_place: restrict-violation
}
SCENARIO(restrict_in_place) {
    float *data = zeros<float>(16);
    scale<<<1, 8>>>(data, faulty ? data : data + 8);
}

// ---- Barriers and warps ----

__global__ void split(int *out, unsigned boundary) {
    if (threadIdx.x < boundary) {
        __syncthreads(); //! divergent_syncthreads: barrier-divergence
        out[threadIdx.x] = 1;
    }
    out[32 + threadIdx.x] = __syncthreads_count(1);
}
SCENARIO(divergent_syncthreads) { split<<<1, 32>>>(zeros<int>(64), faulty ? 16 : 32); }

__global__ void detour(int *out, unsigned boundary) {
    if (threadIdx.x < boundary) __syncthreads(); //! skipped_in_a_warp: barrier-divergence //! skipped_by_a_warp: barrier-divergence
    out[threadIdx.x] = 1;
}
SCENARIO(skipped_in_a_warp) { detour<<<1, 32>>>(zeros<int>(32), faulty ? 16 : 32); }
SCENARIO(skipped_by_a_warp) { detour<<<1, 64>>>(zeros<int>(64), faulty ? 32 : 64); }

// Threads that leave the kernel may miss barriers.
__global__ void stride(const int *in, int *out, unsigned count) {
    if (threadIdx.x >= 20) return;
    int sum = 0;
    for (unsigned i = threadIdx.x; i < count; i += 20) {
        sum += in[i];
        __syncthreads(); //! uneven_loop: barrier-divergence
    }
    out[threadIdx.x] = sum;
}
SCENARIO(uneven_loop) { stride<<<1, 32>>>(zeros<int>(60), zeros<int>(32), faulty ? 50 : 60); }

__global__ void gather(int *out, unsigned mask) {
    if (threadIdx.x <= 16) {
        __syncwarp(mask); //! lane_outside_mask: warp-mask
        out[threadIdx.x] = 1;
    }
}
SCENARIO(lane_outside_mask) { gather<<<1, 32>>>(zeros<int>(32), faulty ? 0xffff : 0x1ffff); }

__global__ void vote(int *out, unsigned mask) {
    if (threadIdx.x < 16) out[threadIdx.x] = __ballot_sync(mask, 1); //! lanes_never_arrive: warp-divergence
    __syncthreads();
}
SCENARIO(lanes_never_arrive) { vote<<<1, 32>>>(zeros<int>(32), faulty ? ALL : 0xffff); }

__global__ void bypass(int *out, unsigned mask) {
    int value = 0;
    if (threadIdx.x < 16) value = __shfl_sync(mask, threadIdx.x, 1); //! lanes_step_around: warp-divergence
    out[threadIdx.x] = value;
}
SCENARIO(lanes_step_around) { bypass<<<1, 32>>>(zeros<int>(32), faulty ? ALL : 0xffff); }

__global__ void borrow(int *out, int source, int width) {
    if (threadIdx.x >= 16) return;
    int value = __shfl_sync(0xffff, threadIdx.x, source, width); //! odd_width: warp-width
    out[threadIdx.x] = value; //! absent_source: uninitialised-store
}
SCENARIO(absent_source) { borrow<<<1, 32>>>(zeros<int>(32), faulty ? 20 : 2, 32); }
SCENARIO(odd_width) { borrow<<<1, 32>>>(zeros<int>(32), 0, faulty ? 12 : 8); }

// ---- Arithmetic and control ----

__global__ void insist(int value) {
    assert(value > 0); //! failed_assertion: assertion-failed
}
SCENARIO(failed_assertion) { insist<<<1, 4>>>(faulty ? 0 : 1); }

__global__ void low_bits(unsigned *out, int count) {
    *out = (1U << count) - 1; //! shift_by_width: shift-out-of-range
}
SCENARIO(shift_by_width) { low_bits<<<1, 1>>>(zeros<unsigned>(1), faulty ? 32 : 31); }

__device__ int steps(unsigned n) {
    return n == 1 ? 0 : 1 + steps(n % 2 ? 3 * n + 1 : n / 2); //! endless_recursion: stack-overflow
}
__global__ void collatz(int *out, unsigned start) { *out = steps(start); }
SCENARIO(endless_recursion) { collatz<<<1, 1>>>(zeros<int>(1), faulty ? 0 : 7); }

__device__ int successor(int x) { return x + 1; }
__device__ int (*device_successor)(int) = successor;
int host_successor(int x) { return x + 1; }
__global__ void call(int *out, int (*function)(int)) {
    *out = function(1); //! host_function: invalid-function-pointer
}
SCENARIO(host_function) {
    int (*function)(int) = host_successor;
    if (!faulty) cudaMemcpyFromSymbol(&function, device_successor, sizeof function);
    call<<<1, 1>>>(zeros<int>(1), function);
}

// ---- Textures and surfaces ----

cudaResourceDesc square(bool filled) {
    cudaResourceDesc resource = {};
    cudaChannelFormatDesc channels = cudaCreateChannelDesc<int>();
    cudaMallocArray(&resource.res.array.array, &channels, 4, 4, cudaArraySurfaceLoadStore);
    int texels[16] = {};
    if (filled) cudaMemcpy2DToArray(resource.res.array.array, 0, 0, texels, 16, 16, 4, cudaMemcpyHostToDevice);
    return resource;
}
cudaTextureObject_t texture_of(cudaResourceDesc resource) {
    cudaTextureObject_t object;
    cudaTextureDesc sampling = {};
    cudaCreateTextureObject(&object, &resource, &sampling, NULL);
    return object;
}

template <class T> __global__ void fetch(cudaTextureObject_t texture, T *out) {
    T texel = tex2D<T>(texture, 0.5f, 0.5f); //! destroyed_texture: invalid-texture //! freed_array: invalid-texture //! wrong_texel_type: image-read-type
    *out = texel + 1; //! unfilled_array: uninitialised-store
}
SCENARIO(destroyed_texture) {
    cudaTextureObject_t texture = texture_of(square(true));
    if (faulty) cudaDestroyTextureObject(texture);
    fetch<<<1, 1>>>(texture, zeros<int>(1));
}
SCENARIO(freed_array) {
    cudaResourceDesc resource = square(true);
    cudaTextureObject_t texture = texture_of(resource);
    if (faulty) cudaFreeArray(resource.res.array.array);
    fetch<<<1, 1>>>(texture, zeros<int>(1));
}
SCENARIO(wrong_texel_type) {
    if (faulty)
        fetch<<<1, 1>>>(texture_of(square(true)), zeros<float>(1));
    else
        fetch<<<1, 1>>>(texture_of(square(true)), zeros<unsigned>(1));
}
SCENARIO(unfilled_array) { fetch<<<1, 1>>>(texture_of(square(!faulty)), zeros<int>(1)); }

__global__ void fetch_by_index(cudaTextureObject_t texture, int *out) {
    *out = tex1Dfetch<int>(texture, 1); //! wrong_geometry: texture-geometry
}
SCENARIO(wrong_geometry) {
    cudaResourceDesc linear = {cudaResourceTypeLinear};
    linear.res.linear = {zeros<int>(4), cudaCreateChannelDesc<int>(), 16};
    fetch_by_index<<<1, 1>>>(texture_of(faulty ? square(true) : linear), zeros<int>(1));
}

__global__ void plot(cudaSurfaceObject_t surface, int x, int y) {
    surf2Dwrite(7, surface, x, y); //! surface_overrun: surface-out-of-bounds //! surface_x_in_texels: misaligned-access
}
cudaSurfaceObject_t canvas() {
    cudaResourceDesc resource = square(true);
    cudaSurfaceObject_t surface;
    cudaCreateSurfaceObject(&surface, &resource);
    return surface;
}
SCENARIO(surface_overrun) { plot<<<1, 1>>>(canvas(), 0, faulty ? 4 : 3); }
SCENARIO(surface_x_in_texels) { plot<<<1, 1>>>(canvas(), faulty ? 3 : 12, 0); }

// ---- Polling ----

__global__ void take_turns(int *lock, bool forgetful) {
    while (atomicCAS(lock, 0, 1) != 0) continue; //! unreleased_lock: endless-wait
    if (!forgetful || threadIdx.x != 5) atomicExch(lock, 0);
}
SCENARIO(unreleased_lock) { take_turns<<<2, 64>>>(zeros<int>(1), faulty); }

// Lane 0 waits for the next warp while the rest of its own wait for it.
__global__ void hand_over(int sender) {
    __shared__ int ready;
    if (threadIdx.x == 0) ready = 0;
    __syncthreads();
    if (threadIdx.x == sender) atomicExch(&ready, 1);
    for (bool seen = threadIdx.x != 0; !seen;)
        if (atomicOr(&ready, 0)) seen = true; //! absent_sender: endless-wait
    __syncwarp();
}
SCENARIO(absent_sender) { hand_over<<<1, 64>>>(faulty ? 64 : 63); }

// A volatile flag is a signal, and what it announces still needs its fence.
template <class Flag> __global__ void announce(volatile Flag *flag, int *data, bool fenced) {
    if (threadIdx.x == 32) {
        data[0] = 1;
        if (fenced) __threadfence();
        *flag = 1;
    } else if (threadIdx.x == 0) {
        while (!*flag) continue;
        __threadfence();
        data[1] = data[0]; //! unfenced_flag: data-race
    }
}
SCENARIO(unfenced_flag) {
    announce<<<1, 64>>>(zeros<int>(1), zeros<int>(2), !faulty);
    announce<<<1, 64>>>((bool *)zeros<char>(1), zeros<int>(2), true);
}

// These loops end with no help.
__global__ void give_up(volatile int *cells, bool patient) {
    for (int tries = 0; tries < 5000 && !cells[0]; tries++) continue;
    for (long long start = clock64(); !cells[0] && clock64() - start < 5000000;) continue;
    while (cells[1] < 5000) cells[1] = cells[1] + 1;
    __shared__ volatile int again;
    __shared__ int rounds;
    again = 1, rounds = 0;
    do {
        again = ++rounds < 5000;
        __syncthreads();
    } while (again);
    if (patient)
        while (!cells[0]) continue; //! unset_flag: endless-wait
}
SCENARIO(unset_flag) { give_up<<<1, 1>>>(zeros<int>(2), faulty); }

#ifdef __ASSAY__ // nvcc refuses it
__global__ void hoard(int *out) {
    __shared__ int cells[12289];
    cells[0] = 1;
    *out = cells[0];
}
SCENARIO(static_shared) { (faulty ? hoard : stage)<<<1, 1, faulty ? 0 : 4>>>(zeros<int>(1)); } //! static_shared: cuda-launch-configuration
#endif

// ---- Limits ----

__global__ void overwrite(int *out) {
    *out = 1; //! read_only_registration: write-to-read-only
}
SCENARIO(read_only_registration) {
    alignas(4096) static const int protected_page[1024] = {1};
    static int variable;
    int *target = faulty ? const_cast<int *>(protected_page) : &variable;
    OK(cudaHostRegister(target, sizeof *target, faulty ? cudaHostRegisterReadOnly : 0));
    overwrite<<<1, 1>>>(target);
}

__device__ int triangle(int n) {
    return n ? n + triangle(n - 1) : 0; //! small_stack: stack-overflow
}
__global__ void add_up(int *out) { *out = triangle(300); }
SCENARIO(small_stack) {
    cudaDeviceSetLimit(cudaLimitStackSize, faulty ? 2048 : 16384);
    add_up<<<1, 1>>>(zeros<int>(1));
}

#define EIGHT_TIMES(...) __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__
__global__ void list(bool one_more) {
    if (one_more) printf(EIGHT_TIMES("%d%d%d%d") "%d\n" EIGHT_TIMES(, 1, 2, 3, 4), 5); //! many_arguments: printf-format
    printf(EIGHT_TIMES("%d%d%d%d") "\n" EIGHT_TIMES(, 1, 2, 3, 4));
}
SCENARIO(many_arguments) { list<<<1, 1>>>(faulty); }

__global__ void chatter() {
    printf("."); //! unflushed_output: printf-buffer-full
}
SCENARIO(unflushed_output) {
    chatter<<<4, 1024>>>();
    if (!faulty) cudaDeviceSynchronize();
    chatter<<<1, 1>>>();
}

__global__ void first_texel(cudaTextureObject_t texture, int *out) {
    *out = tex1Dfetch<int>(texture, 0); //! empty_texture: invalid-texture
}
SCENARIO(empty_texture) {
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {zeros<int>(1), cudaCreateChannelDesc<int>(), faulty ? 1 : sizeof(int)};
    cudaTextureDesc sampling = {};
    cudaTextureObject_t texture;
    OK(cudaCreateTextureObject(&texture, &resource, &sampling, NULL));
    first_texel<<<1, 1>>>(texture, zeros<int>(1));
}

// The pointer that is overwritten has nothing to do with the one that its halves then make.
__global__ void replace_halves(int *old, unsigned low, unsigned high, int at) {
    union {
        int *pointer;
        unsigned halves[2];
    } both = {old};
    both.halves[0] = low, both.halves[1] = high;
    both.pointer[at] = 1; //! pointer_from_halves: out-of-bounds
}
SCENARIO(pointer_from_halves) {
    uintptr_t address = uintptr_t(zeros<int>(4));
    replace_halves<<<1, 1>>>(zeros<int>(1), unsigned(address), unsigned(address >> 32), faulty ? 4 : 3);
}

extern "C" __device__ void __assertfail(const void *, const void *, unsigned, const void *, size_t);
__global__ void abort_if(bool wanted) {
    if (wanted) __assertfail("not wanted", "", 0, "", 1); //! own_assertion: assertion-failed
}
SCENARIO(own_assertion) { abort_if<<<1, 1>>>(faulty); }
