#!/bin/bash
# A fault that many groups share is worded by the first of them, and counted in fast code by the rest.
. "$SOURCE/tests/harness.sh"
PATH=$BUILD/tests/kernels:$PATH

# agrees STATEMENT RULE COUNT FIRST: the report and the results are those of exact code on one thread, and no
# attempt on all the groups ends in exact code.
agrees() {
    cat >kernel.cl <<END
// launch: k global=262144 local=64 in=int[262144]:iota out=int[262144]:unset drawn=int[1]:iota
// expect: sum(out) = 262144
kernel void k(global const int *in, global int *out, global int *drawn) {
    int i = get_global_id(0), value = in[i];
    $1
    out[i] = value != -7;
}
END
    ASSAY_TIER=exact exits 0 assay run --error-exitcode 0 --threads 1 --json exact.json kernel_host kernel.cl
    holds exact.json "any(.findings[]; .rule == \"$2\" and .count == $3)"
    says "first in work-item ($4, 0, 0)"
    for tier in '' fast; do
        ASSAY_TRACE=1 ASSAY_TIER=$tier exits 0 assay run --error-exitcode 0 --threads 3 --json fast.json kernel_host kernel.cl
        [ "$(jq .findings exact.json)" = "$(jq .findings fast.json)" ] || fail "the reports differ"
    done
    grep '^assay: run k: .* 4096 groups' "$SCRATCH/err" | tail -n 1 | grep -q 'fast code.*done' || fail "it ended in exact code"
}

test_an_overrun_in_every_group() { agrees 'if (i % 64 == 5) value = in[i + 262144];' out-of-bounds 4096 5; }
test_an_overrun_in_the_later_groups() { agrees 'value = in[2 * i];' out-of-bounds 131072 131072; }

test_two_faults_that_begin_in_different_groups() {
    agrees 'if (i >= 9000) value = in[i + 262144]; value = in[i] + (INT_MAX - 70000);' signed-overflow 192143 70001
}

test_groups_that_see_each_other() {
    agrees 'if (i % 64 == 0) value = atomic_inc(drawn); if (i % 64 == 5) value = in[i + 262144];' out-of-bounds 4096 5
}

test_unset_padding_is_copied_in_fast_code_and_stays_unset() {
    cat >kernel.cl <<'END'
// launch: fill global=65536 local=64 from=int[262144]:unset
// launch: copy global=65536 local=64 to=int[262144]:unset
// launch: peek global=2 out=int[2]:unset
typedef struct { int whole; double real; } padded;
kernel void fill(global padded *from) { from[get_global_id(0)].whole = 3, from[get_global_id(0)].real = 2; }
kernel void copy(global padded *from, global padded *to) {
    padded own = from[get_global_id(0)];
    own.real *= own.real;
    to[get_global_id(0)] = own;
}
kernel void peek(global int *to, global int *out) {
    if (to[4000] == 3 && ((global padded *)to)[1000].real == 4)
        if (to[4001] == 5) out[get_global_id(0)] = 1;
}
END
    ASSAY_TRACE=1 ASSAY_TIER=fast exits 1 assay run --json report.json kernel_host kernel.cl
    holds report.json '[.findings[] | select(.severity == "error") | [.rule, .line]] == [["uninitialised-branch", 13]]'
    grep '^assay: run copy' "$SCRATCH/err" | tail -n 1 | grep -q 'fast code.*done' || fail "it ended in exact code"
}

test_a_known_store_of_one_value_is_let_through_for_a_struct() {
    local launch='// launch: k global=256 local=64 out=int[128]:unset'
    printf '%s\n' "$launch" "$launch" 'typedef struct { int x, y; } pair;' \
        'kernel void k(global pair *out) { pair own = {1, get_local_id(0)}; out[own.y] = own; }' >kernel.cl
    ASSAY_TRACE=1 ASSAY_TIER=fast exits 0 assay run --json report.json kernel_host kernel.cl
    holds report.json '[.findings[].rule] == ["same-value-race"]'
    grep '^assay: run k' "$SCRATCH/err" | tail -n 1 | grep -q 'fast code.*done' || fail "it ended in exact code"
}

run_tests
