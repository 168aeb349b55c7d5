#include "compare/output/words.h"

#include "report/rules/compare.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { REASONS_IN_A_CAUSE = 4, LONGEST_QUOTED_LINE = 160, MOST_TELLING_ULP = 10000 };

static size_t reasons_shown(const struct explanation *explanation) {
    return explanation->reasons.count < REASONS_IN_A_CAUSE ? explanation->reasons.count : REASONS_IN_A_CAUSE;
}

void side_cause(const struct comparison_side *side, struct text *out) {
    const struct explanation *explanation = &side->explanation;
    size_t shown = reasons_shown(explanation);
    if (explanation->verdict == VERDICT_SAME) text_puts(out, "the outputs are equal");
    for (size_t i = 0; i < shown; i++)
        text_printf(out, "%s%s", i ? "; " : "", explanation->reasons.items[i].text);
    if (shown < explanation->reasons.count)
        text_printf(out, "; and %zu more", explanation->reasons.count - shown);
}

void comparison_cause(const struct comparison *comparison, struct text *out) {
    enum verdict verdict = comparison_verdict(comparison);
    if (verdict == VERDICT_SAME && comparison->inputs_differ) {
        text_puts(
            out,
            "the inputs already differed, and each driver gives the checked device's outputs for its own");
        return;
    }
    side_cause(comparison->weightiest, out);
    if (comparison->side_count > 1 && verdict != VERDICT_SAME && verdict != VERDICT_UNDEFINED)
        text_printf(out, ", on %s", comparison->weightiest->label);
}

static void write_size(const struct output_view *view, const struct view_difference *difference,
                       struct text *out) {
    if (!scalar_is_floating(view->type.scalar)) {
        text_puts(out, ", by up to ");
        count_print(out, (uint64_t)difference->largest);
    } else if (isinf(difference->largest)) {
        text_puts(out, ", where one is infinite or NaN");
    } else if (difference->largest == 0) {
        text_puts(out, ", in the sign of a zero");
    } else {
        text_printf(out, ", by up to %.3Lg", difference->largest);
        if (difference->largest_ulp < MOST_TELLING_ULP)
            text_printf(out, " (%.4g ulp)", difference->largest_ulp);
    }
}

static void write_values(const struct contrast *contrast, size_t index, uint64_t offset, struct text *out) {
    const struct output_view *view = &contrast->layout->views.items[index];
    layout_name_element(contrast->layout, index, offset, out);
    text_puts(out, " is ");
    scalar_print(out, view->type.scalar, view_load(view, contrast->outputs[1], offset));
    text_printf(out, " on %s and ", contrast->labels[1]);
    scalar_print(out, view->type.scalar, view_load(view, contrast->outputs[0], offset));
    text_printf(out, " on %s", contrast->labels[0]);
}

static void write_difference(const struct contrast *contrast, struct text *out) {
    for (size_t i = 0; contrast->difference->differing && i < contrast->layout->views.count; i++) {
        const struct output_view *view = &contrast->layout->views.items[i];
        const struct view_difference *difference = &contrast->difference->views[i];
        if (!difference->differing) continue;
        text_printf(out, "  `%s` (%s): ", view->name, view->type_name);
        count_print(out, difference->differing);
        text_puts(out, " of ");
        count_print(out, difference->compared);
        text_printf(out, " value%s differ%s", plural(difference->compared),
                    difference->differing == 1 ? "s" : "");
        write_size(view, difference, out);
        text_puts(out, "\n    ");
        write_values(contrast, i, difference->offset, out);
        text_puts(out, "\n");
    }
}

static bool is_same_line(const struct location *a, const struct location *b) {
    return a->file && b->file && a->line == b->line && strcmp(a->file, b->file) == 0;
}

static void write_reasons(const struct explanation *explanation, struct text *out) {
    size_t shown = reasons_shown(explanation);
    bool is_certain = explanation->reproduced || shown == 1;
    for (size_t i = 0; i < shown; i++) {
        const struct reason *reason = &explanation->reasons.items[i];
        bool is_cause = !i || explanation->verdict == VERDICT_ALLOWED;
        text_printf(out, "  %s%s%s\n",
                    is_certain || explanation->verdict != VERDICT_ALLOWED ? "" : "possible ",
                    is_cause ? "cause: " : "", reason->text);
        if (!reason->at.source_line || (i + 1 < shown && is_same_line(&reason->at, &reason[1].at))) continue;
        const char *line = reason->at.source_line + strspn(reason->at.source_line, " \t");
        text_printf(out, "    %s:%u | %.*s%s\n", reason->at.file, reason->at.line, LONGEST_QUOTED_LINE, line,
                    strlen(line) > LONGEST_QUOTED_LINE ? "..." : "");
    }
    if (shown < explanation->reasons.count)
        text_printf(out, "  and %zu smaller cause%s\n", explanation->reasons.count - shown,
                    plural(explanation->reasons.count - shown));
}

