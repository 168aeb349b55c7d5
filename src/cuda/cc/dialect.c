#include "cuda/cc/dialect.h"

#include "base/file.h"
#include "cuda/cc/chevrons.h"

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { LARGEST_SOURCE = 64 << 20 };

/* A line of clang's that names a place. */
struct remark {
    size_t file; /* an index */
    size_t offset;
    const char *words; /* from "error: " or "note: " */
};

/* Edits wait until all remarks have been read, since those count in the text as it was. */
struct edit {
    size_t file, offset, removed;
    char *inserted;
};

struct mending {
    mended_files *files;
    ARRAY(struct remark) remarks;
    ARRAY(struct edit) edits;
};

static const char *text_of(const struct mending *mending, const struct remark *remark) {
    return text_string(&mending->files->items[remark->file].text);
}

/* Takes `inserted`. A template gives the same remark for each instance, and so does each half of the program.
 */
static void edit(struct mending *mending, size_t file, size_t offset, size_t removed, char *inserted) {
    bool is_new = inserted;
    for (size_t i = 0; i < mending->edits.count; i++) {
        const struct edit *other = &mending->edits.items[i];
        is_new &= other->file != file || offset > other->offset + other->removed ||
                  other->offset > offset + removed;
    }
    if (!is_new || !ARRAY_PUSH(mending->edits, (struct edit){file, offset, removed, inserted}))
        free(inserted);
}

/* ---- Reading source text ---- */

