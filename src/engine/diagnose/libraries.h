/* Tells the code of a library of parallel algorithms, such as Thrust, from its user's. */
#pragma once
#include "engine/program/code.h"

bool is_librarys_site(const struct code *code, uint32_t site);

/* Whether the library wrote the kernel that the site lies in, whatever that calls. */
bool is_librarys_kernel(const struct code *code, uint32_t site);

/* Whether the library, at this site, handles a value that it has itself left unset. It works on whole tiles,
 * whatever the last one holds, and then drops what lay past the end. */
bool is_librarys_slack(const struct code *code, uint32_t site, uint32_t origin);
