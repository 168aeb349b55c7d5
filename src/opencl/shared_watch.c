#include "opencl/shared_watch.h"

#include "opencl/mapping.h"
#include "opencl/scheduler.h"
#include "opencl/shared.h"
#include "opencl/shared_faults.h"

#include <stdatomic.h>

/* A table of pages in two levels, for 47 bits of address. */
enum { LEAF_PAGES = 1 << 18, LEAVES = 1 << 17 };
typedef struct shared_watch *_Atomic page_entry;
static page_entry *_Atomic leaves[LEAVES];

static struct shared_watch *first_ajar;
static size_t conversations; /* pending commands that converse */
static bool has_let_go;      /* of a command that could not be run ahead */

/* ---- Allocations ---- */

struct shared_watch *shared_watch_at(const void *address) {
    size_t page = (uintptr_t)address / HOST_PAGE;
    page_entry *leaf = page / LEAF_PAGES < LEAVES ? leaves[page / LEAF_PAGES] : NULL;
    return leaf ? leaf[page % LEAF_PAGES] : NULL;
}

static bool list_pages(const struct page_watch *pages, struct shared_watch *owner) {
    size_t first = (uintptr_t)pages->base / HOST_PAGE;
    for (size_t page = first; page < first + pages->protectable.size; page++) {
        page_entry *_Atomic *leaf = &leaves[page / LEAF_PAGES];
        if (!*leaf) *leaf = calloc(LEAF_PAGES, sizeof(page_entry));
        if (!*leaf) return false;
        atomic_store_explicit(&(*leaf)[page % LEAF_PAGES], owner, memory_order_release);
    }
    return true;
}

static enum protection out_of_bounds(const struct page_watch *pages, size_t page) {
    (void)pages, (void)page;
    return checking(KIND_BOUNDS) ? PAGES_CLOSED : PAGES_OPEN;
}

static enum protection unless_mapped(const struct page_watch *pages, size_t page) {
    const struct shared_watch *watch = (const struct shared_watch *)pages;
    size_t logged = page < pages->last_logged ? page : pages->last_logged;
    struct span bytes = span_common((struct span){logged * HOST_PAGE, HOST_PAGE}, watch->memory->span);
    enum protection protection = checking(KIND_API) ? PAGES_CLOSED : PAGES_OPEN;
    for (size_t i = 0; i < watch->windows.count && protection; i++) {
        const struct window *window = &watch->windows.items[i];
        if (window->map->order.observed_at && span_common(window->bytes, bytes).size == bytes.size)
            protection = window->writes ? PAGES_OPEN : PAGES_READ_ONLY;
    }
    return protection;
}

static void note_change(void *pages, struct span bytes) {
    page_watch_note_change(pages, bytes);
}

bool shared_watch_create(struct memory_object *memory) {
    if (!checking(KIND_BOUNDS) && !checking(KIND_RACE) && !checking(KIND_API)) return true;
    struct shared_watch *watch = memory->watch = calloc(1, sizeof *watch);
    if (!watch) return false;
    size_t size = memory->span.size;
    watch->memory = memory;
    watch->pages = (struct page_watch){.base = shared_start(memory),
                                       .protectable = {0, size / HOST_PAGE + 1},
                                       .last_logged = (size - 1) / HOST_PAGE,
                                       .required = memory->sharing == SHARING_DEVICE   ? out_of_bounds
                                                   : memory->sharing == SHARING_COARSE ? unless_mapped
                                                                                       : NULL};
    watch->pages.log = memory->log =
        access_log_create(size, watch->pages.required ? NULL : note_change, &watch->pages);
    if (!memory->log || !list_pages(&watch->pages, watch)) return false;
    shared_faults_watch();
    if (watch->pages.required) page_watch_mark_stale(&watch->pages, watch->pages.protectable);
    return true;
}

void shared_watch_destroy(struct memory_object *memory) {
    struct shared_watch *watch = memory->watch;
    if (!watch) return;
    if (watch->is_ajar) shared_watch_close_ajar();
    page_watch_end(&watch->pages);
    list_pages(&watch->pages, NULL);
    ARRAY_FREE(watch->windows);
    free(watch);
    memory->watch = NULL;
}

void shared_watch_note_free(struct memory_object *memory) {
    struct shared_watch *watch = memory->watch;
    if (!watch || watch->is_lost) return;
    watch->is_lost = true;
    watch->pages.required = out_of_bounds;
    page_watch_mark_stale(&watch->pages, watch->pages.protectable);
}

void shared_watch_set_ajar(struct shared_watch *watch) {
    if (watch->is_ajar) return;
    watch->is_ajar = true;
    watch->next_ajar = first_ajar;
    first_ajar = watch;
    page_watch_admit(&watch->pages, true);
    page_watches_settle();
}

void shared_watch_close_ajar(void) {
    for (; first_ajar; first_ajar = first_ajar->next_ajar) {
        first_ajar->is_ajar = false;
        page_watch_admit(&first_ajar->pages, false);
    }
}

/* ---- Mappings ---- */

static struct shared_watch *watch_of(const struct memory_object *memory) {
    return memory_owner(memory)->watch;
}

void shared_watch_add_window(struct opencl_call *call, const struct mapping *mapping,
                             struct queued_command *map) {
    struct shared_watch *watch = watch_of(mapping->memory);
    if (!watch || watch->memory->sharing != SHARING_COARSE) return;
    struct span bytes = region_extent(&mapping->region);
    bytes.offset += (size_t)(mapping->view - watch->pages.base);
    map->host.watch = NULL; /* a write before the wait is now seen where it is made */
    if (ARRAY_PUSH(watch->windows, (struct window){mapping, map, bytes, mapping_writes(mapping)}))
        command_hold(map);
    else
        call_refuse(call, CL_OUT_OF_HOST_MEMORY);
}

