#include "compiler/front/spirv/tools.h"

#include "base/array.h"
#include "base/file.h"
#include "base/paths.h"
#include "base/process.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { HEADER_BYTES = 20, MAGIC_NUMBER = 0x07230203, MOST_BYTES = 256 << 20 };

static bool holds(struct wire module, const char *text) {
    return memmem(module.data, module.length, text, strlen(text));
}

/* The validator refuses much that compilers emit and drivers take. The translator and LLVM's verifier judge
 * those. */
static bool is_beyond_validator(struct wire module, const char *complaint) {
    return holds(module, "SPV_INTEL_") || holds(module, ".DebugInfo.") || holds(module, "SPIRV.debug") ||
           strstr(complaint, "before its dominator");
}

static const char *flaw_in_header(struct wire module) {
    uint32_t magic = 0;
    if (module.length < HEADER_BYTES) return "it is shorter than a header";
    memcpy(&magic, module.data, sizeof magic);
    if (magic != MAGIC_NUMBER)
        return "it does not start with the magic number, in this machine's order of bytes";
    if (module.length % sizeof magic) return "its length is no multiple of 4 bytes";
    return module.length > MOST_BYTES ? "assay takes at most 256 MiB" : NULL;
}

static bool validate(struct wire module, struct process *validator) {
    *validator = (struct process){.input = module.data, .input_length = module.length};
    static const char *const arguments[] = {"spirv-val", "-", NULL};
    validator->arguments = arguments;
    return process_run(validator);
}

static const char *without_label(const char *message) {
    return message + (string_starts_with(message, "error: ") ? strlen("error: ") : 0);
}

enum step_status spirv_run_validator(struct wire module) {
    const char *flaw = flaw_in_header(module);
    if (flaw) return fprintf(stderr, "%s\n", flaw), STEP_REFUSED;
    struct process validator;
    if (!validate(module, &validator))
        return fputs("cannot run spirv-val; install spirv-tools\n", stderr), STEP_BROKE;
    const char *complaint = text_string(&validator.errors);
    bool is_valid = validator.exit_status == 0 || is_beyond_validator(module, complaint);
    if (!is_valid) fputs(*complaint ? without_label(complaint) : "spirv-val crashes on it\n", stderr);
    process_free(&validator);
    return is_valid ? STEP_DONE : STEP_REFUSED;
}

/* The newest that writes bitcode which our LLVM reads. It wants its input in a file. */
static enum step_status run_translator(struct wire module, const char *const options[5],
                                       struct process *process) {
    char *own = path_in_tree("lib/assay/spirv/bin/llvm-spirv-19"),
         path[sizeof "/proc/self/fd/" + 3 * sizeof(int)];
    const char *const translators[] = {own ? own : "", "llvm-spirv-19", "llvm-spirv-15"};
    int file = memfd_create("assay-module", 0);
    bool has_run = false, is_written = file >= 0 && file_write_all(file, module.data, module.length);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    for (size_t i = 0; is_written && !has_run && i < COUNT_OF(translators); i++) {
        const char *const arguments[] = {translators[i], path,       options[0], options[1],
                                         options[2],     options[3], options[4], NULL};
        *process = (struct process){.arguments = arguments};
        has_run = process_run(process);
    }
    free(own);
    if (!has_run)
        return fputs("error: cannot run a translator of SPIR-V; install llvm-spirv-19 or llvm-spirv-15\n",
                     stderr),
               STEP_BROKE;
    if (process->exit_status == 0) return STEP_DONE;
    struct process validator;
    const char *reason = text_string(&process->errors);
    fprintf(stderr, "error: the SPIR-V module cannot be translated: %.*s\n", (int)strcspn(reason, "\n"),
            reason);
    if (validate(module, &validator) && validator.errors.length)
        fprintf(stderr, "note: spirv-val says: %s", without_label(text_string(&validator.errors)));
    process_free(&validator);
    return STEP_REFUSED;
}

enum step_status spirv_translate(struct wire module, const char *settings, struct text *bitcode) {
    char *constants = string_printf("--spec-const=%s", settings);
    if (!constants) return STEP_BROKE;
    struct process translator = {0};
    enum step_status status = run_translator(
        module,
        (const char *const[5]){"-r", "--spirv-target-env=CL2.0", "-o=-", *settings ? constants : NULL},
        &translator);
    *bitcode = translator.output;
    text_free(&translator.errors);
    free(constants);
    return status;
}

/* From lines such as "Spec const id = 101, size in bytes = 4". */
enum step_status spirv_write_constants(struct wire module, struct text *out) {
    struct process translator = {0};
    enum step_status status =
        run_translator(module, (const char *const[5]){"--spec-const-info"}, &translator);
    for (char *rest = translator.output.data, *line; status == STEP_DONE && (line = strsep(&rest, "\n"));) {
        const char *id = strstr(line, "id = "), *size = strstr(line, "bytes = ");
        if (!id || !size) continue;
        wire_put_number(out, strtoul(id + strlen("id = "), NULL, 10));
        wire_put_number(out, strtoul(size + strlen("bytes = "), NULL, 10));
    }
    process_free(&translator);
    return status;
}
