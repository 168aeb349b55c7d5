/* Where undefined values come from, and the words of findings about them. */
#include "engine/diagnose/findings.h"
#include "engine/diagnose/libraries.h"
#include "report/rules/kernel.h"

#include <inttypes.h>
#include <string.h>

/* ---- Origins ---- */

/* Copying a struct with a member unset is valid. One with nothing set is as wrong as an unset number. */
static bool is_blank_struct(const struct object *object, uint64_t offset, const unsigned char *shadow) {
    enum { LARGEST = 256 }; /* a larger one is storage, not a value */
    uint64_t size = object->info->layout_size;
    shadow -= offset % size;
    if (size == 1 || size > LARGEST) return false;
    return shadow[0] == 0xff && !memcmp(shadow, shadow + 1, size - 1);
}

static uint32_t gravity_of_unwritten(const struct reporter *reporter, const struct access *access,
                                     uint64_t offset, const unsigned char *shadow) {
    const struct object *object = &reporter->log->objects[access->object];
    const struct object_info *info = object->info;
    if (object->buffer) return is_row_padding(object, access->offset) ? ORIGIN_PITCH : 0;
    /* PTX does not say which bytes of a frame are padding. */
    if (object->space == SPACE_PRIVATE && reporter->log->properties & PROPERTY_OPTIMISED) return 0;
    if (info->kind != OBJECT_KIND_PRIVATE && info->kind != OBJECT_KIND_LOCAL) {
        /* Memory that the host sizes has no known layout, unless its type is a plain number. */
        bool copies_struct =
            access->item != ITEM_GROUP && reporter->code->sites[access->site].flags & SITE_COPY;
        return copies_struct || !object->holds_numbers ? ORIGIN_SLACK : ORIGIN_SERIOUS;
    }
    int letter = info->layout ? reporter->log->tables->strings[info->layout + offset % info->layout_size]
                              : LAYOUT_VALUE;
    if (letter == LAYOUT_MEMBER && is_blank_struct(object, offset, shadow)) return ORIGIN_SERIOUS;
    return letter == LAYOUT_VALUE ? ORIGIN_SERIOUS : letter == LAYOUT_PADDING ? 0 : ORIGIN_SLACK;
}

uint32_t origin_of_unwritten(struct reporter *reporter, const struct access *access, uint64_t offset,
                             const unsigned char *shadow) {
    if (reporter->log->duty == DUTY_WORD) {
        struct site_record *record = site_record(reporter, access->site);
        record->unwritten_object = access->object;
        record->unwritten_offset = access->offset;
    }
    const struct object *object = &reporter->log->objects[access->object];
    uint32_t gravity = gravity_of_unwritten(reporter, access, offset, shadow);
    /* These origins name no read, so that is_librarys_slack() needs only their site. */
    if (object->space == SPACE_PRIVATE && is_librarys_site(reporter->code, object->info->site))
        return gravity | object->info->site;
    if (object->space == SPACE_LOCAL && is_librarys_kernel(reporter->code, access->site))
        return gravity | access->site;
    return ORIGIN_READ | gravity | access->site;
}

/* ---- Findings ---- */

static void explain_unwritten(struct reporter *reporter, struct finding *finding, uint32_t site) {
    struct fault_log *log = reporter->log;
    const struct site_record *read = site_record(reporter, site);
    uint32_t number = read->unwritten_object;
    const struct object *object = &log->objects[number];
    fault_relate(reporter, finding, site,
                 "it comes from this read at offset %" PRId64 " of %s, which was never given a value there",
                 shown_offset(object, read->unwritten_offset), object_name(log, number));
    point_to_object(reporter, finding, number);
    if (object->space == SPACE_LOCAL || (object->buffer && object->buffer->usage.written))
        fault_hold(log)->unwritten = number;
    if (object->buffer)
        finding_help(finding,
                     "fill the memory from the host or an earlier kernel, or read only what was written");
    if (object->space == SPACE_LOCAL)
        finding_help(
            finding,
            "%s memory starts with no value in each %s: write it, then pass a barrier, before reading",
            log->words->local, log->words->group);
}

static void explain_origin(struct reporter *reporter, struct finding *finding, uint32_t origin) {
    uint32_t number = origin & ORIGIN_NUMBER;
    if (number >= reporter->code->header->site_count) return;
    if (origin & ORIGIN_READ) {
        explain_unwritten(reporter, finding, number);
        return;
    }
    struct phrase name = site_name(reporter->log, reporter->code, number);
    if (!strcmp(name.text, "retval")) {
        finding_note(finding, "it comes from a function that ended without returning a value");
        fault_relate(reporter, finding, number, "in this function");
        finding_help(finding, "return a value on every path");
    } else if (*name.text) {
        finding_note(finding, "it comes from `%s`, which was not given a value", name.text);
        fault_relate(reporter, finding, number, "`%s` is declared here", name.text);
    } else {
        fault_relate(reporter, finding, number, "it comes from here, where the result has no value");
    }
}

/* Work-items that have left their group at a barrier leave their share of local memory unwritten too. */
static struct finding *undefined_fault(struct reporter *reporter, uint32_t site, const struct rule *rule,
                                       uint32_t origin) {
    const struct fault_log *log = reporter->log;
    if (report_deferred_use(reporter, origin, site) || is_librarys_slack(reporter->code, site, origin))
        return NULL;
    if (origin & ORIGIN_PITCH) report_row_padding(reporter, origin);
    bool follows_divergence =
        reporter->diverged && origin & ORIGIN_READ && log->duty == DUTY_WORD &&
        log_checks(log, KIND_BARRIER) &&
        log->objects[site_record(reporter, origin & ORIGIN_NUMBER)->unwritten_object].space == SPACE_LOCAL;
    struct finding *finding = follows_divergence ? NULL : fault_count(reporter, site, rule);
    if (finding) fault_share_column(log, finding);
    return finding;
}

void report_undefined(struct reporter *reporter, uint32_t site, const struct rule *rule, uint32_t origin,
                      const char *what) {
    struct finding *finding = undefined_fault(reporter, site, rule, origin);
    if (!finding) return;
    finding_message(finding, "an uninitialised value %s", what);
    explain_origin(reporter, finding, origin);
}

void report_undefined_store(struct reporter *reporter, const struct access *access, uint32_t origin) {
    struct finding *finding = undefined_fault(reporter, access->site, &rule_undefined_store, origin);
    if (!finding) return;
    finding_message(finding, "an uninitialised value is stored at offset %" PRId64 " of %s",
                    shown_offset(&reporter->log->objects[access->object], access->offset),
                    object_name(reporter->log, access->object));
    explain_origin(reporter, finding, origin);
}

void report_undefined_use(struct reporter *reporter, uint32_t site, uint32_t origin, const char *use) {
    struct finding *finding = undefined_fault(reporter, site, &rule_undefined_use, origin);
    if (!finding) return;
    finding_message(finding, "an uninitialised value is used as %s", use);
    explain_origin(reporter, finding, origin);
}
