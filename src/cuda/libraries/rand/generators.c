/* cuRAND's entry points. Numbers are drawn during the call, and stored in the order of the generator's
 * stream. */
#include "base/float_mode.h"
#include "cuda/core/capture.h"
#include "cuda/core/context.h"
#include "cuda/libraries/library_call.h"
#include "cuda/libraries/rand/sequence.h"
#include "report/channel.h"
#include "report/rules/cuda.h"

#include <string.h>

const struct library rand_library = {(const struct library_status[]){ASSAY_RAND_STATUSES(LIBRARY_STATUS){0}},
                                     {CURAND_VER_MAJOR, CURAND_VER_MINOR, CURAND_VER_PATCH},
                                     CURAND_STATUS_OUT_OF_RANGE,
                                     CURAND_STATUS_ALLOCATION_FAILED,
                                     CURAND_STATUS_TYPE_ERROR,
                                     CURAND_STATUS_PREEXISTING_FAILURE,
                                     CURAND_STATUS_LAUNCH_FAILURE};

/* A sequence that a graph has captured. As with a GPU, each launch takes the next numbers of the lanes whose
 * turn it was at the call. So from then on numbers are drawn when the work runs. */
struct shared_sequence {
    struct sequence sequence;
    pthread_mutex_t lock;
    size_t holds;
};

struct generator {
    struct sequence sequence;
    struct shared_sequence *shared; /* held; it has taken over the sequence's lanes */
    cudaStream_t stream;
    bool is_on_host;
};

static void drop_shared(struct shared_sequence *shared) {
    if (!shared || --shared->holds) return;
    sequence_restart(&shared->sequence);
    free(shared);
}

static void restart(struct generator *generator) {
    sequence_restart(&generator->sequence);
    drop_shared(generator->shared);
    generator->shared = NULL;
}

static void destroy(void *generator) {
    restart(generator);
    free(generator);
}

static const struct handle_kind generator_kind = {"cuRAND generator",
                                                  OWN_STATUS(CURAND_STATUS_NOT_INITIALIZED), destroy};

static void create(struct library_call *call, curandGenerator_t *handle, curandRngType_t type,
                   bool is_on_host) {
    if (type == CURAND_RNG_PSEUDO_DEFAULT) type = CURAND_RNG_PSEUDO_XORWOW;
    if (type != CURAND_RNG_PSEUDO_XORWOW && type != CURAND_RNG_PSEUDO_MRG32K3A &&
        type != CURAND_RNG_PSEUDO_PHILOX4_32_10)
        call_unsupported(&call->call, "generators other than XORWOW, MRG32k3a and Philox");
    if (!library_ok(call)) return;
    struct generator *made = handle_create(&call->call, &generator_kind, sizeof *made, (void **)handle);
    if (made)
        *made =
            (struct generator){{type, .ordering = CURAND_ORDERING_PSEUDO_DEFAULT}, .is_on_host = is_on_host};
}

static void destroy_generator(struct library_call *call, curandGenerator_t handle) {
    const struct generator *generator = handle_object(&call->call, &generator_kind, handle);
    bool waits = generator && !generator->is_on_host; /* as with a GPU, where it frees memory */
    handle_destroy(&call->call, &generator_kind, handle);
    if (waits) call_wait_for_device(&call->call);
}

static void set_ordering(struct library_call *call, struct generator *generator, curandOrdering_t ordering) {
    if (ordering == CURAND_ORDERING_PSEUDO_SEEDED)
        call_unsupported(&call->call, "CURAND_ORDERING_PSEUDO_SEEDED");
    call_require(&call->call, ordering != CURAND_ORDERING_PSEUDO_DYNAMIC || !generator->is_on_host,
                 "the dynamic ordering is not for the host's generators");
    if (call_require(&call->call,
                     ordering >= CURAND_ORDERING_PSEUDO_BEST && ordering <= CURAND_ORDERING_PSEUDO_DYNAMIC,
                     "the ordering %d is not one of a pseudorandom generator", ordering))
        generator->sequence.ordering = ordering;
}

struct drawing {
    struct shared_sequence *shared;
    struct distribution distribution;
    void *output;
    size_t count;
    unsigned long long position;
};

static void draw(const void *arguments) {
    const struct drawing *it = arguments;
    pthread_mutex_lock(&it->shared->lock);
    it->shared->sequence.position = it->position;
    if (!sequence_draw(&it->shared->sequence, it->distribution, it->output, it->count))
        channel_failure("cuRAND ran out of memory");
    pthread_mutex_unlock(&it->shared->lock);
}

static void end_drawing(const void *arguments) {
    drop_shared(((const struct drawing *)arguments)->shared);
}

