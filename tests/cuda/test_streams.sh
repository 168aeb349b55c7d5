#!/bin/bash
# Random programs, watching host memory, and leaks.
. "$SOURCE/tests/harness.sh"

test_random_programs_get_the_verdicts_of_a_plain_model() {
    exits 0 assay cc -w -O1 "$SOURCE/tests/cuda/programs/random_order.cu" -o program
    # Without its file the findings name no lines, which would take most of the time.
    exec 3<program && rm program
    exits 0 /dev/fd/3 1 200
    ASSAY_PROTECTION=pages exits 0 /dev/fd/3 1001 50
}

# Among many allocations, a launch is lent those that its pointers seem to lead to. A wrong guess must leave no trace.
test_pointers_are_followed_among_many_allocations() {
    cat >many.cu <<'END'
__global__ void follow(unsigned long *table, unsigned long mask, int *runs, int index) {
    printf("%d ", ++*runs);
    ((int *)(table[0] ^ mask))[index] += 1;
}
int main(int, char **words) {
    int *cell, *runs, result;
    unsigned long *table, mask = atol(words[1]);
    for (int i = 0; i < 200; i++) cudaMalloc(&cell, 4), cudaMemset(cell, 0, 4);
    cudaMallocManaged(&table, 8), cudaMallocManaged(&runs, 4);
    *table = (unsigned long)cell ^ mask, *runs = 0;
    for (int i = 0; i < 3; i++) follow<<<1, 1>>>(table, mask, runs, i == 2 ? atoi(words[2]) : 0);
    cudaMemcpy(&result, cell, 4, cudaMemcpyDeviceToHost);
    printf("%d\n", result);
}
END
    exits 0 assay cc -w many.cu -o many
    for mask in 0 -1; do
        for checks in all none; do
            exits 0 assay run --checks $checks --json report.json ./many $mask 0
            prints "1 2 3 3"
            holds report.json '.findings == [] and .run.kernel_launches == 3'
        done
        exits 1 assay run --json report.json ./many $mask 1
        prints "1 2 3 2"
        holds report.json '[.findings[] | [.kind, .line]] | unique == [["bounds", 3]]'
    done
}

# So it is with many textures, and the handles among its arguments. A race through one is still found.
test_handles_are_followed_among_many_textures() {
    cat >many.cu <<'END'
__global__ void fetch(cudaTextureObject_t texture, int step, int *sum) { *sum += tex1Dfetch<int>(texture + step, 0); }
int main(int count, char **words) {
    cudaTextureObject_t textures[100];
    cudaStream_t other;
    int *texels[100], *sum;
    for (int i = 0; i < 100; i++) {
        cudaMalloc(&texels[i], 4), cudaMemcpy(texels[i], &i, 4, cudaMemcpyHostToDevice);
        cudaResourceDesc resource = {cudaResourceTypeLinear};
        resource.res.linear = {texels[i], cudaCreateChannelDesc<int>(), 4};
        cudaTextureDesc sampling = {};
        cudaCreateTextureObject(&textures[i], &resource, &sampling, nullptr);
    }
    cudaMallocManaged(&sum, 4), *sum = 0;
    cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking), cudaDeviceSynchronize();
    fetch<<<1, 1>>>(textures[70], 0, sum);
    fetch<<<1, 1>>>(textures[20], 5, sum);
    if (count > 1) cudaMemsetAsync(texels[atoi(words[1])], 0, 4, other);
    cudaDeviceSynchronize(), printf("%d\n", *sum);
}
END
    exits 0 assay cc -w many.cu -o many
    exits 0 assay run ./many 20
    prints 95
    for written in 70 25; do
        exits 1 assay run --json report.json ./many $written
        holds report.json '[.findings[].rule] == ["stream-race"]'
    done
}

