#include "compiler/front/opencl/clang.h"

#include "abi/opencl_c.h"
#include "base/array.h"
#include "base/file.h"
#include "base/paths.h"
#include "base/resident.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* -O2 gives lifetime markers, nsw and type-based metadata, which the checks read; no pass may run, or it
 * would erase faults. With contraction on, llvm.fmuladd marks just the places where a driver may fuse. */
static const char *const fixed_arguments[] = {
    ASSAY_CLANG,
    "-cc1",
    "-triple",
    DIALECT_TRIPLE,
    "-x",
    "cl",
    "-emit-llvm-bc",
    "-o",
    "-",
    "-include",
    DIALECT_HEADER,
    "-fdeclare-opencl-builtins",
    "-internal-isystem",
    ASSAY_CLANG_HEADERS,
    CLANG_EXTENSION_FLAG,
    DIALECT_MACROS,
    DIALECT_SPACES,
    "-O2",
    "-disable-llvm-passes",
    "-no-enable-noundef-analysis",
    "-ffp-contract=on",
    "-cl-kernel-arg-info",
    "-debug-info-kind=line-tables-only",
    "-fdebug-compilation-dir=.",
    "-ferror-limit",
    "20",
    "-disable-free",
    "-disable-llvm-verifier",
    "-I.", /* where the headers that were passed in appear, and where drivers look too */
};

static struct resident resident = RESIDENT_INITIALIZER;

/* The library is named by a descriptor, since LD_PRELOAD cannot hold a path with spaces. */
void clang_keep_loaded(void) {
    char *path = path_in_tree("lib/assay/libassay-resident-clang.so");
    int library = path ? open(path, O_RDONLY) : -1;
    free(path);
    if (library < 0) return;
    char *preload = string_printf("LD_PRELOAD=/proc/self/fd/%d", library);
    if (preload) resident_start(&resident, ASSAY_CLANG, (const char *[]){preload, NULL});
    free(preload);
    close(library);
}

struct command {
    ARRAY(char *) words;
    const char *process; /* our folder under /proc */
    bool failed;
};

/* Takes `word`. */
static void add(struct command *command, char *word) {
    if (word && ARRAY_PUSH(command->words, word)) return;
    free(word);
    command->failed = true;
}

/* A file that clang opens through /proc. Nothing touches the disk, so a full or read-only one does no harm.
 */
static int memory_file(struct command *command, struct wire contents) {
    int descriptor = memfd_create("assay-source", MFD_CLOEXEC);
    if (descriptor < 0 || !file_write_all(descriptor, contents.data, contents.length)) command->failed = true;
    return descriptor;
}

static void add_files(struct command *command, struct wire files) {
    size_t count = wire_count(&files);
    for (size_t i = 0; i < count; i++) {
        const char *name = wire_string(&files);
        int descriptor = memory_file(command, wire_bytes(&files));
        if (i == 0) add(command, strdup(name));
        add(command, strdup("-remap-file"));
        add(command, string_printf("%s%s;%s/fd/%d", i == 0 || *name == '/' ? "" : "./", name,
                                   command->process, descriptor));
    }
    command->failed = command->failed || files.failed;
}

static enum step_status run(const struct command *command, struct clang_job *job) {
    struct process clang = {.arguments = (const char *const *)command->words.items, .resident = &resident};
    if (command->failed || !process_run(&clang)) {
        perror("error: cannot run " ASSAY_CLANG);
        return STEP_BROKE;
    }
    fputs(text_string(&clang.errors), stderr);
    if (clang.signal) fprintf(stderr, "error: clang died of signal %d\n", clang.signal);
    job->bitcode = clang.output;
    text_free(&clang.errors);
    if (clang.exit_status == 0) return STEP_DONE;
    return clang.exit_status == 1 ? STEP_REFUSED : STEP_BROKE;
}

enum step_status clang_compile(struct clang_job *job) {
    char *process = realpath("/proc/self", NULL);
    struct command command = {.process = process ? process : "/proc/self"};
    for (size_t i = 0; i < COUNT_OF(fixed_arguments); i++) add(&command, strdup(fixed_arguments[i]));
    add(&command, strdup("-internal-isystem"));
    add(&command, path_in_tree(DIALECT_HEADER_FOLDER));
    for (size_t i = 0; i < job->option_count; i++) add(&command, strdup(job->options[i]));
    add_files(&command, job->files);
    int listing = memory_file(&command, (struct wire){0});
    add(&command, strdup("-header-include-file"));
    add(&command, string_printf("%s/fd/%d", command.process, listing));
    if (!ARRAY_PUSH(command.words, NULL)) command.failed = true;

    enum step_status status = run(&command, job);
    if (status == STEP_DONE && !file_read_all(listing, SIZE_MAX, &job->included)) status = STEP_BROKE;
    for (size_t i = 0; i < command.words.count; i++) free(command.words.items[i]);
    ARRAY_FREE(command.words);
    free(process);
    return status;
}
