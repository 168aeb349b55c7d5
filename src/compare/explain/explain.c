#include "compare/explain/explain.h"

#include "compare/convict/convict.h"
#include "compare/convict/cross_examine.h"
#include "compare/explain/blame.h"
#include "compare/explain/group_size.h"
#include "compare/explain/search.h"

/* How many biased replays in a row may cover nothing: in a search, and in a test of a ball. */
enum { PATIENCE = 40, PATIENCE_TO_REFUTE = 16 };
enum { MOST_CALLS_FOR_A_CAUSE = 1 << 21, MOST_CALLS_IN_A_PART = 1 << 21, FEW_SITES = 12 };
static const double SHARE_FOR_BOUNDS = 0.7, LEAST_SECONDS_TO_ASK = 0.25;

static bool is_relaxed(const struct cause_search *search) {
    return search->experiment.sites.modes[MATH_F32].unsafe;
}

static bool enter(struct cause_search *search, const struct part *part) {
    struct experiment *experiment = &search->experiment;
    search->least = part->differing;
    search->asked = ANSWERS_NONE;
    experiment->focus = experiment->bracket.mismatches[search->explanation->example].item;
    blame_unmute(experiment);
    return experiment_enter(experiment, part);
}

/* False if every member has what it needs. */
static bool choose_example(struct cause_search *search, const struct part *part, bool only_beyond) {
    const struct bracket *bracket = &search->experiment.bracket;
    double largest = -1;
    for (const size_t *index = part->members.items; index < part->members.items + part->members.count;
         index++) {
        const struct mismatch_state *state = &bracket->mismatches[*index];
        if (only_beyond ? !state->beyond : mismatch_is_excused(state)) continue;
        double distance = bracket_distance(bracket, *index, bracket->reference);
        if (distance > largest) largest = distance, search->explanation->example = *index;
    }
    return largest >= 0;
}

/* ---- Fusing ---- */

/* The causes come from as much of the launch as is quick to watch. */
static bool is_just_fused(struct cause_search *search) {
    const struct variation fused = {.fusion = FUSE_WRITTEN};
    struct replay_attempt attempt = search_unwatched(search, &fused);
    replayed_free(&attempt.outputs);
    if (attempt.differing) return false;
    const struct part whole = {0};
    search->experiment.part = &whole;
    search->experiment.most_calls = MOST_CALLS_FOR_A_CAUSE;
    search->best = fused;
    search_word_best(search);
    search->experiment.part = NULL;
    if (!search->explanation->reasons.count)
        explanation_add_at(search->explanation, FREEDOM_FUSION, search->experiment.replay,
                           search_site(search, CLASS_FUSABLE), "a fused multiply-add", "");
    return search->explanation->reproduced = true;
}

/* ---- Bounds ---- */

/* If the whole is too long, the group with the largest difference may still convict the driver. */
static void find_bounds(struct cause_search *search) {
    const struct replay *whole = search->experiment.replay;
    struct replay replay = *whole;
    size_t group = 0, example = search->explanation->example;
    replay.deadline = deadline_share(whole->deadline, SHARE_FOR_BOUNDS);
    bounds_find(&search->bounds, &replay);
    if (search->bounds.finished || search->experiment.bracket.mismatches[example].store ||
        !part_locate(whole, &search->experiment.bracket, example, &group))
        return;
    replay = *whole;
    replay.groups = &(group_list){&group, 1, 1};
    bounds_find(&search->bounds, &replay);
}

/* ---- A number that no freedom reaches ---- */

static void word_example(struct cause_search *search, const char *opening) {
    const struct experiment *experiment = &search->experiment;
    size_t example = search->explanation->example;
    const struct mismatch *mismatch = &experiment->bracket.difference->mismatches.items[example];
    const struct call_site *store = experiment->bracket.mismatches[example].store;
    struct text subject = {0};
    text_printf(&subject, "%s the driver's value of ", opening);
    layout_name_element(experiment->bracket.layout, mismatch->view, mismatch->offset, &subject);
    if (store) text_puts(&subject, ", stored");
    explanation_add_at(search->explanation, FREEDOM_NONE, experiment->replay, store, text_string(&subject),
                       "");
    text_free(&subject);
}

