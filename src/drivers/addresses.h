/* Shared virtual memory lies elsewhere each time that a launch runs, so the pointers in it have to follow.
 * Any aligned word that leads into such a memory, or to its end, is taken for one. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct relocation {
    uint64_t recorded, actual, size; /* the first is 0 for memory that has no address */
};

/* Moves the pointers in `bytes` from the recorded addresses to the actual ones, or back. */
void addresses_translate(const struct relocation *relocations, size_t count, unsigned char *bytes,
                         size_t size, bool back);
