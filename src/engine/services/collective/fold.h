/* The arithmetic of reductions, scans and broadcasts, for groups and sub-groups alike. */
#pragma once
#include "abi/collective.h"

#include <stddef.h>
#include <stdint.h>

struct datum {
    uint64_t bits;
    uint32_t origin;     /* 0 if it is defined */
    uint64_t known_bits; /* defined all the same */
};

/* A reduction or a scan of values that are in the order of their work-items. `results` may be `values`. */
void fold_values(uint32_t fold, const struct datum *values, size_t count, struct datum *results);