static bool example_is_wrong(void *context, const unsigned char *const outputs[]) {
    const struct cause_search *search = context;
    struct bracket bracket = search->experiment.bracket;
    bracket.actual = outputs;
    return bracket_distance(&bracket, search->explanation->example, bracket.reference) >
           search->explanation->tolerance;
}

static bool example_is_same(void *context, const unsigned char *const outputs[]) {
    const struct cause_search *search = context;
    return !(bracket_distance(&search->experiment.bracket, search->explanation->example, outputs) > 0);
}

static bool example_is_beyond(void *context, const struct replay *replay) {
    const struct cause_search *search = context;
    return bounds_exclude(replay, search->experiment.bracket, search->explanation->example);
}

static bool finds_faulty_call(struct cause_search *search) {
    search_answers(search, ANSWERS_ALL);
    search_blame_suspect(search);
    if (!search->explanation->fault && search->least)
        cross_examine(&search->experiment, search->examination, search->explanation);
    return search->explanation->fault;
}

static size_t count_answerable(const struct site_table *sites) {
    size_t count = 0;
    for (size_t i = 0; i < sites->list.count; i++) {
        enum call_class class = sites->list.items[i]->rules.class;
        count +=
            class == CLASS_EXACT || class == CLASS_INEXACT || class == CLASS_READ || class == CLASS_WRITE;
    }
    return count;
}

/* One faulty call makes a better report than a whole kernel, but the driver builds a program for each
 * overload that it is asked about. False if the part turns out to have no such number. */
static bool prosecute(struct cause_search *search, const struct part *part) {
    struct experiment *experiment = &search->experiment;
    struct explanation *explanation = search->explanation;
    bool asks_first = count_answerable(&experiment->sites) <= FEW_SITES;
    if (!search->bounds.is_exact) search_settings(search);
    if (asks_first && finds_faulty_call(search)) return true;
    if (!search->bounds.is_exact) search_bracket(search, PATIENCE_TO_REFUTE);
    if (!choose_example(search, part, true)) return false;

    explanation_drop_reasons(explanation);
    explanation->tolerance = BALL_MARGIN * experiment->bracket.mismatches[explanation->example].limit;
    explanation->scalar = experiment->bracket.mismatches[explanation->example].scalar;
    word_example(search, "no legal execution gives");
    const struct charge charge = {OUTCOME_DONE,
                                  example_is_wrong,
                                  example_is_beyond,
                                  search,
                                  &experiment->bracket,
                                  .needs_repeat = explanation->tolerance > 0,
                                  .uses_sub_groups = experiment->sites.has_sub_groups,
                                  .is_same = example_is_same};
    convict(search->examination, &charge, explanation);
    if (!asks_first && !explanation->workaround) finds_faulty_call(search);
    return true;
}

/* ---- Parts ---- */

/* Under relaxed math no execution is likely to match, and few answers can be wrong. */
static void examine(struct cause_search *search, bool is_first) {
    if (!is_relaxed(search)) {
        bool matched = is_first ? search_settings(search) : search_try(search, &search->best);
        if (!matched) search_answers(search, is_first ? ANSWERS_ALL : search->best.answers);
    }
    if (search->explanation->fault) return;
    if (is_first && search->least < search->experiment.part->differing) search_word_best(search);
    if (search_uncovered(search)) search_bracket(search, is_relaxed(search) ? PATIENCE_TO_REFUTE : PATIENCE);
    if (!search_uncovered(search) || search->asked == ANSWERS_ALL || search_answers(search, ANSWERS_ALL))
        return;
    search_bracket(search, PATIENCE);
}

/* The driver's own answers leave less room than their limits do. */
static void refute_bounds(struct cause_search *search, const struct part *part) {
    bool answered = false;
    for (size_t i = 0; i < search->experiment.sites.list.count; i++)
        answered |= search->experiment.sites.list.items[i]->answered;
    for (size_t i = 0; answered && i < part->members.count; i++)
        search->experiment.bracket.mismatches[part->members.items[i]].bounded = false;
}

