#!/bin/bash
# What assay does for Python programs, and the light clients.
. "$SOURCE/tests/harness.sh"
. "$SOURCE/tests/python/packages.sh"
folder=$SOURCE/tests/python
export PYTHONDONTWRITEBYTECODE=1

# finds FILE CASE RULE
finds() {
    exits 1 assay run --json report.json /usr/bin/python3 "$folder/$1" "$2"
    found_at "$folder/$1" "$3" " $2"
}

test_a_call() {
    finds places.py copy cuda-copy-bounds
    holds report.json 'any(.findings[0].related[]; .message == "called from here" and .line > 50)'
}

test_a_call_on_another_thread() { finds places.py thread cuda-invalid-call; }
test_a_call_after_a_fork() { finds places.py fork cuda-invalid-call; }
test_a_launch() { finds places.py launch cuda-launch-configuration; }
test_a_kernel_in_a_string() { finds places.py kernel out-of-bounds; }
test_a_read_by_the_host() { finds places.py early missing-synchronisation; }
test_a_call_of_pyopencl() { finds opencl_places.py copy invalid-call; }
test_pyopencls_pool() { finds opencl_places.py pooled out-of-bounds; }
test_pyopencls_pool_of_shared_memory() { finds opencl_places.py shared out-of-bounds; }

test_caches_move() {
    TRITON_CACHE_DIR=$PWD/mine ASSAY_CACHE_DIR=$PWD/cache exits 0 assay run \
        printenv TRITON_CACHE_DIR NUMBA_CACHE_DIR PYCUDA_CACHE_DIR CUPY_CACHE_DIR CACHEDB
    [ "$(grep -c "^$PWD/cache/clients/" "$SCRATCH/out")" = 5 ] || fail "$(cat "$SCRATCH/out")"
}

test_the_users_sitecustomize_still_runs() {
    mkdir own
    echo 'print("mine")' >own/sitecustomize.py
    PYTHONPATH=own exits 0 assay run assay env python3 -c 'import sitecustomize; print(sitecustomize.__file__[-20:])'
    prints $'mine\nown/sitecustomize.py'
}

test_tinygrad() {
    uses tinygrad
    DEV=CUDA checks_client tinygrad
}

run_tests