static bool is_in_name(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

static size_t back_over_blanks(const char *text, size_t at) {
    while (at && isspace((unsigned char)text[at - 1])) at--;
    return at;
}

/* From `f` to the `A` of `A<T>::B::f`. */
static size_t start_of_qualified_name(const char *text, size_t at) {
    for (size_t end;
         (end = back_over_blanks(text, at)) >= 2 && text[end - 1] == ':' && text[end - 2] == ':';) {
        at = back_over_blanks(text, end - 2);
        for (int depth = 0; at && (depth || text[at - 1] == '>'); at--)
            depth += (text[at - 1] == '>') - (text[at - 1] == '<');
        while (at && is_in_name(text[at - 1])) at--;
    }
    return at;
}

/* The last place before `at`, in the same declaration, that has the word; SIZE_MAX if there is none. */
static size_t find_before(const char *text, size_t at, const char *word) {
    for (; at && !strchr(";{}", text[at - 1]); at--)
        if (string_starts_with(text + at - 1, word) && !is_in_name(text[at - 1 + strlen(word)]) &&
            (at == 1 || !is_in_name(text[at - 2])))
            return at - 1;
    return SIZE_MAX;
}

/* ---- The mends. Each gets the remark that has its sign, and the one that follows it. ---- */

static void add_keywords(struct mending *mending, const struct remark *name, const char *keywords) {
    const char *text = text_of(mending, name);
    size_t at = start_of_qualified_name(text, name->offset), before = back_over_blanks(text, at);
    /* In a macro's expansion they may not have helped. */
    bool has_them =
        before >= strlen(keywords) && string_starts_with(text + before - strlen(keywords), keywords);
    if (!has_them) edit(mending, name->file, at, 0, string_printf("%s ", keywords));
}

/* nvcc gives a function all the keywords of all its declarations. */
static void join_spaces(struct mending *mending, const struct remark *error, const struct remark *earlier) {
    const char *keywords = strstr(error->words, "__global__") ? "__global__" : "__host__ __device__";
    if (!earlier || !string_starts_with(earlier->words, "note: previous declaration")) return;
    add_keywords(mending, error, keywords);
    add_keywords(mending, earlier, keywords);
}

static void join_spaces_of_member(struct mending *mending, const struct remark *error,
                                  const struct remark *earlier) {
    if (!earlier || !string_starts_with(earlier->words, "note: member declaration nearly matches")) return;
    bool defined_so = find_before(text_of(mending, error), error->offset, "__device__") != SIZE_MAX;
    bool declared_so = find_before(text_of(mending, earlier), earlier->offset, "__device__") != SIZE_MAX;
    if (declared_so != defined_so) add_keywords(mending, declared_so ? error : earlier, "__device__");
}

/* Clang reads `A<T>::f<N>(x)` as two comparisons, and notices only in an instance. */
static void add_template_to_call(struct mending *mending, const struct remark *error,
                                 const struct remark *next) {
    (void)next;
    const char *text = text_of(mending, error);
    size_t member = 0;
    int depth = 0;
    for (size_t at = error->offset; text[at] && !strchr(";{}", text[at]) && (depth || text[at] != '(');
         at++) {
        depth += (text[at] == '<') - (text[at] == '>' && depth);
        if (!depth && strchr(".>:", text[at]) && is_in_name(text[at + 1])) member = at + 1;
    }
    size_t end = member;
    while (is_in_name(text[end])) end++;
    if (member && text[end + strspn(text + end, " ")] == '<')
        edit(mending, error->file, member, 0, strdup("template "));
}

static void add_template(struct mending *mending, const struct remark *error, const struct remark *next) {
    const char *text = text_of(mending, error);
    size_t before = back_over_blanks(text, error->offset);
    if (before && strchr(".>:", text[before - 1]))
        edit(mending, error->file, error->offset, 0, strdup("template "));
    else
        add_template_to_call(mending, error, next);
}

static void add_typename(struct mending *mending, const struct remark *error, const struct remark *next) {
    (void)next;
    add_keywords(mending, error, "typename");
}

/* nvcc takes the operands of an `asm` statement without commas between them. */
static void separate_operands(struct mending *mending, const struct remark *error,
                              const struct remark *next) {
    (void)next;
    const char *text = text_of(mending, error);
    size_t before = back_over_blanks(text, error->offset);
    if (text[error->offset] == '"' && before && text[before - 1] == ')')
        edit(mending, error->file, error->offset, 0, strdup(","));
}

/* The `%` that a remark is about, which stands a little before it; SIZE_MAX if there is none. */
static size_t find_percent(const struct mending *mending, const struct remark *remark) {
    for (size_t back = 0; remark && back <= 2 && back <= remark->offset; back++)
        if (text_of(mending, remark)[remark->offset - back] == '%') return remark->offset - back;
    return SIZE_MAX;
}

/* nvcc takes `%laneid` for `%%laneid`. Clang names only the first in a statement, and in a macro by a note.
 */
static void double_percents(struct mending *mending, const struct remark *error, const struct remark *next) {
    const struct remark *place = find_percent(mending, error) != SIZE_MAX ? error : next;
    size_t at = find_percent(mending, place);
    if (at == SIZE_MAX) return;
    const char *text = text_of(mending, place);
    for (bool is_quoted = true; text[at] && (is_quoted || !strchr(":;", text[at])); at++) {
        is_quoted ^= text[at] == '"';
        if (!is_quoted || !strchr("%\\", text[at]) || !text[at + 1]) continue;
        if (text[at] == '%' && is_in_name(text[at + 1]) && !isdigit((unsigned char)text[at + 1]))
            edit(mending, place->file, at, 0, strdup("%"));
        at++;
    }
}

/* nvcc lets a constant expression name a static member through `this`. */
static void name_class(struct mending *mending, const struct remark *note, const struct remark *next) {
    (void)next;
    if (string_starts_with(text_of(mending, note) + note->offset, "this->"))
        edit(mending, note->file, note->offset, strlen("this->"), strdup("ASSAY_OWN_CLASS "));
}

/* C's keyword may stand anywhere among a declaration's. */
static void respell_alignment(struct mending *mending, const struct remark *error,
                              const struct remark *next) {
    (void)next;
    if (string_starts_with(text_of(mending, error) + error->offset, "alignas"))
        edit(mending, error->file, error->offset, strlen("alignas"), strdup("_Alignas"));
}

/* nvcc skips the constructor of a __shared__ variable. So it becomes bytes, and a reference to them; but not
 * before a lambda that would copy what the reference leads to. */
static void skip_constructor(struct mending *mending, const struct remark *error, const struct remark *next) {
    (void)next;
    const char *text = text_of(mending, error), *name = text + error->offset, *end = name;
    while (is_in_name(*end)) end++;
    int length = (int)(end - name), rest = (int)strcspn(end, ",=({;");
    size_t keyword = find_before(text, error->offset, "__shared__"),
           storage = find_before(text, error->offset, "static");
    const char *lambda = strstr(end, "[="), *function_end = strstr(end, "\n}");
    if (keyword == SIZE_MAX || end[rest] != ';' || text[back_over_blanks(text, error->offset) - 1] == ',' ||
        (lambda && (!function_end || lambda < function_end)))
        return;
    if (storage != SIZE_MAX) edit(mending, error->file, storage, strlen("static"), strdup(""));
    edit(mending, error->file, keyword, strlen("__shared__"), strdup("typedef"));
    edit(mending, error->file, error->offset, (size_t)length + (size_t)rest,
         string_printf("ASSAY_TYPE_OF(%.*s)%.*s; ASSAY_UNCONSTRUCTED(%.*s)", length, name, rest, end, length,
                       name));
}

static const struct mend {
    const char *sign;
    void (*apply)(struct mending *mending, const struct remark *error, const struct remark *next);
} mends[] = {{"' cannot overload __", join_spaces},
             {"does not match any declaration in", join_spaces_of_member},
             {"missing 'template' keyword prior to", add_template},
             {"use 'template' keyword to treat", add_template},
             {"reference to overloaded function could not be resolved", add_template_to_call},
             {"reference to non-static member function must be called", add_template},
             {"missing 'typename' prior to", add_typename},
             {"note: use of 'this' pointer is only allowed", name_class},
             {"expected ')'", separate_operands},
             {"invalid % escape in inline assembly", double_percents},
             {"an attribute list cannot appear here", respell_alignment},
             {"initialization is not supported for __shared__", skip_constructor}};

/* nvcc preprocesses first, so `#define UNROLL #pragma unroll` works. */
static void mend_pragmas(struct mending *mending, size_t file) {
    const char *text = text_string(&mending->files->items[file].text);
    for (const char *at = text; (at = strstr(at, "#pragma")); at++) {
        const char *line = at, *words = at + strlen("#pragma");
        while (line > text && line[-1] != '\n') line--;
        int used = 0, length = (int)strcspn(words, "\r\n/\"\\");
        (void)sscanf(line, " # define %*[A-Za-z0-9_] %n", &used);
        if (used && line + used == at && words[length] != '"' && words[length] != '\\')
            edit(mending, file, (size_t)(at - text), (size_t)(words + length - at),
                 string_printf("_Pragma(\"%.*s\")", length, words));
    }
}

/* ---- Reading clang's messages ---- */

/* SIZE_MAX if it cannot be read. */
static size_t open_file(mended_files *files, const char *path) {
    for (size_t i = 0; i < files->count; i++)
        if (strcmp(files->items[i].path, path) == 0) return i;
    struct mended_file file = {.path = strdup(path)};
    if (file.path && file_read(path, LARGEST_SOURCE, &file.text) && file.text.data &&
        ARRAY_PUSH(*files, file))
        return files->count - 1;
    free(file.path);
    text_free(&file.text);
    return SIZE_MAX;
}

static void remove_colours(char *line) {
    char *to = line;
    for (const char *from = line; *from; from++) {
        if (*from == '\033')
            from += strcspn(from, "m");
        else
            *to++ = *from;
        if (!*from) break;
    }
    *to = 0;
}

/* Takes the number after the last colon off the text. */
static unsigned long take_number(char *text) {
    char *colon = strrchr(text, ':');
    if (colon) *colon = 0;
    return colon ? strtoul(colon + 1, NULL, 10) : 0;
}

static void read_remark(struct mending *mending, char *line) {
    remove_colours(line);
    char *end = strstr(line, ": error: ");
    if (!end && !(end = strstr(line, ": note: "))) return;
    *end = 0;
    unsigned long column = take_number(line), number = take_number(line);
    size_t file = number && column ? open_file(mending->files, line) : SIZE_MAX;
    if (file == SIZE_MAX) return;
    const char *text = mending->files->items[file].text.data, *at = text;
    for (; number > 1 && (at = strchr(at, '\n')); number--) at++;
    if (at && column <= strcspn(at, "\n"))
        (void)ARRAY_PUSH(mending->remarks,
                         (struct remark){file, (size_t)(at - text) + column - 1, end + strlen(": ")});
}

static int compare_backwards(const void *a, const void *b) {
    size_t first = ((const struct edit *)a)->offset, second = ((const struct edit *)b)->offset;
    return (first < second) - (first > second);
}

static void apply_edits(struct mending *mending) {
    if (mending->edits.count)
        qsort(mending->edits.items, mending->edits.count, sizeof(struct edit), compare_backwards);
    for (size_t i = 0; i < mending->edits.count; i++) {
        const struct edit *edit = &mending->edits.items[i];
        struct mended_file *file = &mending->files->items[edit->file];
        struct text changed = {0};
        size_t rest = edit->offset + edit->removed;
        text_append(&changed, file->text.data, edit->offset);
        text_puts(&changed, edit->inserted);
        text_append(&changed, file->text.data + rest, file->text.length - rest);
        text_free(changed.failed ? &changed : &file->text);
        if (changed.data) file->text = changed, file->is_changed = true;
        free(edit->inserted);
    }
}

bool dialect_mend(mended_files *files, const char *messages) {
    struct mending mending = {.files = files};
    char *lines = strdup(messages);
    for (char *rest = lines; rest;) read_remark(&mending, strsep(&rest, "\n"));
    for (size_t i = 0; i < mending.remarks.count; i++) {
        const struct remark *remark = &mending.remarks.items[i];
        for (const struct mend *mend = mends; mend < mends + COUNT_OF(mends); mend++)
            if (string_starts_with(remark->words,
                                   string_starts_with(mend->sign, "note: ") ? "note: " : "error: ") &&
                strstr(remark->words, mend->sign))
                mend->apply(&mending, remark, i + 1 < mending.remarks.count ? remark + 1 : NULL);
    }
    for (size_t i = 0; i < files->count; i++) mend_pragmas(&mending, i);
    apply_edits(&mending);
    bool changed = mending.edits.count;
    for (size_t i = 0; i < files->count; i++)
        if (chevrons_join(files->items[i].text.data)) changed = files->items[i].is_changed = true;
    ARRAY_FREE(mending.edits);
    ARRAY_FREE(mending.remarks);
    free(lines);
    return changed;
}

void dialect_free(mended_files *files) {
    for (size_t i = 0; i < files->count; i++) {
        free(files->items[i].path);
        text_free(&files->items[i].text);
    }
    ARRAY_FREE(*files);
}
