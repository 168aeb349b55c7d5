#include "cuda/cc/request.h"

#include "base/file.h"
#include "cuda/cc/options.h"
#include "cuda/cc/toolkit.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

enum { DEFAULT_ARCHITECTURE = 750, DEVICE_ARCHITECTURE = 900 };
enum { MOST_OPTION_FILES = 64, LARGEST_OPTION_FILE = 16 << 20 };

/* NVIDIA's libraries that are no part of its toolkit, by the start of their names. */
static const struct library {
    const char *prefix, *title;
} foreign_libraries[] = {{"cudnn", "cuDNN"}, {"cutensor", "cuTENSOR"}};

struct parser {
    struct request *request;
    const char *language;
    unsigned architecture, file_count;
    const char *flush; /* the value of -ftz, which overrides --use_fast_math in either order */
    bool fast_math, device_debug, device_optimise;
    bool forwards_to_compiler, forwards_to_linker;
    word_list unknown;
};

static void parse_file(struct parser *parser, const char *path);

static void refuse(struct request *request, const char *format, ...) PRINTF_LIKE(2);
static void refuse(struct request *request, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!request->problem.length) text_vprintf(&request->problem, format, arguments);
    va_end(arguments);
}

static void add(struct request *request, word_list *list, const char *word) {
    if (!word || !ARRAY_PUSH(*list, word)) refuse(request, "out of memory");
}

static char *keep(struct request *request, char *word) {
    if (word && ARRAY_PUSH(request->owned, word)) return word;
    free(word);
    refuse(request, "out of memory");
    return NULL;
}

static void add_input(struct request *request, const char *word, enum input_kind kind) {
    if (!word || !ARRAY_PUSH(request->inputs, (struct input){word, kind})) refuse(request, "out of memory");
}

/* Of several, a GPU runs the newest that is no newer than itself. */
static void read_architecture(struct parser *parser, const char *value) {
    const char *digits = value + strcspn(value, "0123456789");
    unsigned long number = strtoul(digits, NULL, 10);
    bool is_named = strcmp(value, "native") == 0 || string_starts_with(value, "all");
    if (is_named) number = DEVICE_ARCHITECTURE / 10;
    if (number < 10 || number > 999 || (!is_named && !strstr(value, "sm_") && !strstr(value, "compute_")))
        refuse(parser->request, "`%s` names no architecture; use one such as sm_75", value);
    unsigned named = (unsigned)(10 * number), best = parser->architecture;
    if (!best || (best > DEVICE_ARCHITECTURE ? named < best : named > best && named <= DEVICE_ARCHITECTURE))
        parser->architecture = named;
}

static void add_library(struct request *request, const char *name) {
    for (size_t i = 0; i < COUNT_OF(foreign_libraries); i++)
        if (string_starts_with(name, foreign_libraries[i].prefix))
            refuse(request, "-l%s: assay does not support %s", name, foreign_libraries[i].title);
    add_input(request, keep(request, string_printf("-l%s", name)), INPUT_LINKED);
}

/* The user's folders come before assay's, but for one that would hide it. */
static void add_header_folder(struct request *request, const char *option, const char *folder) {
    size_t length = strlen(folder);
    /* nvcc's commands go through a shell, which drops these. */
    if (length > 2 && folder[0] == '"' && folder[length - 1] == '"' &&
        !(folder = keep(request, strndup(folder + 1, length - 2))))
        return;
    add(request, &request->preprocessor, toolkit_has_headers_in(folder) ? "-idirafter" : option);
    add(request, &request->preprocessor, folder);
}

static void pass_on(struct request *request, word_list *list, const struct option *option,
                    const char *value) {
    add(request, list, option->name);
    if (option->shape != FLAG) add(request, list, value);
}

