/* The stand-in for NVRTC. It writes the program's strings into a temporary folder, and runs `assay cc` there,
 * so that messages and line tables have the names that the program gave. */
#include "cuda/include/nvrtc.h"

#include "abi/cuda_module.h"
#include "base/file.h"
#include "base/paths.h"
#include "base/process.h"
#include "cuda/nvrtc/options.h"
#include "cuda/product.h"

#include <errno.h>

/* Of the folder in which the compiler runs, so that a header may be named ../x.h. */
#define WORKING_FOLDER "/a/b/c"

enum { MOST_PARENTS = 3 };

struct named_text {
    char *name, *text;
};

struct _nvrtcProgram { // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): NVRTC's name
    ARRAY(struct named_text) files;       /* the source, then the headers */
    ARRAY(struct named_text) expressions; /* with their symbols, once it is compiled */
    struct text code, log;
};

static const int architectures[] = {50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90};

const char *nvrtcGetErrorString(nvrtcResult result) {
#define NAME(result) [result] = #result
    static const char *const names[] = {NAME(NVRTC_SUCCESS),
                                        NAME(NVRTC_ERROR_OUT_OF_MEMORY),
                                        NAME(NVRTC_ERROR_PROGRAM_CREATION_FAILURE),
                                        NAME(NVRTC_ERROR_INVALID_INPUT),
                                        NAME(NVRTC_ERROR_INVALID_PROGRAM),
                                        NAME(NVRTC_ERROR_INVALID_OPTION),
                                        NAME(NVRTC_ERROR_COMPILATION),
                                        NAME(NVRTC_ERROR_BUILTIN_OPERATION_FAILURE),
                                        NAME(NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION),
                                        NAME(NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION),
                                        NAME(NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID),
                                        NAME(NVRTC_ERROR_INTERNAL_ERROR),
                                        NAME(NVRTC_ERROR_TIME_FILE_WRITE_FAILED),
                                        NAME(NVRTC_ERROR_NO_PCH_CREATE_ATTEMPTED)};
#undef NAME
    return (size_t)result < COUNT_OF(names) ? names[result] : "NVRTC_ERROR unknown";
}

nvrtcResult nvrtcVersion(int *major, int *minor) {
    if (!major || !minor) return NVRTC_ERROR_INVALID_INPUT;
    *major = 13;
    *minor = 0;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetNumSupportedArchs(int *count) {
    if (count) *count = COUNT_OF(architectures);
    return count ? NVRTC_SUCCESS : NVRTC_ERROR_INVALID_INPUT;
}

nvrtcResult nvrtcGetSupportedArchs(int *list) {
    if (list) memcpy(list, architectures, sizeof architectures);
    return list ? NVRTC_SUCCESS : NVRTC_ERROR_INVALID_INPUT;
}

/* ---- Programs ---- */

static nvrtcResult add_file(nvrtcProgram program, const char *name, const char *text) {
    if (!name || !text) return NVRTC_ERROR_INVALID_INPUT;
    struct named_text file = {strdup(name), strdup(text)};
    if (file.name && file.text && ARRAY_PUSH(program->files, file)) return NVRTC_SUCCESS;
    free(file.name);
    free(file.text);
    return NVRTC_ERROR_OUT_OF_MEMORY;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name, int header_count,
                               const char *const *headers, const char *const *header_names) {
    if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
    if (header_count < 0 || (header_count && (!headers || !header_names))) return NVRTC_ERROR_INVALID_INPUT;
    if (!(*program = calloc(1, sizeof **program))) return NVRTC_ERROR_OUT_OF_MEMORY;
    nvrtcResult result = add_file(*program, name && *path_base_name(name) ? name : "default_program", source);
    for (int i = 0; i < header_count && !result; i++)
        result = add_file(*program, header_names[i], headers[i]);
    if (result) nvrtcDestroyProgram(program);
    return result;
}

static void free_texts(struct named_text *texts, size_t count) {
    for (size_t i = 0; i < count; i++) free(texts[i].name), free(texts[i].text);
    free(texts);
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program) {
    if (!program || !*program) return NVRTC_ERROR_INVALID_PROGRAM;
    free_texts((*program)->files.items, (*program)->files.count);
    free_texts((*program)->expressions.items, (*program)->expressions.count);
    text_free(&(*program)->code);
    text_free(&(*program)->log);
    free(*program);
    *program = NULL;
    return NVRTC_SUCCESS;
}

/* ---- Names ---- */

nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char *expression) {
    if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
    if (!expression) return NVRTC_ERROR_INVALID_INPUT;
    if (program->code.length) return NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
    char *copy = strdup(expression);
    if (copy && ARRAY_PUSH(program->expressions, (struct named_text){copy, NULL})) return NVRTC_SUCCESS;
    free(copy);
    return NVRTC_ERROR_OUT_OF_MEMORY;
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char *expression, const char **name) {
    if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
    if (!expression || !name) return NVRTC_ERROR_INVALID_INPUT;
    if (!program->code.length) return NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
    for (size_t i = 0; i < program->expressions.count; i++)
        if (!strcmp(program->expressions.items[i].name, expression) &&
            (*name = program->expressions.items[i].text))
            return NVRTC_SUCCESS;
    return NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
}

