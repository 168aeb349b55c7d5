#include "source/caller.h"

#include "base/array.h"
#include "base/paths.h"
#include "base/process.h"
#include "source/library.h"
#include "source/python.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <unwind.h>

enum { SYMBOLIZER_SECONDS = 20 };

/* One return address: several places where calls were inlined. */
struct resolved {
    const void *address;
    ARRAY(struct code_place) places;
};

static ARRAY(struct resolved) resolved_addresses;
static pthread_mutex_t resolve_lock = PTHREAD_MUTEX_INITIALIZER;

struct walk {
    struct caller *caller;
    unsigned seen, kept;
    const struct link_map *own, *first_kept;
};

static const struct link_map *module_at(void *address) {
    struct dl_find_object found;
    return _dl_find_object(address, &found) == 0 ? found.dlfo_link_map : NULL;
}

static bool is_listed_layer(const char *name) {
    const char *list = getenv("OPENCL_LAYERS");
    size_t length = strlen(name);
    for (const char *at = list; at && (at = strstr(at, name)); at++)
        if ((at == list || at[-1] == '/' || at[-1] == ':') && (!at[length] || at[length] == ':')) return true;
    return false;
}

/* Python's wheels rename the loader that they bring, as libOpenCL-a5a9c2e2.so. */
static bool lies_between(const struct walk *walk, const struct link_map *module) {
    if (!module || !*module->l_name) return false;
    const char *name = path_base_name(module->l_name);
    return module == walk->own || string_starts_with(name, "libOpenCL.") ||
           string_starts_with(name, "libOpenCL-") || string_starts_with(name, "libassay-") ||
           string_starts_with(name, "libur_") || string_starts_with(name, "libsycl.") ||
           is_listed_layer(name);
}

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *context) {
    struct walk *walk = context;
    if (walk->seen++ == 0) return _URC_NO_REASON; /* caller_capture itself */
    uintptr_t address = _Unwind_GetIP(frame);
    void *pointer = NULL;
    memcpy((void *)&pointer, &address, sizeof address);
    const struct link_map *module = module_at(pointer);
    if (module != walk->first_kept && lies_between(walk, module))
        return walk->kept ? _URC_END_OF_STACK : _URC_NO_REASON;
    /* Unwinding is slow, and a header's frames are in the module that includes it. */
    if (!walk->kept) walk->first_kept = module;
    if (walk->kept >= CALLER_PLACES && module != walk->first_kept) return _URC_END_OF_STACK;
    walk->caller->frames[walk->kept++] = pointer;
    return walk->kept < CALLER_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void caller_capture(struct caller *caller) {
    *caller = (struct caller){0};
    python_noted_stack(caller->python);
    _Unwind_Backtrace(visit_frame, &(struct walk){.caller = caller, .own = module_at(&resolve_lock)});
}

/* A C++ name comes with its parameters' types, which only get in the way. */
static char *without_parameters(char *function) {
    char *parenthesis = strchr(function, '(');
    while (parenthesis && string_starts_with(parenthesis, "(anonymous"))
        parenthesis = strchr(parenthesis + 1, '(');
    if (parenthesis) *parenthesis = '\0';
    return function;
}

/* Reads addr2line's pairs of lines, "function" and "file:line". Returns the outermost function's name. */
static const char *parse_places(char *output, struct resolved *resolved) {
    const char *outermost = NULL;
    for (char *rest = output; rest;) {
        char *function = strsep(&rest, "\n"), *file = strsep(&rest, "\n");
        char *colon = file ? strrchr(file, ':') : NULL;
        if (!colon) break;
        *colon = '\0';
        outermost = *function == '?' ? NULL : without_parameters(function);
        unsigned line = (unsigned)strtoul(colon + 1, NULL, 10);
        if (!line) continue;
        struct code_place place = {strdup(file), outermost ? strdup(outermost) : NULL, line};
        if (place.file && ARRAY_PUSH(resolved->places, place)) continue;
        free((void *)place.file);
        free((void *)place.function);
    }
    return outermost;
}

static void resolve_address(struct resolved *resolved) {
    Dl_info symbol;
    struct link_map *module = NULL;
    /* A return address may already belong to the next line. */
    const char *call = (const char *)resolved->address - 1;
    if (!dladdr1(call, &symbol, (void **)&module, RTLD_DL_LINKMAP) || !module) return;
    char *path = *module->l_name ? strdup(module->l_name) : realpath("/proc/self/exe", NULL);
    char *offset = string_printf("0x%zx", (size_t)((uintptr_t)call - module->l_addr));
    if (path && offset) {
        /* LLVM's, since that of binutils 2.40 gives lines in headers the wrong file. */
        struct process addr2line = {
            .arguments = (const char *[]){ASSAY_ADDR2LINE, "-fiC", "-e", path, offset, NULL},
            .environment = (const char *[]){"LD_PRELOAD", "DEBUGINFOD_URLS", "LC_ALL=C", NULL},
            .time_limit = SYMBOLIZER_SECONDS};
        const char *function = process_run(&addr2line) ? parse_places(addr2line.output.data, resolved) : NULL;
        if (!resolved->places.count && array_reserve(&resolved->places.items, &resolved->places.capacity, 1,
                                                     sizeof(struct code_place))) {
            char *file = string_printf("%s+%s", path_base_name(path), offset);
            if (file)
                resolved->places.items[resolved->places.count++] =
                    (struct code_place){file, function ? strdup(function) : NULL, 0};
        }
        process_free(&addr2line);
    }
    free(path);
    free(offset);
}

static const struct resolved *look_up(const void *address) {
    for (size_t i = 0; i < resolved_addresses.count; i++)
        if (resolved_addresses.items[i].address == address) return &resolved_addresses.items[i];
    if (!ARRAY_PUSH(resolved_addresses, (struct resolved){.address = address})) return NULL;
    struct resolved *resolved = &resolved_addresses.items[resolved_addresses.count - 1];
    resolve_address(resolved);
    return resolved;
}

/* Under Python only the user's own extension is of interest, and it comes first. */
static bool ends_stack(const struct caller *caller, size_t index) {
    Dl_info symbol;
    if (!caller->frames[index]) return true;
    if (!dladdr(caller->frames[index], &symbol)) return caller->python[0];
    const char *name = path_base_name(symbol.dli_fname);
    if (!caller->python[0]) return string_starts_with(name, "libc.so");
    return source_is_library(symbol.dli_fname) || string_starts_with(name, "libffi") ||
           module_at((void *)caller->frames[index]) != module_at((void *)caller->frames[0]);
}

/* Intel's compilers link their own memcpy and memset into the program. */
static bool is_compilers_own(const char *function) {
    return function && string_starts_with(function + strspn(function, "_"), "intel_") && *function == '_';
}

size_t caller_resolve(const struct caller *caller, struct code_place places[CALLER_PLACES]) {
    size_t count = 0;
    struct code_place in_header = {0};
    pthread_mutex_lock(&resolve_lock);
    for (size_t i = 0; i < CALLER_FRAMES && count < CALLER_PLACES; i++) {
        if (ends_stack(caller, i)) break;
        const struct resolved *resolved = look_up(caller->frames[i]);
        for (size_t j = 0; resolved && j < resolved->places.count && count < CALLER_PLACES; j++) {
            struct code_place place = resolved->places.items[j];
            if (source_is_library(place.file) || is_compilers_own(place.function))
                in_header = place;
            else if (place.line || !caller->python[0])
                places[count++] = place;
        }
    }
    pthread_mutex_unlock(&resolve_lock);
    for (size_t i = 0; count < CALLER_PLACES && i < CALLER_PLACES && caller->python[i]; i++)
        places[count++] = *caller->python[i];
    if (!count && in_header.file) places[count++] = in_header;
    return count;
}

char *caller_describe(const struct caller *caller) {
    struct code_place places[CALLER_PLACES];
    if (!caller_resolve(caller, places)) return strdup("an unknown place");
    if (places[0].line) return string_printf("%s:%u", path_base_name(places[0].file), places[0].line);
    if (places[0].function) return string_printf("%s (%s)", places[0].function, places[0].file);
    return strdup(places[0].file);
}