/* A shell would split an item at its spaces, and drop its quotes. */
static void add_tool_words(struct request *request, enum action action, const char *item) {
    char *rest = keep(request, strdup(item));
    for (char *word; (word = strsep(&rest, " \""));) {
        if (!*word) continue;
        if (action == LINKER_WORDS)
            add_input(request, keep(request, string_printf("-Wl,%s", word)), INPUT_LINKED);
        else if (string_starts_with(word, "-Wl,"))
            add_input(request, word, INPUT_LINKED);
        else if (option_is_host_query(word))
            add(request, &request->host, word), request->goal = GOAL_HOST_QUERY;
        else
            add(request, &request->host, word);
    }
}

/* `value` is one item of a list. */
static void apply(struct parser *parser, const struct option *option, const char *value) {
    struct request *request = parser->request;
    if (!option_allows(option, value))
        refuse(request, "%s takes %s, not `%s`", option->name, option->choices ? option->choices : "a number",
               value);
    switch (option->action) {
    case IGNORE: break;
    case NO_GPU_CODE:
        refuse(request, "%s: there is no GPU code to write; programs run on the checked device",
               option->name);
        break;
    case UNSUPPORTED: refuse(request, "assay does not support %s", option->name); break;
    case LINKER_SCRIPT:
        if (strcmp(value, "gen-lcs") == 0) refuse(request, "assay does not support -hls gen-lcs");
        break;
    case GOAL: request->goal = option->goal; break;
    case OPTIONS_FILE: parse_file(parser, value); break;
    case FORWARD: parser->forwards_to_compiler = true; break;
    case FORWARD_TO_LINKER: parser->forwards_to_linker = true; break;
    case OUTPUT: request->output = value; break;
    case OUTPUT_DIRECTORY:
        request->output_directory = keep(request, string_printf("%s/", *value ? value : "."));
        break;
    case STANDARD: request->standard = strcmp(value, "c++03") ? value : "c++11"; break; /* for our headers */
    case LANGUAGE: parser->language = value; break;
    case ARCHITECTURE: read_architecture(parser, value); break;
    case RELOCATABLE: request->device.relocatable = *value == 't'; break;
    case COMPILE_RELOCATABLE:
        request->device.relocatable = true;
        if (!goal_is_device_code(request->goal)) request->goal = GOAL_OBJECTS;
        break;
    case FUSE: request->device.fuse = *value == 't'; break;
    case FLUSH: parser->flush = value; break;
    case FAST_MATH: parser->fast_math = true; break;
    case DEFAULT_STREAM:
        if (strcmp(value, "per-thread") == 0)
            add(request, &request->preprocessor, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
        break;
    case DEVICE_DEBUG: parser->device_debug = request->host_debug = true; break;
    case DEVICE_OPTIMISE: parser->device_optimise = true; break;
    case RUN: request->run = true; break;
    case RUN_ARGUMENTS: add(request, &request->run_arguments, value); break;
    case VERBOSE: request->verbose = true; break;
    case HOST_DEBUG: request->host_debug = true; break;
    case OPTIMISE: add(request, &request->host, keep(request, string_printf("-O%s", value))); break;
    case NO_EXCEPTIONS: add(request, &request->host, "-fno-exceptions"); break;
    case TEMPLATE_LIMIT:
        add(request, &request->preprocessor, keep(request, string_printf("%s=%s", option->name, value)));
        break;
    case PREPROCESSOR: pass_on(request, &request->preprocessor, option, value); break;
    case HEADER_FOLDER: add_header_folder(request, option->name, value); break;
    case HOST: pass_on(request, &request->host, option, value); break;
    case DEPENDENCIES_ONLY: request->goal = GOAL_PREPROCESS; __attribute__((fallthrough));
    case DEPENDENCIES: pass_on(request, &request->dependencies, option, value); break;
    case DEPENDENCY_TARGET: request->dependency_target = value; break;
    case LIBRARY: add_library(request, value); break;
    case LINKER: pass_on(request, &request->linker, option, value); break;
    case HOST_WORDS:
    case LINKER_WORDS: add_tool_words(request, option->action, value); break;
    }
}

static void apply_to_each_item(struct parser *parser, const struct option *option, const char *value) {
    for (char *rest = keep(parser->request, strdup(value)); rest;) {
        const char *item = option_take_item(&rest);
        if (*item) apply(parser, option, item);
    }
}

static enum input_kind kind_of(struct request *request, const char *path, const char *language) {
    static const struct {
        const char *suffix;
        enum input_kind kind;
    } kinds[] = {{"cu", INPUT_CUDA}, {"c++", INPUT_CXX}, {"cpp", INPUT_CXX},
                 {"cc", INPUT_CXX},  {"cxx", INPUT_CXX}, {"c", INPUT_C}};
    static const char *const linked[] = {"o", "obj", "a", "lib", "so"};
    const char *dot = strrchr(path, '.'), *suffix = dot ? dot + 1 : "";
    if (strstr(path, ".so.")) return INPUT_LINKED;
    for (size_t i = 0; i < COUNT_OF(linked); i++)
        if (strcmp(suffix, linked[i]) == 0) return INPUT_LINKED;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strcmp(language ? language : suffix, kinds[i].suffix) == 0) return kinds[i].kind;
    refuse(request, "%s: cannot tell its language from its name; use -x cu", path);
    return INPUT_LINKED;
}

