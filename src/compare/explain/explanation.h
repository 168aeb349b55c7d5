/* Why one driver's outputs of one launch are what they are. */
#pragma once
#include "compare/explain/experiment.h"
#include "compare/sentences.h"

/* In the order in which they matter. */
enum verdict {
    VERDICT_SAME,
    VERDICT_ALLOWED,
    VERDICT_UNEXPLAINED,
    VERDICT_DRIVER_FAULT,
    VERDICT_UNDEFINED,
    VERDICT_COUNT
};

enum freedom {
    FREEDOM_NONE, /* the reason is not something that the specification leaves open */
    FREEDOM_FUSION,
    FREEDOM_BUILTIN,
    FREEDOM_FILTER,
    FREEDOM_TEXEL,
    FREEDOM_RELAXED,
    FREEDOM_FLUSH,
    FREEDOM_ORDER,
    FREEDOM_FOLD,
    FREEDOM_GROUP_SIZE,
    FREEDOM_NAN
};

const char *verdict_name(enum verdict verdict); /* as JSON spells these */
const char *freedom_name(enum freedom freedom);

struct reason {
    enum freedom freedom;
    struct location at;
    char *text; /* a phrase that includes the place */
};

/* A zeroed one says "same". */
struct explanation {
    enum verdict verdict;
    ARRAY(struct reason) reasons; /* the weightiest first */
    bool reproduced;              /* a replay gave the driver's outputs bit for bit */
    bool is_undecided;            /* it is unexplained for lack of time */
    uint64_t sampled_items;       /* not 0 when only so many work-items were searched for the cause */
    size_t example;               /* the mismatch that shows it best */

    /* For a driver's fault. */
    struct faulty_call *fault; /* null unless one call is to blame */
    const struct rule *rule;   /* otherwise */
    sentences witnesses;
    const char *workaround; /* a build option that avoids it, or null */
    double tolerance;       /* within which the example's value is right */
    enum scalar scalar;     /* as which that is a number */
    bool depends_on_order;  /* no one value is right, so there can be no test */
};

/* One side's launch, to be explained. */
struct examination {
    struct replay replay;
    double fair_deadline; /* for work that only adds to a verdict */
    struct programs *programs;
    struct driver_cache *cache;
    bool is_doubtful; /* its replay had a finding, if only a warning, that lets a driver do otherwise */
};

/* Takes the location. */
void explanation_add(struct explanation *explanation, enum freedom freedom, struct location at,
                     const char *format, ...) PRINTF_LIKE(4);

/* The phrase is `subject`, then "at line N of FILE" if there is a site, then `rest`. */
void explanation_add_at(struct explanation *explanation, enum freedom freedom, const struct replay *replay,
                        const struct call_site *site, const char *subject, const char *rest);

/* Words the freedom that a site has, as `variation` used it. */
void explanation_add_site(struct explanation *explanation, const struct replay *replay,
                          const struct call_site *site, const struct variation *variation);

/* Each replaces the reasons. The first takes the fault. */
void explanation_blame_call(struct explanation *explanation, const struct replay *replay,
                            const struct call_site *site, struct faulty_call *fault);
void explanation_leave_undecided(struct explanation *explanation, const struct replay *replay,
                                 uint64_t unexcused);

void explanation_drop_reasons(struct explanation *explanation);
void explanation_free(struct explanation *explanation);
