#include "opencl/scheduler.h"

#include "base/threads.h"
#include "host/leaks.h"
#include "host/threads.h"
#include "opencl/aliasing.h"
#include "opencl/host_memory.h"
#include "opencl/mapping.h"
#include "opencl/queue.h"
#include "opencl/races.h"
#include "opencl/shared.h"
#include "opencl/shared_watch.h"
#include "opencl/user_events.h"

#include <stdatomic.h>

/* A command that runs before anything waits for it has to be measured, so the backlog is long. */
enum { BACKLOG_COMMANDS = 4096, GARBAGE_BYTES = 64 << 20 };
static const double polling_seconds = 1e-4, pause_seconds = 0.005, deadlock_seconds = 0.1,
                    patience_seconds = 10;

static struct {
    struct command_list pending; /* held, in the order of their enqueuing */
    size_t unattended;           /* those that are submitted, but not awaited */
    size_t unsubmitted;          /* those that are only queued */
    size_t backlog_base, garbage_bytes;
    bool busy, is_in_child;
    bool may_wait_for_host; /* what it is busy with */
    bool is_exiting;
    unsigned lone_pauses; /* of that kernel, in a row, with no thread of the program left to act */
    unsigned forks;       /* under way; no command starts meanwhile */
    uint64_t steps;       /* of progress */
    size_t stalled;       /* threads that have waited since the last step */
    pthread_cond_t progress;
} device = {.progress = PTHREAD_COND_INITIALIZER};

static struct {
    bool started, idle, urgent, executes;
    pthread_cond_t wake;
    ARRAY(struct opencl_callback *) callback_lists;
} worker = {.wake = PTHREAD_COND_INITIALIZER};

static atomic_bool hooked; /* to exit and fork */

static bool is_unattended(const struct queued_command *command) {
    return command->status == CL_SUBMITTED && !command->awaited;
}

static bool is_ready(const struct queued_command *command) {
    for (size_t i = 0; i < command->waits.count; i++)
        if (!command_is_over(command->waits.items[i])) return false;
    return command->status > CL_RUNNING;
}

static struct queued_command *first_ready(bool (*wanted)(const struct queued_command *)) {
    for (struct queued_command *command = device.pending.first; command && !device.busy && !device.forks;
         command = command->next)
        if ((!wanted || wanted(command)) && is_ready(command)) return command;
    return NULL;
}

void scheduler_announce_progress(void) {
    device.steps++;
    device.stalled = 0;
    pthread_cond_broadcast(&device.progress);
    if (worker.idle && device.unattended) pthread_cond_signal(&worker.wake);
}

static cl_int perform(struct queued_command *command) {
    for (size_t i = 0; i < command->listed; i++) {
        if (command->waits.items[i]->status >= 0) continue;
        context_of(command->queue)->failure_unreported = true;
        return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    }
    if (command->class->run && !host_memory_before(command))
        return command->queue->failure = CL_OUT_OF_RESOURCES;
    if (command->status == CL_QUEUED) command_set_status(command, CL_SUBMITTED);
    command_set_status(command, CL_RUNNING);
    if (!command->class->run) return CL_COMPLETE;
    command->needs_bytes = races_need_bytes(command);
    shared_check_command(command);
    mappings_before(command);
    aliasing_before(command);
    cl_int status = command->class->run(command);
    aliasing_after(command);
    mappings_after(command);
    host_memory_after(command);
    if (command->needs_bytes) races_check(command);
    if (status < 0) command->queue->failure = status;
    return status;
}

static void execute(struct queued_command *command) {
    device.unattended -= is_unattended(command);
    device.unsubmitted -= command->status == CL_QUEUED;
    device.busy = true;
    device.lone_pauses = 0;
    device.may_wait_for_host = command->converses || command->type == CL_COMMAND_SVM_FREE;
    enum view view = view_take(VIEW_DEVICE);
    callback_direct_errors(&context_of(command->queue)->listener);
    for (size_t i = 0; i < command->waits.count; i++)
        order_inherit(&command->order, &command->waits.items[i]->order);
    shared_watch_enter(command);
    cl_int status = perform(command);
    command_list_remove(&device.pending, command);
    shared_watch_leave(command);
    if (device.backlog_base > device.pending.count) device.backlog_base = device.pending.count;
    if (!device.pending.count) device.garbage_bytes = 0;
    order_finish(&command->order);
    if (status == CL_COMPLETE) host_memory_await_reading(command);
    command_set_status(command, status);
    command_finish(command);
    command_drop(command);
    view_take(view);
    device.busy = false;
    scheduler_announce_progress();
}

