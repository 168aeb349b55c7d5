#include "drivers/program_cache.h"

#include <string.h>
#include <xxhash.h>

enum { MOST_KEPT_WHEN_ADAPTING = 96 };

static void add_bytes(uint64_t key[2], const void *bytes, size_t size) {
    XXH128_hash_t hash = XXH3_128bits_withSeed(bytes, size, key[0]);
    key[0] = hash.low64;
    key[1] ^= hash.high64;
}

static void extend_key(uint64_t key[2], const char *string) {
    add_bytes(key, string, string ? strlen(string) : 0);
}

struct built_program *program_cache_entry(struct program_cache *cache, struct runner *runner,
                                          const struct trial *trial, void **stale) {
    struct built_program wanted = {.key = {trial->linked}};
    extend_key(wanted.key, trial->link_options);
    for (size_t i = 0; i < trial->unit_count; i++) {
        const struct trial_unit *unit = &trial->units[i];
        extend_key(wanted.key, unit->options);
        add_bytes(wanted.key, unit->source, unit->module_size ? unit->module_size : strlen(unit->source));
        add_bytes(wanted.key, unit->constants, unit->constant_count * sizeof *unit->constants);
    }
    *stale = NULL;
    for (size_t i = 0; i < cache->programs.count; i++)
        if (memcmp(cache->programs.items[i].key, wanted.key, sizeof wanted.key) == 0)
            return &cache->programs.items[i];

    if (runner->adapts && cache->programs.count == MOST_KEPT_WHEN_ADAPTING) {
        struct built_program *oldest = &cache->programs.items[cache->replaced++ % MOST_KEPT_WHEN_ADAPTING];
        *stale = oldest->handle;
        *oldest = wanted;
        return oldest;
    }
    if (ARRAY_PUSH(cache->programs, wanted)) return &cache->programs.items[cache->programs.count - 1];
    runner_fail(runner, "out of memory");
    return NULL;
}
