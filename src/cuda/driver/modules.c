#include "cuda/driver/modules.h"

#include "cuda/core/context.h"
#include "cuda/core/handle.h"
#include "cuda/prepare.h"
#include "cuda/product.h"
#include "report/rules/cuda.h"

#include <stdio.h>
#include <unistd.h>

struct known_function {
    const struct symbol *symbol;
    void *handle;
};

struct loaded {
    ARRAY(struct module *) parts;
    ARRAY(struct known_function) functions;
    unsigned context;
};

static void unload(void *object) {
    struct loaded *loaded = object;
    struct call call = {.name = "cuModuleUnload"};
    for (size_t i = 0; i < loaded->parts.count; i++) module_unload(&call, loaded->parts.items[i]);
    ARRAY_FREE(loaded->parts);
    ARRAY_FREE(loaded->functions);
    free(loaded);
}

static const struct handle_kind module_kind = {"module", cudaErrorInvalidResourceHandle, unload};

struct function *function_find(struct call *call, const void *handle) {
    return handle_object(call, &function_kind, handle);
}

CUfunction function_of_symbol(struct call *call, struct symbol *symbol) {
    if (handle_peek(&function_kind, symbol->function)) return symbol->function;
    struct function *function = handle_create(call, &function_kind, sizeof *function, &symbol->function);
    if (!function) return NULL;
    function->symbol = symbol;
    handle_excuse(symbol->function);
    return symbol->function;
}

/* ---- Loading ---- */

static void fill_log(struct jit_options given, CUjit_option buffer_option, const char *text) {
    char *buffer = NULL;
    void **size = NULL;
    for (unsigned i = 0; given.options && given.values && i < given.count; i++) {
        if (given.options[i] == buffer_option) buffer = given.values[i];
        if (given.options[i] == buffer_option + 1) size = &given.values[i];
    }
    size_t room = size ? (unsigned)(uintptr_t)*size : 0;
    if (!buffer || !room) return;
    (void)snprintf(buffer, room, "%s", text);
    *size = (void *)strlen(buffer);
}

void jit_conclude(struct call *call, enum bundle_status status, const struct text *log,
                  struct jit_options options) {
    const char *messages = text_string(log);
    fill_log(options, CU_JIT_INFO_LOG_BUFFER, "");
    fill_log(options, CU_JIT_ERROR_LOG_BUFFER, messages);
    if (status == BUNDLE_OK) return;
    if (status == BUNDLE_MALFORMED)
        call_fail(call, cudaErrorInvalidPtx, &rule_cuda_invalid_call, "%.*s", (int)strcspn(messages, "\n"),
                  messages);
    product_report(call->name, status, log);
    call_decline(call, status == BUNDLE_FOREIGN ? cudaErrorNoKernelImageForDevice : cudaErrorInvalidPtx);
}

static void create(struct call *call, const struct bundle *fatbins, void **handle) {
    struct loaded *loaded = handle_create(call, &module_kind, sizeof *loaded, handle);
    if (loaded) loaded->context = call->context;
    for (size_t i = 0; loaded && i < fatbins->parts.count && call_ok(call); i++) {
        struct module *part = module_create(call, fatbins->parts.items[i].bytes.data);
        if (part) part->family = *handle;
        if (part && !ARRAY_PUSH(loaded->parts, part)) call_decline(call, cudaErrorMemoryAllocation);
    }
}

/* From the file at `path`, or with null from `image`. */
static CUresult load(const char *name, bool is_library, void **handle, const void *image, const char *path,
                     struct jit_options options) {
    struct call call = driver_begin(name, is_library ? NEEDS_INIT : NEEDS_CONTEXT);
    if (is_library) call.context = ANY_CONTEXT;
    call_require_pointer(&call, (void *)handle, "the new handle");
    if (call_require_pointer(&call, path ? path : image, "the code") && path && access(path, R_OK) != 0)
        call_fail(&call, cudaErrorFileNotFound, &rule_cuda_invalid_call, "cannot read %s", path);
    if (!call_ok(&call)) return driver_end(&call);
    struct bundle bundle = {0}, fatbins = {0};
    struct text log = {0};
    unsigned depth = runtime_leave();
    enum bundle_status status = path ? bundle_read_file(&bundle, path, &log)
                                     : bundle_read(&bundle, image, SIZE_MAX, "<module>", &log);
    if (status == BUNDLE_OK) status = bundle_prepare(&bundle, false, &fatbins, &log);
    runtime_return(depth);
    jit_conclude(&call, status, &log, options);
    create(&call, &fatbins, handle);
    bundle_free(&bundle);
    bundle_free(&fatbins);
    text_free(&log);
    return driver_end(&call);
}

