#include "opencl/command.h"

#include "base/threads.h"
#include "opencl/event.h"
#include "opencl/host_memory.h"
#include "opencl/shared_watch.h"

#include <string.h>

static void observed(struct order_node *node) {
    shared_watch_observed((struct queued_command *)node);
    host_memory_observed((struct queued_command *)node);
}

/* A command that nothing holds has finished, and so holds no other. */
static void destroy(struct order_node *node) {
    struct queued_command *command = (struct queued_command *)node;
    if (command->class->destroy) command->class->destroy(command);
    ARRAY_FREE(command->accesses);
    ARRAY_FREE(command->watches);
    free(command);
}

void *command_create(struct opencl_call *call, const struct command_class *class, cl_command_type type) {
    struct queued_command *command = call->status == CL_SUCCESS ? calloc(1, class->size) : NULL;
    if (!command) {
        call_refuse(call, CL_OUT_OF_HOST_MEMORY);
        return NULL;
    }
    command->class = class;
    static const struct order_class order_class = {observed, destroy};
    command->order = (struct order_node){.class = &order_class, .holds = 1};
    command->type = type;
    command->function = call->name;
    command->status = CL_QUEUED;
    return command;
}

struct queued_command *command_hold(struct queued_command *command) {
    return order_hold(command);
}

void command_drop(struct queued_command *command) {
    order_drop(command);
}

bool command_wait_for(struct opencl_call *call, struct queued_command *command,
                      struct queued_command *earlier) {
    if (!ARRAY_PUSH(command->waits, earlier)) return call_refuse(call, CL_OUT_OF_HOST_MEMORY);
    command_hold(earlier);
    return true;
}

bool command_access(struct opencl_call *call, struct queued_command *command, struct memory_object *memory,
                    struct command_access access) {
    access.memory = memory;
    access.root_serial = memory->root->object.serial;
    if (!ARRAY_PUSH(command->accesses, access)) return call_refuse(call, CL_OUT_OF_HOST_MEMORY);
    object_hold(memory);
    if (command->kernel || command_is_map_or_unmap(command)) return true;
    shared_watch_reach(call, command, memory, access.writes);
    command->effort += region_extent(&access.region).size / BYTES_PER_EFFORT;
    return call->status == CL_SUCCESS;
}

void command_finish(struct queued_command *command) {
    if (command->class->finish) command->class->finish(command);
    for (size_t i = 0; i < command->accesses.count; i++) {
        object_drop(command->accesses.items[i].memory);
        command->accesses.items[i].memory = NULL;
    }
    for (size_t i = 0; i < command->reach.count; i++) object_drop(command->reach.items[i].memory);
    ARRAY_FREE(command->reach);
    struct event_object *event = command->event;
    object_drop(command->queue);
    command->queue = NULL;
    command->event = NULL;
    object_drop(event);
    command_drop_waits(command);
}

void command_drop_waits(struct queued_command *command) {
    for (size_t i = 0; i < command->waits.count; i++) command_drop(command->waits.items[i]);
    ARRAY_FREE(command->waits);
    command->listed = 0;
}

void command_set_status(struct queued_command *command, cl_int status) {
    if (command->profiled && status >= CL_COMPLETE)
        command->profile[CL_QUEUED - status] = (cl_ulong)(clock_seconds() * 1e9);
    command->status = status;
    if (command->event) event_notify(command->event);
}

struct byte_set command_bytes(const struct queued_command *command, const struct command_access *access,
                              bool written) {
    const struct footprint *touched = access->touched;
    if (touched && written)
        return (struct byte_set){.list = {touched->written.items, touched->written.count}};
    if (touched) return (struct byte_set){.list = {touched->read.items, touched->read.count}};
    bool does = written ? access->writes : access->reads;
    return (struct byte_set){.region = does && !command->kernel ? &access->region : NULL};
}

bool command_touched(const struct queued_command *command, const struct command_access *access,
                     bool written) {
    struct byte_set bytes = command_bytes(command, access, written);
    return bytes.region || bytes.list.count;
}

char *command_title(const struct queued_command *command) {
    return command->kernel ? string_printf("kernel `%s`", command->kernel) : strdup(command->function);
}

struct finding *command_finding(const struct queued_command *command, const struct rule *rule,
                                const char *format, ...) {
    struct finding *finding = host_finding(rule, &command->caller);
    struct text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    finding_message(finding, "%s: %s", command->function, text_string(&message));
    text_free(&message);
    if (command->kernel) finding_kernel(finding, command->kernel);
    return finding;
}

void command_list_append(struct command_list *list, struct queued_command *command) {
    command->previous = list->last;
    command->next = NULL;
    *(list->last ? &list->last->next : &list->first) = command;
    list->last = command;
    list->count++;
}

void command_list_remove(struct command_list *list, struct queued_command *command) {
    *(command->previous ? &command->previous->next : &list->first) = command->next;
    *(command->next ? &command->next->previous : &list->last) = command->previous;
    command->previous = command->next = NULL;
    list->count--;
}

static void mark_waits(const struct queued_command *command) {
    for (size_t i = 0; i < command->waits.count; i++) command->waits.items[i]->mark = command->mark;
}

uint64_t command_mark_ancestors(const struct command_list *list, struct queued_command *command) {
    command->mark = order_tick();
    mark_waits(command);
    for (const struct queued_command *other = list->last; other; other = other->previous)
        if (other->mark == command->mark) mark_waits(other);
    return command->mark;
}
