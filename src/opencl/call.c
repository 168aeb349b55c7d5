#include "opencl/call.h"

#include "host/threads.h"
#include "opencl/callback.h"
#include "opencl/shared_watch.h"
#include "report/settings.h"
#include "source/python.h"

#include <time.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local unsigned call_depth, lock_depth;

#define STATUS(name) [-(name)] = #name
static const char *const status_names[] = {STATUS(CL_MEM_OBJECT_ALLOCATION_FAILURE),
                                           STATUS(CL_OUT_OF_RESOURCES),
                                           STATUS(CL_PROFILING_INFO_NOT_AVAILABLE),
                                           STATUS(CL_MEM_COPY_OVERLAP),
                                           STATUS(CL_IMAGE_FORMAT_MISMATCH),
                                           STATUS(CL_MISALIGNED_SUB_BUFFER_OFFSET),
                                           STATUS(CL_INVALID_VALUE),
                                           STATUS(CL_INVALID_DEVICE_TYPE),
                                           STATUS(CL_INVALID_PLATFORM),
                                           STATUS(CL_INVALID_DEVICE),
                                           STATUS(CL_INVALID_CONTEXT),
                                           STATUS(CL_INVALID_COMMAND_QUEUE),
                                           STATUS(CL_INVALID_HOST_PTR),
                                           STATUS(CL_INVALID_MEM_OBJECT),
                                           STATUS(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
                                           STATUS(CL_INVALID_IMAGE_SIZE),
                                           STATUS(CL_INVALID_SAMPLER),
                                           STATUS(CL_INVALID_PROGRAM),
                                           STATUS(CL_INVALID_PROGRAM_EXECUTABLE),
                                           STATUS(CL_INVALID_KERNEL_NAME),
                                           STATUS(CL_INVALID_KERNEL),
                                           STATUS(CL_INVALID_ARG_INDEX),
                                           STATUS(CL_INVALID_ARG_VALUE),
                                           STATUS(CL_INVALID_ARG_SIZE),
                                           STATUS(CL_INVALID_KERNEL_ARGS),
                                           STATUS(CL_INVALID_WORK_DIMENSION),
                                           STATUS(CL_INVALID_WORK_GROUP_SIZE),
                                           STATUS(CL_INVALID_WORK_ITEM_SIZE),
                                           STATUS(CL_INVALID_GLOBAL_OFFSET),
                                           STATUS(CL_INVALID_EVENT_WAIT_LIST),
                                           STATUS(CL_INVALID_EVENT),
                                           STATUS(CL_INVALID_OPERATION),
                                           STATUS(CL_INVALID_BUFFER_SIZE),
                                           STATUS(CL_INVALID_GLOBAL_WORK_SIZE),
                                           STATUS(CL_INVALID_PROPERTY),
                                           STATUS(CL_INVALID_IMAGE_DESCRIPTOR)};

void driver_lock(void) {
    pthread_mutex_lock(&lock);
    lock_depth = 1;
}

void driver_unlock(void) {
    page_watches_settle();
    lock_depth = 0;
    pthread_mutex_unlock(&lock);
}

void driver_lock_again(void) {
    if (lock_depth)
        lock_depth++;
    else
        driver_lock();
}

void driver_unlock_again(void) {
    if (lock_depth > 1)
        lock_depth--;
    else
        driver_unlock();
}

bool driver_is_locked_here(void) {
    return lock_depth;
}

void driver_wait(pthread_cond_t *condition, double seconds) {
    page_watches_settle();
    lock_depth = 0;
    condition_wait(condition, &lock, seconds);
    lock_depth = 1;
}

bool driver_entered(void) {
    return call_depth > callback_depth();
}

bool checking(enum kind kind) {
    return settings_get()->checks & CHECK_BIT(kind);
}

void note_caller(struct caller *caller) {
    if (settings_get()->checks) caller_capture(caller);
}

struct opencl_call call_begin(const char *name) {
    if (!driver_entered() && settings_get()->checks) python_note_stack();
    call_depth++;
    driver_lock();
    callback_direct_errors(NULL);
    return (struct opencl_call){
        .name = name, .host_mode = float_mode_enter(), .host_view = view_take(VIEW_DEVICE)};
}

cl_int call_finish(struct opencl_call *call) {
    float_mode_leave(call->host_mode);
    callbacks_run_due();
    shared_watch_close_ajar();
    driver_unlock();
    view_take(call->host_view);
    call_depth--;
    return call->status;
}

void *call_finish_with(struct opencl_call *call, void *result, cl_int *errcode_ret) {
    cl_int status = call_finish(call);
    if (errcode_ret) *errcode_ret = status;
    return status == CL_SUCCESS ? result : NULL;
}

static struct finding *describe(const struct opencl_call *call, const struct rule *rule, const char *format,
                                va_list arguments) {
    if (!checking(rule->kind)) return NULL;
    struct caller caller;
    caller_capture(&caller);
    struct finding *finding = host_finding(rule, &caller);
    struct text message = {0};
    text_vprintf(&message, format, arguments);
    size_t status = (size_t)-call->status;
    if (status < COUNT_OF(status_names) && status_names[status])
        text_printf(&message, " (%s)", status_names[status]);
    finding_message(finding, "%s: %s", call->name, text_string(&message));
    text_free(&message);
    if (rule == &rule_invalid_call) {
        text_printf(&message, "OpenCL API, %s", call->name);
        finding_spec(finding, text_string(&message));
        text_free(&message);
    }
    return finding;
}

struct finding *call_finding(const struct opencl_call *call, const struct rule *rule, const char *format,
                             ...) {
    va_list arguments;
    va_start(arguments, format);
    struct finding *finding = describe(call, rule, format, arguments);
    va_end(arguments);
    return finding;
}

bool call_refuse(struct opencl_call *call, cl_int status) {
    if (call->status == CL_SUCCESS) call->status = status;
    return false;
}

static void fail(struct opencl_call *call, const struct rule *rule, cl_int status, const char *format,
                 va_list arguments) {
    if (call->status != CL_SUCCESS) return;
    call->status = status;
    channel_submit(describe(call, rule, format, arguments));
}

bool call_fail(struct opencl_call *call, cl_int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fail(call, &rule_invalid_call, status, format, arguments);
    va_end(arguments);
    return false;
}

bool call_fail_as(struct opencl_call *call, const struct rule *rule, cl_int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fail(call, rule, status, format, arguments);
    va_end(arguments);
    return false;
}

bool call_check_notify(struct opencl_call *call, bool has_function, const void *user_data) {
    if (!has_function && user_data)
        call_fail(call, CL_INVALID_VALUE, "`user_data` is given, but `pfn_notify` is null");
    return call->status == CL_SUCCESS;
}

bool call_check_list(struct opencl_call *call, cl_int status, size_t count, const void *list,
                     const char *name) {
    if (count && !list) call_fail(call, status, "`%s` is null, but its length is %zu", name, count);
    if (!count && list) call_fail(call, status, "`%s` is given, but its length is 0", name);
    return call->status == CL_SUCCESS;
}

void call_forbid_in_callback(const struct opencl_call *call) {
    if (callback_depth())
        channel_submit(
            call_finding(call, &rule_callback_blocks, "called from a callback, where it may hang"));
}
