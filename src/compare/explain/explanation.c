#include "compare/explain/explanation.h"

#include <math.h>
#include <string.h>

const char *verdict_name(enum verdict verdict) {
    static const char *const names[] = {"same", "allowed", "unexplained", "driver-fault", "undefined"};
    return names[verdict];
}

const char *freedom_name(enum freedom freedom) {
    static const char *const names[] = {[FREEDOM_NONE] = "none",
                                        [FREEDOM_FUSION] = "fused-multiply-add",
                                        [FREEDOM_BUILTIN] = "builtin-accuracy",
                                        [FREEDOM_FILTER] = "image-filter",
                                        [FREEDOM_TEXEL] = "texel-conversion",
                                        [FREEDOM_RELAXED] = "relaxed-math",
                                        [FREEDOM_FLUSH] = "flushed-subnormals",
                                        [FREEDOM_ORDER] = "atomic-order",
                                        [FREEDOM_FOLD] = "reduction-order",
                                        [FREEDOM_GROUP_SIZE] = "work-group-size",
                                        [FREEDOM_NAN] = "nan-bits"};
    return names[freedom];
}

void explanation_add(struct explanation *explanation, enum freedom freedom, struct location at,
                     const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    struct reason reason = {freedom, at, string_vprintf(format, arguments)};
    va_end(arguments);
    /* One line often holds several calls of a kind. */
    bool wanted = reason.text != NULL;
    for (size_t i = 0; wanted && i < explanation->reasons.count; i++)
        wanted = strcmp(explanation->reasons.items[i].text, reason.text) != 0;
    if (wanted && ARRAY_PUSH(explanation->reasons, reason)) return;
    location_release(&reason.at);
    free(reason.text);
}

void explanation_add_at(struct explanation *explanation, enum freedom freedom, const struct replay *replay,
                        const struct call_site *site, const char *subject, const char *rest) {
    struct location at = site && site->line ? replay_location(replay, site->file, site->line, site->column)
                                            : (struct location){0};
    if (at.file)
        explanation_add(explanation, freedom, at, "%s at line %u of %s%s", subject, at.line, at.file, rest);
    else
        explanation_add(explanation, freedom, at, "%s%s", subject, rest);
}

struct reason_phrase {
    enum freedom freedom;
    struct text subject, rest;
};

static void word_builtin(const struct call_site *site, struct reason_phrase *phrase) {
    const struct bound *bound = &site->rules.standard.bound;
    phrase->freedom = FREEDOM_BUILTIN;
    text_printf(&phrase->subject, "the accuracy of %s",
                site->signature.role == CALL_OPERATOR ? "the division" : site->signature.name);
    bool measured = site->worst_error > 0 && isfinite(site->worst_error);
    double limit = measured ? site->worst_limit : bound_in_ulp(bound, site->signature.parameters[0].lanes);
    text_puts(&phrase->rest, " (");
    if (measured) text_printf(&phrase->rest, "up to %.3g ulp off; ", site->worst_error);
    if (isfinite(limit))
        text_printf(&phrase->rest, "the limit is %.5g ulp)", limit);
    else
        text_puts(&phrase->rest, measured || bound->kind == BOUND_NONE
                                     ? "there is no limit)"
                                     : "its limit depends on the arguments)");
}

static void word_read(const struct call_site *site, const struct variation *variation,
                      struct reason_phrase *phrase) {
    phrase->freedom = site->linear || site->normalised ? FREEDOM_FILTER : FREEDOM_TEXEL;
    if (site->linear)
        text_puts(&phrase->subject, "the filter weights of the linear read");
    else if (site->normalised)
        text_puts(&phrase->subject, "the rounding of the normalised coordinates or the texels of the read");
    else
        text_puts(&phrase->subject, "the conversion of texels to float by the read");
    if (variation->model && !variation->bias && !variation->answers)
        text_printf(&phrase->rest, " (as `assay run --like %s` filters)", variation->model->name);
    else if (site->linear)
        text_puts(&phrase->rest, " (the filter's precision has no limit)");
}

