#include "opencl/races.h"

#include "opencl/shared.h"

struct memory_object *races_log_keeper(const struct memory_object *memory) {
    return shared_is_concurrent(memory) ? memory_owner(memory) : memory->root;
}

bool races_claim(struct queued_command *command) {
    for (size_t i = 0; settings_get()->checks && i < command->accesses.count; i++) {
        struct command_access *access = &command->accesses.items[i];
        struct memory_object *root = races_log_keeper(access->memory);
        if (!root->log) root->log = access_log_create(storage_size(root->storage), NULL, NULL);
        access->log = root->log;
        access->log_offset = (size_t)(storage_data(access->memory->storage) - storage_data(root->storage));
        if (!access->log || !access_log_claim(access->log, &command->order, access->writes)) return false;
    }
    return true;
}

bool races_need_bytes(const struct queued_command *command) {
    bool needed = !command->awaited;
    for (size_t i = 0; checking(KIND_RACE) && i < command->accesses.count; i++)
        needed |= access_log_is_contended(command->accesses.items[i].log);
    return needed && checking(KIND_RACE);
}

/* OpenCL 1.2's atomics promise nothing between commands, so they count as writes. */
void races_note_bytes(struct command_access *access, enum access_type type, struct span bytes) {
    bytes.offset += access->log_offset;
    page_set_add(&access->bytes[type != ACCESS_READ], bytes);
}

/* The argument through which a command could have touched those bytes. */
static const char *name_in(const struct queued_command *command, const struct command_race *race,
                           bool wrote) {
    const char *name = "memory";
    for (size_t i = command->accesses.count; i-- > 0;) {
        const struct command_access *access = &command->accesses.items[i];
        struct span extent = region_extent(&access->region);
        extent.offset += access->log_offset;
        if (access->log == race->log && (wrote ? access->writes : access->reads) &&
            spans_overlap(extent, race->bytes))
            name = access->name;
    }
    return name;
}

static void report(const struct queued_command *command, const struct command_race *race,
                   const struct memory_object *root) {
    /* By the order of enqueuing, which does not depend on which ran first. */
    const struct queued_command *other = (struct queued_command *)race->other;
    bool is_later = command->order.tick > other->order.tick;
    const struct queued_command *later = is_later ? command : other, *earlier = is_later ? other : command;
    bool later_writes = (is_later ? race->type : race->other_type) != ACCESS_READ,
         earlier_writes = (is_later ? race->other_type : race->type) != ACCESS_READ;
    char *later_title = command_title(later), *earlier_title = command_title(earlier);
    char *origin = caller_describe(&root->created_by);
    struct finding *finding = host_finding(&rule_command_race, &later->caller);
    if (later_title && earlier_title && origin) {
        finding_message(finding, "%s %s `%s`, which %s %s, and no event orders the two", later_title,
                        later_writes ? "writes" : "reads", name_in(later, race, later_writes), earlier_title,
                        earlier_writes ? "writes" : "reads");
        finding_note(finding, "both touch bytes %zu to %zu of the %s%s%s", race->bytes.offset,
                     span_end(race->bytes) - 1, memory_noun(root), root->is_variable ? "" : " created at ",
                     root->is_variable ? "" : origin);
    }
    const char *kernel = later->kernel ? later->kernel : earlier->kernel;
    if (kernel) finding_kernel(finding, kernel);
    finding_relate_caller(finding, &earlier->caller, "the other command was enqueued here");
    channel_submit(finding);
    free(later_title);
    free(earlier_title);
    free(origin);
}

static struct touch touch_of(const struct command_access *access, bool written) {
    return (struct touch){.type = written ? ACCESS_WRITE : ACCESS_READ, .bytes = access->bytes[written]};
}

/* A map moves no bytes of memory that the host can use without one. */
static void note_region(const struct queued_command *command, struct command_access *access) {
    if (command_is_map_or_unmap(command) && shared_is_concurrent(access->memory)) return;
    struct byte_region region = access->region;
    region.offset += access->log_offset;
    page_set_add_region(&access->bytes[access->writes], &region);
}

void races_check(struct queued_command *command) {
    struct command_access *first = command->accesses.items;
    struct command_race race = {0};
    const struct memory_object *root = NULL;
    for (struct command_access *access = first; access < first + command->accesses.count; access++) {
        if (!command->kernel) note_region(command, access);
        for (int written = 1; written >= 0; written--) {
            struct touch touch = touch_of(access, written);
            access_log_find_race(access->log, &command->order, &touch, NULL, NULL, &race);
        }
        if (race.log == access->log) root = races_log_keeper(access->memory);
    }
    if (root) report(command, &race, root);
    for (struct command_access *access = first; access < first + command->accesses.count; access++) {
        for (int written = 1; written >= 0; written--) {
            struct touch touch = touch_of(access, written);
            access_log_record(access->log, &command->order, &touch);
            access->bytes[written] = (struct page_set){0};
        }
    }
}
