#!/bin/bash
# `assay cc` as a stand-in for nvcc.
. "$SOURCE/tests/harness.sh"

test_a_makefile_with_separate_compilation() {
    mkdir -p "my project/include" && cd "my project" || return
    echo '#define SCALE 3' >include/scale.h
    printf '#include "scale.h"\n__device__ int scale(int x) { return x * SCALE; }\n' >scale.cu
    cat >library.cu <<'END'
__device__ int offset = 100;
static __device__ int own = 1;
static __global__ void touch() { own += 10; }
__device__ int scale(int x);
__device__ int transform(int x) { return scale(x) + own; }
static int early = (touch<<<1, 1>>>(), 0);
void prepare() { touch<<<1, 1>>>(); }
END
    printf '\xef\xbb\xbf// caf\xe9\r\n' >kernels.cu
    sed 's/$/\r/' >>kernels.cu <<'END'
extern __device__ int offset;
static __device__ int own = 2000;
static __global__ void touch(){ own += 2000; }
__device__ int transform(int);
__global__ void apply(int *x) {
#ifdef __CUDA_ARCH__
    x[threadIdx.x] = transform(*x) + offset + own + BONUS * __CUDA_ARCH__;
#endif
}
void prepare();
extern "C" void launch(int *x) { prepare(); touch<<<1, 1>>>(); apply<<<1, 1>>>(x); }
END
    cat >main.c <<'END'
#include <cuda_runtime_api.h>
#include <math.h>
#include <stdio.h>
void launch(int *x);
int main(int count, char **arguments) {
    int *x;
    cudaMallocManaged((void **)&x, sizeof *x, cudaMemAttachGlobal);
    *x = (int)sqrt(4 * count * count);
    launch(x);
    cudaDeviceSynchronize();
    printf("%d\n", *x);
}
END
    cat >Makefile <<'END'
FLAGS = -O2 -g -m64 -std=c++14 -gencode arch=compute_60,code=sm_60 -arch=sm_80 -Xcompiler -Wall,-fPIC -lineinfo
app: main.o kernels.o library.a
	$(NVCC) $(FLAGS) -o $@ $^ -L. -lcudart -lm
library.a: library.o scale.o
	$(NVCC) -lib $^ -o $@
%.o: %.cu
	$(NVCC) $(FLAGS) -I include -DBONUS=100 -MD -MF $*.d -dc $< -o $@
main.o: main.c
	$(NVCC) -c $<
END
    exits 0 make NVCC="assay cc"
    grep -q scale.h scale.d || fail "no dependency on the header"
    exits 0 ./app
    prints 84127
    is_silent

    echo 'void prepare() {}' >prepare.cpp
    exits 1 assay cc main.o kernels.o prepare.cpp -o app
    says "kernels.cu:8:22: error: undefined device function \`transform(int)\`"
    [ ! -e app ] || fail "a program that cannot run was left behind"
}

test_a_cmake_project() {
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.18)
project(demo LANGUAGES CXX CUDA)
find_package(CUDAToolkit REQUIRED)
add_library(kernels STATIC kernels.cu standard.cu)
set_target_properties(kernels PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES "70;80" CUDA_STANDARD 14)
add_executable(app main.cpp)
target_link_libraries(app kernels CUDA::cudart)
END
    echo '__device__ long standard() { return __cplusplus; }' >standard.cu
    cat >kernels.cu <<'END'
__device__ long standard();
__global__ void show() { printf("%ld\n", standard()); }
void go() { show<<<1, 1>>>(); }
END
    printf '#include <cuda_runtime.h>\nvoid go();\nint main() { go(); return cudaDeviceSynchronize(); }\n' >main.cpp
    exits 0 cmake -B build --toolchain "$BUILD/lib/assay/cuda.cmake"
    exits 0 cmake --build build
    exits 0 build/app
    prints 201402
}

