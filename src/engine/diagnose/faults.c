/* Counts faults, and turns the first at each site into a finding. A finding is sent as soon as it is worded,
 * since the kernel may never end, and the rest of its count follows when the launch does. One that may turn
 * out to be part of another is held back for a while, so that one mistake gives one finding. */
#include "engine/diagnose/findings.h"
#include "engine/diagnose/libraries.h"
#include "engine/diagnose/setting.h"
#include "report/channel.h"
#include "report/host.h"
#include "report/rules/kernel.h"
#include "report/rules/run.h"
#include "source/library.h"

#include <string.h>

enum { MOST_CALLERS = 8, MOST_RELATED = 12, HOLD_FOR_ACCESSES = 1 << 24 };

static void relate_place(const struct fault_log *log, const struct code *code, struct finding *finding,
                         uint32_t number, const char *message) {
    const struct place *place = &code->places[number];
    if (!place->line) return;
    struct source_place source =
        program_place(log->launch->program, code->strings + place->file, place->line);
    finding_relate(finding, source.file, source.line, place->column, source.text, "%s", message);
    free(source.text);
}

/* A fault inside std::copy, Thrust or Triton's own functions is the caller's to mend. */
static const struct place *outside_system_headers(const struct code *code, const struct place *place) {
    while (place->caller && source_is_library(code->strings + place->file))
        place = &code->places[place->caller];
    return place;
}

struct site_place site_place(const struct reporter *reporter, uint32_t site) {
    const struct code *code = reporter->code;
    const struct place *place = outside_system_headers(code, &code->places[code->sites[site].place]);
    return (struct site_place){code->strings + place->file, place->line, place->column};
}

static struct finding *finding_at(const struct fault_log *log, const struct code *code, uint32_t site,
                                  const struct rule *rule) {
    struct finding *finding = finding_new(rule);
    const struct place *place = outside_system_headers(code, &code->places[code->sites[site].place]);
    struct source_place source =
        place->line ? program_place(log->launch->program, code->strings + place->file, place->line)
                    : program_place(log->launch->program, log->kernel->file, log->kernel->line);
    /* Where a library launches a kernel of its own, the user's line is the call on the host. */
    struct code_place calls[CALLER_PLACES];
    bool is_at_call = !place->caller && is_librarys_kernel(code, site) && log->launch->caller &&
                      caller_resolve(log->launch->caller, calls) && calls[0].line;
    if (is_at_call)
        finding_locate_call(finding, &calls[0]);
    else
        finding_locate(finding, source.file, source.line, place->column, source.text);
    finding_kernel(finding, log->kernel->name);
    describe_launch(finding, log->launch);
    if (place->line && !is_at_call)
        show_neighbours(finding, log->launch->program, code->strings + place->file, place->line);
    vocabulary_reword(log->words, finding);
    free(source.text);
    if (is_at_call) relate_place(log, code, finding, code->sites[site].place, "the library does it here");
    for (int depth = 0; place->caller && depth < MOST_CALLERS; depth++, place = &code->places[place->caller])
        relate_place(log, code, finding, place->caller, "called from here");
    return finding;
}

void log_relate(struct fault_log *log, struct finding *finding, uint32_t site, const char *message) {
    if (!finding) return;
    const struct code *code = log->tables;
    const struct place *place = outside_system_headers(code, &code->places[code->sites[site].place]);
    relate_place(log, code, finding, (uint32_t)(place - code->places), message);
}

void fault_relate(struct reporter *reporter, struct finding *finding, uint32_t site, const char *format,
                  ...) {
    if (!finding) return;
    struct text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    const struct code *code = reporter->code;
    const struct place *place = outside_system_headers(code, &code->places[code->sites[site].place]);
    relate_place(reporter->log, code, finding, (uint32_t)(place - code->places), text_string(&message));
    text_free(&message);
}

static void send(const struct fault_log *log, const struct finding *finding, uint64_t count) {
    struct finding *copy = finding && count ? finding_copy(finding) : NULL;
    if (!copy) return;
    copy->count = count;
    if (log->launch->report)
        report_add(log->launch->report, copy);
    else
        channel_submit(copy);
}

static void send_fault(const struct fault_log *log, struct fault *fault) {
    send(log, fault->finding, fault->count - fault->sent);
    fault->sent = fault->count;
}

