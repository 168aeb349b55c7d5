#include "cuda/core/module.h"

#include "abi/cuda_module.h"
#include "cuda/core/context.h"
#include "engine/program/compile.h"
#include "report/channel.h"

#include <ctype.h>
#include <search.h>
#include <stdio.h>
#include <string.h>

static ARRAY(struct module *) modules;
static void *by_stand_in; /* a tree of symbols */

/* ---- Opening ---- */

static void read_module(struct module *module) {
    struct wire wire = module->fatbin.module;
    wire_bytes(&wire);
    module->uses_heap = wire_number(&wire);
    module->recurses = wire_number(&wire);
    module->language = wire_number(&wire) ? LANGUAGE_PTX : LANGUAGE_CUDA;
    module->kernels = wire_bytes(&wire);
    for (size_t left = wire_count(&wire); left && !wire.failed; left--) {
        struct variable variable = {0};
        variable.symbol = wire_string(&wire);
        variable.name = wire_string(&wire);
        variable.size = wire_number(&wire);
        uint64_t flags = wire_number(&wire);
        variable.is_constant = flags & VARIABLE_CONSTANT;
        variable.is_in_constant_bank = flags & VARIABLE_CONSTANT_BANK;
        variable.is_managed = flags & VARIABLE_MANAGED;
        variable.is_external = flags & VARIABLE_EXTERNAL;
        variable.initial = wire_bytes(&wire);
        variable.relocations = wire_bytes(&wire);
        if (variable.initial.length > variable.size || !ARRAY_PUSH(module->variables, variable))
            wire.failed = true;
    }
    if (wire.failed) module->status = FATBIN_DAMAGED;
}

static struct variable *own_variable(const struct module *module, const char *symbol) {
    for (size_t i = 0; i < module->variables.count; i++)
        if (strcmp(module->variables.items[i].symbol, symbol) == 0) return &module->variables.items[i];
    return NULL;
}

static const char *next_kernel(struct wire *left, struct kernel_traits *traits) {
    const char *symbol = wire_string(left);
    traits->launch_bound = wire_number(left);
    traits->flags = wire_number(left);
    for (unsigned axis = 0; axis < 3; axis++) traits->cluster[axis] = (unsigned)wire_number(left);
    return left->failed ? NULL : symbol;
}

/* The name that a symbol such as _ZN2ns6reduceIfEEvPT_ has in its source. */
static json_t *bare_name(const char *symbol) {
    if (!string_starts_with(symbol, "_Z")) return json_string(symbol);
    bool is_nested = symbol[2] == 'N';
    const char *name = symbol;
    size_t length = strlen(symbol);
    for (char *at = (char *)symbol + 2 + is_nested;; at += length) {
        at += *at == 'L'; /* it is static */
        if (!isdigit((unsigned char)*at)) break;
        length = strtoul(at, &at, 10);
        name = at;
        length = strnlen(name, length);
        if (!is_nested) break;
    }
    return json_stringn(name, length);
}

/* A module that none of its kernels is launched from is never loaded. A library's are not the user's to test.
 */
static void tell_of_kernels(const struct module *module) {
    json_t *kernels = json_object();
    struct wire left = module->kernels;
    for (const char *symbol; (symbol = next_kernel(&left, &(struct kernel_traits){0}));) {
        if (!string_starts_with(symbol, "_ZN3cub") && !string_starts_with(symbol, "_ZN6thrust"))
            json_object_set_new(kernels, symbol, bare_name(symbol));
    }
    channel_tell_of_kernels(kernels, KERNEL_BUILT);
}

struct module *module_open(const void *image) {
    struct module *module = calloc(1, sizeof *module);
    if (!module) return NULL;
    module->status = fatbin_read(image, PTRDIFF_MAX, &module->fatbin);
    if (module->status == FATBIN_OK) read_module(module);
    if (module->status == FATBIN_OK && channel_has_parent()) tell_of_kernels(module);
    if (!ARRAY_PUSH(modules, module)) module->status = FATBIN_DAMAGED;
    return module;
}

struct module *module_create(struct call *call, const void *image) {
    struct fatbin fatbin;
    if (!call_require_pointer(call, image, "the image")) return NULL;
    if (fatbin_read(image, PTRDIFF_MAX, &fatbin) != FATBIN_OK) {
        call_decline(call, cudaErrorInvalidKernelImage);
        return NULL;
    }
    struct text copy = {0};
    fatbin_write(&fatbin, &copy);
    ARRAY_FREE(fatbin.sources);
    struct module *module = copy.failed ? NULL : module_open(copy.data);
    if (module) {
        module->own_image = copy;
        module->family = module;
    } else {
        text_free(&copy);
        call_decline(call, cudaErrorMemoryAllocation);
    }
    return module;
}

/* Its code stays, since graphs and reports may still name it. */
void module_unload(struct call *call, struct module *module) {
    call_wait_for_device(call);
    for (size_t i = 0; module->loaded && i < module->variables.count; i++)
        allocation_free(module->variables.items[i].memory);
    module->loaded = false;
    for (size_t i = 0; i < module->variables.count; i++) module->variables.items[i].memory = NULL;
}

