/* Two reserved ranges of addresses. Host code may use the open one. The sealed one holds device memory, so
 * that host code which touches it faults. */
#pragma once
#include "host/protection.h"

enum arena { ARENA_SEALED, ARENA_OPEN, ARENA_COUNT };

bool arena_holds(const void *address); /* safe in a signal handler */

/* Whole pages, all zero. Null if there is no room. */
unsigned char *arena_claim(enum arena which, size_t size);
/* Drops their contents. Until they are recycled, host code faults on them in either arena. */
void arena_retire(enum arena arena, struct pages pages);
void arena_recycle(enum arena which, struct pages pages);

/* Between these, this thread may use that part of the sealed arena. The range may reach beyond it. The second
 * takes the result of the first. */
enum view arena_unseal(const void *start, size_t size);
void arena_seal(enum view earlier);

/* Lets an access that has been reported go on, until the next arena_seal(). */
bool arena_admit(struct pages pages);
