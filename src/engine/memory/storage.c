#include "engine/memory/bits.h"
#include "engine/memory/pages.h"
#include "engine/memory/poison.h"
#include "engine/memory/storage_internal.h"

#include <stdlib.h>
#include <string.h>

enum { PAGED_FROM = 256 * 1024 };

static atomic_bool any_is_huge;

bool storage_any_is_huge(void) {
    return atomic_load_explicit(&any_is_huge, memory_order_relaxed);
}

struct storage *storage_borrow(void *memory, size_t size) {
    if (size > UINT32_MAX) any_is_huge = true;
    struct storage *storage = calloc(1, sizeof *storage);
    if (storage)
        *storage = (struct storage){.data = memory, .size = size, .lock = PTHREAD_RWLOCK_INITIALIZER};
    return storage;
}

static void release_data(void *data, size_t size) {
    if (size >= PAGED_FROM)
        pages_give_back(data, size);
    else
        free(data);
}

struct storage *storage_create(size_t size) {
    void *data = NULL;
    if (size >= PAGED_FROM)
        data = pages_take(size, true);
    else if (posix_memalign(&data, STORAGE_ALIGNMENT, size + 1) == 0)
        memset(data, 0, size);
    struct storage *storage = data ? storage_borrow(data, size) : NULL;
    if (!storage) {
        release_data(data, size);
        return NULL;
    }
    storage->owned = true;
    storage->undefined_count = size;
    return storage;
}

void storage_destroy(struct storage *storage) {
    if (!storage) return;
    if (storage->owned) release_data(storage->data, storage->size);
    free(storage->defined);
    free(storage);
}

void storage_lock(struct storage *storage, bool for_writing) {
    (for_writing ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&storage->lock);
}
void storage_unlock(struct storage *storage) {
    pthread_rwlock_unlock(&storage->lock);
}

void storage_set_rows(struct storage *storage, size_t row_size, size_t pitch) {
    storage->row_size = row_size;
    storage->pitch = pitch;
}

unsigned char *storage_data(const struct storage *storage) {
    return storage->data;
}
size_t storage_size(const struct storage *storage) {
    return storage->size;
}

void storage_set_describer(struct storage *storage, char *(*describe)(void *context), void *context) {
    storage->describe = describe;
    storage->describer_context = context;
}

static void make_all_alike(struct storage *storage, bool defined) {
    free(storage->defined);
    storage->defined = NULL;
    storage->undefined_count = defined ? 0 : storage->size;
    storage->defined_start = 0;
}

static void mark_by_pattern(struct storage *storage, size_t offset, size_t size, bool defined) {
    if (!defined) poison_fill(storage->data + offset, (struct span){offset, size});
    if (offset <= storage->defined_start && (!defined || offset + size > storage->defined_start))
        storage->defined_start = defined ? offset + size : offset;
    storage->undefined_count = storage->size - storage->defined_start;
}

void storage_share_with_host(struct storage *storage, bool starts_unset) {
    storage->unset = starts_unset ? UNSET_BY_PATTERN : UNSET_NEVER;
    if (starts_unset) mark_by_pattern(storage, 0, storage->size, false);
}

static void mark(struct storage *storage, size_t offset, size_t size, bool defined) {
    if (size && storage->unset == UNSET_BY_PATTERN) mark_by_pattern(storage, offset, size, defined);
    if (storage->unset != UNSET_BY_BITS) return;
    if (!size || storage->undefined_count == (defined ? 0 : storage->size)) return;
    if (size == storage->size) {
        make_all_alike(storage, defined);
        return;
    }
    if (!storage->defined) {
        storage->defined = calloc(bits_words(storage->size), sizeof(uint64_t));
        /* Without memory to tell the bytes apart, staying silent is the lesser evil. */
        if (!storage->defined) {
            make_all_alike(storage, true);
            return;
        }
        if (!defined) bits_set(storage->defined, 0, storage->size, true);
    }
    if (!defined && offset < storage->defined_start) storage->defined_start = offset;
    size_t changed = bits_set(storage->defined, offset, size, defined);
    storage->undefined_count += defined ? -changed : changed;
    if (!storage->undefined_count) make_all_alike(storage, true);
}

void storage_define(struct storage *storage, size_t offset, size_t size) {
    mark(storage, offset, size, true);
}
void storage_undefine(struct storage *storage, size_t offset, size_t size) {
    mark(storage, offset, size, false);
}

size_t storage_run(const struct storage *storage, size_t offset, size_t size, bool *defined) {
    if (storage->unset == UNSET_BY_PATTERN) {
        size_t start = storage->defined_start, known = start > offset ? start - offset : 0;
        *defined = true;
        if (known >= size) return size;
        bool is_defined = false;
        size_t length = poison_run(storage->data, storage->size, (struct span){offset + known, size - known},
                                   &is_defined);
        *defined = known || is_defined;
        return known && !is_defined ? known : known + length;
    }
    *defined = storage->defined ? bits_get(storage->defined, offset) : !storage->undefined_count;
    return storage->defined ? bits_run(storage->defined, offset, size, *defined) : size;
}

bool storage_is_defined(const struct storage *storage, size_t offset, size_t size) {
    bool defined = false;
    return !size || (storage_run(storage, offset, size, &defined) == size && defined);
}

/* Without going through a run of unset bytes, which may be most of a large storage. */
static size_t leading_defined_run(const struct storage *storage, size_t offset, size_t size) {
    bool defined = false;
    return size && storage_is_defined(storage, offset, 1) ? storage_run(storage, offset, size, &defined) : 0;
}

size_t storage_defined_run(struct storage *storage, size_t offset, size_t size) {
    if (storage->unset == UNSET_BY_PATTERN) {
        size_t start = storage->defined_start;
        storage->defined_start = start += leading_defined_run(storage, start, storage->size - start);
        if (offset > start) return leading_defined_run(storage, offset, size);
        return start - offset < size ? start - offset : size;
    }
    if (!storage->defined) return storage->undefined_count ? 0 : size;
    size_t start = storage->defined_start;
    storage->defined_start = start += bits_run(storage->defined, start, storage->size - start, true);
    if (offset > start) return bits_run(storage->defined, offset, size, true);
    return start - offset < size ? start - offset : size;
}

void storage_copy(struct storage *to, size_t to_offset, const struct storage *from, size_t from_offset,
                  size_t size) {
    if (!size) return;
    memmove(to->data + to_offset, from->data + from_offset, size);
    if (to == from && to->unset != UNSET_BY_BITS) {
        if (to_offset < to->defined_start && from_offset + size > to->defined_start)
            to->defined_start = to_offset;
        return;
    }
    /* Moving up within one storage must start from the top, in pieces that do not overlap their source. */
    size_t piece = to == from && to_offset > from_offset && to_offset - from_offset < size && from->defined
                       ? to_offset - from_offset
                       : size;
    for (size_t end = size; end;) {
        size_t start = end > piece ? end - piece : 0;
        for (size_t at = start, length; at < end; at += length) {
            bool defined = false;
            length = storage_run(from, from_offset + at, end - at, &defined);
            mark(to, to_offset + at, length, defined);
        }
        end = start;
    }
}
