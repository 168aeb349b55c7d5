#include "engine/program/spirv.h"

#include "engine/program/compile.h"
#include "engine/program/program_internal.h"

#include <inttypes.h>

static enum compile_status ask(const char *question, struct wire module, struct text *answer,
                               struct text *log) {
    struct text input = {0};
    text_append(&input, module.data, module.length);
    enum compile_status status =
        compile_cached((const char *const[]){"spirv", question, NULL}, &input, false, answer, log);
    text_free(&input);
    return status;
}

enum build_status spirv_validate(struct wire module, struct text *log) {
    struct text answer = {0};
    enum compile_status status = ask("validate", module, &answer, log);
    text_free(&answer);
    return status == COMPILE_OK ? BUILD_OK : status == COMPILE_REFUSED ? BUILD_FAILED : BUILD_COMPILER_BROKE;
}

bool spirv_list_constants(struct wire module, spirv_constants *constants) {
    struct text answer = {0}, log = {0};
    bool is_listed = ask("constants", module, &answer, &log) == COMPILE_OK;
    for (struct wire wire = wire_over(&answer); is_listed && wire.length;) {
        struct spirv_constant constant = {0};
        constant.id = (uint32_t)wire_number(&wire);
        constant.size = (uint32_t)wire_number(&wire);
        is_listed = !wire.failed && constant.size <= sizeof constant.bits && ARRAY_PUSH(*constants, constant);
    }
    text_free(&answer);
    text_free(&log);
    return is_listed;
}

/* The translator minds only a type's size, so all go as integers.
 */
static void write_setting(const struct spirv_constant *constant, struct text *settings) {
    text_printf(settings, "%s%u:i%u:%" PRIu64, settings->length ? " " : "", constant->id, constant->size * 8,
                constant->bits);
}

enum build_status spirv_build(struct wire module, const spirv_constants *constants, const char *options,
                              enum program_stage stage, struct program **out, struct text *log) {
    /* Options are for sources. Vendors' runtimes pass their own here, which do no harm. */
    struct program_parts parts = {.language = LANGUAGE_SPIRV, .stage = stage, .options = options};
    struct text input = {0}, settings = {0};
    text_append(&input, module.data, module.length);
    for (const struct spirv_constant *at = constants->items; at < constants->items + constants->count; at++)
        if (at->is_set) write_setting(at, &settings);
    const char *const arguments[] = {"spirv", stage == PROGRAM_EXECUTABLE ? "executable" : "object",
                                     text_string(&settings), NULL};
    *out = NULL;
    input.failed |= settings.failed;
    size_t log_start = log->length;
    enum build_status status = program_from_step(arguments, &input, &parts, out, log);
    if (status != BUILD_OK) program_tell_first_error(text_string(log) + log_start);
    text_free(&input);
    text_free(&settings);
    return status;
}
