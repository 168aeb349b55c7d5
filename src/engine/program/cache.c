#include "engine/program/cache.h"

#include "base/array.h"
#include "base/file.h"
#include "base/paths.h"

#include <cpuid.h>
#include <dirent.h>
#include <fcntl.h>
#include <fts.h>
#include <inttypes.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    SHARDS = 16, /* each keeps to its share of the limit, so a write scans only one */
    DEFAULT_LIMIT_MB = 512,
    ENTRY_LIMIT = 1 << 30,
    SCANS_PER_FILL = 128, /* how often a shard is scanned while its share is written */
    NAME_LENGTH = 32,
    TOUCH_SECONDS = 600
};

/* ---- Keys ---- */

static uint64_t environment_hash;

/* The compiler, the device library and clang, by size and date. A sum, since files come in no fixed order. */
static uint64_t hash_of_tools(void) {
    char clang[] = ASSAY_CLANG;
    char *ours = path_in_tree("lib/assay");
    char *const roots[] = {clang, ours, NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    uint64_t sum = 0;
    for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (entry->fts_info != FTS_F) continue;
        const struct stat *status = entry->fts_statp;
        const int64_t identity[] = {status->st_size, status->st_mtim.tv_sec, status->st_mtim.tv_nsec};
        sum += XXH3_64bits(identity, sizeof identity);
    }
    if (walk) fts_close(walk);
    free(ours);
    return sum;
}

static void hash_environment(void) {
    struct {
        unsigned a, b, c, d;
    } leaves[3] = {0};
    __get_cpuid(1, &leaves[0].a, &leaves[0].b, &leaves[0].c, &leaves[0].d);
    leaves[0].b = 0; /* it holds the number of the core that asked */
    __get_cpuid_count(7, 0, &leaves[1].a, &leaves[1].b, &leaves[1].c, &leaves[1].d);
    /* The system may leave wide registers switched off. */
    leaves[2].a = __builtin_cpu_supports("avx2") != 0;
    leaves[2].b = __builtin_cpu_supports("avx512f") != 0;
    environment_hash = XXH3_64bits_withSeed(leaves, sizeof leaves, hash_of_tools());
}

struct cache_key cache_key_of(const struct text *request, const struct text *input) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, hash_environment);
    const XXH128_hash_t parts[] = {XXH3_128bits(text_string(request), request->length),
                                   XXH3_128bits(text_string(input), input->length)};
    XXH128_hash_t hash = XXH3_128bits_withSeed(parts, sizeof parts, environment_hash);
    return (struct cache_key){hash.low64, hash.high64};
}

/* ---- Entries: the value, then its checksum ---- */

static char *entry_path(struct cache_key key) {
    char *root = path_of_cache();
    char *path = root ? string_printf("%s/%x/%016" PRIx64 "%016" PRIx64, root, (unsigned)(key.low % SHARDS),
                                      key.high, key.low)
                      : NULL;
    free(root);
    return path;
}

/* Seeded by the key, so that an entry under another's name is damage too. */
static uint64_t checksum(struct cache_key key, const char *bytes, size_t length) {
    return XXH3_64bits_withSeed(bytes, length, key.high);
}

static bool strip_checksum(struct cache_key key, struct text *value) {
    uint64_t stored = 0;
    if (value->length < sizeof stored) return false;
    value->length -= sizeof stored;
    memcpy(&stored, value->data + value->length, sizeof stored);
    value->data[value->length] = '\0';
    return stored == checksum(key, value->data, value->length);
}

bool cache_get(struct cache_key key, struct text *value) {
    char *path = entry_path(key);
    struct stat status;
    bool hit = path && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
               file_read(path, ENTRY_LIMIT, value) && strip_checksum(key, value);
    if (hit && time(NULL) - status.st_mtime > TOUCH_SECONDS) utimensat(AT_FDCWD, path, NULL, 0);
    if (!hit) text_free(value);
    free(path);
    return hit;
}

/* ---- Eviction ---- */

struct entry {
    char name[NAME_LENGTH + 1];
    struct timespec used;
    uint64_t size;
};

static int newest_first(const void *left, const void *right) {
    const struct timespec *a = &((const struct entry *)left)->used, *b = &((const struct entry *)right)->used;
    if (a->tv_sec != b->tv_sec) return a->tv_sec < b->tv_sec ? 1 : -1;
    return (a->tv_nsec < b->tv_nsec) - (a->tv_nsec > b->tv_nsec);
}

static uint64_t shard_limit(void) {
    const char *setting = getenv("ASSAY_CACHE_LIMIT");
    char *end = NULL;
    uint64_t megabytes = setting ? strtoull(setting, &end, 10) : 0;
    if (!setting || end == setting || *end || megabytes > UINT32_MAX) megabytes = DEFAULT_LIMIT_MB;
    return (megabytes << 20U) / SHARDS;
}

/* The user chooses the directory, so nothing else in it may be removed. */
static bool is_entry_name(const char *name) {
    return strlen(name) == NAME_LENGTH && strspn(name, "0123456789abcdef") == NAME_LENGTH;
}

static void trim_shard(const char *shard) {
    int descriptor = open(shard, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) return;
    DIR *directory = fdopendir(descriptor);
    if (!directory) {
        close(descriptor);
        return;
    }
    ARRAY(struct entry) entries = {0};
    for (const struct dirent *item; (item = readdir(directory));) {
        struct stat status;
        if (!is_entry_name(item->d_name) || fstatat(descriptor, item->d_name, &status, 0) != 0) continue;
        struct entry entry = {.used = status.st_mtim, .size = (uint64_t)status.st_size};
        memcpy(entry.name, item->d_name, NAME_LENGTH);
        if (!ARRAY_PUSH(entries, entry)) break;
    }
    if (entries.count) qsort(entries.items, entries.count, sizeof *entries.items, newest_first);
    uint64_t total = 0, limit = shard_limit() / 16 * 15; /* leaves room for the writes until the next scan */
    for (size_t i = 0; i < entries.count; i++) {
        total += entries.items[i].size;
        if (total > limit) unlinkat(descriptor, entries.items[i].name, 0);
    }
    ARRAY_FREE(entries);
    closedir(directory);
}

/* A scan costs as much as a small kernel's compilation once a shard is full. Processes share no count of the
 * bytes written since the last, so the key draws a lot, with odds that grow with the entry's size. */
static bool is_scan_due(struct cache_key key, size_t length) {
    return key.high % (shard_limit() / SCANS_PER_FILL + 1) < length;
}

void cache_put(struct cache_key key, const struct text *value) {
    char *path = entry_path(key);
    char *shard = path ? strndup(path, strlen(path) - NAME_LENGTH) : NULL;
    struct text entry = {0};
    uint64_t sum = checksum(key, text_string(value), value->length);
    text_append(&entry, text_string(value), value->length);
    text_append(&entry, &sum, sizeof sum);
    if (shard && !value->failed && !entry.failed && directory_create(shard) &&
        file_replace(path, entry.data, entry.length) && is_scan_due(key, entry.length))
        trim_shard(shard);
    text_free(&entry);
    free(shard);
    free(path);
}