static void word_site(const struct call_site *site, const struct variation *variation,
                      struct reason_phrase *phrase) {
    enum call_class class = site->rules.class;
    bool is_arithmetic = class == CLASS_FUSABLE || class == CLASS_SUM || class == CLASS_PRODUCT;
    if (variation->nan_bits && site->gives_nan) {
        phrase->freedom = FREEDOM_NAN;
        text_puts(&phrase->subject, "the bits of the NaN made");
    } else if (is_arithmetic && variation->bias && site->rules.standard.mode.unsafe) {
        phrase->freedom = FREEDOM_RELAXED;
        text_puts(&phrase->subject, "the regrouping of arithmetic");
        text_puts(&phrase->rest, " (the program is built with relaxed math)");
    } else if (is_arithmetic && variation->bias && site->meets_subnormals) {
        phrase->freedom = FREEDOM_FLUSH;
        text_puts(&phrase->subject, "subnormals flushed to zero");
    } else if (is_arithmetic && variation->bias &&
               (site->rules.type == MATH_F16 || site->rules.is_demoted ||
                site->rules.standard.mode.truncates)) {
        phrase->freedom = FREEDOM_BUILTIN;
        text_puts(&phrase->subject, "the rounding of arithmetic");
    } else if (is_arithmetic) {
        phrase->freedom = FREEDOM_FUSION;
        text_puts(&phrase->subject, "a fused multiply-add");
        if (class == CLASS_SUM) text_puts(&phrase->rest, " (with the product of an earlier statement)");
    } else if (class == CLASS_CONTEXT && site->rules.context == CONTEXT_RESULT) {
        phrase->freedom = FREEDOM_FOLD;
        text_printf(&phrase->subject, "the order of the %s's sum",
                    site->rules.is_of_sub_group ? "sub-group" : "work-group");
    } else if (class == CLASS_READ) {
        word_read(site, variation, phrase);
    } else if (class == CLASS_WRITE) {
        phrase->freedom = FREEDOM_TEXEL;
        text_printf(&phrase->subject, "the rounding of colours to texels by %s", site->signature.name);
    } else if (class == CLASS_INEXACT) {
        word_builtin(site, phrase);
    } else if (site->rules.standard.mode.unsafe && !site->meets_subnormals) {
        phrase->freedom = FREEDOM_RELAXED;
        text_printf(&phrase->subject, "the result of %s", site->signature.name);
        text_puts(&phrase->rest, " (the program is built with relaxed math)");
    } else {
        phrase->freedom = site->meets_subnormals ? FREEDOM_FLUSH : FREEDOM_BUILTIN;
        text_printf(&phrase->subject, "the result of %s", site->signature.name);
        text_puts(&phrase->rest, site->meets_subnormals ? " (subnormals may be flushed to zero)"
                                                        : " (these arguments leave it to the driver)");
    }
}

void explanation_add_site(struct explanation *explanation, const struct replay *replay,
                          const struct call_site *site, const struct variation *variation) {
    struct reason_phrase phrase = {0};
    word_site(site, variation, &phrase);
    explanation_add_at(explanation, phrase.freedom, replay, site, text_string(&phrase.subject),
                       text_string(&phrase.rest));
    text_free(&phrase.subject);
    text_free(&phrase.rest);
}

void explanation_blame_call(struct explanation *explanation, const struct replay *replay,
                            const struct call_site *site, struct faulty_call *fault) {
    explanation_drop_reasons(explanation);
    sentences_free(&explanation->witnesses);
    explanation->verdict = VERDICT_DRIVER_FAULT;
    explanation->is_undecided = false;
    explanation->fault = fault;
    char *rest = string_printf(": %s", fault->finding->message);
    explanation_add_at(explanation, FREEDOM_NONE, replay, site,
                       site->signature.role == CALL_OPERATOR ? "the division" : "the call", rest ? rest : "");
    free(rest);
}

void explanation_leave_undecided(struct explanation *explanation, const struct replay *replay,
                                 uint64_t unexcused) {
    struct text count = {0};
    count_print(&count, unexcused);
    explanation_drop_reasons(explanation);
    explanation->verdict = VERDICT_UNEXPLAINED;
    explanation->is_undecided = true;
    explanation->reproduced = false;
    explanation_add(
        explanation, FREEDOM_NONE, replay_location(replay, replay->info->file, replay->info->line, 0),
        "the --budget ran out with %s differing value%s undecided", text_string(&count), plural(unexcused));
    text_free(&count);
}

void explanation_drop_reasons(struct explanation *explanation) {
    for (size_t i = 0; i < explanation->reasons.count; i++) {
        location_release(&explanation->reasons.items[i].at);
        free(explanation->reasons.items[i].text);
    }
    ARRAY_FREE(explanation->reasons);
}

void explanation_free(struct explanation *explanation) {
    explanation_drop_reasons(explanation);
    sentences_free(&explanation->witnesses);
    fault_free(explanation->fault);
    *explanation = (struct explanation){0};
}
