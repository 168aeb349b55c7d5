/* The handlers for SIGSEGV and SIGTRAP. A process has one set, even if it loads both of assay's libraries:
 * the first to be loaded keeps them, and asks each library in turn. Every other fault goes where it would
 * have gone. */
#pragma once
#include "host/protection.h"

#include <signal.h>

/* One library's part. */
struct signal_client {
    /* Each returns whether the signal was its own. */
    bool (*fault)(const siginfo_t *information, ucontext_t *context);
    bool (*trap)(ucontext_t *context);
    /* Around a system call's use of a buffer, which would fail on a protected page. The first gives null for
     * a buffer that is of no concern, and the second takes what it gave. */
    void *(*open_buffer)(const void *start, size_t size);
    void (*close_buffer)(void *opened, const void *start, size_t used, bool written);
    enum view (*take_view)(enum view view);
};

enum { MOST_SIGNAL_CLIENTS = 2 };

/* Takes the signals, and the calls of interpose.h. It is cheap to repeat, which covers libraries that were
 * loaded since. The symbol is unique in the process. */
extern void (*const assay_take_signals)(const struct signal_client *client)
    __attribute__((visibility("default")));

/* A thread that blocked one of our signals would die of it. */
void signals_spare(sigset_t *blocked);

/* The rest is for interpose.c. */
const struct signal_client *signals_client(size_t index); /* null past the last */
/* In place of sigaction(), which never displaces our handlers. It needs no lock. */
int signals_set_action(int signal, const struct sigaction *action, struct sigaction *earlier);
