/* cuFFT's entry points. */
#include "cuda/core/context.h"
#include "cuda/include/cufft.h"
#include "cuda/libraries/fft/transform.h"
#include "report/rules/cuda.h"

#include <limits.h>

const struct library fft_library = {(const struct library_status[]){ASSAY_FFT_STATUSES(LIBRARY_STATUS){0}},
                                    {CUFFT_VER_MAJOR, CUFFT_VER_MINOR, CUFFT_VER_PATCH},
                                    CUFFT_INVALID_VALUE,
                                    CUFFT_ALLOC_FAILED,
                                    CUFFT_NOT_SUPPORTED,
                                    CUFFT_EXEC_FAILED,
                                    CUFFT_EXEC_FAILED};

struct plan {
    struct transform transform; /* no batches until it is made */
    cudaStream_t stream;
};

static const struct handle_kind plan_kind = {"cuFFT plan", OWN_STATUS(CUFFT_INVALID_PLAN), NULL};

/* A cufftHandle is too small for a handle, so it counts these from 1. */
static ARRAY(void *) handles;

static void *handle_of(cufftHandle plan) {
    return plan > 0 && (size_t)plan <= handles.count ? handles.items[plan - 1] : NULL;
}

static struct plan *find(struct library_call *call, cufftHandle plan) {
    return handle_object(&call->call, &plan_kind, handle_of(plan));
}

static struct plan *create(struct library_call *call, cufftHandle *plan) {
    if (!call_require_pointer(&call->call, plan, "the plan")) return NULL;
    if (handles.count == INT_MAX || !ARRAY_PUSH(handles, NULL))
        return call_decline(&call->call, cudaErrorMemoryAllocation), NULL;
    *plan = (cufftHandle)handles.count;
    return handle_create(&call->call, &plan_kind, sizeof(struct plan), &handles.items[*plan - 1]);
}

/* ---- Describing a transform ---- */

static void require(struct library_call *call, bool condition, cufftResult status, const char *complaint) {
    if (!condition) call_fail(&call->call, OWN_STATUS(status), &rule_cuda_invalid_call, "%s", complaint);
}

static void set_types(struct library_call *call, struct transform *transform, cufftType type) {
    bool is_double = type == CUFFT_D2Z || type == CUFFT_Z2D || type == CUFFT_Z2Z;
    require(call, is_double || type == CUFFT_R2C || type == CUFFT_C2R || type == CUFFT_C2C,
            CUFFT_INVALID_TYPE, "the type of transform is unknown");
    cudaDataType real = is_double ? CUDA_R_64F : CUDA_R_32F, pair = is_double ? CUDA_C_64F : CUDA_C_32F;
    transform->in.type = type == CUFFT_R2C || type == CUFFT_D2Z ? real : pair;
    transform->out.type = type == CUFFT_C2R || type == CUFFT_Z2D ? real : pair;
}

/* An array of the API's integers, which have `width` bytes. */
static void read_sizes(int64_t sizes[FFT_RANKS], int rank, const void *given, size_t width) {
    for (int i = 0, from = rank - FFT_RANKS; i < FFT_RANKS; i++, from++)
        sizes[i] = from < 0               ? 1
                   : width == sizeof(int) ? ((const int *)given)[from]
                                          : ((const long long *)given)[from];
}

static void embed(struct library_call *call, struct fft_side *side, int rank, const void *extents,
                  size_t width, int64_t step, int64_t distance) {
    *side = (struct fft_side){side->type, true, .step = step, .distance = distance};
    read_sizes(side->extents, rank, extents, width);
    require(call, step > 0 && distance > 0, CUFFT_INVALID_VALUE, "a stride or a distance is not positive");
}

struct description {
    int rank;
    const void *sizes, *in_extents, *out_extents;
    size_t width;
    int64_t in_step, in_distance, out_step, out_distance, batches;
};

