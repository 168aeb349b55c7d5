/* A CUDA source is compiled twice, side by side. The device's half becomes bitcode that no optimiser has
 * touched, which is prepared by the compiler's `cuda_module` step and embedded in the host's half. */
#include "cuda/cc/compile.h"

#include "base/file.h"
#include "base/terminal.h"
#include "base/threads.h"
#include "cuda/bundle.h"
#include "cuda/cc/toolkit.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_MENDINGS = 50 };

static const char *const cuda_options[] = {
    "-x",
    "cuda",
    "-nocudainc",
    "-nocudalib",
    "--cuda-path=/nonexistent",
    "--cuda-gpu-arch=sm_70",
    "-Xclang",
    "-target-sdk-version=11.8", /* which selects the runtime calls for <<<...>>> */
    "-Xclang",
    "-fcuda-allow-variadic-functions", /* libcu++ declares some, for overloading */
    "-D__CUDACC__",
    "-D__CUDACC_EXTENDED_LAMBDA__",
    "-D__CUDACC_RELAXED_CONSTEXPR__"};

/* nvcc and g++ accept these. */
static const char *const lenient_options[] = {"-Wno-c++11-narrowing",
                                              "-Wno-register",
                                              "-Wno-reserved-user-defined-literal",
                                              "-Wno-vla-cxx-extension",
                                              "-Wno-pass-failed",
                                              "-Wno-unknown-warning-option",
                                              "-Wno-cuda-compat",
                                              "-Wno-delayed-template-parsing-in-cxx20",
                                              "-Wno-missing-braces",
                                              "-Wno-implicit-const-int-float-conversion",
                                              "-Wno-inconsistent-missing-override"};
static const char *const lenient_c_options[] = {
    "-Wno-error=implicit-function-declaration", "-Wno-error=implicit-int", "-Wno-error=int-conversion",
    "-Wno-error=incompatible-function-pointer-types", "-Wno-unknown-warning-option"};

/* Options that clang gets for another try, once its messages have the sign. */
static const struct concession {
    const char *sign, *option;
    bool is_for_host_sources; /* C++ too, besides CUDA */
} concessions[] = {
    /* Before CUDA 13, CCCL took C++11, and each of Thrust's headers brought most others. */
    {"CCCL_IGNORE_DEPRECATED_CPP_DIALECT", "-std=gnu++17", true},
    {" in namespace 'thrust'", "-DASSAY_ALL_OF_THRUST", true},
    /* nvcc does not read the device code of a template that nothing uses. */
    {"use of undeclared identifier", "-fdelayed-template-parsing", false},
    /* Nor does it mind, in the host's half, which side a function that device code calls is for. */
    {"call to __host__ function from", "-fgpu-defer-diag", false}};

/* -O2 gives lifetime markers, which the checks read. With errno in play, <cmath> calls our math functions
 * and not LLVM's. */
static const char *const device_options[] = {"--cuda-device-only",
                                             "-emit-llvm",
                                             "-c",
                                             "-o",
                                             "-",
                                             "-w",
                                             "-O2",
                                             "-Xclang",
                                             "-disable-llvm-passes",
                                             "-Xclang",
                                             "-no-enable-noundef-analysis",
                                             "-fno-discard-value-names",
                                             "-gline-tables-only",
                                             "-Xclang",
                                             "-debug-info-kind=line-tables-only",
                                             "-gcolumn-info",
                                             "-fdebug-compilation-dir=.",
                                             "-ffp-contract=fast-honor-pragmas",
                                             "-fmath-errno",
                                             "-fno-strict-float-cast-overflow",
                                             "-U__CUDA_ARCH__"};

