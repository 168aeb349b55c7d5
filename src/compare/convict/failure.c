#include "compare/convict/failure.h"

#include "compare/convict/convict.h"

/* Only a launch that the checked device gets through many times over can be said to hang. */
static bool is_quick(const struct replay *whole) {
    struct replay replay = *whole;
    struct replayed outputs = {0};
    replay.settings.timeout = SECONDS_TO_REPEAT_A_HANG / 10.0;
    bool finished = replay_run(&replay, &(struct replay_request){0}, &outputs) == LAUNCH_DONE;
    replayed_free(&outputs);
    return finished;
}

static void word_failure(const struct replay *replay, const char *complaint,
                         struct explanation *explanation) {
    const struct record *record = replay->record;
    struct reason *first = explanation->reasons.items;
    char *text = NULL;
    if (record->outcome == OUTCOME_HUNG)
        text = string_printf("the driver does not finish a launch that the checked device does: %s",
                             record->complaint ? record->complaint : "");
    else if (explanation->verdict == VERDICT_DRIVER_FAULT)
        text = string_printf("the driver crashes on a launch in which the checked device finds no fault: %s",
                             complaint);
    if (!text || !explanation->reasons.count) {
        free(text);
        return;
    }
    free(first->text);
    first->text = text;
}

/* Another legal execution may take another path, which the checked device has not seen. */
static bool has_one_path(const struct examination *examination, const struct bounds *bounds,
                         struct explanation *explanation) {
    const struct replay *replay = &examination->replay;
    const struct call_site *fork = bounds->ordering ? bounds->ordering : bounds->fork;
    if (fork)
        explanation_add_at(explanation, FREEDOM_NONE, replay, fork,
                           "the driver is not blamed, since the specification leaves room",
                           " for the kernel to go another way");
    else if (!bounds->finished || (replay->record->outcome == OUTCOME_HUNG && !is_quick(replay)))
        explanation_add(explanation, FREEDOM_NONE, (struct location){0},
                        "the driver is not blamed, since the launch is a long one");
    explanation->is_undecided = !fork && !bounds->finished && deadline_has_passed(replay->deadline);
    return explanation->reasons.count == 1;
}

bool failure_judge(const struct examination *examination, const struct output_layout *layout,
                   struct explanation *explanation) {
    const struct replay *replay = &examination->replay;
    struct site_table sites;
    struct bracket nothing = {layout, .difference = &(struct output_difference){0}};
    struct bounds bounds = {.sites = &sites, .bracket = &nothing};
    struct text complaint = {0};
    site_table_begin(&sites, replay->record);
    bounds_find(&bounds, replay);
    explanation->verdict = VERDICT_UNEXPLAINED;
    explanation_add(explanation, FREEDOM_NONE,
                    replay_location(replay, replay->info->file, replay->info->line, 0),
                    "the process ended during this launch, in which the checked device finds no fault");
    if (has_one_path(examination, &bounds, explanation))
        convict(examination,
                &(struct charge){replay->record->outcome, .needs_repeat = true, .complaint = &complaint,
                                 .uses_sub_groups = sites.has_sub_groups},
                explanation);
    word_failure(replay, text_string(&complaint), explanation);
    bool whole = !sites.failed;
    text_free(&complaint);
    bounds_free(&bounds);
    site_table_free(&sites);
    return whole;
}