static struct transform describe(struct library_call *call, struct description given, cufftType type) {
    struct transform transform = {.batches = given.batches};
    set_types(call, &transform, type);
    require(call, given.rank >= 1 && given.rank <= FFT_RANKS, CUFFT_INVALID_VALUE,
            "the rank is not 1, 2 or 3");
    if (!call_require_pointer(&call->call, given.sizes, "the sizes")) return transform;
    read_sizes(transform.sizes, given.rank, given.sizes, given.width);
    const int64_t *sizes = transform.sizes;
    require(call, sizes[0] > 0 && sizes[1] > 0 && sizes[2] > 0 && given.batches > 0, CUFFT_INVALID_SIZE,
            "a size or the batch count is not positive");
    require(call, (double)sizes[0] * (double)sizes[1] * (double)sizes[2] * (double)given.batches < 0x1p44,
            CUFFT_INVALID_SIZE, "it is larger than any memory");
    if (!given.in_extents || !given.out_extents) return transform;
    embed(call, &transform.in, given.rank, given.in_extents, given.width, given.in_step, given.in_distance);
    embed(call, &transform.out, given.rank, given.out_extents, given.width, given.out_step,
          given.out_distance);
    return transform;
}

/* No work area is used, but a program may take a size of 0 for a failure. */
static void give_work_size(struct library_call *call, size_t *work_size) {
    if (library_ok(call) && work_size) *work_size = 256;
}

static const struct plan *find_made(struct library_call *call, cufftHandle handle) {
    const struct plan *plan = find(call, handle);
    require(call, !plan || plan->transform.batches, CUFFT_INVALID_PLAN,
            "the plan has been created, but not made");
    return library_ok(call) ? plan : NULL;
}

/* With a GPU, making a plan and destroying it wait for the device. */
static void make(struct library_call *call, struct plan *plan, struct transform transform) {
    require(call, !plan || !plan->transform.batches, CUFFT_INVALID_PLAN, "the plan has been made already");
    if (!plan || !library_ok(call)) return;
    plan->transform = transform;
    call_wait_for_device(&call->call);
}

static void destroy(struct library_call *call, cufftHandle handle) {
    const struct plan *plan = find(call, handle);
    bool is_made = plan && plan->transform.batches;
    handle_destroy(&call->call, &plan_kind, handle_of(handle));
    if (is_made) call_wait_for_device(&call->call);
}

// clang-format off
#define ENTRY(name, parameters, ...) \
    cufftResult name parameters { \
        struct library_call own = library_begin(&fft_library, __func__), *call = &own; \
        __VA_ARGS__; \
        return library_end(call); \
    }
