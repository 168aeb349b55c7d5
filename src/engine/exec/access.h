/* Accesses with every check, for what moves memory on a kernel's behalf. */
#pragma once
#include "engine/exec/worker.h"

/* Reports a faulty access, unless `quiet`. Returns whether it can be carried out. */
bool access_is_allowed(struct worker *worker, const struct access *access, unsigned alignment, bool quiet);
void access_move(struct worker *worker, struct access to, struct access from); /* both must be allowed */
/* One lane of fast code's SITE_CARRIED access, which must be allowed. The shadow follows the value in
 * `bytes`. */
void access_carry(struct worker *worker, const struct access *access, unsigned char *bytes);

/* For local memory that an async copy has yet to move. The first looks for races on it. After the second it
 * counts as defined, so that reading it too early is only a race. */
void access_claim(struct worker *worker, const struct access *access);
void access_promise(struct worker *worker, const struct access *access);
/* Looks for races with an allowed access to local memory that leaves the bytes as they are. */
void access_repeat(struct worker *worker, const struct access *access);
