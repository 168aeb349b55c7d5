#include "host/protection.h"

#include <cpuid.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PROTECTIONS = PAGES_LENT + 1, RIGHTS_BITS = 2 };
/* Where XSAVE, and so a signal's frame, keeps the register with the rights. */
enum { XSAVE_LEAF = 0xd, RIGHTS_COMPONENT = 9, XSAVE_HEADER = 512 };

static int keys[PROTECTIONS];     /* that of open pages is 0 */
static atomic_uint rights_offset; /* 0 until there are keys */
static _Thread_local enum view own_view;

static unsigned rights_of(enum view view, enum protection protection) {
    if (view == VIEW_DEVICE || (view == VIEW_HOST_FUNCTION && protection == PAGES_LENT)) return 0;
    return protection == PAGES_READ_ONLY ? PKEY_DISABLE_WRITE : PKEY_DISABLE_ACCESS;
}

static void allocate_keys(void) {
    const char *choice = getenv("ASSAY_PROTECTION");
    if (choice && strcmp(choice, "pages") == 0) return;
    for (enum protection i = PAGES_READ_ONLY; i <= PAGES_LENT; i++)
        if ((keys[i] = pkey_alloc(0, rights_of(own_view, i))) < 0) return;
    unsigned unused = 0, offset = 0;
    __get_cpuid_count(XSAVE_LEAF, RIGHTS_COMPONENT, &unused, &offset, &unused, &unused);
    rights_offset = offset;
}

bool protection_has_keys(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, allocate_keys);
    return rights_offset;
}

bool protection_owns_key(unsigned key) {
    for (enum protection i = PAGES_READ_ONLY; i <= PAGES_LENT && rights_offset; i++)
        if ((unsigned)keys[i] == key) return true;
    return false;
}

bool protect(struct pages pages, enum protection protection) {
    static const int all = PROT_READ | PROT_WRITE,
                     without_keys[PROTECTIONS] = {all, PROT_READ, PROT_NONE, all};
    return 0 == (protection_has_keys() ? pkey_mprotect(pages.start, pages.size, all, keys[protection])
                                       : mprotect(pages.start, pages.size, without_keys[protection]));
}

enum view view_take(enum view view) {
    enum view earlier = own_view;
    own_view = view;
    for (enum protection i = PAGES_READ_ONLY; i <= PAGES_LENT && rights_offset; i++)
        pkey_set(keys[i], rights_of(view, i));
    return earlier;
}

enum view view_current(void) {
    return own_view;
}

bool view_give(ucontext_t *interrupted, enum view view) {
    if (!protection_has_keys()) return false;
    unsigned char *state = (unsigned char *)interrupted->uc_mcontext.fpregs;
    uint64_t *saved_components = (uint64_t *)(state + XSAVE_HEADER);
    uint32_t *rights = (uint32_t *)(state + rights_offset);
    uint32_t earlier = *saved_components >> RIGHTS_COMPONENT & 1 ? *rights : 0, wanted = earlier;
    for (enum protection i = PAGES_READ_ONLY; i <= PAGES_LENT; i++)
        wanted = (wanted & ~(3U << RIGHTS_BITS * keys[i])) | rights_of(view, i) << RIGHTS_BITS * keys[i];
    *rights = wanted;
    *saved_components |= 1U << RIGHTS_COMPONENT;
    return wanted != earlier;
}
