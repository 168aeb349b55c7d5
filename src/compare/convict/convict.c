#include "compare/convict/convict.h"

#include "compare/convict/macros.h"
#include "compare/convict/sub_groups.h"
#include "report/rules/compare.h"
#include "report/rules/kernel.h"
#include "report/rules/portability.h"

#include <string.h>

#define UNOPTIMISED "-cl-opt-disable"

bool findings_cast_doubt(const struct report *report) {
    for (size_t i = 0; i < report->findings.count; i++) {
        const struct rule *rule = report->findings.items[i]->rule;
        if (rule->kind != KIND_PRECISION && rule != &rule_same_value_race) return true;
    }
    return false;
}

bool source_casts_doubt(const struct program *program, struct text *why) {
    static const struct rule *const rules[] = {&rule_unsequenced, &rule_operand_order, &rule_inline_assembly};
    struct report report = {0};
    const struct finding *found = NULL;
    program_list_findings(program, &report);
    for (size_t i = 0; !found && i < report.findings.count; i++)
        for (size_t j = 0; j < COUNT_OF(rules); j++)
            if (report.findings.items[i]->rule == rules[j]) found = report.findings.items[i];
    if (found)
        text_printf(why, "%s, at line %u [%s]", finding_message_of(found), found->at.line, found->rule->id);
    report_free(&report);
    return found != NULL;
}

/* ---- Macros ---- */

static bool gives_reference(const struct replay *replay, const struct bracket *bracket) {
    struct report findings = {0};
    struct replayed outputs;
    bool gives = replay_run(replay, &(struct replay_request){.report = &findings}, &outputs) == LAUNCH_DONE &&
                 !findings_cast_doubt(&findings) &&
                 !difference_count(bracket->layout, outputs.bytes, bracket->reference);
    replayed_free(&outputs);
    report_free(&findings);
    return gives;
}

static bool has_same_code(const struct program *a, const struct program *b) {
    const struct text *x = program_bitcode(a), *y = program_bitcode(b);
    return x->length == y->length && memcmp(x->data, y->data, x->length) == 0;
}

/* Builds the program for the checked device as the driver saw it. */
static bool stands_with(const struct examination *examination, const struct charge *charge,
                        const char *options) {
    const struct replay *original = &examination->replay;
    struct record record;
    struct replay replay;
    struct text ignored = {0};
    bool stands = record_copy_inputs(&record, original->record) &&
                  recorded_program_add_options(&record.program, options) &&
                  replay_prepare(&replay, &record, examination->programs, &original->settings,
                                 original->deadline, &ignored);
    if (stands && !has_same_code(replay.program, original->program)) {
        replay.geometry = original->geometry;
        stands = charge->stands && gives_reference(&replay, charge->bracket) &&
                 charge->stands(charge->context, &replay);
    }
    record_free(&record);
    text_free(&ignored);
    return stands;
}

static bool macros_cast_doubt(const struct examination *examination, const struct charge *charge,
                              struct text *why) {
    struct macro_difference difference = {0};
    macros_compare(examination, &difference);
    bool doubts = difference.words.length &&
                  (!difference.options.length || !stands_with(examination, charge, difference.options.data));
    if (doubts) text_puts(why, difference.words.data);
    text_free(&difference.words);
    text_free(&difference.options);
    return doubts;
}

/* ---- Running it again ---- */

enum testimony { TESTIMONY_NONE, TESTIMONY_WRONG, TESTIMONY_OTHERWISE_WRONG, TESTIMONY_RIGHT };

static enum testimony testimony_of(const struct charge *charge, const struct record *run) {
    if (run->outcome != OUTCOME_DONE)
        return run->outcome == charge->outcome ? TESTIMONY_WRONG : TESTIMONY_NONE;
    if (charge->outcome != OUTCOME_DONE) return TESTIMONY_RIGHT;
    const unsigned char **outputs = record_outputs(run);
    enum testimony testimony = !outputs                                     ? TESTIMONY_NONE
                               : charge->is_wrong(charge->context, outputs) ? TESTIMONY_WRONG
                                                                            : TESTIMONY_RIGHT;
    if (testimony == TESTIMONY_WRONG && charge->is_same && !charge->is_same(charge->context, outputs))
        testimony = TESTIMONY_OTHERWISE_WRONG;
    free((void *)outputs);
    return testimony;
}