test_attributes_of_streams_are_recorded() {
    cat >hints.cu <<'END'
int main() {
    cudaStream_t first, second;
    cudaStreamAttrValue value = {}, window, priority;
    cudaStreamCreateWithPriority(&first, 0, -2), cudaStreamCreate(&second);
    value.accessPolicyWindow.num_bytes = 64;
    cudaStreamSetAttribute(first, cudaStreamAttributeAccessPolicyWindow, &value);
    value.accessPolicyWindow.num_bytes = 1 << 30;
    int status = cudaStreamSetAttribute(first, cudaStreamAttributeAccessPolicyWindow, &value);
    cudaStreamCopyAttributes(second, first);
    cudaStreamGetAttribute(second, cudaStreamAttributeAccessPolicyWindow, &window);
    cudaStreamGetAttribute(first, cudaStreamAttributePriority, &priority);
    printf("%d %zu %d\n", status, window.accessPolicyWindow.num_bytes, priority.priority);
}
END
    exits 0 assay cc -run hints.cu
    prints "1 64 -2"
    says "the window has 1073741824 bytes"
}

# is_harmless PROGRAM: each way gets its result, and one finding.
is_harmless() {
    local way
    for way in handler alternate_stack blocked fwrite ofstream read fork; do
        exits 1 assay run --json report.json "$1" $way
        prints 7
        holds report.json '[.findings[] | [.rule, .file]] == [["missing-synchronisation", "harmless.cu"]] and .run.exit_status == 0'
    done
    exits 139 assay run "$1" crash
}

test_watching_harms_no_program() {
    cp "$SOURCE/tests/cuda/programs/harmless.cu" .
    exits 0 assay cc -w harmless.cu -o program
    is_harmless ./program
    ASSAY_PROTECTION=pages is_harmless ./program
}

# Here the C library comes before assay's.
test_watching_harms_no_loaded_library() {
    cp "$SOURCE/tests/cuda/programs/harmless.cu" .
    exits 0 assay cc -w -DLIBRARY -shared -Xcompiler -fPIC harmless.cu -o libharmless.so
    cat >loader.c <<'END'
#include <dlfcn.h>
int main(int count, char **words) { return ((int (*)(char *))dlsym(dlopen("./libharmless.so", RTLD_NOW), "run"))(words[1]); }
END
    cc loader.c -o loader
    is_harmless ./loader
}

# Either library may be loaded first. One copy touches guarded pages of both with one instruction.
test_opencl_is_watched_in_the_same_process() {
    cp "$SOURCE/tests/cuda/programs/both_apis.cu" .
    exits 0 assay cc -w -shared -Xcompiler -fPIC both_apis.cu -lOpenCL -o libboth.so
    cat >loader.c <<'END'
#include <dlfcn.h>
int clGetPlatformIDs(unsigned, void *, unsigned *);
int main(int count, char **words) {
    if (count > 1) clGetPlatformIDs(0, 0, &(unsigned){0});
    return ((int (*)(void))dlsym(dlopen("./libboth.so", RTLD_NOW), "run"))();
}
END
    cc loader.c -lOpenCL -o loader
    for protection in keys pages; do
        for order in "" opencl_first; do
            ASSAY_PROTECTION=$protection exits 1 assay run --json report.json ./loader $order
            prints "7 5 3 blocked=0"
            holds report.json '[.findings[] | [.rule, .file]] | sort ==
                [["missing-synchronisation", "both_apis.cu"], ["shared-memory-in-use", "both_apis.cu"]]'
        done
    done
}

test_leaks_are_named_by_their_place() {
    cat >leaks.cu <<'END'
__global__ void keep(bool frees) { int *own = new int[4]; if (frees) delete[] own; }
int main(int count, char **) {
    void *memory, *pinned;
    cudaStream_t stream;
    for (int i = 0; i < 3; i++) cudaMalloc(&memory, 100), count > 1 && cudaFree(memory);
    cudaMallocHost(&pinned, 8);
    cudaStreamCreate(&stream);
    keep<<<1, 2>>>(count > 1);
    if (count > 1) cudaFreeHost(pinned), cudaStreamDestroy(stream);
}
END
    exits 0 assay cc -w leaks.cu -o leaks
    exits 0 assay run --leaks --json report.json ./leaks
    holds report.json '[.findings[] | [.rule, .line, .count]] | sort == [["leak", 1, 2], ["leak", 5, 3], ["leak", 6, 1], ["leak", 7, 1]]'
    says "300 bytes"
    for run in "--leaks ./leaks frees" ./leaks; do
        # shellcheck disable=SC2086 # they are several words
        exits 0 assay run --json report.json $run
        holds report.json '.findings == []'
    done
}

run_tests