test_openmp_threads_share_the_device() {
    cat >threads.cu <<'END'
#include <omp.h>
__device__ int total;
__global__ void add(int amount) { atomicAdd(&total, amount); }
int main() {
#pragma omp parallel num_threads(3)
    add<<<1, 2>>>(omp_get_thread_num() + 1);
    int result;
    cudaMemcpyFromSymbol(&result, total, sizeof result);
    printf("%d\n", result);
}
END
    exits 0 assay cc -Xcompiler -fopenmp,-Wall,-Werror -c threads.cu
    exits 0 assay cc threads.o -lgomp -run
    prints 12
    is_silent
}

test_a_program_reports_on_its_own_without_its_source() {
    cat >fused.cu <<'END'
__global__ void residue(float x, float *out) {
    out[0] = x * x - 1.00048828125f;
    out[1] = 0;
}
int main() {
    float *out;
    cudaMallocManaged(&out, sizeof *out);
    residue << <1, 1 >> > (1.000244140625f, out);
    cudaDeviceSynchronize();
    printf("%a\n", *out);
}
END
    exits 0 assay cc -run fused.cu
    prints 0x1p-24
    exits 0 assay cc --fmad=false fused.cu
    rm fused.cu
    exits 0 ./a.out
    prints 0x0p+0
    says "fused.cu:3:12: error:"
    says "out[1] = 0;"
    says "thread (0, 0, 0)"
    says "cudaMallocManaged at fused.cu:7"
}

test_loops_that_wait_for_nobody_run_in_fast_code() {
    cat >graph.cu <<'END'
__managed__ int neighbours[64], distances[64], edges = 64, next;
__global__ void relax(int *improved) {
    for (int edge = threadIdx.x; edge < edges; edge += 16)
        if (atomicMin(&distances[neighbours[edge]], -1) > -1) atomicAdd(improved, 1);
    while (atomicAdd(&next, 1) < 100) atomicInc((unsigned *)improved, 1000);
}
int main() {
    int *improved;
    cudaMallocManaged(&improved, sizeof *improved);
    *improved = 0;
    relax<<<1, 16>>>(improved);
    cudaDeviceSynchronize();
    printf("%d\n", *improved);
}
END
    exits 0 assay cc graph.cu
    ASSAY_TIER=fast ASSAY_TRACE=1 exits 0 ./a.out
    prints 101
    says "fast code"
}

test_other_crashes_stay_crashes() {
    printf '#include <cuda_runtime_api.h>\nint main(void) { void *p; cudaMalloc(&p, 1); return *(volatile int *)8; }\n' >crash.c
    exits 0 assay cc crash.c
    exits 139 assay run ./a.out
}

test_what_is_unsupported_is_refused_by_name() {
    cat >rest.cu <<'END'
#include <cudnn.h>
__global__ void child() {}
__global__ void parent() { child<<<1, 1>>>(); }
END
    exits 1 assay cc -c rest.cu
    says "assay does not support cuDNN"
    says "dynamic parallelism"
    if grep -q sm_70 "$SCRATCH/err"; then fail "a message names an architecture that nobody asked for"; fi
    echo '#include <thrust/system/cuda/experimental/pinned_allocator.h>' >header.cu
    exits 1 assay cc -c header.cu
    says "today's Thrust, CUB, libcu++ and NVTX lack it"
    echo 'int main(void) { return cuSurfRefCreate(0); }' >driver.c
    exits 1 assay cc driver.c
    says "assay does not support this part of the driver API (\`cuSurfRefCreate\`)"
    exits 2 assay cc rest.cu -lcudnn
    says "assay does not support cuDNN"
}

