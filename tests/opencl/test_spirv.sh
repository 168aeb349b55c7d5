#!/bin/bash
. "$SOURCE/tests/harness.sh"
PATH=$BUILD/tests/opencl:$PATH

# assemble [SED SCRIPT]
assemble() { sed "${1:-}" "$SOURCE/tests/opencl/scale.spvasm" | spirv-as --target-env spv1.2 -o scale.spv -; }

test_a_module_runs_in_both_tiers() {
    assemble
    for tier in exact fast; do
        ASSAY_TIER=$tier exits 0 assay run spirv_host scale.spv 4
        prints "2 4 6 8"
    done
}

test_a_constant_is_specialised() {
    assemble
    exits 0 assay run spirv_host scale.spv 4 10
    prints "10 20 30 40"
}

# Each half of the constant gives a factor.
specialises_64_bits() {
    assemble 's/OpSpecConstant %uint 2/OpSpecConstant %ulong 2\n%top = OpConstant %ulong 32/
        s/^ *%new = .*/%high = OpShiftRightLogical %ulong %factor %top\n%both = OpIMul %ulong %high %factor\n&/
        s/%new = .*/%narrow = OpUConvert %uint %both\n%new = OpIMul %uint %old %narrow/'
    exits 0 "$1" run spirv_host scale.spv 4 0x500000006
    prints "30 60 90 120"
}

test_a_constant_of_64_bits() { specialises_64_bits assay; }

test_debians_translator_serves_too() {
    mkdir tree
    cp -a "$BUILD"/{bin,lib,include} tree
    rm -rf tree/lib/assay/spirv
    specialises_64_bits tree/bin/assay
}

test_a_finding_has_a_line_or_else_the_kernel() {
    assemble
    seq -f 'line %g' 20 >scale.cl
    exits 1 assay run --json report.json spirv_host scale.spv 5
    says "12 | line 12"
    holds report.json '.findings[0] | [.rule, .file, .line] == ["out-of-bounds", "scale.cl", 12]'
    assemble /%debug/d
    exits 1 assay run --json report.json spirv_host scale.spv 5
    holds report.json '.findings[0] | .rule == "out-of-bounds" and .kernel == "scale" and (.message | contains("values"))'
}

# Each work-item stores over its neighbour's value after a reduction over the group, which only SYCL makes a barrier.
test_a_group_algorithm_orders_memory_only_in_sycl() {
    local reduce='/%debug/d; s/OpCapability Int64/&\nOpCapability Groups/
        s/^ *%factor = .*/&\n%one = OpConstant %ulong 1\n%group = OpConstant %uint 2/
        s/^ *OpReturn$/%sum = OpGroupIAdd %uint %group Reduce %old\n%j = OpBitwiseXor %ulong %i %one\n&/
        s/OpReturn$/%next = OpInBoundsPtrAccessChain %to_uint %values %j\nOpStore %next %sum Aligned 4\n&/'
    assemble "$reduce"
    exits 1 assay run spirv_host scale.spv 4
    says "[data-race]"
    assemble "$reduce; s/%scale \"scale\"/%scale \"_ZTS5Scale\"/"
    exits 0 assay run spirv_host scale.spv 4
    prints "10 10 10 10"
}

# An optimiser turns `x < 2 ? (uint)(x * 3e9f) : x` into a cast and a choice.
test_a_cast_that_does_not_fit_counts_only_if_it_is_used() {
    local cast='/%debug/d
        s/^ *%factor = .*/&\n%bool = OpTypeBool\n%float = OpTypeFloat 32\n%large = OpConstant %float 3e9/
        s/^ *%new = .*/%real = OpConvertUToF %float %old\n%product = OpFMul %float %real %large\n&/
        s/%new = .*/%cast = OpConvertFToU %uint %product\n%small = OpULessThan %bool %old %factor\n&/
        s/OpIMul .*/OpSelect %uint %small %cast %old/'
    assemble "$cast"
    exits 0 assay run spirv_host scale.spv 4
    prints "3000000000 2 3 4"
    exits 0 assay run spirv_host scale.spv 4 3
    says "[convert-out-of-range]"
}

test_an_invalid_module_is_named_as_that() {
    assemble '/%debug/d; s/OpIMul %uint/OpIMul %ulong/'
    exits 1 assay run spirv_host scale.spv 4
    says "is not valid SPIR-V"
    says "IMul"
    assemble /%debug/d
    for length in 8 101 200; do
        head -c $length scale.spv >cut.spv
        exits 1 assay run spirv_host cut.spv 4
        says "is not valid SPIR-V"
    done
    assemble s/Physical64/Physical32/
    exits 2 assay run sh -c 'spirv_host scale.spv 4; exit 2'
    says "Physical64"
}

# Debian's PoCL takes no SPIR-V, so the checked device stands in for the driver.
test_a_capture_holds_the_module_and_its_constants() {
    assemble
    mkdir vendors
    echo "$BUILD/lib/assay/libassay-opencl.so" >vendors/assay.icd
    OCL_ICD_VENDORS=$PWD/vendors exits 0 assay capture --no-answers --out capture spirv_host scale.spv 4 10
    exits 0 assay compare capture --json report.json
    holds report.json '[.launches[].verdict] == ["same"]'
}

run_tests
