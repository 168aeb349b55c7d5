#include "cuda/core/call.h"

#include "cuda/core/context.h"
#include "cuda/core/host_function.h"
#include "cuda/core/process.h"
#include "host/page_watch.h"
#include "host/threads.h"
#include "report/channel.h"
#include "report/host.h"
#include "report/rules/cuda.h"
#include "report/settings.h"
#include "source/python.h"

#include <stdatomic.h>
#include <stdio.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local unsigned lock_depth;
static _Thread_local cudaError_t last_error;
static _Thread_local bool next_is_per_thread;
static _Thread_local const struct call *enclosing;
static _Thread_local bool was_used_here;
static bool was_used;
static atomic_uint calls_under_way;

void runtime_lock(void) {
    if (!lock_depth) pthread_mutex_lock(&lock);
    lock_depth++;
}

void runtime_unlock(void) {
    if (lock_depth == 1)
        runtime_leave();
    else
        lock_depth--;
}

unsigned runtime_leave(void) {
    unsigned depth = lock_depth;
    page_watches_settle();
    lock_depth = 0;
    pthread_mutex_unlock(&lock);
    return depth;
}

void runtime_return(unsigned depth) {
    pthread_mutex_lock(&lock);
    lock_depth = depth;
}

void runtime_wait(pthread_cond_t *condition, double seconds) {
    page_watches_settle();
    condition_wait(condition, &lock, seconds);
}

bool runtime_is_locked_here(void) {
    return lock_depth;
}

bool calls_are_under_way(void) {
    return calls_under_way;
}

void call_next_is_per_thread(void) {
    next_is_per_thread = true;
}

bool call_take_per_thread(void) {
    bool is_per_thread = next_is_per_thread;
    next_is_per_thread = false;
    return is_per_thread;
}

void call_enclose(const struct call *outer) {
    enclosing = outer;
}

bool runtime_api_was_used(void) {
    return was_used;
}

bool runtime_api_was_used_here(void) {
    return was_used_here;
}

struct call call_begin_anywhere(const char *name) {
    if (!lock_depth && settings_get()->checks) python_note_stack();
    calls_under_way++;
    runtime_lock();
    process_start();
    struct call call = {
        .name = name, .status = device_lasting_failure(), .is_per_thread = call_take_per_thread()};
    if (enclosing) {
        call.name = enclosing->name;
        call.is_driver = enclosing->is_driver;
        call.context = enclosing->context;
        call.is_per_thread = enclosing->is_per_thread;
    }
    return call;
}

struct call call_begin(const char *name) {
    struct call call = call_begin_anywhere(name);
    if (!host_function_running()) return call;
    call.status = cudaSuccess;
    call_fail(&call, cudaErrorNotPermitted, &rule_call_in_function, "called from a host function");
    finding_relate_caller(call.finding, &host_function_running()->place, "that was queued here");
    return call;
}

cudaError_t call_end(struct call *call) {
    if (call->finding) channel_submit(call->finding);
    if (!call_ok(call) && !call->is_driver && call->status != cudaErrorNotReady) last_error = call->status;
    if (!call->is_driver) was_used = was_used_here = true;
    runtime_unlock();
    calls_under_way--;
    return call->status;
}

static void fail(struct call *call, cudaError_t status, const struct rule *rule, const char *format,
                 va_list arguments) {
    if (!call_ok(call)) return;
    call->status = status;
    if (call->finding) channel_submit(call->finding);
    struct caller here;
    if (!call->place) caller_capture(&here);
    call->finding = host_finding(rule, call->place ? call->place : &here);
    struct text message = {0};
    text_vprintf(&message, format, arguments);
    finding_message(call->finding, "%s: %s", call->name, text_string(&message));
    text_free(&message);
    if (status != cudaSuccess)
        finding_note(call->finding, "it fails with %s",
                     call->name_failure ? call->name_failure(call) : status_name(status));
}

bool call_fail(struct call *call, cudaError_t status, const struct rule *rule, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fail(call, status, rule, format, arguments);
    va_end(arguments);
    return false;
}

bool call_decline(struct call *call, cudaError_t status) {
    if (call_ok(call)) call->status = status;
    return false;
}

void call_unsupported(struct call *call, const char *what) {
    if (call_ok(call)) channel_failure("%s: assay does not support %s", call->name, what);
    call_decline(call, cudaErrorNotSupported);
}

bool call_require(struct call *call, bool condition, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!condition) fail(call, cudaErrorInvalidValue, &rule_cuda_invalid_call, format, arguments);
    va_end(arguments);
    return condition && call_ok(call);
}

bool call_require_flags(struct call *call, unsigned flags, unsigned known) {
    return call_require(call, !(flags & ~known), "the flags 0x%x are unknown", flags & ~known);
}

bool call_require_device(struct call *call, int device) {
    if (device != 0)
        call_fail(call, cudaErrorInvalidDevice, &rule_cuda_invalid_call,
                  "there is no device %d; the only one is 0", device);
    return call_ok(call);
}

cudaError_t *thread_last_error(void) {
    return &last_error;
}

static const struct status_words {
    cudaError_t status;
    const char *name, *text;
} *words_for(cudaError_t status) {
    static const struct status_words unknown = {cudaErrorUnknown, "unrecognized error code",
                                                "unrecognized error code"};
    static const struct status_words known[] = {
#define STATUS(name, number, text) {name, #name, text},
#include "cuda/include/assay/errors.def"
#undef STATUS
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (known[i].status == status) return &known[i];
    return &unknown;
}

const char *status_name(cudaError_t status) {
    return words_for(status)->name;
}

const char *status_text(cudaError_t status) {
    return words_for(status)->text;
}
