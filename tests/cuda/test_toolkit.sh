#!/bin/bash
# `assay env`, and the build systems that look for a toolkit.
. "$SOURCE/tests/harness.sh"

write_program() {
    cat >kernel.cu <<'END'
__global__ void store(int *out, int at) { out[at] = 7; }
void launch(int *out, int at) { store<<<1, 1>>>(out, at); }
END
    cat >main.cpp <<'END'
#include <cstdio>
#include <cuda_runtime.h>
void launch(int *out, int at);
int main(int count, char **) {
    int *device, host = 0;
    cudaDeviceProp properties;
    cudaGetDeviceProperties(&properties, 0);
    cudaMalloc(&device, sizeof host);
    launch(device, count - 1);
    cudaMemcpy(&host, device, sizeof host, cudaMemcpyDeviceToHost);
    printf("%d on %d\n", host, properties.major);
}
END
}

# A toolkit whose headers do not compile, and whose runtime does nothing.
write_other_toolkit() {
    mkdir -p other/include other/lib64
    for header in cuda_runtime.h cuda_fp16.h; do echo '#error "the wrong toolkit"' >"other/include/$header"; done
    echo '#define BESIDE 1' >other/include/beside.h
    nm -D --defined-only "$BUILD/lib/assay/libassay-cuda.so" |
        awk '$2 == "T" && !/IsAssay/ { sub(/@.*/, "", $3); print "int " $3 "(void) { return 0; }" }' >other.c
    cc -shared -fPIC other.c -Wl,-soname,libcudart.so.13 -o other/lib64/libcudart.so.13
    ln -s libcudart.so.13 other/lib64/libcudart.so
}

test_the_hosts_compiler_builds_and_links() {
    write_program
    write_other_toolkit
    export CPATH=$PWD/other/include LIBRARY_PATH=$PWD/other/lib64 LD_LIBRARY_PATH=$PWD/other/lib64
    exits 0 assay env nvcc -c kernel.cu
    exits 0 assay env g++ main.cpp kernel.o -lcudart -lcublas -o app
    exits 0 ./app
    prints "7 on 9"
    exits 1 assay run ./app fault
    says "kernel.cu:1:"

    exits 0 assay env g++ main.cpp kernel.o -Lother/lib64 -lcudart -o mixed
    exits 2 ./mixed
    says "linked with NVIDIA's CUDA runtime"
    exits 0 assay run ./mixed
    prints "7 on 9"
}

test_the_users_headers_come_first_but_for_a_toolkits() {
    write_other_toolkit
    mkdir own && echo '#define MINE 1' >own/cublas_v2.h
    printf '#include <%s>\n' cublas_v2.h cuda_fp16.h beside.h >uses.cu
    echo 'int main() { return MINE - BESIDE; }' >>uses.cu
    exits 0 assay cc -Iother/include -Iown -Lother/lib64 -lcudart uses.cu -run
    CPATH=other/include exits 0 assay cc -Xcompiler -Iown -c uses.cu
    exits 0 assay cc -Xcompiler -isystem,other/include,-I,own -c uses.cu
}

test_the_exports_and_links_to_nvcc() {
    exits 0 assay env
    eval "$(cat "$SCRATCH/out")"
    exits 0 ls "$CUDA_HOME/include/cuda_runtime.h" "$CUDA_HOME/lib64/libcudart.so"
    [ "$(assay env printenv PATH)" = "$PATH" ] || fail "PATH grows each time"
    mkdir one two three
    ln -s "$(command -v nvcc)" one/nvcc
    ln -s "$BUILD/lib/assay/nvcc" two/nvcc
    ln -s "$BUILD/bin/assay" three/nvcc
    for folder in one two three; do
        exits 0 "$folder/nvcc" --version
        shows "release 13.0, V13.0"
    done
    exits 0 nvcc .c -Xcompiler --version
    shows "clang version"
    echo 'int main(void) { return FIRST + LAST; }' >flags.c
    NVCC_PREPEND_FLAGS=-DFIRST=1 NVCC_APPEND_FLAGS="-DLAST=2 -run" exits 3 nvcc flags.c
    exits 5 assay env sh -c 'exit 5'
    exits 2 assay env no-such-command
    says "no-such-command"
}

