#include "cuda/core/process.h"

#include "cuda/core/context.h"
#include "cuda/core/host_access.h"
#include "cuda/core/host_function.h"
#include "cuda/core/scheduler.h"
#include "report/channel.h"

static bool has_started, is_child;

static void restart_in_child(void) {
    is_child = true;
    scheduler_restart_in_child();
    text_free(&pending_output()->text);
    runtime_unlock();
}

void process_start(void) {
    if (has_started) return;
    has_started = true;
    protection_has_keys(); /* before the program starts threads, which take their rights from this one */
    host_accesses_watch();
    if (pthread_atfork(runtime_lock, runtime_unlock, restart_in_child) != 0)
        channel_failure("cannot register the handlers for fork");
}

/* Later than the program's own exit handlers and static destructors, which may still launch and free. A
 * program that never waits would lose its kernels' output on a GPU; here that comes last. */
__attribute__((destructor)) static void finish(void) {
    if (runtime_is_locked_here() || host_function_running() || view_current() == VIEW_DEVICE) return;
    runtime_lock();
    scheduler_finish_at_exit();
    call_deliver_output();
    if (has_started && !is_child) context_report_leaks(ANY_CONTEXT);
    runtime_unlock();
}
