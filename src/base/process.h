/* Runs a child to its end. Safe in a threaded host that ignores or handles SIGCHLD, and raises no SIGPIPE. */
#pragma once
#include "base/text.h"

#include <sys/types.h>

enum { PROCESS_STREAMS = 3 };

struct process {
    const char *const *arguments;   /* ends with null; the first is looked up in PATH if it has no slash */
    const char *const *environment; /* "NAME=value" to set or "NAME" to unset; null, or ends with null */
    const void *input;
    size_t input_length;
    double time_limit;         /* seconds; 0 for none */
    struct resident *resident; /* null, or one of this program (base/resident.h); not with a time limit */

    struct text output, errors;
    int exit_status; /* -1 if a signal ended it, or if the host reaped it first (`signal` is 0 then) */
    int signal;
    bool timed_out;
};

/* False, with errno set, when the child could not be started, or with EFBIG when it met the file-size limit.
 */
bool process_run(struct process *process);
void process_free(struct process *process);

/* Only starts it, with these as its standard streams. */
bool process_spawn(const struct process *process, const int streams[PROCESS_STREAMS], pid_t *child);

/* For a process that parses users' sources, and its children: a source can make clang spin or swell. */
enum { PARSER_CPU_SECONDS = 60, PARSER_GIGABYTES = 4 };
void process_limit_parser(void);
