/* From NVRTC's options to those of `assay cc`. */
#pragma once
#include "base/array.h"
#include "base/text.h"

struct command_line {
    ARRAY(char *) words;
    bool failed;        /* memory ran out */
    bool all_on_device; /* functions need no __device__ */
};

void command_line_add(struct command_line *line, const char *format, ...) PRINTF_LIKE(2);
/* For an option that takes a list, so that commas and quotes stay in the one value. */
void command_line_add_item(struct command_line *line, const char *option, const char *value);
void command_line_free(struct command_line *line);

/* Paths become absolute. False, with the reason in `log`, for what is no option. */
bool command_line_translate(struct command_line *line, const char *const *options, size_t count,
                            struct text *log);
