#!/bin/bash
# fetch-cuda-headers.sh HEADERS LIBRARIES STAMP: puts Thrust, CUB, libcu++ and NVTX in the toolkit's two folders.
# Without PyPI it warns and leaves no STAMP, so that the rest is built and the next build tries again.
set -euo pipefail
headers=$1 libraries=$2 stamp=$3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The platform only selects the files that the hashes are of. Nothing in them is run.
if ! python3 -m pip download --quiet --disable-pip-version-check --no-deps --only-binary :all: --python-version 3.11 \
    --platform manylinux_2_26_x86_64 --platform manylinux1_x86_64 --require-hashes --dest "$scratch" \
    --requirement "$(dirname "$0")/cuda-headers.txt"; then
    echo "warning: pip could not fetch Thrust, CUB, libcu++ and NVTX; programs that use them will not build" >&2
    exit 0
fi
for wheel in "$scratch"/*.whl; do python3 -m zipfile -e "$wheel" "$scratch"; done

rm -rf "$headers"/{cccl,thrust,cub,cuda,nv,nvtx3} "$libraries/cmake"
mkdir -p "$headers/cccl"
for part in thrust cub cuda nv; do
    mv "$scratch/cuda/cccl/headers/include/$part" "$headers/cccl"
    ln -s "cccl/$part" "$headers/$part"
done

# Each of these gets a wrapper in its own place, so that every compiler finds that by every path. Thrust's own
# headers include them too, and must be read to their end first.
thrust=$headers/cccl/thrust
mkdir "$thrust/unwrapped"
for name in adjacent_difference binary_search copy count device_malloc device_ptr device_vector equal execution_policy \
    extrema fill find for_each gather generate host_vector inner_product logical merge partition reduce remove replace \
    reverse scan scatter sequence set_operations sort transform transform_reduce transform_scan unique; do
    mv "$thrust/$name.h" "$thrust/unwrapped"
    cat >"$thrust/$name.h" <<END
#pragma GCC system_header
#ifdef ASSAY_IN_THRUST
#include "unwrapped/$name.h"
#else
#define ASSAY_IN_THRUST
#include "unwrapped/$name.h"
#include <assay/thrust_companions.h>
#undef ASSAY_IN_THRUST
#endif
END
done
# CUDA 13.0 has these, and programs include them for `par`.
for system in cpp cuda omp tbb; do
    echo "#include <thrust/system/$system/execution_policy.h>" >"$thrust/system/$system/detail/par.h"
done

mv "$scratch/nvidia/cu13/include/nvtx3" "$headers"
mv "$scratch/cuda/cccl/headers/lib/cmake" "$libraries"
# They look for the headers where Python would have installed them.
# shellcheck disable=SC2016 # the variable is CMake's
sed -i 's|/${from_install_prefix}/cuda/cccl/headers/include"|/../../../include/cccl"|' "$libraries"/cmake/*/*-header-search.cmake
touch "$stamp"