/* Takes the compiler's answers out of its messages, and makes the rest the log. */
static void read_messages(nvrtcProgram program, char *messages) {
    for (char *line; (line = strsep(&messages, "\n"));) {
        char *symbol = NULL;
        size_t index =
            string_starts_with(line, NAME_QUERY) ? strtoul(line + strlen(NAME_QUERY), &symbol, 10) : SIZE_MAX;
        if (index < program->expressions.count && symbol && *symbol == ' ') {
            free(program->expressions.items[index].text);
            program->expressions.items[index].text = strdup(symbol + 1);
        } else if (*line) {
            text_printf(&program->log, "%s\n", line);
        }
    }
}

/* ---- Compiling ---- */

static bool write_file(const char *folder, const char *name, const char *text, struct text *log) {
    unsigned parents = 0;
    for (const char *at = name; (at = strstr(at, "../")); at++) parents++;
    if (*name == '/' || parents > MOST_PARENTS) {
        text_printf(
            log, "nvrtc: error: assay does not support a header named `%s`; give it a relative name\n", name);
        return false;
    }
    char *path = string_printf("%s/%s", folder, name);
    char *parent = path ? strndup(path, (size_t)(path_base_name(path) - path)) : NULL;
    bool is_written = text && parent && directory_create(parent) && file_replace(path, text, strlen(text));
    if (!is_written)
        text_printf(log, "nvrtc: error: assay cannot write %s/%s: %s\n", folder, name, strerror(errno));
    free(parent);
    free(path);
    return is_written;
}

static bool write_files(nvrtcProgram program, const char *folder) {
    const struct named_text *files = program->files.items;
    /* The first of a name counts. */
    for (size_t i = program->files.count; --i;)
        if (!write_file(folder, files[i].name, files[i].text, &program->log)) return false;
    struct text source = {0};
    text_puts(&source, files[0].text);
    for (size_t i = 0; i < program->expressions.count; i++)
        text_printf(&source,
                    "\n__device__ const volatile void *" NAME_QUERY "%zu = (const volatile void *)(%s);", i,
                    program->expressions.items[i].name);
    bool is_written = write_file(folder, path_base_name(files[0].name),
                                 source.failed ? NULL : text_string(&source), &program->log);
    text_free(&source);
    return is_written;
}

static void start_command(struct command_line *line, const char *folder) {
    char *compiler = path_in_tree("bin/assay");
    const char *const words[] = {
        "env", "-C",  folder,     compiler ? compiler : "assay", "cc", "-ptx", "-x", "cu", "-o",
        "-",   "-I.", "-include", "assay/runtime_compilation.h"};
    for (size_t i = 0; i < COUNT_OF(words); i++) command_line_add(line, "%s", words[i]);
    free(compiler);
}