static struct tool start_clang(const struct compilation *compilation, struct text *messages) {
    const struct request *request = compilation->request;
    enum input_kind kind = compilation->source.kind;
    struct tool clang = {.request = request, .messages = messages};
    TOOL_ADD(&clang, ASSAY_CLANG, "-D__ASSAY__", "-D__NVCC__", "-D__CUDACC_VER_MAJOR__=13",
             "-D__CUDACC_VER_MINOR__=0", "-D__CUDACC_VER_BUILD__=0");
    if (terminal_wants_colour(STDERR_FILENO)) TOOL_ADD(&clang, "-fcolor-diagnostics");
    if (kind == INPUT_CUDA) {
        tool_add_list(&clang, cuda_options, COUNT_OF(cuda_options));
        tool_add(&clang, "-D__CUDA_ARCH_LIST__=%u", request->device.architecture);
        TOOL_ADD(&clang, "-include");
        tool_add_path(&clang, "", TOOLKIT_HEADERS "/cuda_runtime.h");
    } else {
        TOOL_ADD(&clang, "-x", kind == INPUT_C ? "c" : "c++");
    }
    if (kind == INPUT_C) {
        tool_add_list(&clang, lenient_c_options, COUNT_OF(lenient_c_options));
    } else {
        const char *standard = request->standard ? request->standard : "c++17";
        tool_add(&clang, "-std=%s%s", *standard == 'c' ? "gnu" : "", standard + (*standard == 'c'));
        tool_add_list(&clang, lenient_options, COUNT_OF(lenient_options));
    }
    for (size_t i = 0; i < compilation->mended.count; i++) {
        if (!compilation->mended.items[i].is_changed) continue;
        TOOL_ADD(&clang, "-Xclang", "-remap-file", "-Xclang");
        tool_add(&clang, "%s;%s%zu", compilation->mended.items[i].path, compilation->scratch, i);
    }
    if (request->device.relocatable) TOOL_ADD(&clang, "-D__CUDACC_RDC__");
    tool_add_list(&clang, request->preprocessor.items, request->preprocessor.count);
    if (kind == INPUT_CUDA) tool_add_path(&clang, "-isystem", TOOLKIT_HEADERS "/assay/mends");
    tool_add_path(&clang, "-isystem", TOOLKIT_HEADERS);
    tool_add_path(&clang, "-isystem", TOOLKIT_HEADERS "/openmp"); /* apart, so that gcc keeps its own */
    return clang;
}

/* After the user's options, which they override. */
static void add_concessions(struct tool *clang, const struct compilation *compilation) {
    for (size_t i = 0; i < COUNT_OF(concessions); i++)
        if (compilation->concessions >> i & 1) TOOL_ADD(clang, concessions[i].option);
}

/* What clang makes of one side of a source. */
struct half {
    const struct compilation *compilation;
    enum cc_status status;
    struct text output, messages;
};

static void compile_device(struct half *device) {
    const struct request *request = device->compilation->request;
    struct tool clang = start_clang(device->compilation, &device->messages),
                step = {.request = request, .messages = &device->messages};
    struct text bitcode = {0};
    tool_add_list(&clang, device_options, COUNT_OF(device_options));
    add_concessions(&clang, device->compilation);
    if (request->host_debug) TOOL_ADD(&clang, "-Xclang", "-debug-info-kind=standalone");
    tool_add(&clang, "-D__CUDA_ARCH__=%u", request->device.architecture);
    TOOL_ADD(&clang, device->compilation->source.word);
    device->status = tool_run(&clang, NULL, &bitcode);
    if (device->status == CC_DONE) {
        tool_add_path(&step, "", "lib/assay/assay-compiler");
        TOOL_ADD(&step, "cuda_module", request->device.relocatable ? "relocatable" : "whole");
        if (request->flush_subnormals) TOOL_ADD(&step, "flushing");
        device->status = tool_run(&step, &bitcode, &device->output);
    }
    text_free(&bitcode);
}

/* Leaves bitcode in the object's place. Findings in host code need line tables, and a frame for each function
 * that calls the runtime. */
