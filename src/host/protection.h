/* Keeping host code out of pages that the device may use.
 *
 * Where the processor has protection keys, pages carry a key, and a thread that runs a command unlocks the
 * keys for itself alone. Elsewhere the pages that a command may use are open to every thread while it runs.
 */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <ucontext.h>

enum { HOST_PAGE = 4096 };

struct pages {
    unsigned char *start;
    size_t size;
};

/* The first three grow stricter. Lent pages are closed, but not to host functions. */
enum protection { PAGES_OPEN, PAGES_READ_ONLY, PAGES_CLOSED, PAGES_LENT };

bool protection_has_keys(void); /* the first call allocates them */
bool protection_owns_key(unsigned key);
bool protect(struct pages pages, enum protection protection); /* false, with errno set, if Linux refuses */

/* Whose rights a thread has. Without keys it makes no difference. */
enum view { VIEW_HOST, VIEW_HOST_FUNCTION, VIEW_DEVICE };
enum view view_take(enum view view); /* returns the one that the thread had */
enum view view_current(void);
/* The same for the code that a signal has interrupted. Returns whether its rights were others. */
bool view_give(ucontext_t *interrupted, enum view view);