/* ---- Holding back ---- */

struct fault *fault_hold(struct fault_log *log) {
    struct fault *fault = &log->faults.items[log->faults.count - 1];
    fault->held = true;
    if (!log->accesses_until_flush) log->accesses_until_flush = HOLD_FOR_ACCESSES;
    return fault;
}

/* Of the races that one write takes part in, the first in the code stands for them all. So it does for all
 * that count on lock step. */
static struct fault *first_race(const struct fault_log *log, struct fault *race) {
    for (struct fault *other = log->faults.items; other < log->faults.items + log->faults.count; other++)
        if (other->held && other->racing_write == race->racing_write && other->rule == race->rule &&
            other->site < race->site)
            race = other;
    return race;
}

static bool has_fault(const struct fault_log *log, const struct rule *rule) {
    for (size_t i = 0; i < log->faults.count; i++)
        if (log->faults.items[i].rule == rule) return true;
    return false;
}

static bool is_part_of_another(const struct fault_log *log, struct fault *fault) {
    if (fault->rule == &rule_lucky_wait) return has_fault(log, &rule_endless_wait);
    /* If the write merely came too late, the race is the fault. */
    if (!fault->racing_write) return log->objects[fault->unwritten].written_late;
    struct fault *leader = first_race(log, fault);
    if (leader == fault) return false;
    if (race_reach(log, &fault->widest) > race_reach(log, &leader->widest)) leader->widest = fault->widest;
    struct finding *first = leader->finding;
    const struct location *at = &fault->finding->at;
    bool shown = first->at.line == at->line;
    for (size_t i = 0; i < first->related.count; i++) shown |= first->related.items[i].at.line == at->line;
    if (!shown && first->related.count < MOST_RELATED)
        finding_relate(first, at->file, at->line, at->column, at->source_line,
                       "this access is in the race too");
    return true;
}

static void send_held(struct fault_log *log) {
    struct fault *const end = log->faults.items + log->faults.count;
    for (struct fault *fault = log->faults.items; fault < end; fault++) {
        if (!fault->held || !is_part_of_another(log, fault)) continue;
        finding_free(fault->finding);
        fault->finding = NULL;
    }
    for (struct fault *fault = log->faults.items; fault < end; fault++) {
        if (fault->held && fault->racing_write && fault->finding) advise_on_race(log, fault);
        if (fault->held) send_fault(log, fault);
        fault->held = false;
    }
    log->accesses_until_flush = 0;
}

void faults_send_new(struct fault_log *log) {
    for (; log->faults_sent < log->faults.count; log->faults_sent++)
        if (!log->faults.items[log->faults_sent].held) send_fault(log, &log->faults.items[log->faults_sent]);
    if (log->accesses_until_flush == 1) send_held(log);
    if (log->accesses_until_flush) log->accesses_until_flush--;
}

/* ---- Counting ---- */

static size_t known_index(const known_faults *known, uint32_t site, const struct rule *rule) {
    size_t i = 0;
    while (i < known->count && (known->items[i].site != site || known->items[i].finding->rule != rule)) i++;
    return i;
}

bool fault_counted(struct reporter *reporter, uint32_t site, const struct rule *rule, uint64_t count) {
    const struct fault_log *log = reporter->log;
    if (!log_checks(log, rule->kind) || log->duty == DUTY_NONE) return true;
    size_t index = known_index(&log->known, site, rule);
    if (!reporter->known_counts || index == log->known.count) return false;
    reporter->known_counts[index] += count;
    return true;
}

bool fault_is_known(struct reporter *reporter, uint32_t site, const struct rule *rule) {
    return fault_counted(reporter, site, rule, 0) ||
           (reporter->log->duty == DUTY_WORD && site_record(reporter, site)->fault);
}

struct site_record *site_record(struct reporter *reporter, uint32_t site) {
    struct fault_log *log = reporter->log;
    if (!log->site_records)
        log->site_records = calloc(reporter->code->header->site_count, sizeof *log->site_records);
    if (!log->site_records) scratch_give_up(reporter->scratch, OUTCOME_NO_MEMORY);
    return &log->site_records[site];
}

