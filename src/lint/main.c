/* `assay-lint`: the portability rules, on libclang's syntax tree and diagnostics. See abi/lint.h. */
#include "base/file.h"
#include "base/process.h"
#include "base/resident_server.h"
#include "base/wire.h"
#include "lint/fix.h"
#include "lint/rules.h"
#include "lint/vector_operations.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    STACK_BYTES = 512 << 20, /* clang and the tree's builder recurse once for each operator of a long sum */
    LIMIT_FIX_ROUNDS = 64
};

static _Noreturn void give_up(const char *reason) {
    fprintf(stderr, "%s\n", reason);
    _exit(2);
}

static void examine(struct lint_unit *unit, const struct lint_request *request) {
    if (!unit_examine(unit, request)) give_up("libclang could not parse the source");
}

static void write_findings(const struct report *report, struct text *out) {
    json_t *list = json_array();
    for (size_t i = 0; i < report->findings.count; i++)
        json_array_append_new(list, finding_to_json(report->findings.items[i]));
    char *json = json_dumps(list, JSON_COMPACT);
    must(json);
    wire_put_string(out, json);
    free(json);
    json_decref(list);
}

/* One fix can uncover another, so this goes on until none is left: fixing again then changes nothing. */
static void mend(struct lint_request *request, struct text *out) {
    struct CXUnsavedFile *source = &request->files[0];
    struct report mended = {0};
    struct text current = {0};
    struct lint_unit unit;
    examine(&unit, request);
    for (int round = 0; unit.fixes.count && round < LIMIT_FIX_ROUNDS; round++) {
        struct text next = {0};
        fixes_apply(&unit, &next, &mended);
        unit_free(&unit);
        text_free(&current);
        current = next;
        source->Contents = text_string(&current);
        source->Length = current.length;
        examine(&unit, request);
    }
    write_findings(&mended, out);
    wire_put_bytes(out, source->Contents, source->Length);
    report_free(&mended);
    text_free(&current);
}

static void read_files(struct wire wire, struct lint_request *request) {
    request->file_count = wire_count(&wire);
    request->files = calloc(request->file_count + 1, sizeof *request->files);
    must(request->files);
    for (size_t i = 0; i < request->file_count; i++) {
        const char *name = wire_string(&wire);
        struct wire text = wire_bytes(&wire);
        /* A header must lie where -I. finds it, and no name may look like an option. */
        if (i ? *name != '/' : *name == '-') name = string_printf("./%s", name);
        must(name);
        request->files[i] = (struct CXUnsavedFile){name, text.data, text.length};
    }
    if (wire.failed || !request->file_count) give_up("malformed input");
}

/* Ends the process, which is quicker than taking the unit apart. */
static void *serve(void *data) {
    char **arguments = data;
    const char *mode = arguments[1], *version = arguments[2] + strlen("-cl-std=CL");
    struct lint_request request = {.options = arguments + 2,
                                   .version =
                                       (unsigned)(version[0] - '0') * 100 + (unsigned)(version[2] - '0') * 10,
                                   .for_build = strcmp(mode, "build") == 0};
    while (request.options[request.option_count]) request.option_count++;
    struct text input = {0}, output = {0};
    if (!file_read_all(STDIN_FILENO, SIZE_MAX, &input)) give_up("cannot read the input");
    read_files(wire_over(&input), &request);

    if (strcmp(mode, "fix") == 0) {
        mend(&request, &output);
    } else {
        struct lint_unit unit;
        examine(&unit, &request);
        write_findings(&unit.report, &output);
        if (request.for_build) vector_operations_write(&unit, &output);
    }
    _exit(!output.failed && file_write_all(STDOUT_FILENO, output.data, output.length) ? 0 : 2);
}

int main(int count, char **arguments) {
    resident_serve(&count, &arguments, NULL);
    if (count < 3 || strlen(arguments[2]) != strlen("-cl-std=CL1.2")) give_up("assay-lint is run by assay");
    process_limit_parser();
    setenv("LIBCLANG_NOTHREADS", "1", 1);
    setenv("LIBCLANG_DISABLE_CRASH_RECOVERY", "1", 1);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_t thread;
    if (pthread_create(&thread, &attributes, serve, (void *)arguments) != 0) serve((void *)arguments);
    pthread_join(thread, NULL);
    return 2;
}