CUresult cuModuleLoad(CUmodule *module, const char *path) {
    return load(__func__, false, (void **)module, NULL, path, (struct jit_options){0});
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    return load(__func__, false, (void **)module, image, NULL, (struct jit_options){0});
}

CUresult cuModuleLoadFatBinary(CUmodule *module, const void *image) {
    return load(__func__, false, (void **)module, image, NULL, (struct jit_options){0});
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, CUjit_option *options,
                            void **values) {
    return load(__func__, false, (void **)module, image, NULL, (struct jit_options){count, options, values});
}

CUresult cuLibraryLoadData(CUlibrary *library, const void *image, CUjit_option *jit_options,
                           void **jit_values, unsigned jit_count, CUlibraryOption *options, void **values,
                           unsigned count) {
    (void)options, (void)values, (void)count;
    return load(__func__, true, (void **)library, image, NULL,
                (struct jit_options){jit_count, jit_options, jit_values});
}

CUresult cuLibraryLoadFromFile(CUlibrary *library, const char *path, CUjit_option *jit_options,
                               void **jit_values, unsigned jit_count, CUlibraryOption *options, void **values,
                               unsigned count) {
    (void)options, (void)values, (void)count;
    return load(__func__, true, (void **)library, NULL, path,
                (struct jit_options){jit_count, jit_options, jit_values});
}

static CUresult destroy(const char *name, const void *handle) {
    struct call call = driver_begin(name, NEEDS_INIT);
    if (handle_object(&call, &module_kind, handle)) call_wait_for_device(&call);
    const struct loaded *loaded = handle_object(&call, &module_kind, handle);
    for (size_t i = 0; loaded && i < loaded->functions.count; i++)
        handle_destroy(&call, &function_kind, loaded->functions.items[i].handle);
    handle_destroy(&call, &module_kind, handle);
    return driver_end(&call);
}

CUresult cuModuleUnload(CUmodule module) {
    return destroy(__func__, module);
}

CUresult cuLibraryUnload(CUlibrary library) {
    return destroy(__func__, library);
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode *mode) {
    struct call call = driver_begin(__func__, NEEDS_INIT);
    if (call_require_pointer(&call, mode, "the result")) *mode = CU_MODULE_LAZY_LOADING;
    return driver_end(&call);
}

CUresult cuLibraryGetModule(CUmodule *module, CUlibrary library) {
    struct call call = driver_begin(__func__, NEEDS_CONTEXT);
    if (handle_object(&call, &module_kind, library) &&
        call_require_pointer(&call, (void *)module, "the result"))
        *module = (CUmodule)library;
    return driver_end(&call);
}

/* ---- What is in them ---- */

static struct symbol *symbol_in_parts(const struct loaded *loaded, enum symbol_kind kind, const char *name) {
    struct symbol *symbol = NULL;
    for (size_t i = 0; !symbol && i < loaded->parts.count; i++)
        symbol = module_symbol(loaded->parts.items[i], kind, name);
    return symbol;
}

/* Programs ask for names that may not be there, so that is no finding. */
static struct symbol *find_symbol(struct call *call, const struct loaded *loaded, enum symbol_kind kind,
                                  const char *name) {
    if (!loaded || !call_require_pointer(call, name, "the name")) return NULL;
    struct symbol *symbol = symbol_in_parts(loaded, kind, name);
    if (!symbol && kind == SYMBOL_VARIABLE) {
        /* Clang mangles the name of a static variable, which nvcc leaves as it is. */
        char *mangled = string_printf("_ZL%zu%s", strlen(name), name);
        if (mangled) symbol = symbol_in_parts(loaded, kind, mangled);
        free(mangled);
    }
    if (!symbol) call_decline(call, cudaErrorSymbolNotFound);
    return symbol;
}