static void draw_later(struct library_call *call, struct generator *generator, struct drawing drawing,
                       size_t size) {
    if (!generator->shared && (generator->shared = malloc(sizeof *generator->shared))) {
        *generator->shared = (struct shared_sequence){generator->sequence, PTHREAD_MUTEX_INITIALIZER, 1};
        memset(&generator->sequence.lanes, 0, sizeof generator->sequence.lanes);
    }
    if (!(drawing.shared = generator->shared)) {
        call_decline(&call->call, cudaErrorMemoryAllocation);
        return;
    }
    drawing.shared->holds++;
    generator->sequence.position +=
        sequence_length(&generator->sequence, drawing.distribution, drawing.count);
    library_use(call, element_operand("output", OPERAND_WRITTEN, drawing.output, size),
                &(struct axis){(int64_t)drawing.count, 1}, 1);
    library_queue(&call->call, call->operands.items, call->operands.count,
                  (struct library_work){draw, &drawing, sizeof drawing, end_drawing});
}

static void generate(struct library_call *call, struct generator *generator, void *output, size_t count,
                     struct distribution distribution) {
    /* It makes four values of any kind at once. */
    bool is_philox = generator->sequence.type == CURAND_RNG_PSEUDO_PHILOX4_32_10;
    if (distribution.kind >= DRAW_NORMAL && count % 2 && !is_philox)
        call_fail(&call->call, OWN_STATUS(CURAND_STATUS_LENGTH_NOT_MULTIPLE), &rule_cuda_invalid_call,
                  "normal values come in pairs, and %zu is odd", count);
    if (distribution.kind == DRAW_POISSON)
        call_require(&call->call, distribution.mean > 0 && distribution.mean <= 400000,
                     "lambda is %g, and must be above 0 and at most 400000", distribution.mean);
    if (!count || !call_require_pointer(&call->call, output, "the output")) return;
    const struct allocation *allocation = allocation_find(output);
    size_t size = distribution.is_double ? sizeof(double) : sizeof(float);
    if (generator->is_on_host) {
        call_require(&call->call, !allocation || allocation_is_on_host(allocation),
                     "the generator is the host's, and the output is in device memory");
    } else if (call_require_stream(&call->call, generator->stream) &&
               (generator->shared || call_graph(&call->call))) {
        draw_later(call, generator,
                   (struct drawing){NULL, distribution, output, count, generator->sequence.position}, size);
        return;
    }
    void *values = generator->is_on_host ? output : library_stage(call, count, size);
    struct float_mode mode = float_mode_enter();
    if (library_ok(call) && !sequence_draw(&generator->sequence, distribution, values, count))
        call_decline(&call->call, cudaErrorMemoryAllocation);
    float_mode_leave(mode);
    if (!generator->is_on_host) library_deliver(call, "output", output, values);
}

// clang-format off
#define ENTRY(name, parameters, ...) \
    curandStatus_t name parameters { \
        struct library_call own = library_begin(&rand_library, __func__), *call = &own; \
        __VA_ARGS__; \
        return library_end(call); \
    }
#define METHOD(name, work, ...) \
    ENTRY(name, (curandGenerator_t generator, ##__VA_ARGS__), \
          struct generator *it = handle_object(&call->call, &generator_kind, generator); if (it) (void)(work))
#define RESTART(change) ((change), restart(it))
#define GENERATE(name, T, kind, mean, deviation, ...) \
    METHOD(curandGenerate##name, generate(call, it, output, count, (struct distribution){DRAW_##kind, sizeof(T) == 8, mean, deviation}), \
           T *output, size_t count, ##__VA_ARGS__)

ENTRY(curandCreateGenerator, (curandGenerator_t *generator, curandRngType_t type), create(call, generator, type, false))
ENTRY(curandCreateGeneratorHost, (curandGenerator_t *generator, curandRngType_t type), create(call, generator, type, true))
ENTRY(curandDestroyGenerator, (curandGenerator_t generator), destroy_generator(call, generator))
ENTRY(curandGetVersion, (int *version), if (call_require_pointer(&call->call, version, "the version")) *version = CURAND_VERSION)
ENTRY(curandGetProperty, (libraryPropertyType type, int *value), library_property(call, type, value))
METHOD(curandSetStream, it->stream = stream, cudaStream_t stream)
METHOD(curandSetPseudoRandomGeneratorSeed, RESTART(it->sequence.seed = seed), unsigned long long seed)
METHOD(curandSetGeneratorOffset, RESTART(it->sequence.offset = offset), unsigned long long offset)
METHOD(curandSetGeneratorOrdering, RESTART(set_ordering(call, it, ordering)), curandOrdering_t ordering)
METHOD(curandGenerateSeeds, it) /* a lane is seeded when it is first needed */
GENERATE(, unsigned, WORDS, 0, 0)
GENERATE(Poisson, unsigned, POISSON, lambda, 0, double lambda)
GENERATE(Uniform, float, UNIFORM, 0, 0)
GENERATE(UniformDouble, double, UNIFORM, 0, 0)
GENERATE(Normal, float, NORMAL, mean, deviation, float mean, float deviation)
GENERATE(NormalDouble, double, NORMAL, mean, deviation, double mean, double deviation)
GENERATE(LogNormal, float, LOG_NORMAL, mean, deviation, float mean, float deviation)
GENERATE(LogNormalDouble, double, LOG_NORMAL, mean, deviation, double mean, double deviation)
// clang-format on
