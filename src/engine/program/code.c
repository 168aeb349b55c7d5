#include "engine/program/code.h"

#include "base/threads.h"
#include "engine/program/compile.h"
#include "engine/program/gdb_interface.h"
#include "report/debugger.h"
#include "report/settings.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

bool code_is_traced(void) {
    return getenv("ASSAY_TRACE");
}

struct kernel_state *kernel_state_of(struct program *program, size_t kernel) {
    _Atomic(struct kernel_state *) *slot = program_kernel_state(program, kernel);
    struct kernel_state *state = *slot, *other = NULL;
    if (state || !(state = calloc(1, sizeof *state))) return state;
    state->compiling = state->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (atomic_compare_exchange_strong(slot, &other, state)) return state;
    free(state);
    return other;
}

void backoff_begin(struct backoff *backoff) {
    enum { LONGEST = 64 };
    backoff->wait = backoff->next_wait;
    backoff->next_wait = backoff->next_wait < LONGEST / 2 ? 2 * backoff->next_wait + 1 : LONGEST;
}

bool backoff_holds(struct backoff *backoff) {
    if (!backoff->wait) return false;
    backoff->wait--;
    return true;
}

bool trouble_exists(const struct trouble *trouble) {
    return trouble->hard_count || trouble->suspect_count || trouble->racy_objects;
}

void trouble_free(struct trouble *trouble) {
    free(trouble->hard_groups);
    ARRAY_FREE(trouble->suspects);
    *trouble = (struct trouble){0};
}

struct lessons lessons_get(struct kernel_state *state) {
    pthread_mutex_lock(&state->lock);
    struct lessons lessons = state->lessons;
    pthread_mutex_unlock(&state->lock);
    return lessons;
}

void lessons_put(struct kernel_state *state, struct lessons lessons) {
    pthread_mutex_lock(&state->lock);
    state->lessons = lessons;
    pthread_mutex_unlock(&state->lock);
}

static void code_destroy(struct code *code) {
    if (!code) return;
    gdb_retract(code->announced);
    loader_unload(&code->loaded);
    text_free(&code->tables);
    free((void *)code->variables);
    free(code);
}

void kernel_state_destroy(struct kernel_state *state) {
    if (!state) return;
    for (size_t i = 0; i < VARIANT_COUNT; i++) code_destroy(state->codes[i]);
    for (size_t i = 0; i < state->known.count; i++) finding_free(state->known.items[i].finding);
    ARRAY_FREE(state->known);
    trouble_free(&state->trouble);
    free(state);
}

static void take_symbol(void *context, const char *name, void *address) {
    struct code *code = context;
    if (!strcmp(name, NATIVE_ENTRY)) memcpy((void *)&code->entry, (const void *)&address, sizeof address);
    if (!string_starts_with(name, NATIVE_VARIABLE)) return;
    unsigned long object = strtoul(name + strlen(NATIVE_VARIABLE), NULL, 10);
    if (object < code->header->object_count) code->variables[object] = address;
}

static bool load(struct code *code, const struct code_request *request, struct text *log) {
    const char *start = code->tables.data;
    const struct native_header *header = code->header = (const struct native_header *)start;
    if (code->tables.length < sizeof *header) return false;
    code->objects = (const struct object_info *)(header + 1);
    code->strings = (const char *)(code->objects + header->object_count);
    code->places = (const struct place *)(code->strings + header->string_bytes);
    code->sites = (const struct site *)(code->places + header->place_count);
    size_t used = (size_t)((const char *)(code->sites + header->site_count) - start);
    used += -used % sizeof(uint64_t);
    code->variables = (unsigned char **)calloc(header->object_count, sizeof *code->variables);
    if (!code->variables || used >= code->tables.length) return false;
    unsigned char *object = (unsigned char *)code->tables.data + used;
    size_t size = code->tables.length - used;
    if (!loader_load(object, size, &(struct symbol_source){request->find_symbol, take_symbol, code},
                     &code->loaded, log))
        return false;
    if (debugger_is_expected()) code->announced = gdb_announce(object, size);
    return code->entry;
}

static enum compile_status compile(const struct code_request *request, struct code **out, struct text *log) {
    static const char *const options[] = {"fast",     "unchecked", "rows",  "full", "fuse",    "observe",
                                          "counting", "flushing",  "reads", "huge", "carrying"};
    char properties[16];
    snprintf(properties, sizeof properties, "%u", program_properties(request->program));
    const char *arguments[COUNT_OF(options) + 6] = {
        "codegen", program_kernel(request->program, request->kernel)->symbol, properties};
    size_t count = 3;
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (request->variant >> i & 1) arguments[count++] = options[i];
    /* It adds sites, so all of a kernel's variants must agree on it. */
    if (settings_get()->nan) arguments[count++] = "nan";
    if (debugger_is_expected() && !(request->variant & VARIANT_FAST)) arguments[count++] = "debug";

    double start = clock_seconds();
    struct code *code = calloc(1, sizeof *code);
    if (!code) return COMPILE_BROKE;
    code->tier = request->variant & VARIANT_FAST ? TIER_FAST : TIER_EXACT;
    enum compile_status status = compile_cached(arguments, program_bitcode(request->program),
                                                request->only_if_cached, &code->tables, log);
    if (status == COMPILE_OK && !load(code, request, log)) status = COMPILE_BROKE;
    if (code_is_traced() && status != COMPILE_NOT_CACHED)
        fprintf(stderr, "assay: compile %s: %.3f ms, %u instructions, %s code%s%.*s\n", arguments[1],
                (clock_seconds() - start) * 1e3, status == COMPILE_OK ? code->header->instruction_count : 0,
                code->tier == TIER_FAST ? "fast" : "exact", log->length ? ", " : "",
                (int)strcspn(text_string(log), "\n"), text_string(log));
    if (status == COMPILE_OK)
        *out = code;
    else
        code_destroy(code);
    return status;
}

enum compile_status code_get(const struct code_request *request, const struct code **code, struct text *log) {
    struct kernel_state *state = kernel_state_of(request->program, request->kernel);
    if (!state) return COMPILE_BROKE;
    pthread_mutex_lock(&state->compiling);
    struct code **slot = &state->codes[request->variant];
    enum compile_status status = *slot ? COMPILE_OK : COMPILE_NOT_CACHED;
    if (!*slot && !(request->only_if_cached && state->looked_in_cache[request->variant]))
        status = compile(request, slot, log);
    state->looked_in_cache[request->variant] = true;
    *code = *slot;
    pthread_mutex_unlock(&state->compiling);
    return status;
}