/* True if it concluded. Where the balls excuse every number already, it gets only the time that is to spare.
 */
static bool examine_telling_part(struct cause_search *search, struct part *part) {
    struct experiment *experiment = &search->experiment;
    struct explanation *explanation = search->explanation;
    const struct replay *replay = experiment->replay;
    struct replay hurried = *replay;
    if (!bracket_unexcused(&experiment->bracket)) {
        hurried.deadline = fmin(hurried.deadline, search->examination->fair_deadline);
        if (is_relaxed(search) || hurried.deadline - clock_seconds() < LEAST_SECONDS_TO_ASK) return false;
    }
    if (!part_choose_telling(part, replay, &search->bounds)) experiment->sites.failed = true;
    bool is_beyond = choose_example(search, part, true);
    if (!part->members.count || !enter(search, part)) return false;
    if (part->groups.count) explanation->sampled_items = part->groups.count * replay_group_items(replay);
    if (is_beyond && prosecute(search, part)) return true;
    experiment->replay = &hurried;
    examine(search, true);
    if (!search_is_late(search) && !is_relaxed(search)) refute_bounds(search, part);
    if (!explanation->fault && !search->least) explanation->reproduced = search_extend(search);
    experiment->replay = replay;
    return explanation->fault || explanation->reproduced;
}

/* Leaves in `part` the first that is not fully excused, if there is one. */
static void examine_the_rest(struct cause_search *search, struct part *part) {
    for (uint64_t calls = CALLS_IN_A_PART;
         !search->explanation->fault && !choose_example(search, part, false);
         calls = calls < MOST_CALLS_IN_A_PART ? 4 * calls : calls) {
        part_free(part);
        if (!part_choose_unexcused(part, search->experiment.replay, &search->bounds, calls))
            search->experiment.sites.failed = true;
        if (!choose_example(search, part, false) || !enter(search, part)) return;
        examine(search, false);
    }
}

/* ---- Verdicts ---- */

static const struct call_site *stray_read(const struct site_table *sites) {
    for (size_t i = 0; i < sites->list.count; i++)
        if (sites->list.items[i]->strays) return sites->list.items[i];
    return NULL;
}

static void conclude_unexplained(struct cause_search *search) {
    const struct experiment *experiment = &search->experiment;
    struct explanation *explanation = search->explanation;
    const struct call_site *stray = stray_read(&experiment->sites),
                           *fork = search->bounds.ordering ? search->bounds.ordering : search->bounds.fork;
    explanation_drop_reasons(explanation);
    explanation->verdict = VERDICT_UNEXPLAINED;
    if (stray) {
        explanation_add_at(explanation, FREEDOM_NONE, experiment->replay, stray,
                           "the driver's result for the read",
                           " is far from every texel that it should use; this looks like a fault, but the "
                           "specification sets no limit for that sampler");
    } else if (search_is_late(search) || !search->bounds.finished) {
        explanation_leave_undecided(explanation, experiment->replay, bracket_unexcused(&experiment->bracket));
    } else {
        word_example(search, "no legal execution that was tried gives");
        const struct mismatch_state *state = &experiment->bracket.mismatches[explanation->example];
        const struct call_site *doubt = state->forked && fork ? fork : state->cause;
        if (doubt)
            explanation_add_at(explanation, FREEDOM_NONE, experiment->replay, doubt,
                               "the driver is not blamed, since the specification leaves room", "");
    }
}

static void conclude_allowed(struct cause_search *search) {
    struct experiment *experiment = &search->experiment;
    struct explanation *explanation = search->explanation;
    explanation->example = difference_largest(experiment->bracket.difference);
    /* What is known to have happened comes before what could have. */
    if (!search->least && explanation->reasons.count) return;
    blame_by_balls(experiment);
    blame_word(experiment, &(struct variation){.bias = BIAS_UP}, explanation);
    if (!explanation->reasons.count)
        explanation_add_at(explanation, FREEDOM_BUILTIN, experiment->replay, search->bounds.fork,
                           "a result that is left to the driver", "");
}

