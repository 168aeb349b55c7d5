/* The libraries' functions that only fail by name. Their arguments are never looked at, so none are declared.
 */
#include "cuda/libraries/library_call.h"

#define STATUS(name, value)                                                                                  \
    (const struct library_status[]){{value, #name, ""}, {0}}, {0}, value, value, value, value, value

/* These two have no others. */
static const struct library solver_library = {STATUS(CUSOLVER_STATUS_NOT_SUPPORTED, 9)},
                            nccl_library = {STATUS(ncclInvalidUsage, 5)};

static int refuse(const struct library *library, const char *name) {
    struct library_call call = library_begin(library, name);
    call_unsupported(&call.call, "this function");
    return library_end(&call);
}

#define ASSAY_ABSENT(library, Status, name)                                                                  \
    __attribute__((visibility("default"))) int name(void);                                                   \
    int name(void) {                                                                                         \
        return refuse(&library##_library, __func__);                                                         \
    }
#define ASSAY_ABSENT_BLAS
#define ASSAY_ABSENT_LEGACY_BLAS
#define ASSAY_ABSENT_BLAS_LT
#define ASSAY_ABSENT_FFT
#define ASSAY_ABSENT_RAND
#define ASSAY_ABSENT_SPARSE
#define ASSAY_ABSENT_NCCL
#define ASSAY_ABSENT_SOLVER
#define ASSAY_ABSENT_SPARSE_SOLVER
#include "cuda/include/assay/absent.def"