/* ---- Symbols ---- */

static int compare_stand_ins(const void *left, const void *right) {
    uintptr_t a = (uintptr_t)((const struct symbol *)left)->stand_in,
              b = (uintptr_t)((const struct symbol *)right)->stand_in;
    return (a > b) - (a < b);
}

struct symbol *module_add_symbol(struct symbol model) {
    struct symbol *symbol = malloc(sizeof *symbol);
    if (!symbol || !ARRAY_PUSH(model.module->symbols, symbol)) {
        free(symbol);
        return NULL;
    }
    *symbol = model;
    symbol->shared_limit = -1;
    symbol->carveout = cudaSharedmemCarveoutDefault;
    if (!symbol->stand_in && symbol->kind == SYMBOL_KERNEL) symbol->stand_in = symbol;
    if (!symbol->stand_in) return symbol;
    struct variable *variable =
        symbol->kind == SYMBOL_VARIABLE ? own_variable(symbol->module, symbol->name) : NULL;
    if (variable) variable->stand_in = (void *)symbol->stand_in;
    return tsearch(symbol, &by_stand_in, compare_stand_ins) ? symbol : NULL;
}

const struct handle_kind function_kind = {"function", cudaErrorInvalidResourceHandle, NULL};

struct symbol *symbol_of_stand_in(const void *stand_in) {
    struct symbol *const *named = (struct symbol *const *)handle_peek(&function_kind, stand_in);
    if (named) return *named;
    struct symbol **found =
        (struct symbol **)tfind(&(struct symbol){.stand_in = stand_in}, &by_stand_in, compare_stand_ins);
    return found ? *found : NULL;
}

/* The module's own copy of the name, or null. */
static const char *find_kernel(const struct module *module, const char *name, struct kernel_traits *traits) {
    struct wire left = module->kernels;
    const char *symbol = NULL;
    while ((symbol = next_kernel(&left, traits)) && strcmp(symbol, name) != 0) continue;
    return symbol;
}

const char *module_kernel_name(const struct module *module, size_t index) {
    struct wire left = module->kernels;
    const char *symbol = NULL;
    while ((symbol = next_kernel(&left, &(struct kernel_traits){0})) && index) index--;
    return symbol;
}

struct kernel_traits module_kernel_traits(const struct module *module, const char *kernel) {
    struct kernel_traits traits;
    return find_kernel(module, kernel, &traits) ? traits : (struct kernel_traits){0};
}

struct symbol *module_symbol(struct module *module, enum symbol_kind kind, const char *name) {
    for (size_t i = 0; i < module->symbols.count; i++) {
        struct symbol *symbol = module->symbols.items[i];
        if (symbol->kind == kind && strcmp(symbol->name, name) == 0) return symbol;
    }
    const struct variable *variable = own_variable(module, name);
    const char *own = kind == SYMBOL_KERNEL ? find_kernel(module, name, &(struct kernel_traits){0})
                      : variable            ? variable->symbol
                                            : NULL;
    return own ? module_add_symbol((struct symbol){.kind = kind, .module = module, .name = own}) : NULL;
}

/* ---- Variables ---- */

static bool are_linked(const struct module *a, const struct module *b) {
    return a == b ||
           (a->fatbin.options.relocatable && b->fatbin.options.relocatable && a->family == b->family);
}

/* Of several definitions among linked modules, as templates have, the first stands for all. */
static struct variable *resolve(const struct module *module, const char *symbol) {
    struct variable *own = own_variable(module, symbol);
    if (own && !own->is_external) return own;
    for (size_t i = 0; i < modules.count; i++) {
        struct variable *found =
            are_linked(module, modules.items[i]) ? own_variable(modules.items[i], symbol) : NULL;
        if (found && found->is_external) return found;
    }
    return NULL;
}

void variable_write(const struct variable *variable, size_t offset, const void *bytes, size_t size) {
    enum view earlier = arena_unseal(variable->memory->start, variable->size);
    memcpy(variable->memory->start + offset, bytes, size);
    arena_seal(earlier);
}

static void give_memory(struct call *call, struct variable *variable) {
    if (variable->memory || !call_ok(call)) return;
    bool is_in_place = variable->is_managed && variable->stand_in;
    struct allocation *memory = variable->memory =
        is_in_place
            ? allocation_adopt(call, MEMORY_MANAGED_VARIABLE, variable->stand_in, variable->size, true)
            : allocation_create(call, variable->is_managed ? MEMORY_MANAGED : MEMORY_VARIABLE,
                                variable->size);
    if (!memory) return;
    memory->context = PRIMARY_CONTEXT; /* whose reset has every module start afresh */
    memory->name = variable->name;
    memory->is_constant = variable->is_constant;
    if (is_in_place) return;
    if (variable->is_managed) memset(memory->start, 0, variable->size);
    variable_write(variable, 0, variable->initial.data, variable->initial.length);
    storage_define(memory->storage, 0, variable->size);
}

