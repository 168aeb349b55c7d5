#include "compare/convict/macro_names.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

static bool has(const sentences *list, const char *name, size_t length) {
    for (size_t i = 0; i < list->count; i++)
        if (strncmp(list->items[i], name, length) == 0 && !list->items[i][length]) return true;
    return false;
}

bool macro_is_reserved(const char *name) {
    return fnmatch("@(_|cl_|cles_|CL_|CLK_|FP_)*", name, FNM_EXTMATCH) == 0;
}

bool macro_is_defined(const struct macro_names *names, const char *name) {
    return has(&names->defined, name, strlen(name));
}

static size_t word_length(const char *at) {
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_') length++;
    return length;
}

/* Steps over blanks, comments and punctuation, to the next word or the end of the line. */
static const char *next_word(const char *at) {
    while (*at && *at != '\n' && !word_length(at)) {
        const char *comment_end = string_starts_with(at, "/*") ? strstr(at + 2, "*/") : NULL;
        if (comment_end)
            at = comment_end + 2;
        else if (string_starts_with(at, "//"))
            at += strcspn(at, "\n");
        else if (*at++ == '\\')
            at += strspn(at, "\r"), at += *at == '\n';
    }
    return at;
}

static bool is_word(const char *at, const char *word) {
    return word_length(at) == strlen(word) && string_starts_with(at, word);
}

static bool is_device_value(const char *at) {
    size_t length = word_length(at);
    return length > 4 && string_starts_with(at, "__") && isupper((unsigned char)at[2]) &&
           string_starts_with(at + length - 2, "__") && !is_word(at, "__VA_ARGS__");
}

/* Returns the line's end. */
static const char *scan_line(const char *line, struct macro_names *names) {
    bool is_directive = line[strspn(line, " \t")] == '#';
    const char *at = next_word(line), *defined = NULL;
    bool tests = is_directive && (string_starts_with(at, "if") || string_starts_with(at, "elif"));
    if (is_directive && is_word(at, "define")) defined = next_word(at + word_length(at));
    if (defined) sentences_add(&names->defined, "%.*s", (int)word_length(defined), defined);
    tests |= defined && has(&names->tested, defined, word_length(defined));
    if (is_directive) at = next_word(at + word_length(at));
    for (; *at && *at != '\n'; at = next_word(at + word_length(at)))
        if (!isdigit((unsigned char)*at) && !is_word(at, "defined") && !is_word(at, "__VA_ARGS__") &&
            !is_word(at, "__LINE__") && !is_word(at, "__FILE__") && (tests || is_device_value(at)))
            sentences_add(&names->tested, "%.*s", (int)word_length(at), at);
    return at;
}

static void scan_text(struct owned_bytes text, struct macro_names *names) {
    for (const char *at = string_after_byte_order_mark((const char *)text.data); *at; at += *at != 0)
        at = scan_line(at, names);
}

static void scan_unit(const struct recorded_unit *unit, struct macro_names *names) {
    if (unit->is_spirv) return;
    for (const char *at = unit->options; at && (at = strstr(at, "-D"));) {
        at = next_word(at + 2);
        sentences_add(&names->defined, "%.*s", (int)word_length(at), at);
    }
    scan_text(unit->text, names);
    for (size_t i = 0; i < unit->headers.count; i++) scan_text(unit->headers.items[i].text, names);
}

/* A definition may come before the condition that makes its words matter, so this repeats. */
void macro_names_find(const struct recorded_program *program, struct macro_names *names) {
    *names = (struct macro_names){0};
    for (size_t known = SIZE_MAX; known != names->tested.count;) {
        known = names->tested.count;
        for (size_t i = 0; i < program->units.count; i++) scan_unit(&program->units.items[i], names);
    }
}

void macro_names_free(struct macro_names *names) {
    sentences_free(&names->tested);
    sentences_free(&names->defined);
}
