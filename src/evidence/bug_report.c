#include "evidence/bug_report.h"

#include "base/escape.h"
#include "base/file.h"
#include "evidence/reproducer.h"

#include <errno.h>
#include <string.h>

/* One line of prose in which nothing is markup. */
static void write_plain(struct text *out, const char *string) {
    struct text utf8 = {0};
    text_utf8(&utf8, string, strlen(string));
    for (const char *at = text_string(&utf8); *at; at++) {
        if (strchr("\\`*<[|&", *at)) text_puts(out, "\\");
        text_append(out, (unsigned char)*at < ' ' ? " " : at, 1);
    }
    text_free(&utf8);
}

/* An indented block, which no content can close. */
static void write_block(struct text *out, const char *string) {
    while (*string) {
        size_t length = strcspn(string, "\r\n");
        text_puts(out, "    ");
        text_utf8(out, string, length);
        text_puts(out, "\n");
        string += length + (string[length] == '\r');
        string += *string == '\n';
    }
}

static void write_row(struct text *out, const char *name, const char *value) {
    text_printf(out, "| %s | ", name);
    write_plain(out, value);
    text_puts(out, " |\n");
}

static void write_environment(struct text *out, const struct driver_identity *driver,
                              const struct trial *trial) {
    text_puts(out, "| | |\n|---|---|\n");
    write_row(out, "Device", driver->device);
    write_row(out, "Vendor", driver->vendor);
    write_row(out, "Platform", driver->platform);
    write_row(out, "Version", driver->version);
    write_row(out, "Driver version", driver->driver_version);
    const char *options = trial->unit_count ? trial->units[0].options : NULL;
    write_row(out, "Build options", options && *options ? options : "none");
    write_row(out, "Found by", "assay " ASSAY_VERSION);
}

void bug_report_write(const struct finding *finding, const struct driver_identity *driver,
                      const struct trial *trial, const char *reproducer, struct text *out) {
    enum { LONGEST_QUOTED_KERNEL = 4000 };
    text_puts(out, "# ");
    write_plain(out, finding->message ? finding->message : finding->rule->summary);
    text_puts(out, "\n\n");
    write_environment(out, driver, trial);

    text_puts(out, "\n## What happens\n\n");
    for (size_t i = 0; i < finding->notes.count; i++) write_block(out, finding->notes.items[i]);

    text_puts(out, "\n## The rule broken\n\n");
    write_plain(out, finding->spec ? finding->spec : finding->rule->spec);
    text_puts(out, ". This is ");
    write_plain(out, finding->rule->summary);

    text_puts(out, ".\n\n## To reproduce\n\nThe attached program needs only the driver. It prints what it "
                   "got and what is allowed, and exits with 0 once the fault is gone.\n\n");
    struct text command = {0};
    reproducer_command(trial->language, reproducer, &command);
    write_block(out, text_string(&command));
    text_free(&command);
    if (trial->unit_count == 1 && !trial->units[0].module_size &&
        strlen(trial->units[0].source) <= LONGEST_QUOTED_KERNEL) {
        text_puts(out, "\nIts kernel:\n\n");
        write_block(out, trial->units[0].source);
    }
}

static bool save(const char *directory, const char *stem, const char *extension, struct text *contents) {
    char *path = string_printf("%s/%s.%s", directory, stem, extension);
    errno = ENOMEM;
    bool saved = path && !contents->failed && file_replace(path, contents->data, contents->length);
    free(path);
    text_free(contents);
    return saved;
}

bool evidence_save(const char *directory, const char *stem, struct finding *finding,
                   const struct driver_identity *driver, const struct trial *trial) {
    char *name = string_printf("%s.c", stem);
    if (!name || !finding) {
        free(name);
        errno = ENOMEM;
        return false;
    }
    struct text title = {0};
    struct text contents = {0};
    text_printf(&title, "%s\nSeen on %s, driver %s.\n\n    ", finding->message ? finding->message : "",
                driver->device, driver->driver_version);
    reproducer_command(trial->language, name, &title);
    reproducer_write(trial, text_string(&title), driver->device, &contents);
    bool saved = save(directory, stem, "c", &contents);
    if (saved) {
        bug_report_write(finding, driver, trial, name, &contents);
        saved = save(directory, stem, "md", &contents);
    }
    if (saved)
        finding_note(finding, "reproducer: %s/%s, bug report: %s/%s.md", directory, name, directory, stem);
    text_free(&title);
    free(name);
    return saved;
}