static void compile_host(struct half *host) {
    const struct compilation *compilation = host->compilation;
    const struct request *request = compilation->request;
    bool is_cuda = compilation->source.kind == INPUT_CUDA, preprocess = request->goal == GOAL_PREPROCESS;
    struct tool clang = start_clang(compilation, &host->messages);
    TOOL_ADD(&clang, request->host_debug ? "-g" : "-gline-tables-only", "-gdwarf-4",
             "-fno-optimize-sibling-calls", "-ffp-contract=off", "-Qunused-arguments");
    if (is_cuda) TOOL_ADD(&clang, "--cuda-host-only");
    if (is_cuda && !preprocess)
        TOOL_ADD(&clang, "-Xclang", "-fcuda-include-gpubinary", "-Xclang", "/dev/null");
    tool_add_list(&clang, request->host.items, request->host.count);
    add_concessions(&clang, compilation);
    /* Clang's warnings are not the ones that the program was written to pass. */
    TOOL_ADD(&clang, "-Wno-error");
    tool_add_list(&clang, request->dependencies.items, request->dependencies.count);
    /* The empty target puts a space before the colon, as nvcc does. Makefiles edit the rule by that. */
    if (request->dependencies.count) TOOL_ADD(&clang, "-MQ", compilation->target, "-MT", "");
    if (!preprocess) TOOL_ADD(&clang, "-emit-llvm", "-Xclang", "-disable-llvm-passes");
    TOOL_ADD(&clang, preprocess ? "-E" : "-c", compilation->source.word, "-o", compilation->object);
    host->status = tool_run(&clang, NULL, &host->output);
}

static void compile_half(void *halves, unsigned index) {
    (index ? compile_device : compile_host)((struct half *)halves + index);
}

/* Gives the file's name, which the caller frees, or null. */
static char *write_scratch(struct compilation *compilation, const char *ending, const struct text *bytes) {
    char *path = string_printf("%s%s", compilation->scratch, ending);
    if (path && !bytes->failed && file_replace(path, bytes->data, bytes->length)) return path;
    compilation->status = cc_complain(&compilation->messages, CC_BROKE, "cannot write %s%s: %s",
                                      compilation->scratch, ending, strerror(errno));
    free(path);
    return NULL;
}

/* Adds the arguments of `cuda_host`. */
static void add_fatbin(struct compilation *compilation, struct wire prepared, struct tool *step) {
    struct text bytes = {0};
    fatbin_assemble(compilation->request->device, prepared, NULL, &bytes);
    char *path = write_scratch(compilation, "fatbin", &bytes);
    struct fatbin fatbin = {.options = compilation->request->device, .module = wire_bytes(&prepared)};
    struct wire code = fatbin_bitcode(&fatbin);
    char *bitcode = write_scratch(compilation, "device",
                                  &(struct text){.data = (char *)code.data, .length = code.length});
    if (path && bitcode) TOOL_ADD(step, path, bitcode);
    free(bitcode);
    if (fatbin.options.relocatable) tool_add(step, "%s", device_link_symbol(&fatbin).text);
    text_free(&bytes);
    free(path);
}

static void write_device_code(struct compilation *compilation, const struct text *device) {
    struct text fatbin = {0}, bytes = {0};
    struct bundle bundle = {0};
    fatbin_assemble(compilation->request->device, wire_over(device), NULL, &fatbin);
    struct part part = {.kind = PART_FATBIN, .name = (char *)compilation->source.word};
    bytes.failed = fatbin.failed || !bundle_add(&bundle, part, fatbin.data, fatbin.length);
    bundle_write(&bundle, &bytes);
    errno = ENOMEM;
    if (!strcmp(compilation->object, "-"))
        text_append(&compilation->printed, bytes.data, bytes.length);
    else if (bytes.failed || !file_replace(compilation->object, bytes.data, bytes.length))
        compilation->status = cc_complain(&compilation->messages, CC_BROKE, "cannot write %s: %s",
                                          compilation->object, strerror(errno));
    bundle_free(&bundle);
    text_free(&fatbin);
    text_free(&bytes);
}

