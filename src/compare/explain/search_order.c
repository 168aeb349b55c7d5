/* The search among the orders in which work-items reach atomics. */
#include "compare/convict/convict.h"
#include "compare/explain/search.h"
#include "compare/explain/tickets.h"

enum { MOST_SHUFFLES = 8 };

/* False if one of them never ends, as where a kernel waits for an earlier group. */
static bool try_shuffles(struct cause_search *search) {
    struct bracket *bracket = &search->experiment.bracket;
    bool finished = true;
    for (unsigned turn = 0; finished && turn <= MOST_SHUFFLES && bracket_unexcused(bracket); turn++) {
        struct replay_attempt attempt = search_unwatched(
            search, &(struct variation){.freedoms = {.reverse_order = turn % 2 == 0, .order_seed = turn}});
        finished = attempt.finished;
        if (finished) bracket_add_reordered(bracket, attempt.outputs.bytes);
        search->explanation->reproduced = attempt.differing == 0;
        replayed_free(&attempt.outputs);
    }
    return finished;
}

static void word_order(struct cause_search *search) {
    const struct experiment *experiment = &search->experiment;
    const struct call_site *store = experiment->bracket.mismatches[search->explanation->example].store;
    explanation_add_at(search->explanation, FREEDOM_ORDER, experiment->replay,
                       store && store->rules.class == CLASS_ATOMIC ? store : search->bounds.ordering,
                       "the order of the atomic operations", "");
}

static bool has_no_order(void *context, const unsigned char *const outputs[]) {
    struct experiment *experiment = context;
    struct bracket bracket = experiment->bracket;
    bracket.actual = outputs;
    bracket.mismatches = NULL;
    return tickets_search(experiment->replay, &experiment->sites, &bracket) == TICKETS_IMPOSSIBLE;
}

static void charge_with_impossible_order(struct cause_search *search) {
    struct experiment *experiment = &search->experiment;
    explanation_add_at(search->explanation, FREEDOM_NONE, experiment->replay, search->bounds.ordering,
                       "no order of the atomic operations", " gives the driver's outputs");
    search->explanation->depends_on_order = true;
    convict(search->examination,
            &(struct charge){OUTCOME_DONE, has_no_order, .context = experiment,
                             .uses_sub_groups = experiment->sites.has_sub_groups},
            search->explanation);
}

bool search_orders(struct cause_search *search) {
    struct experiment *experiment = &search->experiment;
    struct bracket *bracket = &experiment->bracket;
    uint64_t before = bracket_unexcused(bracket);
    bool shuffled = try_shuffles(search);
    /* The rest of the time is for other causes, if the tickets are too many. */
    struct replay hurried = *experiment->replay;
    hurried.deadline = deadline_share(hurried.deadline, 0.5);
    enum ticket_outcome outcome =
        bracket_unexcused(bracket) ? tickets_search(&hurried, &experiment->sites, bracket) : TICKETS_UNKNOWN;
    if (outcome == TICKETS_IMPOSSIBLE) {
        charge_with_impossible_order(search);
        return true;
    }
    search->explanation->reproduced |= outcome == TICKETS_REPRODUCED;
    if (shuffled && outcome != TICKETS_UNMATCHED) bracket_cover_permutations(bracket);
    if (bracket_unexcused(bracket) < before) word_order(search);
    return before && !bracket_unexcused(bracket);
}
