/* The stored formats: samples of each are read, and damaged copies are refused or read, never crashed on. */
#include "../unit.h"
#include "base/file.h"
#include "evidence/bug_report.h"
#include "evidence/reproducer.h"
#include "probe/output/diff.h"
#include "probe/output/render.h"
#include "probe/run/journal.h"
#include "probe/run/shards.h"
#include "report/rules/probe.h"

#include <string.h>

#define SHARD "samples/tgamma-shard.json"

static char *folder;

static int make_folder(void **state) {
    (void)state;
    folder = directory_create_temporary();
    return !folder || setenv("ASSAY_CACHE_DIR", folder, 1);
}

static int remove_folder(void **state) {
    (void)state;
    bool removed = directory_remove_tree(folder);
    free(folder);
    return !removed;
}

/* Null if the shard is refused. */
static char *merged_table(const char *path) {
    struct merged_shards merged;
    struct text error = {0};
    struct text table = {0};
    struct text page = {0};
    bool good = shards_merge(&path, 1, &merged, &error);
    assert_int_equal(good, error.length == 0);
    if (good) {
        struct probe_summary summary = {.facts = &merged.facts, .directory = folder};
        summary_make(&summary, &merged.plan);
        render_table(&summary, false, &table);
        render_page(&summary, &page);
        summary_free(&summary);
    }
    shards_free(&merged);
    text_free(&error);
    text_free(&page);
    return good ? text_take(&table) : NULL;
}

TEST(the_sample_shard_is_read) {
    char *table = merged_table(SHARD);
    assert_true(table && strstr(table, "violates  -0x1.2ffffep+5\n"));
    free(table);
}

TEST(damaged_reports_never_crash) {
    static const char replacements[] = "0123456789f-\" ,[]{}e.";
    struct text sample = {0};
    assert_true(file_read(SHARD, 1 << 20, &sample));
    char *path = string_printf("%s/damaged.json", folder);
    uint64_t seed = 1;
    unsigned refused = 0;
    for (unsigned n = 0; n < 400; n++) {
        size_t at = random_below(&seed, (uint32_t)sample.length);
        char original = sample.data[at];
        sample.data[at] = replacements[random_below(&seed, sizeof replacements - 1)];
        assert_true(file_replace(path, sample.data, sample.length));
        sample.data[at] = original;
        char *table = merged_table(path);
        refused += !table;
        free(table);
        struct probe_diff diff;
        struct text error = {0};
        bool compared = probe_diff(SHARD, path, &diff, &error);
        assert_int_equal(compared, error.length == 0);
        probe_diff_free(&diff);
        text_free(&error);
    }
    assert_in_range(refused, 50, 399);
    free(path);
    text_free(&sample);
}

TEST(a_journal_survives_a_torn_line) {
    struct probe_request request = {.type = MATH_F32, .shard_count = 1};
    const struct device_facts facts = {.fp_config = {[MATH_F32] = 0x3f}};
    struct probe_plan plan = {0};
    struct journal journal;
    struct text contents = {0};
    assert_true(plan_make(&plan, &request, &facts, &contents));
    assert_int_equal(journal_open(&journal, &request, &facts, false, &plan), 0);
    assert_true(file_read("samples/journal.jsonl", 1 << 20, &contents));
    assert_true(file_write_all(journal.descriptor, contents.data, contents.length));
    json_t *record = task_record_of_failure(&(struct failure){FAILURE_HANG, STAGE_RUNNING, 1, "no answer"});
    journal_add(&journal, 5, record);
    journal_close(&journal, false);

    assert_int_equal(journal_open(&journal, &request, &facts, false, &plan), 2);
    assert_true(plan.assignments.items[0].record && json_equal(plan.assignments.items[5].record, record));
    journal_close(&journal, true);
    json_decref(record);
    text_free(&contents);
    plan_free(&plan);
}

TEST(a_drivers_words_stay_text) {
    static const char name[] = "*/ <script>\"|\\\n";
    struct device_facts facts = {0};
    memcpy(facts.identity.device, name, sizeof name);
    struct trial trial = {.units = &(struct trial_unit){.source = "", .options = ""}, .unit_count = 1};
    struct finding *finding = finding_new(&rule_probe_crash);
    struct text out = {0};
    reproducer_write(&trial, name, name, &out);
    assert_true(strstr(text_string(&out), "*/") > strstr(text_string(&out), "Exits with 1"));
    text_free(&out);
    bug_report_write(finding, &facts.identity, &trial, "a b.c", &out);
    assert_non_null(strstr(text_string(&out), "| Device | \\*/ \\<script>\"\\|\\\\  |\n"));
    assert_non_null(strstr(text_string(&out), "'a b.c'"));
    text_free(&out);
    render_page(&(struct probe_summary){.facts = &facts}, &out);
    assert_null(strstr(text_string(&out), "<script>"));
    text_free(&out);
    finding_free(finding);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sample_shard_is_read),
        cmocka_unit_test(damaged_reports_never_crash),
        cmocka_unit_test(a_journal_survives_a_torn_line),
        cmocka_unit_test(a_drivers_words_stay_text),
    };
    return cmocka_run_group_tests(tests, make_folder, remove_folder);
}
