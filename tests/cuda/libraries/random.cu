// Built by a C++ compiler with NVIDIA's cuRAND 10.4, whose generators then run on the host, this printed random.expected.
// Built as CUDA it uses the device's, and requires that kernels draw the same numbers.
#include <cassert>
#include <cmath>
#include <cstdio>
#include <curand.h>
#include <vector>

enum { ROOM = 200000 };
static void *output;

#ifdef __CUDACC__
#include <curand_kernel.h>

// Lane `lane` of the host's API is that subsequence.
template <class State> __global__ void draw(double *out, int lane, int kind) {
    State state;
    curand_init(0x123456789abcdef, lane, kind == 3 ? 1 << 20 : 0, &state);
    if (kind == 3) skipahead(4, &state);
    for (int i = 0; i < 2; i++)
        out[i] = kind == 1 ? curand_uniform(&state) : kind == 2 ? curand_normal(&state) : (double)curand(&state);
}

__global__ void count_events(unsigned *out, double mean) {
    curandState state;
    curand_init(7, threadIdx.x, 0, &state);
    for (int i = 0; i < 500; i++) out[500 * threadIdx.x + i] = curand_poisson(&state, mean);
}

// The second dimension of Sobol's sequence begins 0, 1/2, 1/4, 3/4, 3/8, 7/8.
__global__ void draw_points() {
    unsigned directions[32] = {1U << 31};
    for (int i = 1; i < 32; i++) directions[i] = directions[i - 1] ^ directions[i - 1] >> 1;
    curandStateSobol32_t state;
    curand_init(directions, 2, &state);
    for (unsigned eighths : {2, 6, 3, 7}) assert(curand(&state) == eighths << 29);
}
#else
#define curandCreateGenerator curandCreateGeneratorHost
#define cudaDeviceSynchronize()
#endif

template <class T> void show(const char *what, int status, size_t count) {
    cudaDeviceSynchronize();
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += (double)((T *)output)[i] * (1 + i * 37 % 101);
    printf(T(0.5) ? "%s: %d ~ %.9g\n" : "%s: %d %.0f\n", what, status, sum);
}

curandGenerator_t make(curandRngType_t type, curandOrdering_t ordering, unsigned long long seed, unsigned long long offset) {
    curandGenerator_t generator;
    curandCreateGenerator(&generator, type);
    curandSetGeneratorOrdering(generator, ordering);
    curandSetGeneratorOffset(generator, offset);
    curandSetPseudoRandomGeneratorSeed(generator, seed);
    return generator;
}

void generate(curandRngType_t type, curandOrdering_t ordering, unsigned long long seed, unsigned long long offset, size_t count) {
    printf("generator %d, ordering %d, seed %llu, offset %llu\n", type, ordering, seed, offset);
#define TRY(T, name, count, ...) { \
        curandGenerator_t generator = make(type, ordering, seed, offset); \
        for (int twice = 0; twice < 2; twice++) show<T>(#name, name(generator, (T *)output, count, ##__VA_ARGS__), count); \
        curandDestroyGenerator(generator); \
    }
    TRY(unsigned, curandGenerate, count + 1)
    count = count > 6002 ? 6002 : count;
    TRY(float, curandGenerateUniform, count)
    TRY(double, curandGenerateUniformDouble, count)
    TRY(float, curandGenerateNormal, count, 3, 2)
    TRY(double, curandGenerateNormalDouble, count, 3, 2)
    TRY(float, curandGenerateLogNormal, count, 1, 0.5f)
    TRY(double, curandGenerateLogNormalDouble, count, 1, 0.5)
}

// The first two values of a lane: words, uniform ones, normal ones, and words far on.
void show_lane(curandRngType_t type, int lane) {
    for (int kind = 0; kind < 4; kind++) {
        double *two = (double *)output;
#ifdef __CUDACC__
        (type == CURAND_RNG_PSEUDO_XORWOW     ? draw<curandState>
         : type == CURAND_RNG_PSEUDO_MRG32K3A ? draw<curandStateMRG32k3a_t>
                                              : draw<curandStatePhilox4_32_10_t>)<<<1, 1>>>(two, lane, kind);
        cudaDeviceSynchronize();
#else
        bool by_fours = type == CURAND_RNG_PSEUDO_PHILOX4_32_10;
        unsigned long long far = kind == 3 ? ((1ULL << 20) + 4) * (by_fours ? 65536 : 4096) : 0;
        curandGenerator_t generator = make(type, CURAND_ORDERING_PSEUDO_LEGACY, 0x123456789abcdef, far);
        std::vector<float> reals(ROOM / 10);
        std::vector<unsigned> words(ROOM / 10);
        kind == 1   ? curandGenerateUniform(generator, reals.data(), reals.size())
        : kind == 2 ? curandGenerateNormal(generator, reals.data(), reals.size(), 0, 1)
                    : curandGenerate(generator, words.data(), words.size());
        for (int i = 0; i < 2; i++) {
            int at = by_fours ? 4 * lane + i : kind == 2 ? 2 * lane + i : 4096 * i + lane;
            two[i] = kind % 3 ? reals[at] : (double)words[at];
        }
#endif
        printf(kind % 3 ? "lane %d: ~ %.7g ~ %.7g\n" : "lane %d: %.0f %.0f\n", lane, two[0], two[1]);
    }
}

// NVIDIA's Poisson values are other ones, so only their distribution is compared.
void show_if_poisson(double mean) {
    cudaDeviceSynchronize();
    double sum = 0, squares = 0, count = 16000;
    for (int i = 0; i < count; i++) {
        double distance = ((unsigned *)output)[i] - mean;
        sum += distance, squares += distance * distance;
    }
    printf("Poisson with mean %g: %d\n", mean, fabs(sum) < 5 * sqrt(mean * count) && fabs(squares / count / mean - 1) < 0.1);
}

int main() {
#ifdef __CUDACC__
    cudaMallocManaged(&output, ROOM * sizeof(double));
    draw_points<<<1, 1>>>();
#else
    output = new double[ROOM];
#endif
    for (auto type : {CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_MRG32K3A, CURAND_RNG_PSEUDO_PHILOX4_32_10}) {
        generate(type, CURAND_ORDERING_PSEUDO_DEFAULT, 0, 0, 140000);
        generate(type, CURAND_ORDERING_PSEUDO_LEGACY, 99, 5003, 6002);
        show_lane(type, 1), show_lane(type, 3001);
    }
    curandGenerator_t generator = make(CURAND_RNG_PSEUDO_DEFAULT, CURAND_ORDERING_PSEUDO_DEFAULT, 1, 0);
    for (double mean : {0.5, 9.0, 30.0, 5000.0}) {
        curandGeneratePoisson(generator, (unsigned *)output, 16000, mean);
        show_if_poisson(mean);
#ifdef __CUDACC__
        count_events<<<1, 32>>>((unsigned *)output, mean);
#endif
        show_if_poisson(mean);
    }
}
