#include "compare/shrink/shrink.h"

#include "base/escape.h"
#include "base/file.h"
#include "base/paths.h"
#include "base/terminal.h"
#include "capture/includes.h"
#include "capture/writer.h"
#include "compare/shrink/lay_out.h"
#include "report/supervise.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FEW_LINES = 20,
    FEW_BYTES = 1200,
    LARGEST_SOURCE = 64 << 20,
    NOT_FOUND = 127,
    POLL_MICROSECONDS = 200000
};
static const double SECONDS_TO_CONFIRM = 8, LEAST_SECONDS = 5;

/* C-Vise's passes that need no parser, since its own does not know OpenCL C. Each is NAME or NAME:ARGUMENT.
 */
static const char first_passes[] =
    "comments blank lines:0 lines:1 lines:2 lines:3 lines:4 lines:6 lines:10 unifdef";
static const char main_passes[] = "lines:10 balanced:curly-only lines:0 lines:1 lines:2 lines:3 "
                                  "balanced:parens-to-zero ternary:b ternary:c";

static json_t *passes_to_json(const char *passes) {
    json_t *list = json_array();
    for (const char *at = passes; *at; at += strspn(at, " ")) {
        size_t name = strcspn(at, ": "), length = strcspn(at, " ");
        json_t *pass = json_pack("{ss%}", "pass", at, name);
        if (name < length) json_object_set_new(pass, "arg", json_stringn(at + name + 1, length - name - 1));
        json_array_append_new(list, pass);
        at += length;
    }
    return list;
}

static size_t count_lines(const struct text *source) {
    size_t lines = source->length && source->data[source->length - 1] != '\n';
    for (size_t i = 0; i < source->length; i++) lines += source->data[i] == '\n';
    return lines;
}

bool launch_replace_source(struct record *launch, const struct text *source) {
    struct recorded_unit *unit = launch->program.units.items;
    recorded_unit_free_headers(unit);
    bytes_free(&unit->text);
    free(unit->name);
    unit->name = strdup(SHRINK_SOURCE);
    return unit->name && !source->failed && bytes_copy(&unit->text, text_string(source), source->length);
}

static bool save(const char *folder, const char *name, const char *contents, mode_t mode) {
    char *path = string_printf("%s/%s", folder, name);
    bool saved = path && contents && file_replace(path, contents, strlen(contents)) && chmod(path, mode) == 0;
    free(path);
    return saved;
}

static bool save_launch(const char *folder, const struct record *launch) {
    char *path = string_printf("%s/" SHRINK_LAUNCH, folder);
    struct capture_writer writer = {.path = path};
    bool saved = path && capture_create(path, UINT64_MAX) && writer_add_inputs(&writer, launch);
    writer_free(&writer);
    free(path);
    return saved;
}

static bool save_test(const char *folder, const struct comparison_side *side) {
    const struct installed_device *device = driver_cache_job(side->cache, INFINITY).device;
    char *helper = path_in_tree("lib/assay/assay-shrink");
    struct text script = {0};
    text_puts(&script, "#!/bin/sh\nexec");
    const char *const words[] = {helper ? helper : "", folder, device->library};
    for (size_t i = 0; i < COUNT_OF(words); i++) text_puts(&script, " "), text_shell_word(&script, words[i]);
    /* Many candidates loop for ever. */
    text_printf(&script, " %u %u %.3f %zu\n", device->platform_index, device->device_index,
                0.5 + 2 * side->baseline->seconds, side->baseline->findings.findings.count);
    bool saved = !script.failed && save(folder, "test", script.data, S_IRWXU);
    text_free(&script);
    free(helper);
    return saved;
}

static bool prepare_folder(const char *folder, const struct comparison_side *side,
                           const struct record *launch, const struct text *source) {
    json_t *groups = json_pack("{so so so}", "first", passes_to_json(first_passes), "main",
                               passes_to_json(main_passes), "last", json_array());
    char *passes = json_dumps(groups, 0);
    bool saved = save(folder, "passes.json", passes, S_IRUSR | S_IWUSR) &&
                 save(folder, SHRINK_SOURCE, source->data, S_IRUSR | S_IWUSR) &&
                 save_launch(folder, launch) && save_test(folder, side);
    json_decref(groups);
    free(passes);
    return saved;
}

struct progress {
    const char *best;
    size_t bytes_before;
    double deadline;
    atomic_bool is_over;
};

static void *show_progress(void *argument) {
    struct progress *progress = argument;
    for (; !progress->is_over; usleep(POLL_MICROSECONDS)) {
        struct stat best = {.st_size = (off_t)progress->bytes_before};
        stat(progress->best, &best);
        progress_show(-1, "shrinking the kernel: %lld of %zu bytes left, and %.0f s; Ctrl-C keeps that",
                      (long long)best.st_size, progress->bytes_before,
                      fmax(progress->deadline - clock_seconds(), 0));
    }
    progress_clear();
    return NULL;
}

/* `timeout` gives C-Vise and its workers a process group, which it ends as one. Everything that they leave,
 * thousands of compiled kernels included, goes with the folder. Returns the exit status. */