static void *work(void *unused) {
    view_take(VIEW_DEVICE);
    driver_lock();
    for (;;) {
        for (size_t i = 0; i < worker.callback_lists.count; i++)
            callbacks_make_due(worker.callback_lists.items[i]);
        worker.callback_lists.count = 0;
        callbacks_run_due();
        if (worker.callback_lists.count) continue;
        struct queued_command *command = device.unattended ? first_ready(is_unattended) : NULL;
        double delay = command && !worker.urgent ? command->submit_time + pause_seconds - clock_seconds() : 0;
        if (command && delay <= 0) {
            worker.executes = true;
            execute(command);
            worker.executes = false;
            continue;
        }
        if (!device.unattended) worker.urgent = false;
        worker.idle = !command;
        driver_wait(&worker.wake, delay);
        worker.idle = false;
    }
    return unused;
}

static void start_worker(void) {
    if (worker.started) return;
    worker.started = command_thread_start(work);
    if (!worker.started)
        channel_failure("cannot start a thread: flushed commands will run only when they are waited for");
}

static bool spares_host_memory(const struct queued_command *command) {
    for (size_t i = 0; i < command->accesses.count; i++)
        if (memory_is_borrowed(command->accesses.items[i].memory)) return false;
    return !command->host.base || command->type == CL_COMMAND_UNMAP_MEM_OBJECT;
}

/* Not for ever, as the running kernel may never end. */
static void wait_until_idle(void) {
    for (double end = clock_seconds() + patience_seconds; device.busy && clock_seconds() < end;)
        driver_wait(&device.progress, pause_seconds);
}

/* Kernels that nobody waited for are still checked. Host memory may be gone by now, so it is left alone. */
static void finish_at_exit(void) {
    if (driver_entered()) return; /* a signal handler is exiting, and this thread may hold the lock */
    driver_lock();
    device.is_exiting = true;
    wait_until_idle();
    for (struct queued_command *command; (command = first_ready(spares_host_memory));) execute(command);
    driver_unlock();
}

/* Later than the program's own exit handlers and static destructors, which may still wait. */
__attribute__((destructor)) static void report_at_exit(void) {
    if (!hooked || driver_entered()) return;
    driver_lock();
    host_memory_check_all_waited();
    if (leaks_are_checked() && !device.is_in_child) objects_report_leaks();
    driver_unlock();
}

/* A child could not use the engine if it were copied in the middle of a launch. */
static void pause_for_fork(void) {
    driver_lock();
    device.forks++;
    wait_until_idle();
}

static void resume_in_parent(void) {
    device.forks--;
    scheduler_announce_progress();
    driver_unlock();
}

/* The child has none of the other threads, and the pending commands are the parent's to run. */
static void restart_in_child(void) {
    worker.started = worker.idle = worker.executes = device.busy = false;
    worker.wake = device.progress = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    shared_watch_forget_pending();
    while (device.pending.first) {
        device.pending.first->status = CL_COMPLETE;
        order_finish(&device.pending.first->order);
        command_list_remove(&device.pending, device.pending.first);
    }
    device.unattended = device.stalled = device.forks = device.unsubmitted = 0;
    device.is_in_child = true;
    host_memory_forget();
    order_observe_up_to(order_tick());
    driver_unlock();
}

void scheduler_start(void) {
    if (atomic_exchange(&hooked, true)) return;
    if (atexit(finish_at_exit) != 0 ||
        pthread_atfork(pause_for_fork, resume_in_parent, restart_in_child) != 0)
        channel_failure("cannot register the handlers for exit and fork");
}

void scheduler_add(struct queued_command *command) {
    device.unsubmitted++;
    command_update_held_back(command);
    command_list_append(&device.pending, command_hold(command));
    command_set_status(command, CL_QUEUED);
}

const struct command_list *scheduler_pending(void) {
    return &device.pending;
}

static void submit_one(struct queued_command *command, double now) {
    if (command->status != CL_QUEUED) return;
    device.unsubmitted--;
    command->submit_time = now;
    command_set_status(command, CL_SUBMITTED);
    device.unattended += is_unattended(command);
}

/* Submits the commands that have the mark or are in the queue, which may be null, and all that they wait for.
 */
static void submit_marked(uint64_t mark, const struct queue_object *queue) {
    double now = clock_seconds();
    size_t left = device.unsubmitted;
    for (struct queued_command *command = device.pending.last; left; command = command->previous) {
        if (command->status != CL_QUEUED) continue;
        left--;
        if (command->mark != mark && command->queue != queue) continue;
        for (size_t i = 0; i < command->waits.count; i++) command->waits.items[i]->mark = mark;
        submit_one(command, now);
    }
    if (device.unattended) start_worker();
    scheduler_announce_progress();
}

void scheduler_submit(struct queued_command *command, bool urgent) {
    if (command->status == CL_QUEUED) submit_marked(command->mark = order_tick(), NULL);
    if (!urgent || !command->queue || worker.urgent) return;
    worker.urgent = true;
    pthread_cond_signal(&worker.wake);
}