static void search_for_cause(struct cause_search *search) {
    struct explanation *explanation = search->explanation;
    struct bracket *bracket = &search->experiment.bracket;
    if (is_just_fused(search)) return;
    find_bounds(search);
    if (search->experiment.sites.failed) return;
    if (search->bounds.has_equal_numbers)
        explanation_add(explanation, FREEDOM_NAN, (struct location){0},
                        "the bits of a NaN, or the sign of a zero that the build leaves open");
    search->least = 0;
    for (size_t i = 0; i < bracket->difference->differing; i++)
        search->least += !bracket->mismatches[i].covered;
    if (!search->least) return;
    bool is_ordered = search->bounds.ordering && search_orders(search);
    if (is_ordered && explanation->verdict == VERDICT_ALLOWED) return;
    struct part part = {0};
    if (is_ordered) {
        if (part_choose_telling(&part, search->experiment.replay, &search->bounds) && enter(search, &part))
            cross_examine(&search->experiment, search->examination, explanation);
    } else if (!examine_telling_part(search, &part)) {
        examine_the_rest(search, &part);
        if (!explanation->fault && bracket_unexcused(bracket) && part.members.count)
            finds_faulty_call(search);
        if (!explanation->fault)
            (bracket_unexcused(bracket) ? conclude_unexplained : conclude_allowed)(search);
    }
    part_free(&part);
}

static bool explain_as_grouped(const struct examination *examination, const struct bracket *bracket,
                               struct explanation *explanation) {
    struct cause_search search = {examination,
                                  {&examination->replay, examination->cache, .bracket = *bracket},
                                  .explanation = explanation};
    struct experiment *experiment = &search.experiment;
    search.bounds = (struct bounds){.sites = &experiment->sites, .bracket = &experiment->bracket};
    *explanation =
        (struct explanation){.verdict = VERDICT_ALLOWED, .example = difference_largest(bracket->difference)};
    site_table_begin(&experiment->sites, examination->replay.record);
    if (!bracket_begin(&experiment->bracket)) experiment->sites.failed = true;
    if (!experiment->sites.failed) search_for_cause(&search);
    bool whole = !experiment->sites.failed;
    bounds_free(&search.bounds);
    experiment_free(experiment);
    return whole;
}

/* Explains what still differs once the replay has the group size that comes nearest to the driver's outputs.
 */
static bool explain_regrouped(const struct examination *regrouped, const struct bracket *bracket,
                              struct explanation *explanation) {
    struct replayed outputs;
    struct output_layout layout = *bracket->layout;
    layout.defined = &outputs;
    struct output_difference rest = {0};
    *explanation = (struct explanation){.verdict = VERDICT_ALLOWED, .reproduced = true};
    bool finished = replay_run(&regrouped->replay, &(struct replay_request){0}, &outputs) == LAUNCH_DONE;
    bool whole = !finished || difference_measure(&layout, outputs.bytes, bracket->actual, &rest);
    size_t example = difference_largest(bracket->difference);
    if (whole && rest.differing) {
        whole = explain_as_grouped(
            regrouped, &(struct bracket){&layout, &rest, outputs.bytes, .actual = bracket->actual},
            explanation);
        example = difference_find(bracket->difference, rest.mismatches.items[explanation->example]);
    }
    explanation->example = example < bracket->difference->differing ? example : 0;
    if (!finished)
        explanation_leave_undecided(explanation, &regrouped->replay, bracket->difference->differing);
    else if (explanation->verdict != VERDICT_DRIVER_FAULT)
        group_size_word(&regrouped->replay, explanation);
    difference_free(&rest);
    replayed_free(&outputs);
    return whole;
}

bool explain(const struct examination *examination, const struct bracket *bracket,
             struct explanation *explanation) {
    struct examination regrouped = *examination;
    return group_size_search(&regrouped.replay, bracket)
               ? explain_regrouped(&regrouped, bracket, explanation)
               : explain_as_grouped(examination, bracket, explanation);
}