static void give_function(struct call *call, void **result, void *module, const char *name) {
    struct loaded *loaded = handle_object(call, &module_kind, module);
    struct symbol *symbol = find_symbol(call, loaded, SYMBOL_KERNEL, name);
    if (!symbol || !call_require_pointer(call, (void *)result, "the result")) return;
    for (size_t i = 0; i < loaded->functions.count; i++) {
        *result = loaded->functions.items[i].handle;
        if (loaded->functions.items[i].symbol == symbol) return;
    }
    call->context = loaded->context;
    struct function *function = handle_create(call, &function_kind, sizeof *function, result);
    if (!function) return;
    *function = (struct function){.symbol = symbol, .module = module};
    symbol->function = *result;
    handle_excuse(*result);
    if (!ARRAY_PUSH(loaded->functions, (struct known_function){symbol, *result}))
        call_decline(call, cudaErrorMemoryAllocation);
}

static CUresult get_function(const char *caller, void **result, void *module, const char *name) {
    struct call call = driver_begin(caller, NEEDS_INIT);
    give_function(&call, result, module, name);
    return driver_end(&call);
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    return get_function(__func__, (void **)function, module, name);
}

CUresult cuLibraryGetKernel(CUkernel *kernel, CUlibrary library, const char *name) {
    return get_function(__func__, (void **)kernel, library, name);
}

/* Either fills `room` handles, or counts them all. */
static CUresult list_functions(const char *caller, void *module, void **functions, unsigned room,
                               unsigned *total) {
    struct call call = driver_begin(caller, NEEDS_INIT);
    const struct loaded *loaded = handle_object(&call, &module_kind, module);
    call_require_pointer(&call, functions ? (void *)functions : total, "the result");
    unsigned count = 0;
    for (size_t i = 0; call_ok(&call) && i < loaded->parts.count; i++) {
        const char *name = NULL;
        for (size_t j = 0; (name = module_kernel_name(loaded->parts.items[i], j)); j++, count++)
            if (functions && count < room) give_function(&call, &functions[count], module, name);
    }
    if (total) *total = count;
    return driver_end(&call);
}

CUresult cuModuleGetFunctionCount(unsigned *count, CUmodule module) {
    return list_functions(__func__, module, NULL, 0, count);
}

CUresult cuLibraryGetKernelCount(unsigned *count, CUlibrary library) {
    return list_functions(__func__, library, NULL, 0, count);
}

CUresult cuModuleEnumerateFunctions(CUfunction *functions, unsigned count, CUmodule module) {
    return list_functions(__func__, module, (void **)functions, count, NULL);
}

CUresult cuLibraryEnumerateKernels(CUkernel *kernels, unsigned count, CUlibrary library) {
    return list_functions(__func__, library, (void **)kernels, count, NULL);
}

static CUresult get_variable(const char *caller, CUdeviceptr *pointer, size_t *size, const void *module,
                             const char *name) {
    struct call call = driver_begin(caller, NEEDS_INIT);
    const struct symbol *symbol =
        find_symbol(&call, handle_object(&call, &module_kind, module), SYMBOL_VARIABLE, name);
    const struct variable *variable = symbol ? symbol_variable(&call, symbol) : NULL;
    if (variable && pointer) *pointer = (uintptr_t)variable->memory->start;
    if (variable && size) *size = variable->size;
    return driver_end(&call);
}

CUresult cuModuleGetGlobal(CUdeviceptr *pointer, size_t *size, CUmodule module, const char *name) {
    return get_variable(__func__, pointer, size, module, name);
}

CUresult cuLibraryGetGlobal(CUdeviceptr *pointer, size_t *size, CUlibrary library, const char *name) {
    return get_variable(__func__, pointer, size, library, name);
}

CUresult cuLibraryGetManaged(CUdeviceptr *pointer, size_t *size, CUlibrary library, const char *name) {
    return get_variable(__func__, pointer, size, library, name);
}