static void finish_command(struct command_line *line, const char *name) {
    char *path = path_absolute(name);
    if (path) {
        path[path_base_name(path) - path] = 0;
        command_line_add_item(line, "-I", path);
    }
    if (line->all_on_device) command_line_add(line, "-D__ASSAY_ALL_ON_DEVICE__");
    name = path_base_name(name);
    command_line_add(line, "%s%s", strchr("-@", *name) ? "./" : "", name);
    line->failed |= !path;
    free(path);
}

static enum bundle_status run(nvrtcProgram program, struct command_line *line) {
    line->failed |= !ARRAY_PUSH(line->words, NULL);
    line->words.count -= !line->failed;
    struct process process = {
        .arguments = (const char *const *)line->words.items,
        .environment = (const char *[]){"LD_PRELOAD", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", NULL}};
    if (line->failed || !process_run(&process)) {
        text_printf(&program->log, "nvrtc: error: cannot run `assay cc`: %s\n", strerror(errno));
        return BUNDLE_UNSUPPORTED;
    }
    read_messages(program, process.errors.data);
    /* The status is lost in a host that reaps all its children. */
    if (process.exit_status <= 0 && !process.signal)
        text_append(&program->code, process.output.data, process.output.length);
    process_free(&process);
    if (program->code.length) return BUNDLE_OK;
    return strstr(text_string(&program->log), "assay does not support") ? BUNDLE_UNSUPPORTED
                                                                        : BUNDLE_MALFORMED;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *options) {
    if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
    if (count < 0 || (count && !options)) return NVRTC_ERROR_INVALID_INPUT;
    text_free(&program->code);
    text_free(&program->log);
    char *scratch = directory_create_temporary(),
         *folder = scratch ? string_printf("%s" WORKING_FOLDER, scratch) : NULL;
    struct command_line line = {0};
    enum bundle_status status = BUNDLE_UNSUPPORTED;
    nvrtcResult refusal = NVRTC_ERROR_COMPILATION;
    if (folder) start_command(&line, folder);
    if (!folder) {
        text_printf(&program->log, "nvrtc: error: cannot create a temporary folder: %s\n", strerror(errno));
    } else if (!command_line_translate(&line, options, (size_t)count, &program->log)) {
        status = BUNDLE_MALFORMED;
        refusal = NVRTC_ERROR_INVALID_OPTION;
    } else if (write_files(program, folder)) {
        finish_command(&line, program->files.items[0].name);
        status = run(program, &line);
        if (status != BUNDLE_OK && strstr(text_string(&program->log), "typedef redefinition")) {
            text_free(&program->log);
            command_line_add(&line, "-D__ASSAY_OWN_TYPES__");
            status = run(program, &line);
        }
    }
    product_report(__func__, status, &program->log);
    command_line_free(&line);
    if (scratch) directory_remove_tree(scratch);
    free(scratch);
    free(folder);
    return status == BUNDLE_OK ? NVRTC_SUCCESS : refusal;
}

#define FETCH(name, member)                                                                                  \
    nvrtcResult name##Size(nvrtcProgram program, size_t *size) {                                             \
        if (!program) return NVRTC_ERROR_INVALID_PROGRAM;                                                    \
        return product_size(&program->member, size) ? NVRTC_SUCCESS : NVRTC_ERROR_INVALID_INPUT;             \
    }                                                                                                        \
    nvrtcResult name(nvrtcProgram program, char *member) { /* NOLINT(bugprone-macro-parentheses) */          \
        if (!program) return NVRTC_ERROR_INVALID_PROGRAM;                                                    \
        return product_copy(&program->member, member) ? NVRTC_SUCCESS : NVRTC_ERROR_INVALID_INPUT;           \
    }
FETCH(nvrtcGetProgramLog, log)
FETCH(nvrtcGetPTX, code)
FETCH(nvrtcGetCUBIN, code)
FETCH(nvrtcGetLTOIR, code)

nvrtcResult nvrtcGetPCHCreateStatus(nvrtcProgram program) {
    return program ? NVRTC_ERROR_NO_PCH_CREATE_ATTEMPTED : NVRTC_ERROR_INVALID_PROGRAM;
}