struct fault *fault_find(struct reporter *reporter, uint32_t site, const struct rule *rule) {
    struct fault *faults = reporter->log->faults.items;
    uint32_t at = reporter->log->duty == DUTY_WORD ? site_record(reporter, site)->fault : 0;
    while (at && faults[at - 1].rule != rule) at = faults[at - 1].next;
    return at ? &faults[at - 1] : NULL;
}

struct finding *fault_count(struct reporter *reporter, uint32_t site, const struct rule *rule) {
    struct fault_log *log = reporter->log;
    if (!log_checks(log, rule->kind) && !(rule_stops_launch(rule) && log->duty == DUTY_WORD)) return NULL;
    if (log->duty != DUTY_WORD) {
        if (!fault_counted(reporter, site, rule, 1)) scratch_give_up(reporter->scratch, OUTCOME_SUSPECT);
        return NULL;
    }
    /* A race may be part of another, which only wording shows. */
    if (log->is_part && rule->kind != KIND_RACE && fault_counted(reporter, site, rule, 1)) return NULL;
    if (log->is_part && reporter->code->tier == TIER_FAST && rule->kind != KIND_RACE)
        scratch_give_up(reporter->scratch, OUTCOME_SUSPECT);
    struct site_record *record = site_record(reporter, site);
    struct fault *earlier = fault_find(reporter, site, rule);
    if (earlier) {
        earlier->count++;
        return NULL;
    }
    if (!ARRAY_PUSH(log->faults, (struct fault){.site = site,
                                                .next = record->fault,
                                                .rule = rule,
                                                .count = 1,
                                                .group = reporter->group,
                                                .rank = log->faults.count}))
        scratch_give_up(reporter->scratch, OUTCOME_NO_MEMORY);
    record->fault = (uint32_t)log->faults.count;
    struct finding *finding = log->faults.items[log->faults.count - 1].finding =
        finding_at(log, reporter->code, site, rule);
    finding_first(finding, "%s", item_phrase(log, reporter->group, reporter->context->item).text);
    return finding;
}

struct finding *fault_of_launch(struct fault_log *log, uint32_t site, const struct rule *rule,
                                uint64_t count) {
    /* The site in the record is left out, so that it is never taken for a fault that screening could count.
     */
    if (!log_checks(log, rule->kind) ||
        !ARRAY_PUSH(log->faults, (struct fault){.rule = rule, .count = count}))
        return NULL;
    return log->faults.items[log->faults.count - 1].finding = finding_at(log, log->tables, site, rule);
}

void faults_open(struct fault_log *log, struct kernel_state *state) {
    log->state = state;
    pthread_mutex_lock(&state->lock);
    for (size_t i = 0; !log->launch->report && i < state->known.count; i++)
        if (!ARRAY_PUSH(log->known, state->known.items[i])) break;
    pthread_mutex_unlock(&state->lock);
}

void reporter_start(struct reporter *reporter) {
    size_t count = reporter->log->known.count;
    reporter->known_counts = count ? calloc(count, sizeof *reporter->known_counts) : NULL;
}

void reporter_finish(struct reporter *reporter, bool keep) {
    const struct fault_log *log = reporter->log;
    for (size_t i = 0; keep && reporter->known_counts && i < log->known.count; i++)
        send(log, log->known.items[i].finding, reporter->known_counts[i]);
    free(reporter->known_counts);
    reporter->known_counts = NULL;
}

/* Takes the finding if it returns true. */
static bool remember(struct kernel_state *state, const struct fault *fault) {
    pthread_mutex_lock(&state->lock);
    bool taken = known_index(&state->known, fault->site, fault->rule) == state->known.count &&
                 ARRAY_PUSH(state->known, (struct known_fault){fault->site, fault->object, fault->finding});
    pthread_mutex_unlock(&state->lock);
    return taken;
}

void faults_finish(struct fault_log *log, bool keep) {
    if (log->accesses_until_flush) send_held(log);
    for (size_t i = 0; i < log->faults.count; i++) {
        struct fault *fault = &log->faults.items[i];
        if (keep) send_fault(log, fault);
        if (!fault->finding || !fault->site || log->launch->report || log->launch->observe ||
            !remember(log->state, fault))
            finding_free(fault->finding);
    }
    ARRAY_FREE(log->faults);
    free(log->site_records);
    log->site_records = NULL;
    log->faults_sent = 0;
}

/* ---- Each worker's own ---- */

