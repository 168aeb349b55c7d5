#include "opencl/host_memory.h"

#include "opencl/scheduler.h"
#include "opencl/shared_watch.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Bytes of an object over host memory. A launch may touch few of a large one, and hashing it would cost more.
 */
enum { WATCH_LIMIT = 1 << 20 };

/* Held. The commands that have watches, or had; and those that wrote host memory which nothing has waited
 * for. */
static ARRAY(struct queued_command *) watchers;
static struct command_list unread;

static bool is_mapped(const unsigned char *start, size_t size) {
    size_t into_page = (uintptr_t)start % (size_t)getpagesize();
    int saved = errno;
    bool mapped = msync((void *)(start - into_page), size + into_page, MS_ASYNC) == 0 || errno != ENOMEM;
    errno = saved;
    return mapped;
}

/* The kernel reads the word for the first operation and adds 0 to it for the second, and refuses where we
 * would crash. Nobody waits on `idle`. */
static bool is_accessible(const unsigned char *byte, bool written) {
    static uint32_t idle;
    if (shared_watch_at(byte)) return true; /* it is protected only against the program */
    const unsigned char *word = byte - (uintptr_t)byte % sizeof idle;
    int saved = errno;
    long result = written ? syscall(SYS_futex, &idle, FUTEX_WAKE_OP_PRIVATE, 0, NULL, word,
                                    FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0x5a5))
                          : syscall(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, NULL, &idle, 0);
    bool accessible = result >= 0 || errno != EFAULT;
    errno = saved;
    return accessible;
}

bool host_memory_is_writable(const void *pointer, size_t size) {
    const unsigned char *start = pointer;
    return is_accessible(start, true) && is_accessible(start + size - 1, true);
}

/* Of the protection only the last byte's is looked at, which finds constants and guard pages. */
bool host_memory_check(struct opencl_call *call, const void *pointer, size_t size, bool written,
                       const char *name) {
    const unsigned char *start = pointer;
    return !size || (is_mapped(start, size) && is_accessible(start + size - 1, written)) ||
           call_fail_as(call, &rule_host_freed, CL_INVALID_VALUE,
                        "`%s` does not point to %zu bytes of host memory that can be %s", name, size,
                        written ? "written" : "read");
}

static struct span addresses_of(const unsigned char *base, const struct byte_region *region) {
    struct span extent = region_extent(region);
    return (struct span){(uintptr_t)base + extent.offset, extent.size};
}

static void forget_idle_watchers(void) {
    size_t kept = 0;
    for (size_t i = 0; i < watchers.count; i++) {
        if (watchers.items[i]->watches.count)
            watchers.items[kept++] = watchers.items[i];
        else
            command_drop(watchers.items[i]);
    }
    watchers.count = kept;
}

static void add_watch(struct queued_command *command, const unsigned char *base,
                      const struct byte_region *region, const char *argument) {
    struct span extent = region_extent(region);
    if (!is_mapped(base + extent.offset, extent.size)) return; /* reported when the command runs */
    if (!command->watches.count) {
        if (watchers.count == watchers.capacity) forget_idle_watchers();
        if (!ARRAY_PUSH(watchers, command)) return;
        command_hold(command);
    }
    (void)ARRAY_PUSH(command->watches,
                     (struct host_watch){base, *region, region_hash(base, region), argument});
}

void host_memory_watch(struct queued_command *command) {
    /* Behind a user event it cannot start, and programs use that time to fill the memory. */
    if (!checking(KIND_API) || command->held_back) return;
    if (command->host.watch) add_watch(command, command->host.base, &command->host.region, NULL);
    for (size_t i = 0; command->kernel && i < command->accesses.count; i++) {
        const struct command_access *access = &command->accesses.items[i];
        if (memory_is_borrowed(access->memory) && !access->memory->root->host_allocation &&
            access->memory->span.size <= WATCH_LIMIT)
            add_watch(command, storage_data(access->memory->storage), &access->region, access->name);
    }
}

static void report_change(struct queued_command *command, const struct host_watch *watch) {
    const struct rule *rule = command->host.watch;
    if (watch->argument)
        channel_submit(command_finding(
            command, &rule_host_changed,
            "the host changed the memory that `%s` was created over, before kernel `%s` had finished",
            watch->argument, command->kernel));
    else
        channel_submit(command_finding(
            command, rule, "%s",
            command->host.writes
                ? "the host wrote through the pointer before it had waited for this non-blocking map"
            : rule == &rule_host_changed
                ? "the memory at `ptr` changed before the host had waited for this non-blocking write"
                : "the host wrote through `mapped_ptr` after this call"));
}