test_valid_code_that_needs_more_is_not_blamed() {
    cat >more.cu <<'END'
#include <cooperative_groups.h>
__global__ void k(int4 *wide, void **pointer) {
    cooperative_groups::this_thread_block().barrier_arrive();
    atomicExch(wide, wide[1]);
    cudaMalloc(pointer, 4);
}
int flags(cudaFuncAttributes attributes) { return attributes.reserved0; }
END
    exits 1 assay cc -c more.cu
    for what in "this part of cooperative groups" "128-bit atomics" \
        "calls of the runtime API in device code" "this member of the runtime's types"; do
        says "assay does not support $what"
    done
    cat >late.cu <<'END'
__device__ int heavy(int n) {
    int table[1000];
    table[n % 1000] = n;
    return n ? heavy(n - 1) / 2 + table[n % 1000] : 0;
}
__global__ void descend(int *out) { *out = heavy(2000); }
int main() {
    int *out;
    cudaMalloc(&out, sizeof *out);
    cudaHostRegister(&out, sizeof out, cudaHostRegisterIoMemory);
    cudaDeviceSetLimit(cudaLimitStackSize, 500000);
    descend<<<1, 1>>>(out);
}
END
    exits 0 assay cc late.cu
    exits 2 assay run --json report.json ./a.out
    holds report.json '.findings == []'
    for what in "memory-mapped I/O" "recursion deeper than"; do
        says "assay does not support $what"
    done
}

# nvcc gives the same verdict on each.
test_the_room_for_parameters_and_constants() {
    cat >room.cu <<'END'
struct Bytes { char all[PARAMETER]; };
__global__ void k(char first, int *out, Bytes bytes) { *out = bytes.all[first]; }
__constant__ char bank[BANK];
__device__ const int on_device[20000] = {1};
extern const int on_host[20000];
const int on_host[20000] = {2};
END
    exits 0 assay cc -c -DPARAMETER=32748,BANK=65536 room.cu
    exits 1 assay cc -c -DPARAMETER=32749,BANK=65537 room.cu
    says "room.cu:2:1: error: the parameters of \`k(char, int*, Bytes)\` take 32765 bytes"
    says "__constant__ variables take 65537 bytes"
}

test_a_folder_may_come_with_its_quotes() {
    mkdir "my headers"
    touch "my headers/mine.h"
    echo '#include <mine.h>' >quoted.cu
    exits 0 assay cc '-I"my headers"' -c quoted.cu
}

test_outputs_go_where_nvcc_puts_them() {
    mkdir objects
    echo 'int main(int, char **words) { puts(words[2]); }' >main.cu
    exits 0 assay cc -c -MD -odir objects main.cu
    grep -q '^objects/main.o : ' objects/main.d || fail "the dependencies are not those of objects/main.o"
    exits 0 assay cc -M -odir objects main.cu
    shows "objects/main.o : "
    exits 0 assay cc -r objects/main.o -o whole.o
    exits 0 assay cc whole.o -o program -objtemp -run -run-args one,two
    prints two
    [ -x program ] || fail "the program has another name"
}

# nvcc 13.0 builds this too.
test_what_only_nvcc_accepts_is_mended() {
    mkdir "the headers"
    cat >"the headers/sum.h" <<'END'
#define UNROLL #pragma unroll // since it preprocesses first
struct Sum { float value = 1; __host__ __device__ float twice(); __device__ float &slot(); };
template <class T> struct Box { __device__ T lane(); template <int N> __device__ T at() { return N; } };
__global__ void k(int);
inline void launch() { k << <1, 1 >> > (4); }
END
    cat >dialect.cu <<'END'
#include "sum.h"
float Sum::twice() { return 2 * value; }
float &Sum::slot() { return (&value)[threadIdx.x]; }
template <class T> T Box<T>::lane() { return threadIdx.x; }
template <class T> __device__ T use(Box<T> box) { return box.at<3>() + box.lane(); }
void k(int count) {
    static __shared__ Sum sums[2];
    __shared__ alignas(16) char bytes[4];
    asm("add.f32 %0, %1, %2;" : "=f"(sums[1].slot()) : "f"(1.0f) "f"(-1.0f));
    UNROLL
    for (int i = 0; i < count; i++) sums[1].value += use(Box<int>());
    printf("%g %d\n", sums[1].twice(), int((size_t)bytes % 16));
    if (sums[0].value > 0) printf("?");
}
int main() { launch(); }
END
    exits 0 assay cc -I "the headers" dialect.cu
    exits 1 assay run --json report.json ./a.out
    shows "24 0"
    holds report.json '[.findings[] | [.rule, .line]] == [["uninitialised-branch", 13]]'
    says "\`sums\`"
}

