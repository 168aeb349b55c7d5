#include "opencl/queue.h"

#include "opencl/device.h"
#include "opencl/event.h"
#include "opencl/host_memory.h"
#include "opencl/query.h"
#include "opencl/races.h"
#include "opencl/scheduler.h"
#include "opencl/shared_watch.h"
#include "opencl/user_events.h"
#include "report/rules/portability.h"

static const struct command_class empty_class = {.size = sizeof(struct queued_command)};

static void drop_loose(struct queue_object *queue) {
    for (size_t i = 0; i < queue->loose.count; i++) command_drop(queue->loose.items[i]);
    queue->loose.count = 0;
}

static void abandon_queue(struct opencl_call *call, struct opencl_object *object) {
    pending_user_events_check_release(call, object);
    scheduler_drain((struct queue_object *)object);
}

static void destroy_queue(struct opencl_object *object) {
    struct queue_object *queue = (struct queue_object *)object;
    command_drop(queue->barrier);
    drop_loose(queue);
    ARRAY_FREE(queue->loose);
}

static void answer_queue(struct opencl_call *call, const struct info_query *query,
                         struct opencl_object *object) {
    struct queue_object *queue = (struct queue_object *)object;
    if (query->name == CL_QUEUE_SIZE) {
        call_refuse(call, CL_INVALID_COMMAND_QUEUE); /* only a device queue has one */
        return;
    }
    const struct info_answer answers[] = {
        ANSWER_OBJECT(CL_QUEUE_CONTEXT, queue->object.context),
        ANSWER(CL_QUEUE_DEVICE, cl_device_id, context_of(queue)->device),
        ANSWER(CL_QUEUE_REFERENCE_COUNT, cl_uint, queue->object.references),
        ANSWER(CL_QUEUE_PROPERTIES, cl_command_queue_properties, queue->flags),
        ANSWER_BYTES(CL_QUEUE_PROPERTIES_ARRAY, queue->properties,
                     queue->property_words * sizeof *queue->properties),
        ANSWER(CL_QUEUE_DEVICE_DEFAULT, cl_command_queue, NULL),
    };
    query_answer(call, query, answers, COUNT_OF(answers));
}

static const struct object_class queue_class = {OBJECT_QUEUE, sizeof(struct queue_object), answer_queue,
                                                abandon_queue, destroy_queue};

