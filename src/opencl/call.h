/* One call of an entry point. A single lock guards every object of the driver; a call holds it from
 * call_begin() to call_finish(), and lets go only to build, to run a command, to wait or to call back. */
#pragma once
#include "base/float_mode.h"
#include "host/protection.h"
#include "opencl/khronos.h"
#include "report/channel.h"
#include "report/host.h"
#include "report/rules/api.h"

#include <pthread.h>

struct opencl_call {
    const char *name;
    cl_int status; /* of the first failure; later ones are ignored */
    struct float_mode host_mode;
    enum view host_view;
    bool has_context; /* that of the first object acquired, whose pfn_notify hears of the call's errors */
};

struct opencl_call call_begin(const char *name);
/* Runs the callbacks that the call made due, and gives its status. */
cl_int call_finish(struct opencl_call *call);
/* For calls that return something else: gives `result`, or null after a failure. */
void *call_finish_with(struct opencl_call *call, void *result, cl_int *errcode_ret);

/* These fail the call and give false. The first two report a mistake. The third is silent: it is for what a
 * correct program may try, such as a feature that the device lacks. */
bool call_fail(struct opencl_call *call, cl_int status, const char *format, ...) PRINTF_LIKE(3);
bool call_fail_as(struct opencl_call *call, const struct rule *rule, cl_int status, const char *format, ...)
    PRINTF_LIKE(4);
bool call_refuse(struct opencl_call *call, cl_int status);

/* A finding at the caller, for channel_submit(). If the call has failed, the message names the status. */
struct finding *call_finding(const struct opencl_call *call, const struct rule *rule, const char *format, ...)
    PRINTF_LIKE(3);

/* Each checks one thing, and gives false if the call has failed, now or before. */
static inline bool call_needs(struct opencl_call *call, const void *pointer, const char *name) {
    if (!pointer) call_fail(call, CL_INVALID_VALUE, "`%s` is null", name);
    return pointer && call->status == CL_SUCCESS;
}
bool call_check_notify(struct opencl_call *call, bool has_function, const void *user_data);
/* A count and an array that must be given together or not at all. */
bool call_check_list(struct opencl_call *call, cl_int status, size_t count, const void *list,
                     const char *name);

/* Reports the call if a callback made it. */
void call_forbid_in_callback(const struct opencl_call *call);

bool checking(enum kind kind);
/* Leaves `caller` unknown when nothing is being checked. */
void note_caller(struct caller *caller);

void driver_lock(void);
void driver_unlock(void);
/* For the handlers of faults, on a thread that may have the lock already. These nest. */
void driver_lock_again(void);
void driver_unlock_again(void);
bool driver_is_locked_here(void);
/* Gives up the lock until `condition` is signalled, or at most `seconds` if that is above 0. */
void driver_wait(pthread_cond_t *condition, double seconds);
/* Whether this thread is between call_begin() and call_finish(), and not in a callback. */
bool driver_entered(void);
