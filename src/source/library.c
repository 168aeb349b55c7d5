#include "source/library.h"

#include "base/array.h"
#include "base/text.h"

#include <string.h>

static bool is_python_library(const char *file) {
    return strstr(file, "/site-packages/") || strstr(file, "/dist-packages/") ||
           strstr(file, "/lib/python3") || strstr(file, "/lib64/python3") ||
           strstr(file, "lib/assay/python/") || string_starts_with(file, "<frozen ") ||
           !strcmp(file, "<string>") || string_starts_with(file, "<pyopencl ") ||
           string_starts_with(file, "<generated: ") || string_ends_with(file, "/bin/pytest");
}

/* The toolkit may have moved since the program was built, and has two paths. */
bool source_is_library(const char *file) {
    return (string_starts_with(file, "/usr/") && strstr(file, "/include/") &&
            !string_starts_with(file, "/usr/src/")) ||
           strstr(file, "/include/sycl/") || strstr(file, "include/assay/cuda/") ||
           strstr(file, "assay/cuda/include/") || source_has_algorithms(file) || is_python_library(file);
}

bool source_has_algorithms(const char *file) {
    static const char *const folders[] = {"cub/agent/",     "cub/block/",  "cub/detail/", "cub/device/",
                                          "cub/thread/",    "cub/warp/",   "cub/util_",   "thrust/detail/",
                                          "thrust/system/", "cuda/std/__", "oneapi/dpl/"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (strstr(file, folders[i])) return true;
    return false;
}