static bool is_in_order(const struct queue_object *queue) {
    return !(queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

/* So that a queue without barriers does not grow for ever. */
static void forget_retired(struct queue_object *queue) {
    size_t kept = 0;
    for (size_t i = 0; i < queue->loose.count; i++) {
        struct queued_command *command = queue->loose.items[i];
        if (command->order.retired)
            command_drop(command);
        else
            queue->loose.items[kept++] = command;
    }
    queue->loose.count = kept;
}

static bool waits_for_all(const struct queued_command *command) {
    return (command->type == CL_COMMAND_MARKER || command->type == CL_COMMAND_BARRIER) && !command->listed;
}

/* Everything that can fail, so that what follows need not be undone. */
static bool prepare(struct opencl_call *call, struct queue_object *queue, struct queued_command *command,
                    struct enqueue how) {
    cl_int bad_list = CL_INVALID_EVENT_WAIT_LIST;
    if (!call_check_list(call, bad_list, how.wait_count, (const void *)how.wait_list, "event_wait_list") ||
        !events_order_before(call, command, queue->object.context, how.wait_count, how.wait_list, bad_list))
        return false;
    if (queue->barrier && !command_wait_for(call, command, queue->barrier)) return false;
    for (size_t i = 0; waits_for_all(command) && i < queue->loose.count; i++)
        if (!command_wait_for(call, command, queue->loose.items[i])) return false;
    if (queue->loose.count == queue->loose.capacity) forget_retired(queue);
    if (!array_reserve((void *)&queue->loose.items, &queue->loose.capacity, queue->loose.count + 1,
                       sizeof(void *)))
        return call_refuse(call, CL_OUT_OF_HOST_MEMORY);
    if (!order_enter(&command->order, (struct order_node **)command->waits.items, command->waits.count) ||
        !races_claim(command))
        return call_refuse(call, CL_OUT_OF_HOST_MEMORY);
    return !how.event || event_create(call, queue->object.context, queue, command);
}

static void append(struct queue_object *queue, struct queued_command *command) {
    if (waits_for_all(command)) drop_loose(queue);
    if (is_in_order(queue) || command->type == CL_COMMAND_BARRIER) {
        command_drop(queue->barrier);
        queue->barrier = command_hold(command);
    } else {
        queue->loose.items[queue->loose.count++] = command_hold(command);
    }
    command->queue = object_hold(queue);
    command->profiled = queue->flags & CL_QUEUE_PROFILING_ENABLE;
}

static void block_on(struct opencl_call *call, struct queue_object *queue, struct queued_command *command) {
    call_forbid_in_callback(call);
    object_hold(queue);
    scheduler_wait(call, &command, 1);
    if (command->host.base && !command->host.writes)
        command->returned_at = order_tick();
    else
        events_note_wait();
    scheduler_flush(queue);
    if (command->status < 0) call_refuse(call, command->status);
    if (queue->failure) call_refuse(call, queue->failure);
    queue->failure = CL_SUCCESS;
    object_drop(queue);
}

static void check_earlier_failure(const struct opencl_call *call, const struct queue_object *queue) {
    struct context_object *context = context_of(queue);
    if (!context->failure_unreported) return;
    context->failure_unreported = false;
    channel_submit(call_finding(call, &rule_after_failure,
                                "a command of this context was terminated by a failed event"));
}

void queue_enqueue(struct opencl_call *call, struct queue_object *queue, void *any_command,
                   struct enqueue how) {
    struct queued_command *command = any_command;
    if (!command) return;
    if (call->status != CL_SUCCESS || !prepare(call, queue, command, how)) {
        order_finish(&command->order);
        command_finish(command);
        command_drop(command);
        return;
    }
    if (command->class->run) {
        note_caller(&command->caller);
        check_earlier_failure(call, queue);
    }
    if (how.event) *how.event = handle_of(command->event);
    append(queue, command);
    scheduler_add(command);
    if (how.blocking) {
        block_on(call, queue, command);
    } else {
        host_memory_watch(command);
        shared_watch_leave_queued(command);
        scheduler_limit_backlog();
    }
    command_drop(command);
}

void queue_enqueue_empty(struct opencl_call *call, struct queue_object *queue, cl_command_type type,
                         struct enqueue how) {
    queue_enqueue(call, queue, command_create(call, &empty_class, type), how);
}

static struct queue_object *create_queue(struct opencl_call *call, cl_context handle, cl_device_id device,
                                         cl_command_queue_properties flags) {
    struct context_object *context = context_acquire(call, handle);
    if (!context || !device_check(call, device)) return NULL;
    const cl_command_queue_properties on_device = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;
    if (flags & ~(DEVICE_QUEUE_PROPERTIES | on_device))
        call_refuse(call, CL_INVALID_VALUE); /* a vendor's, perhaps */
    if (flags & on_device) {
        bool coherent = (flags & CL_QUEUE_ON_DEVICE) && (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
        call_fail_as(call, &rule_unsupported_feature,
                     coherent ? CL_INVALID_QUEUE_PROPERTIES : CL_INVALID_VALUE,
                     "assay lacks device-side enqueue");
    }
    if (call->status != CL_SUCCESS) return NULL;
    call_forbid_in_callback(call);
    struct queue_object *queue = object_create(call, &queue_class, &context->object);
    if (!queue) return NULL;
    queue->flags = flags;
    return queue;
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *errcode_ret) {
    struct opencl_call call = call_begin(__func__);
    return call_finish_with(&call, handle_of(create_queue(&call, context, device, properties)), errcode_ret);
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *properties,
                                                    cl_int *errcode_ret) {
    struct opencl_call call = call_begin(__func__);
    cl_command_queue_properties flags = 0;
    size_t words = 0, flag_words = 0;
    for (; properties && properties[words] && call.status == CL_SUCCESS; words += 2) {
        if (properties[words] == CL_QUEUE_PROPERTIES && !flag_words++)
            flags = properties[words + 1];
        else if (properties[words] != CL_QUEUE_SIZE)
            call_refuse(&call, CL_INVALID_VALUE);
    }
    if (words > 2 * flag_words && !(flags & CL_QUEUE_ON_DEVICE)) call_refuse(&call, CL_INVALID_VALUE);
    struct queue_object *queue = create_queue(&call, context, device, flags);
    if (queue && properties) {
        queue->property_words = words + 1;
        memcpy(queue->properties, properties, queue->property_words * sizeof *properties);
    }
    return call_finish_with(&call, handle_of(queue), errcode_ret);
}

cl_int clFlush(cl_command_queue command_queue) {
    struct opencl_call call = call_begin(__func__);
    struct queue_object *queue = queue_acquire(&call, command_queue);
    if (queue) scheduler_flush(queue);
    return call_finish(&call);
}

static cl_int enqueue_synchronisation(const char *function, cl_command_queue handle, cl_command_type type,
                                      struct enqueue how) {
    struct opencl_call call = call_begin(function);
    struct queue_object *queue = queue_acquire(&call, handle);
    if (queue) queue_enqueue_empty(&call, queue, type, how);
    return call_finish(&call);
}

cl_int clFinish(cl_command_queue command_queue) {
    return enqueue_synchronisation(__func__, command_queue, CL_COMMAND_MARKER,
                                   (struct enqueue){.blocking = true});
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue command_queue, EVENT_PARAMETERS) {
    return enqueue_synchronisation(__func__, command_queue, CL_COMMAND_MARKER, ENQUEUE(false));
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue command_queue, EVENT_PARAMETERS) {
    return enqueue_synchronisation(__func__, command_queue, CL_COMMAND_BARRIER, ENQUEUE(false));
}

cl_int clEnqueueBarrier(cl_command_queue command_queue) {
    return enqueue_synchronisation(__func__, command_queue, CL_COMMAND_BARRIER, (struct enqueue){0});
}

cl_int clEnqueueMarker(cl_command_queue command_queue, cl_event *event) {
    struct opencl_call call = call_begin(__func__);
    struct queue_object *queue = queue_acquire(&call, command_queue);
    if (queue && call_needs(&call, (const void *)event, "event"))
        queue_enqueue_empty(&call, queue, CL_COMMAND_MARKER, (struct enqueue){.event = event});
    return call_finish(&call);
}

cl_int clEnqueueWaitForEvents(cl_command_queue command_queue, cl_uint num_events,
                              const cl_event *event_list) {
    struct opencl_call call = call_begin(__func__);
    struct queue_object *queue = queue_acquire(&call, command_queue);
    if (!num_events) call_fail(&call, CL_INVALID_VALUE, "`num_events` is 0");
    if (!queue || !call_needs(&call, (const void *)event_list, "event_list")) return call_finish(&call);
    struct queued_command *barrier = command_create(&call, &empty_class, CL_COMMAND_BARRIER);
    if (barrier)
        events_order_before(&call, barrier, queue->object.context, num_events, event_list, CL_INVALID_EVENT);
    queue_enqueue(&call, queue, barrier, (struct enqueue){0});
    return call_finish(&call);
}
