/* The protection of one memory's pages. All of them are protected while a command that may reach the memory
 * has yet to run, and afterwards those that it really touched, until the host has waited. */
#pragma once
#include "host/access_log.h"
#include "host/protection.h"

/* The API fills in the first part, and leaves the rest zeroed. */
struct page_watch {
    unsigned char *base;     /* of its first page, from which the log counts too */
    struct span protectable; /* pages */
    const struct access_log *log;
    size_t last_logged; /* the pages after this one go with it */
    /* Optional: for memory whose protection does not follow from commands. */
    enum protection (*required)(const struct page_watch *watch, size_t page);

    size_t readers, writers, admitted;
    struct span stale, lent; /* pages */
    unsigned char *protections;
    size_t protected_count;
    struct page_watch *next_stale;
};

void page_watch_end(struct page_watch *watch); /* opens its pages */

/* These take effect at the next page_watches_settle(). A step is 1 or -1. */
void page_watch_count_user(struct page_watch *watch, bool writes, size_t step);
void page_watch_note_change(struct page_watch *watch, struct span bytes); /* as its log's listener is told */
void page_watch_mark_stale(struct page_watch *watch, struct span pages);
/* Opens all its pages to every thread, or ends that. Calls nest. */
void page_watch_admit(struct page_watch *watch, bool opened);

/* Brings the protection up to date. This is done whenever the API's lock is given up. */
void page_watches_settle(void);

/* Protecting takes time for each page, so a small command on a large memory had better run at once. Its
 * effort counts 1 for so many work-items, or bytes that it copies. */
enum { ITEMS_PER_EFFORT = 128, BYTES_PER_EFFORT = 4 * HOST_PAGE };
size_t page_watch_cost(const struct page_watch *watch);
bool page_watch_is_too_costly(size_t cost, size_t effort);

/* Whether the access would still fault. If so, `opened` lets it through; keys make that needless. */
bool page_watch_forbids(const struct page_watch *watch, const unsigned char *page, bool writes);
void page_watch_open(const struct page_watch *watch, const unsigned char *page, bool opened);