static int run_reducer(const char *folder, struct progress *progress) {
    static const char command[] =
        "cd \"$0\" && exec timeout -s KILL \"$1\" cvise --n \"$2\" --tidy --not-c --skip-key-off "
        "--pass-group-file passes.json ./test " SHRINK_SOURCE " >log 2>&1 </dev/null";
    char seconds[32], threads[16];
    snprintf(seconds, sizeof seconds, "%.1f", deadline_limit(progress->deadline, 0));
    snprintf(threads, sizeof threads, "%u", threads_available());
    struct supervised reducer = {.arguments =
                                     (const char *[]){"sh", "-c", command, folder, seconds, threads, NULL}};
    static const char *const caches[] = {"TMPDIR", "ASSAY_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"};
    for (size_t i = 0; i < COUNT_OF(caches); i++)
        environment_change(&reducer.environment, "%s=%s", caches[i], folder);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    bool shows = pthread_create(&thread, NULL, show_progress, progress) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    int status = supervised_run(&reducer) ? reducer.exit_status : NOT_FOUND;
    progress->is_over = true;
    if (shows) pthread_join(thread, NULL);
    supervised_free(&reducer);
    return status;
}

/* The whole of `compare` has the last word, since the reducer's test leaves out what takes long. */
static bool confirm(const struct comparison_side *side, const struct record *launch,
                    const struct text *source, struct examiner *examiner, double deadline,
                    struct comparison *comparison) {
    struct driver_job job = driver_cache_job(side->cache, deadline);
    struct text ignored = {0};
    comparison->sides = calloc(1, sizeof *comparison->sides);
    if (!comparison->sides) return false;
    comparison->side_count = 1;
    *comparison->sides = (struct comparison_side){.cache = side->cache, .label = side->label};
    struct record *record = &comparison->sides->record;
    bool ran = record_copy_inputs(record, launch) && launch_replace_source(record, source) &&
               driver_job_run(&job, record, 1, &ignored);
    record->number = side->record.number;
    text_free(&ignored);
    return ran && comparison_replay(comparison, examiner, deadline) && comparison_judge(comparison) &&
           comparison_search(comparison, examiner, (struct search_time){deadline, deadline}) &&
           comparison_verdict(comparison) == VERDICT_DRIVER_FAULT;
}

/* Leaves the shortest source in `source`. False if there is none. */
static bool reduce_source(const struct comparison_side *side, const struct record *launch, double deadline,
                          struct text *source, struct shrunk_kernel *shrunk) {
    char *folder = directory_create_temporary(),
         *best = folder ? string_printf("%s/" SHRINK_BEST, folder) : NULL;
    struct text shortest = {0};
    bool found = false;
    if (best && prepare_folder(folder, side, launch, source)) {
        int status = run_reducer(folder, &(struct progress){best, source->length, .deadline = deadline});
        shrunk->is_finished = status == 0;
        text_free(source);
        found = file_read(best, LARGEST_SOURCE, &shortest);
        if (found)
            source_lay_out(text_string(&shortest), source);
        else
            text_puts(&shrunk->trouble, status == NOT_FOUND ? "that needs C-Vise (the package cvise)"
                                                            : "C-Vise found nothing shorter");
    } else {
        text_printf(&shrunk->trouble, "no temporary files can be written: %s", strerror(errno));
    }
    if (folder) directory_remove_tree(folder);
    free(folder);
    free(best);
    text_free(&shortest);
    return found;
}

static const char *obstacle_to(const struct comparison_side *side, const struct record *launch,
                               double deadline) {
    if (launch->program.units.count != 1) return "its program is linked from several sources";
    if (!driver_cache_has_driver(side->cache)) return "the driver is not here";
    return deadline - clock_seconds() < SECONDS_TO_CONFIRM + LEAST_SECONDS
               ? "the --budget has no time left for that"
               : NULL;
}

void kernel_shrink(const struct comparison_side *side, const struct record *launch, struct examiner *examiner,
                   double deadline, struct shrunk_kernel *shrunk) {
    struct text source = {0};
    *shrunk = (struct shrunk_kernel){0};
    if (recorded_program_has_spirv(&launch->program)) return;
    includes_expand(launch->program.units.items, &source);
    shrunk->lines_before = count_lines(&source);
    bool is_long =
        shrunk->lines_before > FEW_LINES || source.length > FEW_BYTES || launch->program.units.count > 1;
    const char *obstacle = is_long ? obstacle_to(side, launch, deadline) : NULL;
    if (obstacle) text_puts(&shrunk->trouble, obstacle);
    if (is_long && !obstacle && !source.failed &&
        reduce_source(side, launch, deadline - SECONDS_TO_CONFIRM, &source, shrunk) &&
        !confirm(side, launch, &source, examiner, deadline, &shrunk->comparison)) {
        text_puts(&shrunk->trouble, "the shorter kernel could not be shown to be the driver's fault");
        comparison_free(&shrunk->comparison);
    }
    shrunk->lines = count_lines(&source);
    text_free(&source);
}

void shrunk_kernel_free(struct shrunk_kernel *shrunk) {
    comparison_free(&shrunk->comparison);
    text_free(&shrunk->trouble);
}
