#include "engine/diagnose/libraries.h"

#include "source/library.h"

static const struct place *place_of(const struct code *code, uint32_t site) {
    return &code->places[code->sites[site].place];
}

static const struct place *caller_of(const struct code *code, const struct place *place) {
    return place->caller ? &code->places[place->caller] : NULL;
}

bool is_librarys_site(const struct code *code, uint32_t site) {
    return source_has_algorithms(code->strings + place_of(code, site)->file);
}

/* SYCL's own headers wrap every kernel. */
bool is_librarys_kernel(const struct code *code, uint32_t site) {
    bool is_librarys = false;
    for (const struct place *place = place_of(code, site); place; place = caller_of(code, place)) {
        const char *file = code->strings + place->file;
        is_librarys = source_has_algorithms(file) || (is_librarys && source_is_library(file));
    }
    return is_librarys;
}

bool is_librarys_slack(const struct code *code, uint32_t site, uint32_t origin) {
    uint32_t source = origin & ORIGIN_NUMBER;
    if (origin & ORIGIN_READ || source >= code->header->site_count || !is_librarys_site(code, source))
        return false;
    /* In a user's kernel, an origin with no name is a shuffle from a lane that the user left out. */
    if (!code->strings[code->sites[source].name] && !is_librarys_kernel(code, source)) return false;
    for (const struct place *place = place_of(code, site); place; place = caller_of(code, place))
        if (source_has_algorithms(code->strings + place->file)) return true;
    return false;
}
