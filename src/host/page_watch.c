#include "host/page_watch.h"

#include "host/guard.h"
#include "report/channel.h"

#include <errno.h>
#include <string.h>

_Static_assert((int)HOST_PAGE == (int)SET_PAGE, "a log's pages are the host's");

/* Costs, in pages: of a call of mprotect, and of what is always worth spending to run late. */
enum { CALL_COST = 50, FREE_COST = 256, COST_PER_EFFORT = 4 };
/* Linux allows a process 65,530 ranges of different protection. Past this many, the gaps are protected too.
 */
enum { MOST_RUNS = 1024 };

static struct page_watch *stale_watches;
static bool has_renewed; /* in this round of settling */

size_t page_watch_cost(const struct page_watch *watch) {
    return watch->protectable.size + CALL_COST;
}

bool page_watch_is_too_costly(size_t cost, size_t effort) {
    return cost > FREE_COST + COST_PER_EFFORT * effort;
}

/* ---- Changes ---- */

void page_watch_mark_stale(struct page_watch *watch, struct span pages) {
    pages = span_common(pages, watch->protectable);
    if (!pages.size) return;
    if (!watch->stale.size) {
        watch->next_stale = stale_watches;
        stale_watches = watch;
    }
    watch->stale = span_hull(watch->stale, pages);
}

void page_watch_note_change(struct page_watch *watch, struct span bytes) {
    /* The spare page after an allocation goes with its last. */
    if (!watch->writers)
        page_watch_mark_stale(
            watch, (struct span){bytes.offset / HOST_PAGE, (bytes.size + HOST_PAGE - 1) / HOST_PAGE + 1});
}

void page_watch_count_user(struct page_watch *watch, bool writes, size_t step) {
    size_t *count = writes ? &watch->writers : &watch->readers;
    if (!*count || !(*count + step)) page_watch_mark_stale(watch, watch->protectable);
    *count += step;
}

void page_watch_admit(struct page_watch *watch, bool opened) {
    if (!opened && !watch->admitted) return;
    watch->admitted += opened ? 1 : (size_t)-1;
    if (opened ? watch->admitted == 1 && watch->protected_count : !watch->admitted)
        page_watch_mark_stale(watch, watch->protectable);
}

/* ---- Protecting ---- */

static enum protection wanted(const struct page_watch *watch, size_t page) {
    if (watch->admitted) return PAGES_OPEN;
    if (watch->required) return watch->required(watch, page);
    size_t logged = page < watch->last_logged ? page : watch->last_logged;
    enum access_type use = watch->writers ? ACCESS_WRITE : access_log_unobserved_use(watch->log, logged);
    enum protection protection = use == ACCESS_WRITE     ? PAGES_CLOSED
                                 : use || watch->readers ? PAGES_READ_ONLY
                                                         : PAGES_OPEN;
    bool is_lent = protection && page - watch->lent.offset < watch->lent.size &&
                   !access_log_unobserved_use(watch->log, logged);
    return is_lent ? PAGES_LENT : protection;
}

static struct pages pages_at(const struct page_watch *watch, struct span pages) {
    return (struct pages){watch->base + pages.offset * HOST_PAGE, pages.size * HOST_PAGE};
}

static void set_protection(struct page_watch *watch, struct span pages, enum protection protection) {
    if (protection && !watch->protected_count && !has_renewed) guard_renew(), has_renewed = true;
    if (!protect(pages_at(watch, pages), protection)) {
        /* Other failures are for memory that cannot be protected by the page, such as hugetlbfs. */
        if (errno == ENOMEM)
            channel_failure("Linux refuses to protect more pages, so some host accesses go unchecked");
        pages = watch->protectable;
        protect(pages_at(watch, pages), protection = PAGES_OPEN);
    }
    size_t earlier = 0, now = protection ? pages.size : 0;
    for (size_t i = pages.offset; i < span_end(pages); i++) earlier += watch->protections[i] != PAGES_OPEN;
    memset(watch->protections + pages.offset, (int)protection, pages.size);
    watch->protected_count += now - earlier;
}

static void refresh(struct page_watch *watch, struct span pages) {
    size_t runs = 0;
    for (size_t at = pages.offset, end; at < span_end(pages); at = end) {
        enum protection protection = wanted(watch, at);
        bool differs = false;
        for (end = at; end < span_end(pages) && wanted(watch, end) == protection; end++)
            differs |= (watch->protections ? watch->protections[end] : PAGES_OPEN) != protection;
        if (++runs > MOST_RUNS && end < span_end(pages))
            end = span_end(pages), protection = PAGES_CLOSED, differs = true;
        if (differs && !watch->protections) watch->protections = calloc(span_end(watch->protectable), 1);
        if (differs && watch->protections) set_protection(watch, (struct span){at, end - at}, protection);
    }
}

void page_watches_settle(void) {
    has_renewed = false;
    for (struct page_watch *watch; (watch = stale_watches);) {
        struct span pages = watch->stale;
        stale_watches = watch->next_stale;
        watch->stale = (struct span){0};
        refresh(watch, pages);
    }
}

void page_watch_end(struct page_watch *watch) {
    if (watch->stale.size) page_watches_settle();
    if (watch->protected_count) set_protection(watch, watch->protectable, PAGES_OPEN);
    free(watch->protections);
}

/* ---- The host ---- */

static enum protection protection_at(const struct page_watch *watch, const unsigned char *page) {
    size_t index = (size_t)(page - watch->base) / HOST_PAGE;
    return watch->protections && index < span_end(watch->protectable) ? watch->protections[index]
                                                                      : PAGES_OPEN;
}

bool page_watch_forbids(const struct page_watch *watch, const unsigned char *page, bool writes) {
    enum protection protection = protection_at(watch, page);
    if (protection == PAGES_LENT) return protection_has_keys() && view_current() != VIEW_HOST_FUNCTION;
    return protection == PAGES_CLOSED || (protection == PAGES_READ_ONLY && writes);
}

void page_watch_open(const struct page_watch *watch, const unsigned char *page, bool opened) {
    if (!protection_has_keys())
        protect((struct pages){(unsigned char *)page, HOST_PAGE},
                opened ? PAGES_OPEN : protection_at(watch, page));
}