/* With nothing to compile, CMake calls `assay cc` in place of the host's linker. */
static void place_unknown_options(struct parser *parser, bool only_links) {
    struct request *request = parser->request;
    for (size_t i = 0; i < parser->unknown.count; i++) {
        const char *word = parser->unknown.items[i];
        if (!parser->forwards_to_compiler && !parser->forwards_to_linker &&
            !(only_links && option_is_for_host_link(word)))
            refuse(request, "unknown option %s; pass the host compiler's with -Xcompiler", word);
        else if (!string_starts_with(word, "-Wl,"))
            add(request, parser->forwards_to_compiler ? &request->host : &request->linker, word);
    }
}

/* nvcc has the host's compiler preprocess the device's half too. */
static void share_preprocessor_options(struct request *request) {
    static const struct {
        const char *name;
        bool is_folder;
    } shared[] = {{"-D", false}, {"-U", false},      {"-include", false}, {"-imacros", false},
                  {"-I", true},  {"-isystem", true}, {"-iquote", true},   {"-idirafter", true}};
    word_list *host = &request->host;
    size_t kept = 0;
    for (size_t i = 0; i < host->count; i++) {
        const char *word = host->items[i];
        size_t at = 0;
        while (at < COUNT_OF(shared) && !string_starts_with(word, shared[at].name)) at++;
        const char *value = at < COUNT_OF(shared) ? word + strlen(shared[at].name) : NULL;
        bool is_apart = value && !*value;
        if (is_apart) value = i + 1 < host->count ? host->items[++i] : NULL;
        if (!value) {
            host->items[kept++] = word;
        } else if (shared[at].is_folder) {
            add_header_folder(request, shared[at].name, value);
        } else {
            add(request, &request->preprocessor, word);
            if (is_apart) add(request, &request->preprocessor, value);
        }
    }
    host->count = kept;
}

static const char *default_output(enum goal goal) {
    if (goal == GOAL_LIBRARY) return "a.a";
    return goal == GOAL_DEVICE_LINK ? "a_dlink.o" : "a.out";
}

static void finish(struct parser *parser) {
    struct request *request = parser->request;
    size_t files = 0, sources = 0;
    for (struct input *input = request->inputs.items; input < request->inputs.items + request->inputs.count;
         input++) {
        if (*input->word == '-') continue;
        input->kind = kind_of(request, input->word, parser->language);
        files++;
        sources += input->kind != INPUT_LINKED;
    }
    place_unknown_options(parser, files && !sources);
    share_preprocessor_options(request);
    struct text rivals = {0};
    toolkit_list_rivals(&rivals);
    for (char *rest = rivals.data && keep(request, rivals.data) ? rivals.data + 1 : NULL; rest;)
        add_header_folder(request, "-I", strsep(&rest, ":"));
    request->flush_subnormals = parser->flush ? *parser->flush == 't' : parser->fast_math;
    /* Fusing is the optimiser's work. */
    if (parser->device_debug && !parser->device_optimise) request->device.fuse = false;
    request->device.architecture = parser->architecture ? parser->architecture : DEFAULT_ARCHITECTURE;
    bool is_per_source = request->goal == GOAL_OBJECTS || request->goal == GOAL_PREPROCESS ||
                         goal_is_device_code(request->goal);
    if (request->goal < GOAL_VERSION && !(is_per_source ? sources : files)) refuse(request, "no input files");
    if (is_per_source && request->output && sources > 1)
        refuse(request, "-o names one file, but there are %zu sources", sources);
    if (!is_per_source && !request->output && request->output_directory)
        request->output =
            keep(request, string_printf("%s%s", request->output_directory, default_output(request->goal)));
}

