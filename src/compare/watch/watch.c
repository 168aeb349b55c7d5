#include "compare/watch/watch.h"

#include "compare/objects.h"

#include <string.h>

static bool forbids_contraction(const struct recorded_program *program) {
    static const char *const off[] = {"FP_CONTRACT OFF", "contract(off)", NULL};
    static const char *const on[] = {"FP_CONTRACT ON", "FP_CONTRACT DEFAULT", "contract(on)",
                                     "contract(fast)", NULL};
    return program_mentions(program, off) && !program_mentions(program, on);
}

void site_table_begin(struct site_table *sites, const struct record *record) {
    *sites = (struct site_table){.images = calloc(record->memories.count + 1, sizeof *sites->images),
                                 .has_barriers =
                                     program_mentions(&record->program, (const char *[]){"barrier", NULL}),
                                 .lock = PTHREAD_MUTEX_INITIALIZER};
    for (enum math_type type = MATH_F16; type <= MATH_F64; type++)
        sites->modes[type] = record_math_mode(record, type);
    sites->may_fuse_across = sites->modes[MATH_F32].mad_enabled || !forbids_contraction(&record->program);
    sites->failed = !sites->images;
    for (size_t i = 0; sites->images && i < record->memories.count; i++)
        image_of_memory(&record->memories.items[i], record->memories.items[i].before.data, &sites->images[i]);
}

static int by_place(const void *left, const void *right) {
    const struct call_site *a = *(struct call_site *const *)left;
    const struct call_site *b = *(struct call_site *const *)right;
    if (a->line != b->line) return a->line < b->line ? -1 : 1;
    if (a->column != b->column) return a->column < b->column ? -1 : 1;
    return (a->seed > b->seed) - (a->seed < b->seed);
}

void site_table_sort(struct site_table *sites) {
    if (sites->list.count)
        qsort((void *)sites->list.items, sites->list.count, sizeof(struct call_site *), by_place);
}

void site_table_free(struct site_table *sites) {
    for (size_t i = 0; i < sites->list.count; i++) {
        ARRAY_FREE(sites->list.items[i]->rows);
        free(sites->list.items[i]);
    }
    ARRAY_FREE(sites->list);
    digest_table_free(&sites->numbers);
    free(sites->images);
}

static struct call_site *add_site(struct site_table *sites, const struct observed_call *seen,
                                  const struct record *record) {
    const unsigned place[] = {seen->line, seen->column};
    const char *file = seen->file ? seen->file : "";
    struct digest key =
        digest_extend(digest_of(seen->signature, sizeof *seen->signature), place, sizeof place);
    key = digest_extend(key, file, strlen(file));
    pthread_mutex_lock(&sites->lock);
    struct call_site *site = (struct call_site *)(uintptr_t)digest_table_get(&sites->numbers, key);
    if (!site && (site = calloc(1, sizeof *site))) {
        *site =
            (struct call_site){*seen->signature, file,    seen->line,
                               seen->column,     key.low, .rules = call_rules_for(seen->signature, record)};
        if (site->rules.is_of_sub_group) sites->has_sub_groups = true;
        if (!ARRAY_PUSH(sites->list, site)) free(site), site = NULL;
        if (!digest_table_set(&sites->numbers, key, (uintptr_t)site)) site = NULL;
    }
    pthread_mutex_unlock(&sites->lock);
    return site;
}

struct watcher {
    struct watch *watch;
    ARRAY(struct call_site *) sites; /* by the engine's number for each */
    uint64_t item, group;
};

static struct call_site *site_of(struct watcher *watcher, const struct observed_call *seen) {
    while (watcher->sites.count <= seen->site)
        if (!ARRAY_PUSH(watcher->sites, NULL)) return NULL;
    struct call_site **site = &watcher->sites.items[seen->site];
    if (!*site) *site = add_site(watcher->watch->sites, seen, watcher->watch->replay->record);
    return *site;
}

static void follow_item(struct watcher *watcher, const size_t id[3]) {
    const struct recorded_geometry *geometry = &watcher->watch->replay->geometry;
    uint64_t item = 0;
    for (int axis = 3; axis-- > 0;)
        item = item * geometry->global[axis] + (id[axis] - geometry->offset[axis]);
    if (item != watcher->item) watcher->group = replay_group_of(watcher->watch->replay, item);
    watcher->item = item;
}

static void locate_store(const struct replayed *outputs, uint64_t size, struct watched_call *store) {
    if (replayed_locate(outputs, store->call.arguments[0], &store->memory, &store->extent.offset) &&
        size <= storage_size(outputs->memories[store->memory].storage) - store->extent.offset)
        store->extent.size = size;
}

static void locate_texel(struct watched_call *write) {
    const struct image *image = write->call.image;
    int32_t at[3] = {0};
    for (unsigned axis = 0; axis < image_axes(image->shape); axis++)
        at[axis] = (int32_t)write->call.arguments[1 + axis];
    if (image_contains(image, at))
        write->extent = (struct extent){(uint64_t)(image_texel(image, at) - image->texels),
                                        format_texel_size(image->format)};
}

/* False for an image that is none of the launch's. */
static bool locate(const struct watch *watch, struct watched_call *seen) {
    const struct replayed *outputs = &watch->outputs;
    const struct call_signature *signature = seen->call.signature;
    if (signature->role == CALL_STORE) locate_store(outputs, seen->call.arguments[1], seen);
    if (signature->role == CALL_ATOMIC) locate_store(outputs, scalar_size(signature->result.scalar), seen);
    if (signature->parameters[0].scalar != SCALAR_IMAGE) return true;
    while (seen->memory < outputs->count &&
           (uintptr_t)&outputs->memories[seen->memory].image != seen->call.arguments[0])
        seen->memory++;
    if (seen->memory == outputs->count) return false;
    seen->call.image = &watch->sites->images[seen->memory];
    if (signature->role == CALL_IMAGE_WRITE) locate_texel(seen);
    return true;
}

static void observe(void *context, struct observed_call *observed) {
    struct watcher *watcher = context;
    struct watch *watch = watcher->watch;
    follow_item(watcher, observed->global_id);
    struct watched_call seen = {site_of(watcher, observed),
                                {observed->signature, observed->arguments, NULL},
                                observed->results,
                                watcher->item,
                                .group = watcher->group};
    watch->calls++;
    if (!seen.site) watch->sites->failed = true;
    observed->stop = !seen.site || (locate(watch, &seen) && !watch->see(watch->context, &seen));
}

bool watch_run(struct watch *watch) {
    struct watcher watcher = {.watch = watch};
    struct replay_request request = {
        .freedoms = watch->freedoms, .observe = observe, .observer_context = &watcher};
    bool finished =
        !watch->sites->failed && replay_run(watch->replay, &request, &watch->outputs) == LAUNCH_DONE;
    ARRAY_FREE(watcher.sites);
    return finished;
}