builds_with_cmake() {
    exits 0 assay env cmake -B build
    exits 0 assay env cmake --build build
    exits 0 build/app
    prints "7 on 9"
}

test_cmakes_language_and_find_cuda_toolkit() {
    write_program
    echo 'static_assert(__cplusplus == 202002L); template <class T> concept any = true;' >>kernel.cu
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.18)
project(demo LANGUAGES CXX CUDA)
find_package(CUDAToolkit 13.0 REQUIRED)
add_library(kernels SHARED kernel.cu)
target_compile_features(kernels PRIVATE cuda_std_20)
add_executable(app main.cpp)
target_link_libraries(app kernels CUDA::cudart_static CUDA::cublas CUDA::cuda_driver CUDA::nvml)
enable_testing()
add_test(NAME fault COMMAND app fault)
END
    builds_with_cmake
    exits 1 assay run ctest --test-dir build
    says "kernel.cu:1:"
}

test_cmakes_find_cuda() {
    write_program
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.10)
project(demo CXX)
find_package(CUDA 13.0 REQUIRED)
cuda_add_executable(app main.cpp kernel.cu)
cuda_add_cufft_to_target(app)
END
    builds_with_cmake
}

test_both_compilers_share_one_openmp() {
    cat >count.cpp <<'END'
#include <omp.h>
int COUNT() {
    int total = 0;
#pragma omp parallel num_threads(3) reduction(+ : total)
    total += omp_get_thread_num() + 1;
    return total;
}
END
    cp count.cpp count.cu
    cat >main.cpp <<'END'
#include <cstdio>
int by_gcc(), by_nvcc();
int main() { printf("%d %d\n", by_gcc(), by_nvcc()); }
END
    exits 0 assay cc -Xcompiler -fopenmp -DCOUNT=by_nvcc -c count.cu
    exits 0 assay env g++ -fopenmp -DCOUNT=by_gcc main.cpp count.cpp count.o -lcudart -o app
    exits 0 ./app
    prints "6 6"

    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.18)
project(demo LANGUAGES CXX CUDA)
find_package(OpenMP REQUIRED)
add_executable(app main.cpp count.cpp count.cu)
target_compile_options(app PRIVATE "$<IF:$<COMPILE_LANGUAGE:CUDA>,-Xcompiler=-fopenmp;-DCOUNT=by_nvcc,-DCOUNT=by_gcc>")
target_link_libraries(app OpenMP::OpenMP_CXX)
END
    exits 0 assay env cmake -B build
    exits 0 assay env cmake --build build
    exits 0 build/app
    prints "6 6"
}

test_a_program_outlives_the_place_of_assay() {
    write_program
    exits 0 cmake --install "$BUILD" --prefix first
    exits 0 first/bin/assay cc main.cpp kernel.cu -o app
    mv first "second place"
    exits 0 "second place/bin/assay" run ./app
    prints "7 on 9"
}

# These ask what NVIDIA's static runtime asks of the driver, and what nvcc's code asks of the shared one.
test_a_program_from_nvidias_toolkit_is_told_to_rebuild() {
    cat >ask.c <<'END'
#include <dlfcn.h>
int main(int count, char **words) {
    void *function, *library = dlopen(words[1], RTLD_NOW);
    return ((int (*)(void **, const char *))dlsym(library, words[2]))(&function, "") == 0;
}
END
    cc ask.c -o ask
    exits 2 assay run ./ask libcuda.so.1 cuGetExportTable
    says "build it again"
    exits 2 assay run ./ask libcudart.so.13 __cudaGetKernel
    says "build it again"
}

test_a_makefile_may_name_the_toolkits_inner_folders() {
    printf '#include <cuda.h>\nint main(void) { return cuInit(0); }\n' >start.c
    exits 0 cmake --install "$BUILD" --prefix installed
    local target=installed/lib/assay/cuda/targets/x86_64-linux
    exits 0 cc start.c -I "$target/include" "$target/lib/stubs/libcuda.so"
    exits 0 installed/bin/assay run ./a.out
}

test_a_project_may_name_its_compiler_without_a_path() {
    printf 'cmake_minimum_required(VERSION 3.18)\nproject(named CUDA)\n' >CMakeLists.txt
    exits 0 assay env cmake -B build -DCMAKE_CUDA_COMPILER=nvcc
}

run_tests