struct fault_log fault_log_part(const struct fault_log *log) {
    struct fault_log part = *log;
    part.faults.items = NULL;
    part.faults.count = part.faults.capacity = part.faults_sent = part.accesses_until_flush = 0;
    part.site_records = NULL;
    part.duty = DUTY_WORD;
    part.is_part = true;
    return part;
}

static void combine(const struct fault_log *log, struct fault *into, struct fault other) {
    struct fault earlier = other.group < into->group ? other : *into,
                 later = other.group < into->group ? *into : other;
    enum scope reach = race_reach(log, &earlier.widest), later_reach = race_reach(log, &later.widest);
    if (later_reach > reach ||
        (later_reach == reach && later.widest.later.group < earlier.widest.later.group))
        earlier.widest = later.widest;
    earlier.count += later.count;
    earlier.sent += later.sent;
    finding_free(later.finding);
    *into = earlier;
}

void faults_gather(struct fault_log *log, struct fault_log *part, bool keep) {
    for (const struct fault *fault = part->faults.items; fault < part->faults.items + part->faults.count;
         fault++) {
        size_t i = 0;
        while (i < log->faults.count &&
               (log->faults.items[i].site != fault->site || log->faults.items[i].rule != fault->rule))
            i++;
        if (keep && i < log->faults.count)
            combine(log, &log->faults.items[i], *fault);
        else if (!keep || !ARRAY_PUSH(log->faults, *fault))
            finding_free(fault->finding);
        log->accesses_until_flush |= keep && fault->held;
    }
    ARRAY_FREE(part->faults);
    free(part->site_records);
}

static int compare_faults(const void *left, const void *right) {
    const struct fault *a = left, *b = right;
    return a->group != b->group ? (a->group > b->group) - (a->group < b->group)
                                : (a->rank > b->rank) - (a->rank < b->rank);
}

void fault_share_column(const struct fault_log *log, struct finding *finding) {
    for (size_t i = 0; i < log->faults.count && finding->at.file; i++) {
        const struct finding *other = log->faults.items[i].finding;
        if (other && other->rule == finding->rule && other->at.line == finding->at.line && other->at.file &&
            !strcmp(other->at.file, finding->at.file)) {
            finding->at.column = other->at.column;
            return;
        }
    }
}

void faults_sort(struct fault_log *log) {
    if (log->faults.count)
        qsort(log->faults.items, log->faults.count, sizeof *log->faults.items, compare_faults);
    for (const struct fault *fault = log->faults.items; fault < log->faults.items + log->faults.count;
         fault++)
        if (fault->finding && fault->rule->kind == KIND_UNINITIALISED)
            fault_share_column(log, fault->finding);
}

/* ---- Ending early. These are reported whatever is being checked, since the launch did not finish. ---- */

static void send_always(const struct fault_log *log, struct finding *finding) {
    if (log->launch->report)
        report_add(log->launch->report, finding);
    else
        channel_submit(finding);
}

struct finding *fault_interrupted(const struct fault_log *log, const struct code *code, uint32_t site) {
    struct finding *finding = finding_at(log, code, site, &rule_interrupted);
    finding_message(finding, "kernel `%s` was still running%s when the program was told to end",
                    log->kernel->name, site ? ", in this loop," : "");
    while (code->sites[site].check == CHECK_STOP && (site = code->sites[site].size))
        relate_place(log, code, finding, code->sites[site].place, "inside this loop");
    return finding;
}

void fault_late(struct fault_log *log, const struct reporter *reporter, uint32_t site) {
    if (log->is_interrupted) {
        send_always(log, fault_interrupted(log, reporter ? reporter->code : log->tables, site));
        return;
    }
    struct finding *finding = finding_at(log, reporter ? reporter->code : log->tables, site, &rule_timeout);
    finding_message(finding, "the kernel was stopped after %g seconds%s", log->launch->settings.timeout,
                    reporter ? ", in this loop" : "");
    if (reporter)
        finding_first(finding, "%s", item_phrase(log, reporter->group, reporter->context->item).text);
    send_always(log, finding);
}

void fault_refuse_launch(struct fault_log *log, const char *format, ...) {
    struct text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    struct finding *finding = finding_at(log, log->tables, SITE_GIVE_UP, &rule_private_overflow);
    finding_message(finding, "%s", text_string(&message));
    send_always(log, finding);
    text_free(&message);
}