#define SHAPE(shape, description, ...) \
    ENTRY(cufftPlan##shape, (cufftHandle *plan, __VA_ARGS__), \
          struct transform transform = describe(call, description, type); make(call, create(call, plan), transform)) \
    ENTRY(cufftMakePlan##shape, (cufftHandle plan, __VA_ARGS__, size_t *work_size), \
          make(call, find(call, plan), describe(call, description, type)); give_work_size(call, work_size)) \
    ENTRY(cufftGetSize##shape, (cufftHandle plan, __VA_ARGS__, size_t *work_size), \
          find(call, plan); describe(call, description, type); give_work_size(call, work_size)) \
    ENTRY(cufftEstimate##shape, (__VA_ARGS__, size_t *work_size), describe(call, description, type); give_work_size(call, work_size))
#define PACKED(rank, batch, ...) ((struct description){rank, (int[]){__VA_ARGS__}, .width = sizeof(int), .batches = (batch)})
#define MANY ((struct description){rank, n, inembed, onembed, sizeof *n, istride, idist, ostride, odist, batch})

SHAPE(1d, PACKED(1, batch, nx), int nx, cufftType type, int batch)
SHAPE(2d, PACKED(2, 1, nx, ny), int nx, int ny, cufftType type)
SHAPE(3d, PACKED(3, 1, nx, ny, nz), int nx, int ny, int nz, cufftType type)
SHAPE(Many, MANY, ASSAY_FFT_MANY(int))
SHAPE(Many64, MANY, ASSAY_FFT_MANY(long long))
// clang-format on

static struct transform retyped(struct library_call *call, struct description given, cudaDataType in,
                                cudaDataType out, cudaDataType execution) {
    struct transform transform = describe(call, given, CUFFT_C2C);
    size_t in_size = element_size(in) << !element_is_complex(in), out_size = element_size(out)
                                                                             << !element_is_complex(out);
    require(call,
            (in == execution || out == execution) && element_is_complex(execution) && in_size == out_size,
            CUFFT_INVALID_TYPE, "the input, the output and the execution differ in precision");
    transform.in.type = in, transform.out.type = out;
    return transform;
}

/* ---- Running it ---- */

/* `type` is 0 for any. */
static void run(struct library_call *call, cufftHandle handle, cufftType type, void *input, void *output,
                int sign) {
    const struct plan *plan = find_made(call, handle);
    if (!plan) return;
    struct transform wanted = plan->transform;
    if (type) set_types(call, &wanted, type);
    require(call, wanted.in.type == plan->transform.in.type && wanted.out.type == plan->transform.out.type,
            CUFFT_INVALID_VALUE, "the plan is for another type of transform");
    if (wanted.in.type != wanted.out.type)
        sign = element_is_complex(wanted.in.type) ? CUFFT_INVERSE : CUFFT_FORWARD;
    require(call, sign == CUFFT_FORWARD || sign == CUFFT_INVERSE, CUFFT_INVALID_VALUE,
            "the direction is neither CUFFT_FORWARD nor CUFFT_INVERSE");
    if (call_require_stream(&call->call, plan->stream)) transform_queue(call, &wanted, input, output, sign);
}

// clang-format off
#define EXEC(type, In, Out, sign, ...) \
    ENTRY(cufftExec##type, (cufftHandle plan, In *idata, Out *odata, ##__VA_ARGS__), run(call, plan, CUFFT_##type, idata, odata, sign))
EXEC(C2C, cufftComplex, cufftComplex, direction, int direction)
EXEC(R2C, cufftReal, cufftComplex, 0)
EXEC(C2R, cufftComplex, cufftReal, 0)
EXEC(Z2Z, cufftDoubleComplex, cufftDoubleComplex, direction, int direction)
EXEC(D2Z, cufftDoubleReal, cufftDoubleComplex, 0)
EXEC(Z2D, cufftDoubleComplex, cufftDoubleReal, 0)
ENTRY(cufftXtExec, (cufftHandle plan, void *idata, void *odata, int direction), run(call, plan, 0, idata, odata, direction))
ENTRY(cufftXtMakePlanMany, (ASSAY_FFT_TYPED),
      make(call, find(call, plan), retyped(call, MANY, input_type, output_type, execution)); give_work_size(call, work_size))
ENTRY(cufftXtGetSizeMany, (ASSAY_FFT_TYPED),
      find(call, plan); retyped(call, MANY, input_type, output_type, execution); give_work_size(call, work_size))

ENTRY(cufftCreate, (cufftHandle *plan), create(call, plan))
ENTRY(cufftDestroy, (cufftHandle plan), destroy(call, plan))
ENTRY(cufftGetSize, (cufftHandle plan, size_t *work_size), find_made(call, plan); give_work_size(call, work_size))
ENTRY(cufftSetStream, (cufftHandle plan, cudaStream_t stream), struct plan *found = find(call, plan); if (found) found->stream = stream)
ENTRY(cufftSetAutoAllocation, (cufftHandle plan, int allocates), (void)allocates; find(call, plan))
ENTRY(cufftSetWorkArea, (cufftHandle plan, void *area), (void)area; find(call, plan))
ENTRY(cufftGetVersion, (int *version), if (call_require_pointer(&call->call, version, "the version")) *version = CUFFT_VERSION)
ENTRY(cufftGetProperty, (libraryPropertyType type, int *value), library_property(call, type, value))
// clang-format on