/* Turns the host's bitcode and the device's half, which may be empty, into the object. */
static void join_halves(struct compilation *compilation, const struct text *device) {
    const struct request *request = compilation->request;
    struct tool step = {.request = request, .messages = &compilation->messages}, clang = step;
    struct text bitcode = {0}, finished = {0};
    if (!file_read(compilation->object, SIZE_MAX, &bitcode))
        compilation->status = cc_complain(&compilation->messages, CC_BROKE, "cannot read %s: %s",
                                          compilation->object, strerror(errno));
    if (bitcode.length) { /* there is none with -fsyntax-only, or in /dev/null */
        tool_add_path(&step, "", "lib/assay/assay-compiler");
        TOOL_ADD(&step, "cuda_host");
        if (device->length) add_fatbin(compilation, wire_over(device), &step);
        enum cc_status status = tool_run(&step, &bitcode, &finished);
        if (compilation->status == CC_DONE) compilation->status = status;
    }
    if (finished.length && compilation->status == CC_DONE) {
        TOOL_ADD(&clang, ASSAY_CLANG, "-gdwarf-4", "-ffp-contract=off", "-w", "-Qunused-arguments");
        tool_add_list(&clang, request->host.items, request->host.count);
        TOOL_ADD(&clang, "-c", "-x", "ir", "-", "-o", compilation->object);
        compilation->status = tool_run(&clang, &finished, NULL);
    }
    text_free(&bitcode);
    text_free(&finished);
}

static bool concede(struct compilation *compilation, const char *messages) {
    const unsigned before = compilation->concessions;
    for (size_t i = 0; i < COUNT_OF(concessions); i++)
        if ((compilation->source.kind == INPUT_CUDA ||
             (compilation->source.kind == INPUT_CXX && concessions[i].is_for_host_sources)) &&
            strstr(messages, concessions[i].sign))
            compilation->concessions |= 1U << i;
    return compilation->concessions != before;
}

/* Whether there is something new for clang to try. */
static bool mend(struct compilation *compilation, const struct half *refused) {
    if (refused->status != CC_REFUSED) return false;
    if (concede(compilation, text_string(&refused->messages))) return true;
    if (!dialect_mend(&compilation->mended, text_string(&refused->messages))) return false;
    for (size_t i = 0; i < compilation->mended.count && compilation->status == CC_DONE; i++) {
        char ending[32];
        (void)snprintf(ending, sizeof ending, "%zu", i);
        if (compilation->mended.items[i].is_changed)
            free(write_scratch(compilation, ending, &compilation->mended.items[i].text));
    }
    return compilation->status == CC_DONE;
}

void compile(struct compilation *compilation) {
    bool preprocess = compilation->request->goal == GOAL_PREPROCESS;
    bool only_device = goal_is_device_code(compilation->request->goal);
    bool has_device = compilation->source.kind == INPUT_CUDA && !preprocess, again = true;
    for (unsigned round = 0; again; round++) {
        struct half halves[2] = {{.compilation = compilation}, {.compilation = compilation}}, *host = halves,
                    *device = halves + 1;
        if (only_device)
            compile_device(device);
        else
            threads_run(1 + has_device, compile_half, halves);
        /* Where both are refused, they mostly say the same. */
        const struct half *worse = device->status != CC_DONE ? device : host;
        again = round < MOST_MENDINGS && mend(compilation, worse);
        if (!again && compilation->status == CC_DONE) {
            if (worse == host)
                text_append(&compilation->messages, device->messages.data, device->messages.length);
            text_append(&compilation->messages, worse->messages.data, worse->messages.length);
            text_append(&compilation->printed, host->output.data, host->output.length);
            compilation->status = worse->status;
            if (compilation->status == CC_DONE && !preprocess)
                (only_device ? write_device_code : join_halves)(compilation, &device->output);
        }
        for (size_t i = 0; i < COUNT_OF(halves); i++)
            text_free(&halves[i].output), text_free(&halves[i].messages);
    }
    struct stat object;
    if (compilation->status != CC_DONE && !preprocess && stat(compilation->object, &object) == 0 &&
        S_ISREG(object.st_mode))
        unlink(compilation->object);
}
