/* Host code from a Markdown page, with the findings that it must cause marked as in a kernel test. */
#pragma once
#include "fixture.h"

#include <CL/cl_gl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

struct scenario {
    const char *page;
    unsigned first_line, end_line;
    void (*run)(void);
};

extern const struct scenario scenarios[]; /* ends with a null page */
