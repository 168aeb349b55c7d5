#include "host/signals.h"

#include "host/interpose.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

/* What the program has asked for. */
static struct sigaction fault_action, trap_action;
static atomic_bool is_installed;
static const struct signal_client *_Atomic clients[MOST_SIGNAL_CLIENTS];

const struct signal_client *signals_client(size_t index) {
    return index < MOST_SIGNAL_CLIENTS ? clients[index] : NULL;
}

/* `assay debug` has breakpoints here, so that gdb stops for crashes and not for our own faults. */
__attribute__((noinline, used)) static void assay_faults_are_taken(void) {
    __asm__ volatile("nop");
}

__attribute__((noinline, used)) static void assay_fault_is_fatal(void) {
    __asm__ volatile("nop; nop");
}

/* ---- The handlers ---- */

static struct sigaction *action_for(int signal) {
    return signal == SIGSEGV ? &fault_action : signal == SIGTRAP ? &trap_action : NULL;
}

/* As Linux would have called it. */
static void pass_on(int signal, siginfo_t *information, ucontext_t *context) {
    struct sigaction action = *action_for(signal);
    if (action.sa_handler == SIG_IGN && information->si_code <= 0) return;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        if (signal == SIGSEGV) assay_fault_is_fatal();
        /* A real fault happens again on return; the rest have to be sent again. */
        sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        if (information->si_code <= 0 || signal == SIGTRAP) raise(signal);
        return;
    }
    if (action.sa_flags & SA_RESETHAND) action_for(signal)->sa_handler = SIG_DFL;
    if (!(action.sa_flags & SA_NODEFER)) sigaddset(&action.sa_mask, signal);
    pthread_sigmask(SIG_BLOCK, &action.sa_mask, NULL);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(signal, information, context);
    else
        action.sa_handler(signal);
}

static bool end_steps(ucontext_t *context) {
    bool has_ended = false;
    for (size_t i = 0; signals_client(i); i++) has_ended |= clients[i]->trap(context);
    return has_ended;
}

static void on_fault(int signal, siginfo_t *information, void *context) {
    int saved_errno = errno;
    bool is_handled = false;
    for (size_t i = 0; !is_handled && signals_client(i); i++)
        is_handled = clients[i]->fault(information, context);
    if (!is_handled) end_steps(context);
    errno = saved_errno;
    if (!is_handled) pass_on(signal, information, context);
}

static void on_trap(int signal, siginfo_t *information, void *context) {
    int saved_errno = errno;
    if (!end_steps(context)) pass_on(signal, information, context);
    errno = saved_errno;
}

/* ---- Installing ---- */

static int set_own_action(int signal, struct sigaction *earlier) {
    int flags = SA_SIGINFO | SA_NODEFER | (action_for(signal)->sa_flags & (SA_ONSTACK | SA_RESTART));
    return sigaction(
        signal,
        &(struct sigaction){.sa_sigaction = signal == SIGSEGV ? on_fault : on_trap, .sa_flags = flags},
        earlier);
}

int signals_set_action(int signal, const struct sigaction *action, struct sigaction *earlier) {
    struct sigaction *kept = is_installed ? action_for(signal) : NULL,
                     wanted = action ? *action : (struct sigaction){0};
    if (!kept) {
        signals_spare(&wanted.sa_mask);
        return sigaction(signal, action ? &wanted : NULL, earlier);
    }
    if (earlier) *earlier = *kept;
    if (action && wanted.sa_sigaction != on_fault && wanted.sa_sigaction != on_trap) *kept = wanted;
    return action ? set_own_action(signal, NULL) : 0;
}

void signals_spare(sigset_t *blocked) {
    sigdelset(blocked, SIGSEGV);
    sigdelset(blocked, SIGTRAP);
}

static void take_signal(int signal) {
    struct sigaction found;
    if (sigaction(signal, NULL, &found) != 0 || found.sa_sigaction == on_fault ||
        found.sa_sigaction == on_trap)
        return;
    *action_for(signal) = found;
    set_own_action(signal, NULL);
}

__attribute__((used)) static void take_signals(const struct signal_client *client) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static _Thread_local bool is_unblocked;
    for (size_t i = 0; i < MOST_SIGNAL_CLIENTS; i++) {
        const struct signal_client *found = NULL;
        if (atomic_compare_exchange_strong(&clients[i], &found, client) || found == client) break;
    }
    pthread_mutex_lock(&lock); /* each library has a lock of its own */
    take_signal(SIGSEGV);
    take_signal(SIGTRAP);
    if (!is_installed) assay_faults_are_taken();
    is_installed = true;
    interpose_calls();
    pthread_mutex_unlock(&lock);
    if (is_unblocked) return;
    is_unblocked = true;
    sigset_t ours;
    sigemptyset(&ours);
    sigaddset(&ours, SIGSEGV);
    sigaddset(&ours, SIGTRAP);
    pthread_sigmask(SIG_UNBLOCK, &ours, NULL);
}

/* The loader binds every use of a unique symbol to one definition, even among libraries that cannot see each
 * other. C has no way to declare one. */
__asm__(".pushsection .data.rel.ro, \"aw\"\n.balign 8\n.weak assay_take_signals\n"
        ".type assay_take_signals, @gnu_unique_object\n.size assay_take_signals, 8\n"
        "assay_take_signals: .quad take_signals\n.popsection");
