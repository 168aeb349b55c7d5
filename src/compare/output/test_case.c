#include "compare/output/test_case.h"

#include "base/file.h"
#include "compare/record_trial.h"
#include "evidence/bug_report.h"
#include "evidence/reproducer.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MOST_CHECKS = 1024, MOST_EMBEDDED_BYTES = 64 << 20 };

typedef ARRAY(struct trial_check) check_list;

static bool add_check(check_list *checks, const struct output_view *view, const struct replayed *expected,
                      uint64_t offset) {
    unsigned size = (unsigned)scalar_size(view->type.scalar);
    struct trial_check *last = checks->count ? &checks->items[checks->count - 1] : NULL;
    if (last && last->label == view->name && last->offset + last->count * size == offset) {
        last->count++;
        return true;
    }
    return ARRAY_PUSH(*checks, (struct trial_check){.label = view->name,
                                                    .memory = (unsigned)view->memory,
                                                    .offset = offset,
                                                    .number = trial_number_of(view->type.scalar),
                                                    .size = size,
                                                    .bits = view->mask == UINT64_MAX
                                                                ? 0
                                                                : (unsigned)__builtin_popcountll(view->mask),
                                                    .expected = expected->bytes[view->memory] + offset,
                                                    .count = 1});
}

/* A right driver need only come near a value that rests on inexact calls. */
static void allow_tolerance(const struct comparison_side *side, struct trial_check *check) {
    const struct explanation *explanation = &side->explanation;
    if (explanation->tolerance == 0) return;
    size_t size = scalar_size(explanation->scalar), skew = check->offset % size;
    double value = (double)scalar_value(
        explanation->scalar, scalar_load(explanation->scalar, (const char *)check->expected - skew));
    *check = (struct trial_check){
        check->label,         check->memory,
        check->offset - skew, trial_number_of(explanation->scalar),
        (unsigned)size,       .ranges = {{value - explanation->tolerance, value + explanation->tolerance}},
        .range_count = 1};
}

/* Past the limit, only numbers that are known to differ are added. */
static bool list_checks(const struct test_case *test, check_list *checks) {
    const struct comparison_side *side = test->side;
    if (!test->reduction) return ARRAY_PUSH(*checks, side->explanation.fault->check);
    for (size_t i = 0; i < side->layout.views.count; i++) {
        const struct output_view *view = &side->layout.views.items[i];
        for (uint64_t at = view->extent.offset; at < view->extent.offset + view->extent.size;
             at += scalar_size(view->type.scalar)) {
            if (!reduction_checks(side, test->reduction, i, at)) continue;
            bool differs = side->outputs && view_load(view, side->outputs, at) !=
                                                view_load(view, test->reduction->expected.bytes, at);
            if (checks->count < (differs ? 2U : 1U) * MOST_CHECKS &&
                !add_check(checks, view, &test->reduction->expected, at))
                return false;
        }
    }
    if (checks->count == 1) allow_tolerance(side, checks->items);
    return true;
}

static bool is_too_large(const struct trial *trial) {
    uint64_t embedded = 0;
    for (size_t i = 0; i < trial->check_count; i++)
        embedded += trial->checks[i].count * trial->checks[i].size;
    for (size_t i = 0; i < trial->memory_count; i++) {
        const unsigned char *bytes = trial->memories[i].contents;
        for (size_t at = 0; bytes && at < trial->memories[i].size; at++) embedded += bytes[at] != 0;
    }
    return embedded > MOST_EMBEDDED_BYTES;
}

static void write_title(const struct test_case *test, struct text *out) {
    const struct record *record = &test->side->record;
    enum verdict verdict = test->side->explanation.verdict;
    text_printf(out, "Launch %" PRIu64 ", of `%s`, on %s (driver %s): %s.\nCause: %s.\n", record->number,
                record->kernel, record->device.name, record->device.driver, verdict_name(verdict),
                test->cause);
    if (test->reduction)
        text_printf(out,
                    "This runs %" PRIu64 " of its %" PRIu64
                    " work-items, and expects what assay's checked device gave.\n",
                    window_items(&test->reduction->window), geometry_items(&record->geometry));
    if (test->reduction && record->sub_group_size &&
        program_mentions(&record->program, (const char *[]){"sub_group", NULL}))
        text_printf(
            out, "The driver's sub-groups had %" PRIu64 " work-items. Another size may give other results.\n",
            record->sub_group_size);
    if (verdict == VERDICT_UNDEFINED)
        text_puts(out,
                  "Undefined behaviour can pass by luck: `assay run ./reproducer` shows it every time.\n");
    text_puts(out, "\n    ");
    reproducer_command(TRIAL_OPENCL, REPRODUCER_FILE_NAME, out);
}

/* Takes the contents. */
static bool save(const char *folder, const char *name, struct text *contents) {
    char *path = string_printf("%s/%s", folder, name);
    errno = ENOMEM;
    bool saved = path && !contents->failed && file_replace(path, text_string(contents), contents->length);
    free(path);
    text_free(contents);
    return saved;
}

static bool save_program(const struct test_case *test, const struct trial *trial, const char *folder) {
    struct text title = {0};
    struct text contents = {0};
    write_title(test, &title);
    reproducer_write(trial, text_string(&title), test->side->record.device.name, &contents);
    text_free(&title);
    bool saved = save(folder, REPRODUCER_FILE_NAME, &contents);
    for (size_t i = 0; saved && i < trial->unit_count; i++) {
        const struct trial_unit *unit = &trial->units[i];
        char name[32];
        const char *extension = unit->module_size ? "spv" : "cl";
        snprintf(name, sizeof name, "kernel.%s", extension);
        if (i) snprintf(name, sizeof name, "kernel-%zu.%s", i + 1, extension);
        text_append(&contents, unit->source, unit->module_size ? unit->module_size : strlen(unit->source));
        saved = save(folder, name, &contents);
    }
    return saved;
}

static bool save_bug_report(const struct test_case *test, const struct trial *trial, const char *folder) {
    const struct recorded_device *device = &test->side->record.device;
    struct driver_identity driver;
    snprintf(driver.device, sizeof driver.device, "%s", device->name);
    snprintf(driver.vendor, sizeof driver.vendor, "%s", device->vendor);
    snprintf(driver.platform, sizeof driver.platform, "%s", device->platform);
    snprintf(driver.version, sizeof driver.version, "%s", device->version);
    snprintf(driver.driver_version, sizeof driver.driver_version, "%s", device->driver);
    struct text contents = {0};
    bug_report_write(test->fault, &driver, trial, REPRODUCER_FILE_NAME, &contents);
    return save(folder, BUG_REPORT_FILE_NAME, &contents);
}

enum test_case_status test_case_write(const struct test_case *test, const char *folder) {
    struct record_trial made;
    check_list checks = {0};
    enum test_case_status status = TEST_CASE_FAILED;
    errno = ENOMEM;
    if (record_trial_make(&made, test->reduction ? &test->reduction->record
                                                 : &test->side->explanation.fault->record) &&
        !made.has_foreign_image && list_checks(test, &checks)) {
        made.trial.checks = checks.items;
        made.trial.check_count = checks.count;
        if (is_too_large(&made.trial))
            status = TEST_CASE_TOO_LARGE;
        else if (directory_create(folder) && save_program(test, &made.trial, folder) &&
                 (!test->fault || save_bug_report(test, &made.trial, folder)))
            status = TEST_CASE_WRITTEN;
    }
    record_trial_free(&made);
    ARRAY_FREE(checks);
    return status;
}
