#!/bin/bash
# Launches with SPIR-V, shared virtual memory, sub-groups and reductions.
. "$SOURCE/tests/compare/common.sh"
. "$SOURCE/tests/pinned_pocl.sh"
PATH=$BUILD/tests/opencl:$PATH

# Debian's PoCL has neither SPIR-V nor sub-groups, so the checked device stands in for the driver.
use_the_checked_device() {
    mkdir vendors
    echo "$BUILD/lib/assay/libassay-opencl.so" >vendors/assay.icd
    export OCL_ICD_VENDORS=$PWD/vendors
}

# kernel BODY: writes k.cl, in which WRONG is 0 unless it is planted.
kernel() {
    printf '%s\n' '// launch: k global=128 local=64 n=int[128]:iota x=float[128]' '// options: -cl-std=CL3.0' \
        '#ifndef WRONG' '#define WRONG 0' '#endif' \
        "kernel void k(global int *n, global float *x) { int i = get_global_id(0); float v = 1.1f * i; $1 }" >k.cl
}

# verdict STATUS VERDICT TEXT: of the launch of k.cl, with TEXT in its cause.
verdict() {
    exits "$1" assay compare --json report.json kernel_host k.cl
    holds report.json ".launches[0] | .verdict == \"$2\" and (.cause | contains(\"$3\"))"
}

# fails_only_when_planted FOLDER
fails_only_when_planted() {
    reproducer "$1"
    exits 1 ./repro
    unset OPENCL_LAYERS
    exits 0 ./repro
    exits 0 assay run ./repro
}

test_a_module_is_convicted_and_reproduced() {
    use_the_checked_device
    sed /%debug/d "$SOURCE/tests/opencl/scale.spvasm" | spirv-as --target-env spv1.2 -o scale.spv -
    plant ''
    export FAULT_OPCODE=132:128 # OpIMul becomes OpIAdd
    exits 1 assay compare --out evidence --json report.json spirv_host scale.spv 4 10
    holds report.json '[.findings[].rule] == ["miscompiled-kernel"]'
    cmp scale.spv evidence/launch-1-scale/kernel.spv
    fails_only_when_planted evidence/launch-1-scale
}

test_pointers_in_shared_memory_follow_into_the_test() {
    plant '#define WRONG 1'
    exits 1 assay compare --out evidence --json report.json list_host walk
    holds report.json '[.findings[].rule] == ["miscompiled-kernel"]'
    fails_only_when_planted evidence/launch-1-sum
}

test_a_buffer_over_shared_memory_has_its_pointers() {
    exits 0 assay compare --json report.json list_host over
    holds report.json '[.launches[].verdict] == ["same"]'
}

test_a_fault_behind_sub_groups_is_convicted() {
    use_the_checked_device
    kernel 'n[i] = sub_group_scan_inclusive_add(n[i]) + sub_group_broadcast(i, 3) + get_sub_group_id() + WRONG;'
    plant '#define WRONG 1'
    exits 1 assay compare --out evidence --json report.json kernel_host k.cl
    holds report.json '[.findings[].rule] == ["miscompiled-kernel"]'
    fails_only_when_planted evidence/launch-1-k
}

test_a_driver_may_make_other_sub_groups() {
    use_the_checked_device
    kernel 'n[i] = get_sub_group_local_id();'
    plant '#define get_sub_group_local_id() (get_sub_group_local_id() ^ 1)'
    verdict 0 unexplained "no legal execution"
    says "sub-groups of consecutive work-items"
    kernel 'n[i] = sub_group_ballot(i & 1).x + WRONG;'
    plant '#define WRONG 1'
    verdict 0 unexplained "no legal execution that was tried"
}

test_a_floating_sum_may_have_any_order_but_not_any_value() {
    use_the_checked_device
    kernel 'x[i] = sub_group_reduce_add(v);'
    plant '#define sub_group_reduce_add(v) sub_group_reduce_add(sub_group_shuffle_xor(v, 21))'
    verdict 0 allowed "the order of the sub-group's sum"
    holds report.json '.launches[0].freedoms[0].freedom == "reduction-order"'
    kernel 'x[i] = work_group_scan_inclusive_add(v);'
    plant '#define work_group_scan_inclusive_add work_group_scan_exclusive_add'
    verdict 1 driver-fault "no legal execution gives"
}

# The error that a builtin may have goes along with its result.
test_an_inexact_value_stays_so_in_another_work_item() {
    use_the_checked_device
    kernel 'x[i] = sub_group_broadcast(sin(v), 5) + sub_group_reduce_max(sin(v + 1));'
    plant '#define sin(v) nextafter(sin(v), 2)'
    verdict 0 allowed "the accuracy of sin"
}

test_a_small_integer_is_no_subnormal() {
    kernel 'n[i] += WRONG;'
    sed -i 's/-cl-std=CL3.0/-cl-denorms-are-zero/' k.cl
    plant '#define WRONG 1'
    verdict 1 driver-fault "no legal execution gives"
}

run_tests
