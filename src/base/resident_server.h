/* A resident is a program that stays loaded, and forks a copy of itself for each run. Loading clang's
 * libraries takes three times as long as compiling a small kernel. base/resident.h is the other side. */
#pragma once
#include <stddef.h>
#include <sys/resource.h>

#define RESIDENT_OPTION "--resident" /* its only argument; standard input is then the socket */

/* A request is one byte with these descriptors. The answer is the run's wait status, as an int. */
enum resident_descriptor {
    RESIDENT_INPUT,
    RESIDENT_OUTPUT,
    RESIDENT_ERRORS,
    RESIDENT_DIRECTORY,
    RESIDENT_COMMAND, /* a file: struct resident_command */
    RESIDENT_ANSWER,  /* a socket */
    RESIDENT_DESCRIPTORS
};

struct resident_command {
    struct rlimit limits[RLIM_NLIMITS];
    size_t argument_count, variable_count;
    char strings[]; /* the arguments, then the environment, each with its zero byte */
};

/* For the start of `main`. Returns at once, unless the program was started as a resident. Then it returns in
 * each copy, with that run's arguments, and the resident ends when it is idle or its clients are gone.
 * `prepare` may be null. It runs in the resident before each fork, so what it loads stays loaded. */
void resident_serve(int *count, char ***arguments, void (*prepare)(char **arguments));