static void write_lead(const struct comparison *comparison, struct text *out) {
    const struct comparison_side *side = comparison->weightiest;
    const struct explanation *explanation = &side->explanation;
    if (explanation->verdict == VERDICT_UNDEFINED && side->record.outcome == OUTCOME_DIED)
        text_printf(out, "  on %s, the process ended during this launch\n", side->label);
    else if (side->record.outcome == OUTCOME_HUNG &&
             (!side->baseline->finished || explanation->verdict == VERDICT_UNDEFINED))
        text_printf(out, "  on %s, this launch did not end\n", side->label);
    else if (explanation->verdict == VERDICT_UNDEFINED && side->outputs &&
             !comparison_contrast(comparison).difference->differing)
        text_puts(out, "  the outputs agree this time, but nothing makes them\n");
    if (explanation->verdict == VERDICT_ALLOWED)
        text_puts(out, "  the specification allows this difference\n");
    write_reasons(explanation, out);
    for (size_t i = 0; explanation->verdict == VERDICT_DRIVER_FAULT && i < explanation->witnesses.count; i++)
        text_printf(out, "  %s\n", explanation->witnesses.items[i]);
    if (explanation->reproduced)
        text_printf(out, "  with that, a replay gives the outputs of %s bit for bit\n", side->label);
    else if (explanation->verdict == VERDICT_ALLOWED)
        text_printf(
            out,
            "  no single replay gives the outputs of %s, but each value is within reach of a legal one\n",
            side->label);
}

static void write_other(const struct comparison *comparison, const struct comparison_side *side,
                        struct text *out) {
    if (side->explanation.verdict == VERDICT_UNDEFINED &&
        side->baseline == comparison->weightiest->baseline) {
        if (side->record.outcome == OUTCOME_DIED)
            text_printf(out, "  on %s, the process ended during this launch\n", side->label);
        return;
    }
    text_printf(out, "  %s ", side->label);
    if (side->explanation.verdict == VERDICT_SAME) {
        text_puts(out, "agrees with the checked device\n");
        return;
    }
    if (side->difference.differing) {
        text_puts(out, "differs from the checked device in ");
        count_print(out, side->difference.differing);
        text_printf(out, " value%s ", plural(side->difference.differing));
    }
    text_printf(out, "(%s): ", verdict_name(side->explanation.verdict));
    side_cause(side, out);
    text_puts(out, "\n");
}

void comparison_details(const struct comparison *comparison, struct text *out) {
    struct contrast contrast = comparison_contrast(comparison);
    if (comparison->inputs_differ)
        text_puts(out, "  the inputs already differed, so each driver is judged on its own\n");
    write_difference(&contrast, out);
    write_lead(comparison, out);
    for (const struct comparison_side *side = comparison->sides;
         side < comparison->sides + comparison->side_count; side++)
        if (side != comparison->weightiest) write_other(comparison, side, out);
}

static void add_notes(const struct comparison_side *side, struct finding *finding) {
    const struct explanation *explanation = &side->explanation;
    if (side_is_miscompiled(side) && !explanation->depends_on_order) {
        const struct mismatch *example = &side->difference.mismatches.items[explanation->example];
        struct contrast contrast = side_contrast(side);
        struct text values = {0};
        write_values(&contrast, example->view, example->offset, &values);
        finding_note(finding, "%s", text_string(&values));
        text_free(&values);
    }
    for (size_t i = 1; i < explanation->reasons.count; i++)
        finding_note(finding, "%s", explanation->reasons.items[i].text);
    for (size_t i = 0; explanation->verdict == VERDICT_DRIVER_FAULT && i < explanation->witnesses.count; i++)
        finding_note(finding, "%s", explanation->witnesses.items[i]);
    if (explanation->workaround)
        finding_help(finding, "%s; until the driver is fixed, build with %s", finding_help_of(finding),
                     explanation->workaround);
    if (explanation->is_undecided) finding_help(finding, UNDECIDED_HELP);
}

struct finding *side_finding(const struct comparison_side *side) {
    const struct explanation *explanation = &side->explanation;
    if ((explanation->verdict != VERDICT_DRIVER_FAULT && explanation->verdict != VERDICT_UNEXPLAINED) ||
        !explanation->reasons.count)
        return NULL;
    const struct reason *reason = explanation->reasons.items;
    struct finding *finding =
        explanation->fault ? finding_copy(explanation->fault->finding)
                           : finding_new(explanation->verdict == VERDICT_DRIVER_FAULT ? explanation->rule
                                                                                      : &rule_unexplained);
    if (!explanation->fault)
        finding_message(finding, "%s%s",
                        reason->at.file || explanation->verdict == VERDICT_DRIVER_FAULT
                            ? ""
                            : "a launch is unexplained: ",
                        reason->text);
    finding_locate(finding, reason->at.file, reason->at.line, reason->at.column, reason->at.source_line);
    finding_kernel(finding, side->record.kernel);
    if (!explanation->fault) add_notes(side, finding);
    finding_note(finding, "seen in launch %" PRIu64 ", of `%s`, on %s (driver %s)", side->record.number,
                 side->record.kernel, side->record.device.name, side->record.device.driver);
    return finding;
}
