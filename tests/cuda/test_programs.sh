#!/bin/bash
# Each program in programs/ must print what it printed when built with nvcc 13.0 and run on an H200.
. "$SOURCE/tests/harness.sh"
programs=$SOURCE/tests/cuda/programs

# matches_gpu NAME[-VARIANT] STATUS [OPTION...]: leaves the findings in report.json.
matches_gpu() {
    local name=$1 status=$2 tier
    shift 2
    exits 0 assay cc -w "$@" "$programs/${name%-*}.cu" -o program
    for tier in fast exact; do
        ASSAY_TIER=$tier exits "$status" assay run --json report.json ./program
        diff "$programs/$name.expected" "$SCRATCH/out" >&2 || fail "$name differs from the GPU in $tier code"
    done
}

is_clean() { holds report.json '.findings == []'; }

test_arithmetic() { matches_gpu arithmetic 0 && is_clean; }
test_fusion() { matches_gpu fusion 0 && is_clean; }
test_intrinsics() { matches_gpu intrinsics 0 && is_clean; }
test_small_floats() { matches_gpu small_floats 0 && is_clean; }
test_tiny_floats() { matches_gpu tiny_floats 0 && is_clean; }
test_newer_intrinsics() { matches_gpu newer_intrinsics 0 && is_clean; }
test_textbook() { matches_gpu textbook 0 && is_clean; }
test_idioms() { matches_gpu idioms 0 && is_clean; }
test_language() { matches_gpu language 0 && is_clean; }
test_runtime() { matches_gpu runtime 0 && is_clean; }
test_warps() { matches_gpu warps 0 && is_clean; }
test_texture_objects() { matches_gpu textures 0 && is_clean; }
test_texture_references() { matches_gpu textures 0 -DLEGACY && is_clean; }
test_filtering() { matches_gpu filtering 0; }
test_cubemaps() { matches_gpu cubemaps 0; }
test_rarer_calls() { matches_gpu rarer_calls 1; }
test_loading() { matches_gpu loading 1; }
test_settings() { matches_gpu settings 1; }

# Some of its lines end in `MEAN within DISTANCE`.
test_mipmaps() {
    exits 0 assay cc -w "$programs/mipmaps.cu" -o program
    for tier in fast exact; do
        ASSAY_TIER=$tier exits 1 assay run --json report.json ./program
        holds report.json 'all(.findings[]; .rule == "cuda-invalid-call")'
        paste "$programs/mipmaps.expected" "$SCRATCH/out" | awk -F '\t' '$1 != $2 {
            count = split($1, gpu, " "); split($2, own, " ")
            if (gpu[count - 1] != "within" || (gpu[count - 2] - own[count - 2]) ^ 2 > gpu[count] ^ 2) print
        }' >differences
        [ ! -s differences ] || fail "mipmaps differ from the GPU in $tier code: $(cat differences)"
    done
}

# CUDA defines the casts to 32 and 64 bits, and not those to fewer.
has_only_wild_casts() {
    holds report.json '[.findings[] | [.rule, .severity, (.message | test("char|short"))]] | unique ==
        [["float-to-int-overflow", "error", true], ["float-to-int-overflow", "warning", false]]'
}
test_edges() { matches_gpu edges 1 && has_only_wild_casts; }
test_edges_when_flushing() { matches_gpu edges-ftz 1 -ftz=true && has_only_wild_casts; }

test_statuses() { matches_gpu statuses 1; }

# CUDA 13 has no references, so these values follow from the manual alone.
test_references_over_an_unaligned_pointer() {
    cat >offset.cu <<'END'
texture<int> numbers;
surface<void, 2> canvas;
__global__ void show(int index) { printf("%d\n", tex1Dfetch(numbers, index)); }
int main() {
    int *data;
    size_t offset, again;
    const surfaceReference *found;
    cudaMallocManaged(&data, 16 * sizeof *data);
    for (int i = 0; i < 16; i++) data[i] = 100 + i;
    cudaBindTexture(&offset, numbers, data + 3, 8 * sizeof *data);
    cudaGetTextureAlignmentOffset(&again, numbers);
    cudaGetSurfaceReference(&found, &canvas);
    printf("%zu %zu %d ", offset, again, found == &canvas);
    show<<<1, 1>>>(offset / sizeof *data + 1);
}
END
    exits 0 assay cc -run offset.cu
    prints "12 12 1 104"
    is_silent
}

# The host converts as the device does, and as the H200 did in questions/.
test_halves_saturate_on_the_host() {
    cat >saturate.cu <<'END'
#include <cuda_bf16.h>
int main() {
    half big = 300.0f, nan = NAN;
    nv_bfloat16 low(half(-60000.0f));
    short implicit = low;
    printf("%d %u %d %d %lld\n", (unsigned char)big, (unsigned)low, implicit, (int)nan, (long long)nan);
}
END
    exits 0 assay cc -run saturate.cu
    prints "255 0 -32768 0 -9223372036854775808"
}

# The usual stack is tried first, and what that attempt did must leave no trace.
test_deep_recursion_runs_once() {
    cat >deep.cu <<'END'
__device__ int sum(int n) { return n ? n + sum(n - 1) : 0; }
__global__ void total(int *out, int n) {
    printf("%d ", ++*out);
    *out += sum(n);
}
int main() {
    int *out;
    cudaMallocManaged(&out, sizeof *out);
    *out = 0;
    cudaDeviceSetLimit(cudaLimitStackSize, 65536);
    for (int n : {3, 200, 4}) total<<<1, 1>>>(out, n);
    cudaDeviceSynchronize();
    printf("%d\n", *out);
}
END
    for linking in false true; do
        exits 0 assay cc -rdc=$linking -include initializer_list deep.cu
        for checks in all none; do
            exits 0 assay run --checks $checks --json report.json ./a.out
            prints "1 8 20109 20119"
            [ "$(jq .run.kernel_launches report.json)" = 3 ] || fail "a launch that ran again is counted twice"
        done
    done
}

check_voxels() {
    cp "$SOURCE/examples/cases/voxels.cu" .
    exits 0 assay cc "$@" voxels.cu -o voxels
    is_silent
    exits 0 assay run --json report.json ./voxels corner
    prints "32648 voxels differ, by up to 182; sum 4169714"
    holds report.json '[.findings[] | [.rule, .file, .line, .kernel]] == [["whole-coordinates", "voxels.cu", 23, "fetch"]]'
    exits 0 ./voxels centre
    prints "0 voxels differ, by up to 0; sum 4167451"
    is_silent
}

test_voxels() { check_voxels; }
test_legacy_voxels() { check_voxels -DLEGACY; }

run_tests