test_a_call_that_reads_as_comparisons_is_mended() {
    cat >calls.cu <<'END'
template <class A, class B> struct Cast {
    template <int N> __device__ static int times(int a, int b) { return N * a * b; }
    static constexpr bool adds = true;
    template <int N> __device__ int plus(int a, int b = 0) {
        if constexpr (this->adds) return N + a + b;
    }
};
template <class T, int N> __global__ void k(Cast<T, T> *none) {
    Cast<T, T> cast;
    int product = Cast<T, Cast<T, T>>::times<N>(2, 5);
    int sum = cast.plus<N>(1), other = (&cast)->plus<N + 0>(2, 0);
    printf("%d %d %d\n", product, sum, other);
}
int main() { k<int, 3><<<1, 1>>>(nullptr); }
END
    exits 0 assay cc -c calls.cu -o calls.obj
    exits 0 assay cc calls.obj -run
    prints "30 4 5"
}

test_a_register_may_have_one_percent_sign() {
    cat >lanes.cu <<'END'
#define LANE(to) asm("mov.u32 %0, %laneid;" : "=r"(to))
__global__ void k(unsigned four) {
    unsigned lane, sum;
    LANE(lane);
    asm volatile("{ .reg .u32 %own, %%other;\n\t"
                 "mov.u32 %own, %tid.x; mov.u32 %%other, %ntid.x;" // 100 percent PTX
                 "add.u32 %0, %own, %%other; }"
                 : "=r"(sum)
                 : "r"(lane %four));
    if (threadIdx.x == 33) printf("%u %u\n", lane, sum);
}
int main() { k<<<1, 40>>>(4); }
END
    exits 0 assay cc -run lanes.cu
    prints "1 73"
}

test_a_mistake_counts_only_in_a_template_that_is_used() {
    cat >unused.cu <<'END'
template <class T> __device__ T plus(T x) { return x + 1; }
template <class T> __device__ T minus(T x) { return x - mistyped; }
__global__ void k() { printf("%d\n", USED(4)); }
int main() { k<<<1, 1>>>(); }
END
    exits 0 assay cc -std=c++20 -DUSED=plus -run unused.cu
    prints 5
    is_silent
    exits 1 assay cc -DUSED=minus unused.cu
    says "unused.cu:2:57: error: use of undeclared identifier 'mistyped'"
}

test_device_code_may_use_a_class_that_differs_by_side() {
    cat >sides.cu <<'END'
#ifdef __CUDA_ARCH__
struct Number { SIDE Number() {} int value = 4; };
#else
struct Number { __host__ Number() {} int value = 0; };
#endif
__global__ void k() {
    Number number;
    printf("%d\n", number.value);
}
int main() { k<<<1, 1>>>(); }
END
    exits 0 assay cc -DSIDE=__device__ -run sides.cu
    prints 4
    exits 1 assay cc -DSIDE=__host__ sides.cu
    says "call to __host__ function from __global__ function"
}

test_what_cannot_be_mended_is_explained() {
    cat >dialect.cu <<'END'
struct Sum { float value = 0; };
int on_host();
__host__ __device__ int anywhere() { return on_host(); }
__global__ void k() { __shared__ Sum one, two; }
END
    exits 1 assay cc -c dialect.cu
    says "skips the constructor of a __shared__ variable"
    [ ! -e dialect.o ] || fail "half an object was left behind"
    sed -i '$d' dialect.cu
    exits 1 assay cc -c dialect.cu
    says "guard the call with #ifdef __CUDA_ARCH__"
}

test_wrong_usage() {
    exits 2 assay cc
    says "no input files"
    exits 2 assay cc missing.cu
    says "cannot read missing.cu"
    echo 'int main() {}' >keep.cu
    exits 2 assay cc keep.cu -o ./keep.cu
    says "both an input and the output"
    echo "-o 'my program' -optf others" >options
    echo "@options" >others
    exits 2 assay cc @options
    says "name itself"
    echo '"keep.cu"' >others
    exits 0 assay cc @options
    exits 0 "./my program"
    exits 0 assay cc --help
    shows "-Xcompiler"
}

run_tests
