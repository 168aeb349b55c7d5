#include "opencl/callback.h"

#include "host/protection.h"
#include "opencl/object.h"

static _Thread_local struct opencl_callback *first_due, *last_due;
static _Thread_local unsigned depth;
static _Thread_local struct opencl_callback error_listener;
static _Thread_local bool telling_error;

bool callback_add(struct opencl_call *call, struct opencl_callback **list, struct opencl_callback callback) {
    if (!callback.function.event) return call_fail(call, CL_INVALID_VALUE, "`pfn_notify` is null");
    struct opencl_callback *copy = malloc(sizeof *copy);
    if (!copy) return call_refuse(call, CL_OUT_OF_HOST_MEMORY);
    *copy = callback;
    copy->next = *list;
    *list = copy;
    if (copy->kept) object_hold(copy->kept);
    return true;
}

void callbacks_make_due(struct opencl_callback *list) {
    if (!list) return;
    *(first_due ? &last_due->next : &first_due) = list;
    for (last_due = list; last_due->next;) last_due = last_due->next;
}

struct opencl_callback *callbacks_take_due(void) {
    struct opencl_callback *list = first_due;
    first_due = last_due = NULL;
    return list;
}

static void invoke(const struct opencl_callback *callback) {
    void *handle = callback->handle, *user_data = callback->user_data;
    switch (callback->kind) {
    case CALLBACK_EVENT: callback->function.event(handle, callback->status, user_data); break;
    case CALLBACK_MEMORY: callback->function.memory(handle, user_data); break;
    case CALLBACK_CONTEXT: callback->function.context(handle, user_data); break;
    case CALLBACK_PROGRAM: callback->function.program(handle, user_data); break;
    case CALLBACK_ERROR:
        telling_error = true;
        callback->function.error(callback->message, NULL, 0, user_data);
        telling_error = false;
        break;
    }
}

void callbacks_run_due(void) {
    while (first_due) {
        /* Taken first, so that calls made by one callback do not run the next inside it. */
        for (struct opencl_callback *callback = callbacks_take_due(), *next; callback; callback = next) {
            next = callback->next;
            if (callback->kept) callback->kept->lent = true;
            depth++;
            enum view view = view_take(VIEW_HOST);
            driver_unlock();
            invoke(callback);
            driver_lock();
            view_take(view);
            depth--;
            object_drop(callback->kept);
            free(callback->message);
            free(callback);
        }
    }
}

/* Warnings are left out, as programs treat whatever they are told as fatal. So are the listener's own
 * mistakes, which would call it for ever. A kernel's fault is told once, however many launches repeat it. */
static void hear(const struct finding *finding, bool repeated) {
    if (!error_listener.function.error || telling_error || finding->severity != SEVERITY_ERROR ||
        (repeated && finding->rule->kind != KIND_API))
        return;
    struct text message = {0};
    if (finding->at.file && finding->at.line)
        text_printf(&message, "%s:%u: ", finding->at.file, finding->at.line);
    text_printf(&message, "%s [%s]", finding_message_of(finding), finding->rule->id);
    struct opencl_callback *callback = message.failed ? NULL : malloc(sizeof *callback);
    if (!callback) {
        text_free(&message);
        return;
    }
    *callback = error_listener;
    callback->message = message.data;
    callbacks_make_due(callback);
}

static void start_listening(void) {
    channel_set_listener(hear);
}

void callback_direct_errors(const struct opencl_callback *listener) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_listening);
    error_listener = listener ? *listener : (struct opencl_callback){0};
}

unsigned callback_depth(void) {
    return depth;
}
