#!/bin/bash
# cuBLAS, cuFFT, cuRAND, cuSPARSE and Thrust.
. "$SOURCE/tests/harness.sh"
. "$SOURCE/tests/cuda/faults/scenarios.sh"
libraries=$SOURCE/tests/cuda/libraries

matches_numpy() {
    exits 0 assay run --werror /usr/bin/python3 -B "$libraries/$1.py"
    prints ok
}

test_blas() { matches_numpy blas; }
test_fft() { matches_numpy fft; }
test_sparse() { matches_numpy sparse; }
test_faults() { check_scenarios libraries; }

# A number after `~` may be a little off.
test_random_numbers_are_nvidias() {
    exits 0 assay cc "$libraries/random.cu" -lcurand
    exits 0 assay run ./a.out
    paste "$libraries/random.expected" "$SCRATCH/out" | awk -F '\t' '{
        count = split($1, theirs, " ")
        differs = split($2, own, " ") != count
        for (i = 1; i <= count; i++)
            differs += theirs[i - 1] == "~" ? (theirs[i] - own[i]) ^ 2 > 4e-12 * (1 + theirs[i] ^ 2) : theirs[i] != own[i]
        if (differs) print
    }' >differences
    [ ! -s differences ] || fail "$(cat differences)"
}

test_c_programs_link_and_what_is_absent_fails_by_name() {
    cat >absent.c <<'END'
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cufftXt.h>
#include <curand.h>
#include <cusolverDn.h>
#include <cusparse_v2.h>
#include <nccl.h>
#include <stdio.h>
int main(int count, char **words) {
    cublasHandle_t blas;
    float *x, host[] = {3, 9, 4, 9}, norm;
    cudaMalloc((void **)&x, 8);
    if (cublasCreate(&blas) || cublasSetVector(2, 4, host, 2, x, 1) || cublasSnrm2(blas, 2, x, 1, &norm)) return 1;
    printf("%g\n", norm);
    if (count > 1) puts(cublasGetStatusName(cublasSrotg(blas, x, x, x, x)));
    if (count > 1) puts(cublasGetStatusName(cublasSger(blas, 2, 2, &norm, x, 1, x, 1, x, 1)));
    if (count > 1) puts(ncclGetErrorString(ncclGroupStart()));
    return count > 1 && !words[cusolverDnCreate(NULL) == CUSOLVER_STATUS_NOT_SUPPORTED];
}
END
    exits 0 assay env cc -Wall -Werror absent.c -lcublas -lcusolver -lnccl -lcudart
    exits 0 assay run ./a.out
    prints 5
    exits 2 assay run ./a.out absent
    shows CUBLAS_STATUS_NOT_SUPPORTED
    says "cublasSrotg: assay does not support this function"
    says "cusolverDnCreate: assay does not support this function"
    says "ncclGroupStart: assay does not support this function"
    says "it fails with CUBLAS_STATUS_INVALID_VALUE"
}

test_thrust_sorts_and_a_fault_inside_it_is_the_callers() {
    cat >sort.cu <<'END'
#include <thrust/device_vector.h>
#include <thrust/sort.h>
__global__ void clear(int *x, int count) {
    thrust::fill_n(thrust::device, x, count, thrust::reduce(thrust::device, x, x + 4));
}
int main(int count, char **) {
    thrust::device_vector<int> numbers = {5, 3, 9, 1};
    thrust::sort(numbers.begin(), numbers.end());
    for (int number : numbers) printf("%d", number);
    clear<<<1, 1>>>(numbers.data().get(), 3 + count);
}
END
    exits 0 assay cc sort.cu
    exits 0 assay run --werror ./a.out
    prints 1359
    exits 1 assay run --json report.json ./a.out overrun
    holds report.json '[.findings[] | [.rule, .file, .line]] == [["out-of-bounds", "sort.cu", 4]]'
}

# CUB has other code for GPUs that had no memory model.
test_thrust_agrees_with_the_standard_library() {
    exits 0 assay cc -arch=sm_60 "$libraries/thrust.cu"
    exits 0 assay run --werror ./a.out
    prints ok
}

test_a_fault_in_a_kernel_of_thrusts_is_at_the_call() {
    cat >calls.cu <<'END'
#include <thrust/device_vector.h>
int main() {
    thrust::device_vector<int> numbers(10), unset(10, thrust::no_init);
    thrust::fill(numbers.begin(), numbers.end() + 1, 3);
    thrust::copy_if(unset.begin(), unset.end(), numbers.begin(), cuda::std::identity());
}
END
    exits 0 assay cc calls.cu
    exits 1 assay run --json report.json ./a.out
    holds report.json '[.findings[] | select(.severity == "error") | [.rule, .file, .line]] | unique |
        contains([["out-of-bounds", "calls.cu", 4], ["uninitialised-branch", "calls.cu", 5]]) and all(.[1] == "calls.cu")'
    says "the library does it here"
}

run_tests