void scheduler_flush(const struct queue_object *queue) {
    if (device.pending.count) submit_marked(order_tick(), queue);
}

static bool is_awaited(const struct queued_command *command) {
    return command->awaited;
}

static void await_with_ancestors(struct queued_command *target) {
    if (command_is_over(target) || target->awaited) return;
    uint64_t mark = command_mark_ancestors(&device.pending, target);
    for (struct queued_command *command = device.pending.first; command; command = command->next) {
        if (command->mark != mark) continue;
        device.unattended -= is_unattended(command);
        command->awaited = true;
        submit_one(command, 0);
    }
}

/* Nothing runs or can run, and no thread is left to set a user event. */
static bool is_deadlocked(void) {
    bool worker_rests = !worker.started || (worker.idle && !worker.callback_lists.count);
    return !device.busy && !device.forks && worker_rests && !first_ready(is_unattended) &&
           device.stalled == program_thread_count();
}

/* The kernel has to have looked once more after the last thread's last store. */
bool scheduler_host_may_act(void *unused) {
    (void)unused;
    driver_lock();
    size_t waiting = device.stalled + (!worker.executes || device.is_exiting);
    device.lone_pauses = waiting && waiting == program_thread_count() ? device.lone_pauses + 1 : 0;
    bool may_act = device.lone_pauses < 2;
    if (may_act) driver_wait(&device.progress, polling_seconds);
    driver_unlock();
    return may_act;
}

static void wait_for_progress(const struct opencl_call *call, struct queued_command *wanted) {
    device.stalled++;
    unsigned sightings = 0; /* two, as a count of threads can miss one while another is ending */
    for (uint64_t steps = device.steps; steps == device.steps;) {
        driver_wait(&device.progress, deadlock_seconds);
        sightings = steps == device.steps && is_deadlocked() ? sightings + 1 : 0;
        if (sightings >= 2) pending_user_event_break_deadlock(call, wanted);
    }
}

void scheduler_wait(const struct opencl_call *call, struct queued_command *const *commands, size_t count) {
    for (size_t i = count; i--;) await_with_ancestors(commands[i]);
    for (size_t i = 0; i < count; i++) {
        /* A callback may set the user event that the rest wait for, so none is left waiting. */
        for (callbacks_run_due(); !command_is_over(commands[i]); callbacks_run_due()) {
            struct queued_command *next = first_ready(is_awaited);
            if (next)
                execute(next);
            else
                wait_for_progress(call, commands[i]);
        }
    }
    for (size_t i = count; i--;) order_observe(&commands[i]->order);
}

void scheduler_pass_on_callbacks(struct opencl_callback *own) {
    struct opencl_callback *caused = callbacks_take_due();
    callbacks_make_due(own);
    if (!caused) return;
    start_worker();
    if (!worker.started || !ARRAY_PUSH(worker.callback_lists, caused)) callbacks_make_due(caused);
    pthread_cond_signal(&worker.wake);
}

static bool is_needed(const struct queued_command *command) {
    return command->is_needed && !command->converses;
}

/* The program does not expect callbacks inside this call, and may hold a lock that they take. */
static void run_all_ready(bool (*wanted)(const struct queued_command *)) {
    struct opencl_callback *own = callbacks_take_due();
    for (;;) {
        while ((device.busy && !device.may_wait_for_host) || device.forks) driver_wait(&device.progress, 0);
        struct queued_command *command = first_ready(wanted);
        if (!command) break;
        execute(command);
    }
    scheduler_pass_on_callbacks(own);
}

void scheduler_run_ahead(void) {
    bool any = false;
    for (struct queued_command *command = device.pending.last; command; command = command->previous) {
        any |= command->is_needed;
        for (size_t i = 0; command->is_needed && i < command->waits.count; i++)
            command->waits.items[i]->is_needed = true;
    }
    if (any) run_all_ready(is_needed);
}

void scheduler_drain(struct queue_object *queue) {
    bool can_wait = false; /* through an event */
    bool any = false;
    for (struct queued_command *command = device.pending.last; command; command = command->previous) {
        can_wait |= command->event && command->queue == queue;
        any |= command->queue == queue;
        if (command->queue == queue && !can_wait) host_memory_check_waited(command, "its queue is released");
    }
    if (!any) return;
    scheduler_flush(queue);
    run_all_ready(is_unattended);
}

void scheduler_limit_backlog(void) {
    if (device.pending.count < device.backlog_base + BACKLOG_COMMANDS) return;
    run_all_ready(NULL);
    device.backlog_base = device.pending.count;
}

void scheduler_limit_garbage(size_t released_bytes) {
    if (!device.pending.count) return;
    device.garbage_bytes += released_bytes;
    if (device.garbage_bytes < GARBAGE_BYTES) return;
    device.garbage_bytes = 0;
    run_all_ready(NULL);
}
