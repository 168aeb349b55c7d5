/* Hands a host API the faults of host code on the pages that it protects, and lets the accesses go on. */
#pragma once
#include "host/page_watch.h"
#include "source/caller.h"

struct host_fault {
    unsigned char *address, *page;
    bool writes;
    ucontext_t *context;
};

/* What the API brings. */
struct guard_client {
    /* Safe in any signal handler: false if none of these bytes can be on a page of its own. */
    bool (*covers)(const void *start, size_t size);
    /* On the thread's own stack. Returns whether the instruction is to be tried again. */
    bool (*handle)(const struct host_fault *fault);
    void (*lock)(void), (*unlock)(void); /* these nest */
    /* As in signals.h, for buffers that it covers. */
    void *(*open_buffer)(const void *start, size_t size);
    void (*close_buffer)(void *opened, const void *start, size_t used, bool written);
};

void guard_start(const struct guard_client *given);
/* Takes the signals back from libraries that were loaded since. It does nothing before the start. */
void guard_renew(void);

/* Whether this thread works for the device, and whether it is within an instruction that was let through. */
bool guard_runs_command(void);
bool guard_is_stepping(void);

/* The program's code that made the access, or with null the system call. It has no Python frames. */
struct caller guard_place(const struct host_fault *fault);
/* The addresses that the instruction is known to touch, within the page. */
struct span guard_addresses(const struct host_fault *fault);

/* The rest need the lock. Another thread may have opened the page since the fault, so one that the protection
 * does not explain is tried again. If it comes again and again, it is the program's own. */
bool guard_may_be_ours(const struct host_fault *fault, bool is_explained);
/* Lets the one instruction through, if the page still forbids it. */
void guard_let_through(const struct host_fault *fault, const struct page_watch *watch);