static void relocate(const struct module *module, const struct variable *variable) {
    for (struct wire left = variable->relocations; left.length && !left.failed;) {
        uint64_t offset = wire_number(&left), address = wire_number(&left);
        const struct variable *target = resolve(module, wire_string(&left));
        if (!target || !target->memory || offset + sizeof address > variable->size) continue;
        address += (uintptr_t)target->memory->start;
        variable_write(variable, offset, &address, sizeof address);
    }
}

static bool load(struct call *call, struct module *module) {
    if (module->status != FATBIN_OK) {
        channel_failure("this program's device code is %s; build it again with `assay cc`",
                        module->status == FATBIN_DAMAGED
                            ? "damaged"
                            : "from another compiler, or another version of assay");
        return call_decline(call, cudaErrorInvalidKernelImage);
    }
    if (module->loaded) return call_ok(call);
    for (size_t i = 0; i < modules.count; i++)
        for (size_t j = 0; are_linked(module, modules.items[i]) && j < modules.items[i]->variables.count; j++)
            give_memory(call, &modules.items[i]->variables.items[j]);
    for (size_t i = 0; i < modules.count && call_ok(call); i++) {
        struct module *linked = modules.items[i];
        if (linked->loaded || !are_linked(module, linked)) continue;
        for (size_t j = 0; j < linked->variables.count; j++) relocate(linked, &linked->variables.items[j]);
        linked->loaded = true;
    }
    return call_ok(call);
}

const struct variable *symbol_variable(struct call *call, const struct symbol *symbol) {
    return load(call, symbol->module) ? resolve(symbol->module, symbol->name) : NULL;
}

const struct variable *module_variable_named(const struct module *module, const char *name) {
    for (size_t i = 0; i < modules.count; i++) {
        const struct module *owner = modules.items[i];
        for (size_t j = 0; are_linked(module, owner) && j < owner->variables.count; j++) {
            const struct variable *variable = &owner->variables.items[j];
            if (strcmp(variable->name, name) == 0 &&
                (!owner->fatbin.options.relocatable || resolve(owner, variable->symbol) == variable))
                return variable;
        }
    }
    return NULL;
}

void modules_reset(void) {
    for (size_t i = 0; i < modules.count; i++) {
        modules.items[i]->loaded = false;
        for (size_t j = 0; j < modules.items[i]->variables.count; j++)
            modules.items[i]->variables.items[j].memory = NULL;
    }
}

/* ---- Programs ---- */

static bool build_alone(const struct module *module, struct program **program, struct text *log) {
    struct wire bitcode = fatbin_bitcode(&module->fatbin);
    return program_from_cuda(module->language, bitcode.data, bitcode.length, module->fatbin.sources.items,
                             module->fatbin.sources.count, program, log) == BUILD_OK;
}

static bool build_linked(struct module *module, size_t calls, struct program **program, struct text *log) {
    ARRAY(struct source_file) sources = {0};
    struct text input = {0}, bitcode = {0};
    size_t position = 0, own_position = 0;
    for (size_t i = 0; i < modules.count; i++) {
        const struct module *other = modules.items[i];
        if (!are_linked(module, other)) continue;
        if (other == module) own_position = position;
        position++;
        struct wire part = fatbin_bitcode(&other->fatbin);
        wire_put_bytes(&input, part.data, part.length);
        module->uses_heap = module->uses_heap || other->uses_heap;
        for (size_t j = 0; j < other->fatbin.sources.count; j++)
            (void)ARRAY_PUSH(sources, other->fatbin.sources.items[j]);
    }
    wire_put_number(&input, own_position);
    char depth[sizeof "18446744073709551615"];
    (void)snprintf(depth, sizeof depth, "%zu", calls);
    bool built = compile_cached((const char *[]){"cuda_link", depth, NULL}, &input, false, &bitcode, log) ==
                     COMPILE_OK &&
                 program_from_cuda(module->language, bitcode.data, bitcode.length, sources.items,
                                   sources.count, program, log) == BUILD_OK;
    ARRAY_FREE(sources);
    text_free(&input);
    text_free(&bitcode);
    return built;
}

static struct program *build(struct call *call, struct module *module, size_t calls) {
    struct text log = {0};
    struct program *program = NULL;
    if (!(module->fatbin.options.relocatable || module->recurses ? build_linked(module, calls, &program, &log)
                                                                 : build_alone(module, &program, &log))) {
        channel_failure("cannot load the device code:\n%s", text_string(&log));
        call_decline(call, cudaErrorInvalidKernelImage);
    }
    text_free(&log);
    return call_ok(call) ? program : NULL;
}

bool module_prepare(struct call *call, struct module *module) {
    if (load(call, module) && !module->program) module->program = build(call, module, USUAL_CALL_DEPTH);
    return call_ok(call);
}

struct program *module_deep_program(struct call *call, struct module *module, size_t calls) {
    for (size_t i = 0; i < module->deep_programs.count; i++)
        if (module->deep_programs.items[i].calls == calls) return module->deep_programs.items[i].program;
    struct program *program = build(call, module, calls);
    if (!program || ARRAY_PUSH(module->deep_programs, (struct deep_program){calls, program})) return program;
    program_release(program);
    call_decline(call, cudaErrorMemoryAllocation);
    return NULL;
}