static void check_watches(struct queued_command *command) {
    for (size_t i = 0; i < command->watches.count; i++) {
        const struct host_watch *watch = &command->watches.items[i];
        if (watch->hash == region_hash(watch->base, &watch->region)) continue;
        report_change(command, watch);
        command->watches.count = 0;
    }
}

static bool is_still_there(const struct queued_command *command, const unsigned char *base,
                           const struct byte_region *region, const char *name) {
    struct span extent = region_extent(region);
    if (is_mapped(base + extent.offset, extent.size)) return true;
    channel_submit(command_finding(
        command, &rule_host_freed,
        "the host memory behind `%s` was freed before the host had waited for the command", name));
    return false;
}

bool host_memory_before(struct queued_command *command) {
    const struct host_access *host = &command->host;
    bool there = !host->base || is_still_there(command, host->base, &host->region, "ptr");
    for (size_t i = 0; there && i < command->accesses.count; i++) {
        const struct command_access *access = &command->accesses.items[i];
        there = !memory_is_borrowed(access->memory) ||
                is_still_there(command, storage_data(access->memory->storage), &access->region, access->name);
    }
    if (there) check_watches(command);
    /* A write that runs unseen stays watched, so that the report does not depend on how soon it ran. */
    if (!there || command->awaited || host->watch != &rule_host_changed) command->watches.count = 0;
    return there;
}

void host_memory_observed(struct queued_command *command) {
    if (command->watches.count && command->status == CL_COMPLETE &&
        is_still_there(command, command->host.base, &command->host.region, "ptr"))
        check_watches(command);
    command->watches.count = 0;
    if (!command->is_unread) return;
    command->is_unread = false;
    command_list_remove(&unread, command);
    command_drop(command);
}

void host_memory_await_reading(struct queued_command *command) {
    command->is_unread = command->host.writes && checking(KIND_API);
    if (command->is_unread) command_list_append(&unread, command_hold(command));
}

void host_memory_forget(void) {
    for (size_t i = 0; i < watchers.count; i++) watchers.items[i]->watches.count = 0;
    for (struct queued_command *command = unread.first; command; command = command->next)
        command->reported = true;
}

static void end_watches(struct span addresses, bool checks) {
    forget_idle_watchers();
    for (size_t i = 0; i < watchers.count; i++) {
        struct queued_command *command = watchers.items[i];
        for (size_t j = command->watches.count; j--;) {
            struct host_watch *watch = &command->watches.items[j];
            if (!spans_overlap(addresses, addresses_of(watch->base, &watch->region))) continue;
            if (checks && command->type != CL_COMMAND_UNMAP_MEM_OBJECT) continue;
            if (checks && watch->hash != region_hash(watch->base, &watch->region))
                report_change(command, watch);
            *watch = command->watches.items[--command->watches.count];
        }
    }
}

void host_memory_excuse(const unsigned char *base, const struct byte_region *region) {
    end_watches(addresses_of(base, region), false);
}

void host_memory_hand_over(const unsigned char *base, const struct byte_region *region) {
    end_watches(addresses_of(base, region), true);
}

void host_memory_after(struct queued_command *command) {
    if (command->host.writes) host_memory_excuse(command->host.base, &command->host.region);
    /* A map that runs unseen is still not the host's to write through. */
    if (command->host.writes && !command->awaited) host_memory_watch(command);
    for (size_t i = 0; i < command->accesses.count; i++) {
        const struct command_access *access = &command->accesses.items[i];
        if (!access->writes || !(memory_is_borrowed(access->memory) || access->memory->root->maps)) continue;
        host_memory_excuse(storage_data(access->memory->storage), &access->region);
        access->memory->root->copy_is_current = false;
    }
}

void host_memory_check_waited(struct queued_command *command, const char *deadline) {
    if (!command->host.writes || command->order.observed_at || command->reported || command->status < 0)
        return;
    command->reported = true;
    channel_submit(command_finding(command, &rule_missing_wait,
                                   "it does not block, and nothing waits for it before %s", deadline));
}

void host_memory_check_all_waited(void) {
    const struct command_list *lists[] = {&unread, scheduler_pending()};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (struct queued_command *command = lists[i]->first; command; command = command->next)
            host_memory_check_waited(command, "the program ends");
}
