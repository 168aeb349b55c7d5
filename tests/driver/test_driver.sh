#!/bin/bash
# The driver API, and the stand-ins for NVIDIA's compilers.
. "$SOURCE/tests/harness.sh"
folder=$SOURCE/tests/driver

build() { assay env cc -g -Wall -Werror "$folder/$1.c" -o "$1" -lcuda -lnvrtc; }

test_statuses() {
    build statuses
    exits 1 assay run --json report.json ./statuses
    prints ""
    says "cuMemAlloc: this thread has no current context"
    says "cuDeviceGetCount: cuInit has not been called"
    # Programs ask these in order to be refused.
    holds report.json 'all(.findings[].message; test("cuCtxGetDevice|cuPointerGet|cuModuleGet|cuDeviceGetAttribute") | not)'
}

test_client() {
    build client
    exits 0 assay run --leaks --json report.json ./client
    prints ok
    holds report.json '.findings == []'
    exits 1 assay run --json report.json ./client fault
    holds report.json "[.findings[] | [.rule, (.file | sub(\".*/\"; \"\")), .line]] ==
        [[\"out-of-bounds\", \"client.c\", $(grep -nw FAULT "$folder/client.c" | cut -d: -f1)]]"
}

test_nvcc_writes_device_code() {
    build load
    printf '%s\n' 'extern "C" __global__ void fill(int *out) {' '    out[INDEX] = __CUDA_ARCH__;' '}' >kernel.cu
    exits 0 assay env nvcc --cubin -arch sm_90 -DINDEX=1 kernel.cu
    exits 0 assay run ./load kernel.cubin fill
    prints "0 900 0 0"
    exits 0 assay env nvcc -ptx -DINDEX=4 kernel.cu
    exits 0 assay env ptxas -arch=sm_90 kernel.ptx -o again.cubin
    exits 1 assay run ./load again.cubin fill
    says "kernel.cu:2:16: error"
}

test_ptxas() {
    build load
    printf '%s\n' '.version 7.0' '.target sm_75' '.address_size 64' '.entry fill(.param .u64 out) {' \
        '.reg .u64 %p; ld.param.u64 %p, [out];' 'st.u32 [%p+12], 5; ret; }' >'a b.ptx'
    exits 0 assay env ptxas -lineinfo -v --opt-level 0 --gpu-name=sm_90a 'a b.ptx' -o a.cubin
    exits 0 assay run ./load a.cubin fill
    prints "0 0 0 5"
    sed -i 's/st.u32/st.u33/' 'a b.ptx'
    exits 1 assay env ptxas 'a b.ptx' -o b.cubin
    says "a b.ptx:6"
    [ ! -e b.cubin ] || fail "it wrote a module that it refused"
    exits 0 assay env ptxas --version
    shows "release 13.0"
}

test_nvidias_output_is_refused() {
    build load
    printf '\177ELF\2\1\1\63' >a.cubin
    printf '\120\355\125\272\1\0' >a.fatbin
    exits 2 assay run ./load a.cubin fill
    prints CUDA_ERROR_NO_BINARY_FOR_GPU
    says "machine code (SASS), which assay cannot check; load the source or the PTX"
    exits 2 assay run ./load a.fatbin fill
    says "a fatbinary that nvcc built"
}

test_the_rest_fails_by_name() {
    exits 2 assay run python3 -c 'import ctypes; print(ctypes.CDLL("libcuda.so.1").cuMulticastCreate(None, None))'
    prints 801
    says "cuMulticastCreate: assay does not support"
    exits 2 assay run python3 -c 'import ctypes; print(ctypes.CDLL("libcuda.so.1").cuGetExportTable(None, None))'
    says "holds NVIDIA's CUDA runtime"
}

test_nvrtc() {
    build load
    exits 0 assay run python3 "$folder/compilers.py" options
    prints $'_Z4fillIiEvPT_\n_ZN5space8variableE'
    exits 0 assay run ./load module.bin _Z4fillIiEvPT_
    prints "342 800 8 0"
}

test_nvrtc_finds_a_header_beside_the_program() {
    build load
    mkdir 'one, "two"' && cd 'one, "two"' || return
    echo '#define BESIDE 17' >beside.h
    exits 0 assay run python3 "$folder/compilers.py" header_on_disk
    exits 0 assay run ../load module.bin ask
    prints "17 0 0 0"
}

test_the_host_reads_a_managed_variable_of_ir() {
    exits 0 assay run python3 "$folder/compilers.py" managed
    prints 10
}

test_a_static_variable_is_found_by_its_plain_name() {
    exits 0 assay run python3 "$folder/compilers.py" static
    prints 12
}

test_linking_ir_with_source() {
    build load
    exits 0 assay run python3 "$folder/compilers.py" mixed
    exits 0 assay run ./load module.bin ask
    prints "21 0 0 0"
}

test_linking_ir_with_ptx() {
    build load
    exits 0 assay run python3 "$folder/compilers.py" with_ptx
    exits 0 assay run ./load module.bin ask
    prints "21 0 0 0"
}

test_compilers_name_errors() {
    exits 0 assay run python3 "$folder/compilers.py" refusals
    shows "6 given name.cu:2:5: error: use of undeclared identifier 'absent'"
    shows "5 nvrtc: error: unrecognized option --no-such-option"
    shows "9 <NVVM IR>:1:"
    shows "triple"
}

run_tests
