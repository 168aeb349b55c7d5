#include "opencl/user_events.h"

#include "opencl/queue.h"
#include "opencl/scheduler.h"
#include "opencl/shared_watch.h"

static size_t pending_count;

static bool is_pending_user_event(const struct queued_command *command) {
    return command->type == CL_COMMAND_USER && !command_is_over(command);
}

void command_update_held_back(struct queued_command *command) {
    command->held_back = false;
    for (size_t i = 0; i < command->waits.count; i++)
        command->held_back |=
            command->waits.items[i]->held_back || is_pending_user_event(command->waits.items[i]);
}

void pending_user_event_add(struct queued_command *user_event) {
    user_event->status = CL_SUBMITTED;
    note_caller(&user_event->caller);
    pending_count++;
}

void pending_user_event_settle(struct queued_command *user_event, cl_int status) {
    user_event->order.follows = order_tick();
    command_set_status(user_event, status);
    command_finish(user_event);
    pending_count--;
    for (struct queued_command *command = scheduler_pending()->first; command; command = command->next)
        if (command->held_back) command_update_held_back(command);
    shared_watch_guard_pending();
    scheduler_announce_progress();
}

static bool is_waited_for(const struct queued_command *user_event) {
    for (const struct queued_command *command = scheduler_pending()->first; command; command = command->next)
        for (size_t i = 0; i < command->listed; i++)
            if (command->waits.items[i] == user_event) return true;
    return false;
}

void pending_user_event_abandon(const struct opencl_call *call, struct queued_command *user_event) {
    if (is_waited_for(user_event))
        channel_submit(
            call_finding(call, &rule_user_event_abandoned,
                         "`event` is a user event that commands wait for, and it never got a status"));
    pending_user_event_settle(user_event, CL_INVALID_EVENT);
}

void pending_user_event_break_deadlock(const struct opencl_call *call, struct queued_command *wanted) {
    /* Nothing can run, so whatever is not over waits for something else that is not. */
    for (size_t i = 0; i < wanted->waits.count;) {
        if (command_is_over(wanted->waits.items[i])) {
            i++;
        } else {
            wanted = wanted->waits.items[i];
            i = 0;
        }
    }
    if (!is_pending_user_event(wanted)) return;
    struct finding *finding =
        call_finding(call, &rule_user_event_abandoned,
                     "it would never return: it waits for a user event, and no thread is left to set that");
    finding_relate_caller(finding, &wanted->caller, "the event was created here");
    channel_submit(finding);
    wanted->reported = true;
    pending_user_event_settle(wanted, CL_INVALID_EVENT);
}

static bool needs(const struct queued_command *command, const struct opencl_object *object) {
    for (size_t i = 0; i < command->accesses.count; i++)
        if (&command->accesses.items[i].memory->object == object) return true;
    return &command->queue->object == object || command->kernel_serial == object->serial;
}

void pending_user_events_check_release(struct opencl_call *call, struct opencl_object *object) {
    if (!pending_count) return;
    for (const struct queued_command *command = scheduler_pending()->first; command;
         command = command->next) {
        if (!command->held_back || !needs(command, object)) continue;
        struct finding *finding =
            call_finding(call, &rule_release_while_gated,
                         "a %s that uses this object still awaits a user event", command->function);
        finding_relate_caller(finding, &command->caller, "enqueued here");
        channel_submit(finding);
        return;
    }
}
