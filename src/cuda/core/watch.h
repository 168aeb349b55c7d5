/* Host code's accesses to pinned and managed memory that commands may be using.
 *
 * The pages of such memory are protected, as host/page_watch.h says. An access that faults has the commands
 * run ahead, and is then judged by its bytes.
 *
 * Registered memory shares its first and last page with the program's other data, so those are never
 * protected. Writes to them are found by comparing. */
#pragma once
#include "cuda/core/races.h"
#include "host/page_watch.h"

/* Null if memory runs out. Without `is_writable`, the host cannot race with anything there. */
struct watch *watch_create(struct allocation *allocation, bool is_writable);
void watch_destroy(struct watch *watch);                     /* accepts null */
void watch_note_change(void *allocation, struct span bytes); /* the listener of its log */

/* For the scheduler: a command has been queued, is left pending, is entered or left, and needs no more
 * guarding. */
bool watches_prefer_to_run(const struct command *command);
void watches_guard(struct command *command);
void watches_admit(const struct command *command, bool is_entering);
void watches_release(struct command *command);
/* Looks for writes to unprotected pages: those that the command may reach, or with null all. */
void watches_compare(const struct command *command);

/* Without the lock: false if no watch has ever had pages in this range, outside the arenas. */
bool watches_may_cover(const void *start, size_t size);

/* Before host code touches the memory, and then to judge what it does. */
void watch_prepare_for_host(struct allocation *allocation);
void watch_judge_host(const struct host_access *access);
const struct page_watch *watch_pages(const struct watch *watch);
/* Opens all of an allocation during a system call. Keys make that needless. */
void watch_open_all(const struct allocation *allocation, bool opened);

/* The host function that is ending gives back the pages that it was lent. */
void watches_take_back(void);