static void parse_words(struct parser *parser, const char *const *words, size_t count) {
    struct request *request = parser->request;
    for (size_t i = 0; i < count; i++) {
        const char *word = words[i], *value = NULL;
        const struct option *option = *word == '-' ? option_find(word, &value) : NULL;
        if (option && option->shape != FLAG && !value && i + 1 < count) value = words[++i];
        if (!option && *word == '-') add(request, &parser->unknown, word);
        if (*word == '@')
            parse_file(parser, word + 1);
        else if (*word != '-' || string_starts_with(word, "-Wl,"))
            add_input(request, word, INPUT_LINKED);
        else if (option && (option->shape == FLAG) != !value)
            refuse(request, "%s %s value", option->name, value ? "takes no" : "needs a");
        else if (option && option->shape >= LIST)
            apply_to_each_item(parser, option, value);
        else if (option)
            apply(parser, option, value ? value : "");
    }
}

/* Ends the word at `*rest` in place, without its quotes and backslashes, and moves past it. */
static char *take_word(char **rest) {
    char *word = *rest, *to = word, *from = word, quote = 0;
    for (; *from && (quote || !isspace((unsigned char)*from)); from++) {
        if (*from == '\\' && from[1])
            *to++ = *++from;
        else if (quote ? *from == quote : *from == '"' || *from == '\'')
            quote ^= *from;
        else
            *to++ = *from;
    }
    *rest = from + (*from != 0);
    *to = 0;
    return word;
}

/* Takes the text, which may be null. */
static void parse_text(struct parser *parser, char *text) {
    word_list words = {0};
    for (char *rest = text ? keep(parser->request, text) : NULL; rest && *(rest += strspn(rest, " \t\r\n"));)
        add(parser->request, &words, take_word(&rest));
    parse_words(parser, words.items, words.count);
    ARRAY_FREE(words);
}

static void parse_variable(struct parser *parser, const char *name) {
    const char *value = getenv(name);
    if (value) parse_text(parser, strdup(value));
}

static void parse_file(struct parser *parser, const char *path) {
    struct request *request = parser->request;
    struct text contents = {0};
    if (++parser->file_count > MOST_OPTION_FILES)
        refuse(request, "more than %d files of options; does %s name itself?", MOST_OPTION_FILES, path);
    else if (!file_read(path, LARGEST_OPTION_FILE, &contents))
        refuse(request, "cannot read %s: %s", path, strerror(errno));
    parse_text(parser, contents.data);
}

bool cc_request_parse(int count, char **arguments, struct request *request) {
    *request = (struct request){.output_directory = "", .device.fuse = true};
    struct parser parser = {.request = request};
    parse_variable(&parser, "NVCC_PREPEND_FLAGS");
    parse_words(&parser, (const char *const *)arguments + 1, (size_t)count - 1);
    parse_variable(&parser, "NVCC_APPEND_FLAGS");
    finish(&parser);
    ARRAY_FREE(parser.unknown);
    return !request->problem.length && !request->problem.failed;
}

void cc_request_free(struct request *request) {
    for (size_t i = 0; i < request->owned.count; i++) free(request->owned.items[i]);
    ARRAY_FREE(request->owned);
    ARRAY_FREE(request->inputs);
    ARRAY_FREE(request->preprocessor);
    ARRAY_FREE(request->host);
    ARRAY_FREE(request->dependencies);
    ARRAY_FREE(request->linker);
    ARRAY_FREE(request->run_arguments);
    text_free(&request->problem);
}
