#!/bin/bash
# The answers in questions/*h200.txt are those of an H200 (nvcc 13.0, driver 580.178.04). Exactly the ones that
# *differences.tsv list may differ.
. "$SOURCE/tests/harness.sh"
questions=$SOURCE/tests/cuda/questions

test_answers_are_the_gpus() {
    exits 0 assay cc -w -arch=sm_90 "$questions/questions.cu" -o ask
    for tier in exact fast; do
        for section in p a m i h w t o r; do ASSAY_TIER=$tier ./ask $section 2>"$section.findings"; done >answers
        [ "$(wc -l <answers)" = "$(wc -l <"$questions/h200.txt")" ] || fail "some questions have no answer"
        awk 'NR == FNR { ours[NR] = $0; next } ours[FNR] != $0 { print $1 }' answers "$questions/h200.txt" >differing
        tail -n +2 "$questions/differences.tsv" | cut -f1 | diff - differing >&2 || fail "other answers differ in $tier code"
        if grep ': error: ' m.findings h.findings t.findings >&2; then fail "valid code is blamed"; fi
    done
}

test_answers_about_streams_and_graphs_are_the_gpus() {
    exits 0 assay cc -w -arch=sm_90 "$questions/streams.cu" -o ask
    # Without its file the findings name no lines, which would take most of the time.
    exec 3<ask && rm ask
    for section in $(cut -d: -f1 "$questions/streams-h200.txt" | uniq); do /dev/fd/3 "$section" 2>"$section.findings"; done >answers
    # The one difference: a GPU captures a fill of the null pointer, which assay refuses at once.
    sed '/cudaMemsetAsync(nullptr/s/= 0,/= 1,/' "$questions/streams-h200.txt" | diff - answers >&2 || fail "the answers differ"
}

test_answers_about_the_libraries_are_the_gpus() {
    exits 0 assay cc -w "$questions/libraries.cu" -o ask
    exec 3<ask && rm ask
    for section in $(cut -d: -f1 "$questions/libraries-h200.txt" | uniq); do /dev/fd/3 "$section" 2>"$section.findings"; done >answers
    [ "$(wc -l <answers)" = "$(wc -l <"$questions/libraries-h200.txt")" ] || fail "some questions have no answer"
    awk 'NR == FNR { ours[NR] = $0; next } ours[FNR] != $0' answers "$questions/libraries-h200.txt" |
        sed -E 's/^[a-z_]+: (.*) = .*/\1/' >differing
    tail -n +2 "$questions/libraries-differences.tsv" | cut -f1 | diff - differing >&2 || fail "other answers differ"
}

run_tests
