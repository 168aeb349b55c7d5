#!/bin/bash
# gdb in CUDA kernels.
# shellcheck disable=SC2016 # gdb's values are $1 and so on
. "$SOURCE/tests/harness.sh"
. "$SOURCE/tests/debug/session.sh"

BUILT=$(mktemp -d)
trap 'rm -rf "$BUILT"' EXIT
cp "$SOURCE/tests/debug/blur.cu" "$BUILT"
(cd "$BUILT" && assay cc -g blur.cu -o blur && assay cc blur.cu -o bare) || exit 1

on_blur() {
    cp "$BUILT"/* .
    session "$@"
}

test_a_breakpoint_with_a_condition_and_variables_of_each_kind() {
    on_blur 'break blur.cu:20 if threadIdx.x == 2 && i > 3' run 'p blockIdx' 'p sum' 'p taps' 'p tile' 'p spare[3]' 'p in[7]' continue \
        -- ./blur
    in_order 'blur \(in=.*n=0\) at blur.cu:20' 'In thread \(2, 0, 0\) of block \(1, 0, 0\)' '^\$1 = \{x = 1, y = 0, z = 0\}$' \
        '^\$2 = 6.75$' '^\$3 = \{left = 2, right = 3\}$' '^\$4 = \{4, 5, 6, 7\}$' '^\$5 = -3$' '^\$6 = 7$' 'last 4.75' 'exited normally'
    lacks 'device_stub|main \('
}

test_a_crash_stops_and_a_watched_access_does_not() {
    cat >watched.cu <<'END'
__global__ void fill(int *out) { *out = 7; }
int main() {
    int *data;
    cudaMallocManaged(&data, 8);
    fill<<<1, 1>>>(data);
    data[1] = 2;
    cudaDeviceSynchronize(), printf("sum %d\n", data[0] + data[1]), fflush(stdout);
    *(volatile int *)8 = 0;
}
END
    exits 0 assay cc -g watched.cu -o watched
    session run -- ./watched
    in_order '^sum 9$' 'received signal SIGSEGV' 'watched.cu:8'
}

test_stepping_and_backtraces() {
    on_blur 'break blur.cu:29' 'tbreak blur.cu:15 if me == 1' run 'p blockDim.x' continue next next next next step next 'p pair' \
        'p weights' 'p threadIdx.x' bt -- ./blur
    in_order '^\$1 = 4$' '^15' '^16' '^17' '^18' '^19' 'mix_two<float> \(left=1, right=2\)' '^7' '^\$2 = \{x = 1, y = 2\}$' \
        '^\$3 = \{0.25, 0.75\}$' '^\$4 = 1$' '^#0 +mix_two<float>.* at blur.cu:7' '^#1 .*blur.* at blur.cu:19' ' main.* at blur.cu:(29|30)'
}

test_switching_between_threads() {
    on_blur 'tbreak blur.cu:16 if me == 2' run 'cuda thread 0' 'p taps' 'p threadIdx.x' next 'p me' 'work-item thread 1 block 1' 'p i' \
        continue -- ./blur
    in_order 'In thread \(0, 0, 0\) of block \(0, 0, 0\)' '^17' '^\$1 = \{left = 0, right = 1\}$' '^\$2 = 0$' '^17' '^\$3 = 2$' \
        'In thread \(1, 0, 0\) of block \(1, 0, 0\)' '^\$4 = 5$' 'last 4.75'
}

test_it_stops_at_errors_of_kernels_and_of_calls() {
    on_blur run 'p i + n' continue continue -- ./blur faulty
    in_order 'blur.cu:20:.*\[out-of-bounds\]' '^20' 'In thread \(3, 0, 0\) of block \(1, 0, 0\)' '^\$1 = 8$' '\[cuda-invalid-free\]' \
        ' main .* at blur.cu:31' 'exited normally'
}

test_without_debug_information_lines_and_ids_still_work() {
    on_blur 'break blur.cu:15 if threadIdx.x == 3' run next -- ./bare
    in_order 'blur \(\) at blur.cu:15' 'In thread \(3, 0, 0\)' '^16'
}

test_assertions_and_recursion() {
    cat >deep.cu <<'END'
#include <cassert>
__device__ int depth(int n) { return n ? 1 + depth(n - 1) : 0; }
__global__ void check(int limit) {
    int reached = depth(threadIdx.x);
    assert(reached < limit);
}
int main() { check<<<1, 8>>>(5); cudaDeviceSynchronize(); }
END
    exits 0 assay cc -G deep.cu -o deep
    session run 'p reached' -- ./deep
    in_order '\[assertion-failed\]' 'check .* at deep.cu:5' 'In thread \(5, 0, 0\)' '^\$1 = 5$'
}

run_tests
