/* One source file to one object file. */
#pragma once
#include "cuda/cc/device_link.h"
#include "cuda/cc/dialect.h"

struct compilation {
    const struct request *request;
    struct input source;
    char *object;  /* or the preprocessor's output, where "-" is `printed` */
    char *target;  /* of its rule of dependencies */
    char *scratch; /* the start of the names of its temporary files */
    mended_files mended;
    unsigned concessions; /* a bit for each that has been made */

    enum cc_status status;
    struct text messages, printed;
};

void compile(struct compilation *compilation);