/* Its bytes may begin anywhere in a page. */
static void note_window(struct shared_watch *watch, const struct window *window) {
    page_watch_note_change(&watch->pages,
                           (struct span){window->bytes.offset, window->bytes.size + HOST_PAGE});
}

void shared_watch_remove_window(const struct mapping *mapping) {
    struct shared_watch *watch = watch_of(mapping->memory);
    for (size_t i = watch ? watch->windows.count : 0; i-- > 0;) {
        struct window window = watch->windows.items[i];
        if (window.mapping != mapping) continue;
        watch->windows.items[i] = watch->windows.items[--watch->windows.count];
        note_window(watch, &window);
        command_drop(window.map);
        return;
    }
}

void shared_watch_observed(const struct queued_command *command) {
    struct shared_watch *watch = command->host.base ? shared_watch_at(command->host.base) : NULL;
    for (size_t i = 0; watch && i < watch->windows.count; i++)
        if (watch->windows.items[i].map == command) note_window(watch, &watch->windows.items[i]);
}

/* ---- Commands ---- */

void shared_watch_reach(struct opencl_call *call, struct queued_command *command,
                        struct memory_object *memory, bool writes) {
    if (!shared_is_concurrent(memory) || !checking(KIND_RACE)) return;
    struct memory_object *allocation = watch_of(memory)->memory;
    if (ARRAY_PUSH(command->reach, (struct command_reach){allocation, writes}))
        object_hold(allocation);
    else
        call_refuse(call, CL_OUT_OF_HOST_MEMORY);
}

/* Until it has signalled, a kernel that converses may have left its other memory to the host. */
static bool is_counted(const struct queued_command *command, const struct command_reach *reach) {
    return !command->converses || reach->memory->svm_flags & CL_MEM_SVM_ATOMICS;
}

static void set_guarded(struct queued_command *command, bool is_guarded) {
    if (command->is_guarded == is_guarded) return;
    command->is_guarded = is_guarded;
    for (size_t i = 0; i < command->reach.count; i++) {
        const struct command_reach *reach = &command->reach.items[i];
        if (is_counted(command, reach))
            page_watch_count_user(&reach->memory->watch->pages, reach->writes, is_guarded ? 1 : (size_t)-1);
    }
}

static void guard(struct queued_command *command) {
    if (command->held_back || command->talks || command->is_guarded) return;
    if (command->class->commit) command->class->commit(command);
    set_guarded(command, true);
}

static bool had_better_run(const struct queued_command *command) {
    size_t cost = 0;
    for (size_t i = 0; i < command->reach.count; i++) {
        const struct page_watch *pages = &command->reach.items[i].memory->watch->pages;
        cost += pages->writers || pages->required ? 0 : page_watch_cost(pages);
    }
    return !command->held_back && !command->converses && page_watch_is_too_costly(cost, command->effort);
}

void shared_watch_leave_queued(struct queued_command *command) {
    bool is_behind_conversation = conversations;
    conversations += command->converses;
    if (is_behind_conversation) return;
    if (had_better_run(command)) {
        command->is_needed = true;
        scheduler_run_ahead();
    }
    if (!command_is_over(command)) guard(command);
}

void shared_watch_guard_pending(void) {
    has_let_go = false;
    for (struct queued_command *command = scheduler_pending()->first; command; command = command->next) {
        guard(command);
        if (command->converses) break;
    }
}

static void admit(const struct queued_command *command, bool is_entering) {
    for (size_t i = 0; i < command->accesses.count; i++) {
        struct shared_watch *watch = watch_of(command->accesses.items[i].memory);
        if (!watch || protection_has_keys()) continue;
        page_watch_admit(&watch->pages, is_entering);
        if (is_entering) page_watches_settle();
    }
}

void shared_watch_enter(struct queued_command *command) {
    if (command->talks) order_observe(&command->order);
    admit(command, true);
}

void shared_watch_leave(struct queued_command *command) {
    admit(command, false);
    set_guarded(command, false);
    shared_watch_close_ajar();
    conversations -= command->converses;
    if (command->converses || has_let_go) shared_watch_guard_pending();
}

void shared_watch_forget_pending(void) {
    for (struct queued_command *command = scheduler_pending()->first; command; command = command->next)
        set_guarded(command, false);
    conversations = 0;
}

/* ---- The host ---- */

static bool guards(const struct queued_command *command, const struct shared_watch *watch) {
    for (size_t i = 0; command->is_guarded && i < command->reach.count; i++)
        if (command->reach.items[i].memory == watch->memory && is_counted(command, &command->reach.items[i]))
            return true;
    return false;
}

void shared_watch_prepare_for_host(struct shared_watch *watch) {
    if (!watch->pages.readers && !watch->pages.writers) return;
    for (struct queued_command *command = scheduler_pending()->first; command; command = command->next) {
        if (!guards(command, watch)) continue;
        command->is_needed = !command->converses;
        command->talks = command->converses;
        if (command->talks && command->status == CL_RUNNING) order_observe(&command->order);
    }
    scheduler_run_ahead();
    /* What is left cannot start before a conversation has ended, and is guarded again then. */
    for (struct queued_command *command = scheduler_pending()->first; command; command = command->next) {
        if (!(command->is_needed || command->talks) || !guards(command, watch)) continue;
        set_guarded(command, false);
        has_let_go = true;
    }
}
