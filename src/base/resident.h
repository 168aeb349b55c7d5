/* The client of a resident (base/resident_server.h). Any threads may share one, and so may forked processes.
 * A resident only saves time: where it is gone or fails, process_run starts the program as usual. */
#pragma once
#include "base/process.h"

#include <pthread.h>
#include <sys/types.h>

struct resident {
    pthread_mutex_t lock;
    int socket;
    ino_t identity; /* of the socket, or 0: the host may close a descriptor of ours, and reuse its number */
};
#define RESIDENT_INITIALIZER {.lock = PTHREAD_MUTEX_INITIALIZER}

/* Starts `program` as the resident, unless one is running. Returns the new child, or 0. */
pid_t resident_start(struct resident *resident, const char *program, const char *const *environment);

/* For process_run: has `process->resident` run it on these streams. False if that gave no wait status. */
bool resident_run(const struct process *process, const int streams[PROCESS_STREAMS], int *status);
