#include "cuda/cc/diagnostics.h"

#include "base/array.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

/* What precedes the name of something missing, in clang's messages and the linker's. */
static const char *const openings[] = {
    "undeclared identifier '", "unknown type name '", "undeclared function '",    "no template named '",
    "incomplete type '",       "no member named '",   "undefined reference to `", "fatal error: "};

#define NOT_FETCHED                                                                                          \
    "this header: today's Thrust, CUB, libcu++ and NVTX lack it, or `make` could not fetch them"

/* The first pattern that matches a name says what it belongs to. */
static const struct feature {
    const char *pattern, *title;
} features[] = {
    {"cudaGraphics*", "graphics interoperability"},
    {"cudaGL*", "graphics interoperability"},
    {"cuda*External*", "external memory and semaphores"},
    {"cudaRes*View*", "resource views"},
    {"cudaAccessP*", "cache access policies"},
    {"cudaStream*Attr*", "cache access policies"},
    {"cudaLaunchCooperative*", "cooperative launches on several devices"},
    {"cudaLaunch[ACK]*", "launch attributes"},
    {"CUDART_*", "this constant, unless it is misspelt"},
    {"cu[A-Z]*", "this part of the driver API"},
    {"CU[a-z_]*", "this part of the driver API"},
    {"thrust/*", NOT_FETCHED},
    {"cub/*", NOT_FETCHED},
    {"cuda/*", NOT_FETCHED},
    {"nv/*", NOT_FETCHED},
    {"nvtx3/*", NOT_FETCHED},
    {"cublas*", "this part of cuBLAS"},
    {"cudnn*", "cuDNN"},
    {"cufft*", "this part of cuFFT"},
    {"curand*", "this part of cuRAND"},
    {"cusolver*", "this part of cuSOLVER"},
    {"cusparse*", "this part of cuSPARSE"},
    {"cupti*", "CUPTI"},
    {"nccl*", "this part of NCCL"},
    {"npp*", "NPP"},
    {"nvjpeg*", "nvJPEG"},
    {"nvcuda", "tensor cores"},
    {"nvml*", "this part of NVML"},
    {"omp.h", "OpenMP when `make` could not fetch its runtime"},
    {"cuda[A-Z]*", "this part of the runtime API, unless it is misspelt"},
    {"cuda_*.h", "this header of the toolkit, unless it is the program's own"},
    {"cooperative_groups/*", "this header of the toolkit, unless it is the program's own"},
    {"__[a-z]*", "this intrinsic, unless it is misspelt"},
    {"__NV_*", "this intrinsic, unless it is misspelt"},
};

/* CUDA's own types and namespaces, as clang names them when one lacks a member. */
static const struct feature containers[] = {
    {"*'cooperative_groups[:']*", "this part of cooperative groups, unless it is misspelt"},
    {"*thread_block_tile<*", "this part of cooperative groups, unless it is misspelt"},
    {"'cuda[A-Z]*", "this member of the runtime's types, unless it is misspelt"},
    {"'struct cuda[A-Z]*", "this member of the runtime's types, unless it is misspelt"},
};

/* Differences between the compilers that clang's own words do not explain. */
static const struct remark {
    const char *sign, *text;
} remarks[] = {
    {"reference to __global__ function",
     "dynamic parallelism, a kernel launch in device code, is not supported"},
    {"call to __global__ function from",
     "dynamic parallelism, a kernel launch in device code, is not supported"},
    {"' cannot overload __",
     "unlike nvcc, clang needs the same __host__, __device__ or __global__ on every declaration"},
    {"initialization is not supported for __shared__", "nvcc skips the constructor of a __shared__ variable, "
                                                       "and clang refuses it; declare bytes, and cast them"},
    {"' in __host__ __device__ function",
     "nvcc only warns of this; guard the call with #ifdef __CUDA_ARCH__, or drop __host__ or __device__"},
};

static bool name_match(struct text *notes, const struct feature *table, size_t count, const char *key,
                       const char *name) {
    for (const struct feature *feature = table; feature < table + count; feature++) {
        if (fnmatch(feature->pattern, key, 0) != 0) continue;
        if (!strstr(text_string(notes), feature->title))
            text_printf(notes, "note: assay does not support %s (`%s`)\n", feature->title, name);
        return true;
    }
    return false;
}

static void name_feature(struct text *notes, const char *at) {
    enum { LONGEST_NAME = 100 };
    char name[LONGEST_NAME + 1], container[LONGEST_NAME + 1];
    at += string_starts_with(at, "struct ") ? strlen("struct ") : 0;
    int found = sscanf(at, "%100[^' \n]' in %100[^\n]", name, container);
    if (found >= 1 && !name_match(notes, features, COUNT_OF(features), name, name) && found == 2)
        name_match(notes, containers, COUNT_OF(containers), container, name);
}

/* Clang finds no overload, and then lists the host's function as a candidate. */
static void name_device_runtime(struct text *notes, const char *text) {
    const char *call = strstr(text, "no matching function for call to 'cuda");
    if (call && strstr(call, "call to __host__ function from __"))
        text_puts(notes, "note: assay does not support calls of the runtime API in device code\n");
}

/* Such as "2 errors generated when compiling for sm_70.", which is so whatever -arch says. */
static void drop_summaries(struct text *messages) {
    for (char *at; messages->data && (at = strstr(messages->data, " generated when compiling for "));) {
        char *end = at + strcspn(at, "\n");
        end += *end == '\n';
        while (at > messages->data && at[-1] != '\n') at--;
        messages->length -= (size_t)(end - at);
        memmove(at, end, strlen(end) + 1);
    }
}

void diagnostics_explain(struct text *messages) {
    struct text notes = {0};
    drop_summaries(messages);
    const char *text = text_string(messages);
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        for (const char *at = text; (at = strstr(at, openings[i]));) {
            at += strlen(openings[i]);
            /* After a fatal error's colours comes the header's name, in quotes. */
            bool is_fatal = at[-1] == ' ';
            name_feature(&notes, is_fatal && strchr(at, '\'') ? strchr(at, '\'') + 1 : at);
        }
    }
    name_device_runtime(&notes, text);
    for (size_t i = 0; i < COUNT_OF(remarks); i++)
        if (strstr(text, remarks[i].sign) && !strstr(text_string(&notes), remarks[i].text))
            text_printf(&notes, "note: %s\n", remarks[i].text);
    text_puts(messages, text_string(&notes));
    text_free(&notes);
}
