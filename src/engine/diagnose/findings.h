/* Puts each kind of fault into words. */
#pragma once
#include "engine/diagnose/faults.h"

/* ---- Names ---- */

struct phrase {
    char text[160];
};

struct phrase item_phrase(const struct fault_log *log, size_t group, uint32_t item);
struct phrase site_name(const struct fault_log *log, const struct code *code, uint32_t site);
struct site_place site_place(const struct reporter *reporter, uint32_t site);
/* "`volume` (argument 0 of `march`)". It lives as long as the launch. */
const char *object_name(struct fault_log *log, uint32_t number);
const char *access_noun(enum access_type type);
void item_global_id(const struct launch *launch, size_t group, uint32_t item, size_t id[3]);

/* ---- Accesses ---- */

void report_bad_access(struct reporter *reporter, const struct access *access, unsigned alignment);
void report_private_atomic(struct reporter *reporter, const struct access *access);
void report_misaligned_vector(struct reporter *reporter, uint32_t site, uint32_t object, uint64_t offset);
void point_to_object(struct reporter *reporter, struct finding *finding,
                     uint32_t number); /* where it was made */

/* ---- Undefined values ---- */

/* For a result that has no value. */
static inline uint32_t origin_at(uint32_t site) {
    return ORIGIN_SERIOUS | site;
}
/* For a byte that `access` has found with no value. `shadow` is that byte's, or null in global memory. */
uint32_t origin_of_unwritten(struct reporter *reporter, const struct access *access, uint64_t offset,
                             const unsigned char *shadow);
void report_undefined(struct reporter *reporter, uint32_t site, const struct rule *rule, uint32_t origin,
                      const char *what);
void report_undefined_store(struct reporter *reporter, const struct access *access, uint32_t origin);
void report_undefined_use(struct reporter *reporter, uint32_t site, uint32_t origin, const char *use);

/* ---- Checks that kernels make inline ---- */

const struct rule *check_rule(const struct reporter *reporter,
                              uint32_t site); /* null if it depends on more */
void report_failed_check(struct reporter *reporter, uint32_t site, uint32_t elements);
/* If an operation left the value with this origin undefined, reports that operation and returns true. */
bool report_deferred_use(struct reporter *reporter, uint32_t origin, uint32_t site);

void append_operand(struct text *out, const struct site *site, const unsigned char *bytes);

/* ---- Hazards ---- */

void report_foreseen_hazards(struct fault_log *log); /* between attempts */
bool is_row_padding(const struct object *object, uint64_t offset);
void report_row_padding(struct reporter *reporter, uint32_t origin); /* at the read that it came from */
void report_non_finite(struct reporter *reporter, uint32_t store, uint32_t maker);

/* ---- Races ---- */

enum scope race_reach(const struct fault_log *log,
                      const struct race *race); /* the narrowest that holds both */
const struct rule *race_rule(const struct fault_log *log, const struct race *race);
void report_race(struct reporter *reporter, const struct race *race);
void advise_on_race(struct fault_log *log, const struct fault *fault);
void report_restrict(struct reporter *reporter, const struct access *access, uint32_t other_object);

/* ---- Barriers ---- */

/* A work-item at a place where the whole group must arrive before any goes on. */
struct barrier_arrival {
    uint32_t site, iteration, item;
    uint32_t flags; /* 1 orders local memory, 2 global memory, and 4 images */
    bool is_wait;   /* for an async copy */
    bool is_for_grid, is_collective;
    bool is_anywhere; /* the others may be at any barrier */
    uint64_t event;
};

struct disagreement {
    const struct barrier_arrival *first, *other; /* `other` is null if the rest have ended */
    uint32_t arrived, absent_item;
};

void report_disagreement(struct reporter *reporter, const struct disagreement *group);