static enum testimony run_alone(const struct examination *examination, const struct charge *charge,
                                const char *options, struct text *complaint) {
    struct driver_job job = driver_cache_job(examination->cache, examination->replay.deadline);
    if (charge->outcome == OUTCOME_HUNG) job.seconds = SECONDS_TO_REPEAT_A_HANG;
    struct record run;
    bool ran = record_copy_inputs(&run, examination->replay.record) &&
               (!options || recorded_program_add_options(&run.program, options)) &&
               driver_cache_run(examination->cache, &job, &run, 1);
    enum testimony testimony = ran ? testimony_of(charge, &run) : TESTIMONY_NONE;
    if (ran && run.complaint && complaint) text_puts(complaint, run.complaint);
    record_free(&run);
    return testimony;
}

/* A program can damage its own memory, or change a buffer from another queue. */
static bool repeat_casts_doubt(const struct examination *examination, const struct charge *charge,
                               struct explanation *explanation, struct text *why) {
    struct text complaint = {0};
    enum testimony alone = run_alone(examination, charge, NULL, &complaint);
    bool is_here = driver_cache_has_driver(examination->cache);
    if (alone == TESTIMONY_OTHERWISE_WRONG && record_addresses(examination->replay.record).size)
        text_puts(why, "the value changes from run to run, and may come of an address");
    else if (alone == TESTIMONY_WRONG || alone == TESTIMONY_OTHERWISE_WRONG)
        sentences_add(&explanation->witnesses, "run alone on the driver, the launch fails again");
    else if (alone == TESTIMONY_RIGHT)
        text_puts(why, "run alone, the launch does not fail on the driver; look for a fault in the host "
                       "code, with `assay run`");
    else if (is_here)
        text_printf(why, "the launch could not be run alone on the driver%s%s", complaint.length ? ": " : "",
                    text_string(&complaint));
    else if (charge->needs_repeat)
        text_puts(why, "the driver is not here to be asked about its builtins, or to run the launch again");
    else
        sentences_add(&explanation->witnesses, "the driver is not here to run the launch again");
    if (charge->complaint) text_puts(charge->complaint, text_string(&complaint));
    text_free(&complaint);
    return why->length > 0;
}

static void try_unoptimised(const struct examination *examination, const struct charge *charge,
                            struct explanation *explanation) {
    const char *options = examination->replay.record->program.units.items[0].options;
    if (options && strstr(options, UNOPTIMISED)) return;
    enum testimony testimony = run_alone(examination, charge, UNOPTIMISED, NULL);
    if (testimony == TESTIMONY_RIGHT) explanation->workaround = UNOPTIMISED;
    if (testimony != TESTIMONY_NONE)
        sentences_add(&explanation->witnesses, "built with " UNOPTIMISED ", it %s on the same driver",
                      testimony == TESTIMONY_RIGHT ? "does not fail" : "fails too");
}

static bool sub_groups_cast_doubt(const struct examination *examination, const struct charge *charge,
                                  struct text *why) {
    if (charge->uses_sub_groups && !sub_groups_are_consecutive(examination))
        text_puts(why, "it is not known to make sub-groups of consecutive work-items");
    return why->length > 0;
}

void convict(const struct examination *examination, const struct charge *charge,
             struct explanation *explanation) {
    static const struct rule *const rules[OUTCOME_COUNT] = {[OUTCOME_DONE] = &rule_miscompiled,
                                                            [OUTCOME_DIED] = &rule_launch_crash,
                                                            [OUTCOME_HUNG] = &rule_launch_hang};
    struct text why = {0};
    if (examination->is_doubtful)
        text_puts(&why,
                  "the launch has findings, if only warnings or suppressed ones, that may be the cause");
    bool is_doubted = examination->is_doubtful || sub_groups_cast_doubt(examination, charge, &why) ||
                      source_casts_doubt(examination->replay.program, &why) ||
                      macros_cast_doubt(examination, charge, &why) ||
                      repeat_casts_doubt(examination, charge, explanation, &why);
    explanation->verdict = is_doubted ? VERDICT_UNEXPLAINED : VERDICT_DRIVER_FAULT;
    explanation->rule = rules[charge->outcome];
    explanation->is_undecided = is_doubted && deadline_has_passed(examination->replay.deadline);
    if (is_doubted)
        explanation_add(explanation, FREEDOM_NONE, (struct location){0}, "the driver is not blamed, since %s",
                        explanation->is_undecided ? "the --budget ran out before it could be asked"
                                                  : text_string(&why));
    else
        try_unoptimised(examination, charge, explanation);
    text_free(&why);
}
