#include "cuda/nvrtc/options.h"

#include "base/paths.h"

#include <string.h>

enum treatment {
    DROP,       /* with any value after `=` */
    DROP_VALUE, /* which may be the next word */
    FLAG,
    VALUE,
    MACRO,  /* the value may also be joined to the short name, and has no list's commas */
    FOLDER, /* likewise */
    HEADER,
    ALL_ON_DEVICE
};

/* Where they are passed on, `assay cc` has the same short name. */
static const struct option {
    const char *name, *long_name;
    enum treatment treatment;
} known[] = {
    {"-arch", "--gpu-architecture", VALUE},
    {"-rdc", "--relocatable-device-code", VALUE},
    {"-std", "--std", VALUE},
    {"-ftz", "--ftz", VALUE},
    {"-fmad", "--fmad", VALUE},
    {"-dopt", "--dopt", VALUE},
    {"-G", "--device-debug", FLAG},
    {"-use_fast_math", "--use_fast_math", FLAG},
    {"-dc", "--device-c", FLAG},
    {"-dlto", "--dlink-time-opt", FLAG},
    {"-D", "--define-macro", MACRO},
    {"-U", "--undefine-macro", MACRO},
    {"-I", "--include-path", FOLDER},
    {"-include", "--pre-include", HEADER},
    {"-default-device", "--device-as-default-execution-space", ALL_ON_DEVICE},
    {"-maxrregcount", "--maxrregcount", DROP_VALUE},
    {"-prec-sqrt", "--prec-sqrt", DROP_VALUE},
    {"-prec-div", "--prec-div", DROP_VALUE},
    {"-Xptxas", "--ptxas-options", DROP_VALUE},
    {"-Ofc", "--Ofast-compile", DROP_VALUE},
    {"-diag-error", "--diag-error", DROP_VALUE},
    {"-diag-suppress", "--diag-suppress", DROP_VALUE},
    {"-diag-warn", "--diag-warn", DROP_VALUE},
    {"-Werror", "--warning-as-error", DROP_VALUE},
    {"-opt-info", "--optimization-info", DROP_VALUE},
    {"-split-compile", "--split-compile", DROP_VALUE},
    {"-jtd", "--jump-table-density", DROP_VALUE},
    {"-frandom-seed", "--frandom-seed", DROP_VALUE},
    {"-pch-dir", "--pch-dir", DROP_VALUE},
    {"-time", "--time", DROP_VALUE},
    {"-dw", "--device-w", DROP},
    {"-ewp", "--extensible-whole-program", DROP},
    {"-lineinfo", "--generate-line-info", DROP},
    {"-extra-device-vectorization", "--extra-device-vectorization", DROP},
    {"-modify-stack-limit", "--modify-stack-limit", DROP},
    {"-gen-opt-lto", "--gen-opt-lto", DROP},
    {"-no-source-include", "--no-source-include", DROP},
    {"-builtin-move-forward", "--builtin-move-forward", DROP},
    {"-builtin-initializer-list", "--builtin-initializer-list", DROP},
    {"-w", "--disable-warnings", DROP},
    {"-restrict", "--restrict", DROP},
    {"-device-int128", "--device-int128", DROP},
    {"-device-float128", "--device-float128", DROP},
    {"-err-no", "--display-error-number", DROP},
    {"-no-err-no", "--no-display-error-number", DROP},
    {"-brief-diag", "--brief-diagnostics", DROP},
    {"-minimal", "--minimal", DROP},
    {"-device-stack-protector", "--device-stack-protector", DROP},
    {"-fdevice-syntax-only", "--fdevice-syntax-only", DROP},
    {"-no-cache", "--no-cache", DROP},
    {"-pch", "--pch", DROP},
    {"-pch-verbose", "--pch-verbose", DROP},
    {"-pch-messages", "--pch-messages", DROP},
};

void command_line_add(struct command_line *line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *word = string_vprintf(format, arguments);
    va_end(arguments);
    if (word && ARRAY_PUSH(line->words, word)) return;
    free(word);
    line->failed = true;
}

void command_line_free(struct command_line *line) {
    for (size_t i = 0; i < line->words.count; i++) free(line->words.items[i]);
    ARRAY_FREE(line->words);
}

static const struct option *find(const char *word, const char **value) {
    size_t length = strcspn(word, "= ");
    *value = word[length] ? word + length + 1 : NULL;
    for (const struct option *option = known; option < known + COUNT_OF(known); option++) {
        const char *name = word[1] == '-' ? option->long_name : option->name;
        if (strlen(name) == length && !memcmp(word, name, length)) return option;
        if ((option->treatment == MACRO || option->treatment == FOLDER) &&
            string_starts_with(word, option->name)) {
            *value = word + strlen(option->name);
            return option;
        }
    }
    return NULL;
}

void command_line_add_item(struct command_line *line, const char *option, const char *value) {
    struct text escaped = {0};
    for (; *value; value++) text_printf(&escaped, "%s%c", strchr(",\"\\", *value) ? "\\" : "", *value);
    command_line_add(line, "%s", option);
    command_line_add(line, "%s", text_string(&escaped));
    line->failed |= escaped.failed;
    text_free(&escaped);
}

static void apply(struct command_line *line, const struct option *option, const char *value) {
    char *path = option->treatment == FOLDER ? path_absolute(value) : NULL;
    switch (option->treatment) {
    case DROP:
    case DROP_VALUE: break;
    /* Code for a linker is relocatable. */
    case FLAG: command_line_add(line, "%s", option->name[1] == 'd' ? "-rdc=true" : option->name); break;
    case VALUE: command_line_add(line, "%s=%s", option->name, value); break;
    case MACRO:
    case FOLDER:
    case HEADER: command_line_add_item(line, option->name, path ? path : value); break;
    case ALL_ON_DEVICE: line->all_on_device = true; break;
    }
    free(path);
}

bool command_line_translate(struct command_line *line, const char *const *options, size_t count,
                            struct text *log) {
    for (size_t i = 0; i < count; i++) {
        const char *word = options[i] ? options[i] + strspn(options[i], " ") : "", *value = NULL;
        if (!*word) continue;
        const struct option *option = find(word, &value);
        bool needs_value = option && option->treatment != DROP && option->treatment != FLAG &&
                           option->treatment != ALL_ON_DEVICE;
        if (needs_value && !value && i + 1 < count) value = options[++i];
        if (!option || (needs_value && !value)) {
            text_printf(log, "nvrtc: error: %s %s\n", option ? "no value for" : "unrecognized option", word);
            return false;
        }
        apply(line, option, value ? value + strspn(value, " ") : "");
    }
    return true;
}
