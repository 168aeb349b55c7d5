/* The math that CUDA adds to C++ in the global namespace, for the host too. */
#pragma once
#include "special.h"

#define ASSAY_MIN_MAX(Result, A, B)                                                                          \
    ASSAY_ANYWHERE Result min(A a, B b) {                                                                    \
        return __builtin_elementwise_min((Result)a, (Result)b);                                              \
    }                                                                                                        \
    ASSAY_ANYWHERE Result max(A a, B b) {                                                                    \
        return __builtin_elementwise_max((Result)a, (Result)b);                                              \
    }
/* `Wider` wins when the two are mixed. */
#define ASSAY_MIN_MAX_PAIR(Narrower, Wider)                                                                  \
    ASSAY_MIN_MAX(Narrower, Narrower, Narrower)                                                              \
    ASSAY_MIN_MAX(Wider, Wider, Wider)                                                                       \
    ASSAY_MIN_MAX(Wider, Narrower, Wider)                                                                    \
    ASSAY_MIN_MAX(Wider, Wider, Narrower)
ASSAY_MIN_MAX_PAIR(int, unsigned)
ASSAY_MIN_MAX_PAIR(long, unsigned long)
ASSAY_MIN_MAX_PAIR(long long, unsigned long long)
ASSAY_MIN_MAX_PAIR(float, double)
#undef ASSAY_MIN_MAX_PAIR
#undef ASSAY_MIN_MAX

#define ASSAY_NAMED_MIN_MAX(prefix, T)                                                                       \
    ASSAY_ANYWHERE T prefix##min(T a, T b) {                                                                 \
        return min(a, b);                                                                                    \
    }                                                                                                        \
    ASSAY_ANYWHERE T prefix##max(T a, T b) {                                                                 \
        return max(a, b);                                                                                    \
    }
ASSAY_NAMED_MIN_MAX(u, unsigned)
ASSAY_NAMED_MIN_MAX(ll, long long)
ASSAY_NAMED_MIN_MAX(ull, unsigned long long)
#undef ASSAY_NAMED_MIN_MAX

#define ASSAY_FOR_HOST(name, ...)                                                                            \
    ASSAY_HOST double name(double x) {                                                                       \
        return (double)(__VA_ARGS__);                                                                        \
    }                                                                                                        \
    ASSAY_HOST float name##f(float x) {                                                                      \
        return (float)(__VA_ARGS__);                                                                         \
    }
ASSAY_FOR_HOST(rcbrt, 1 / cbrtl(x))
/* Past 100 the product overflows, and a few terms of the series at infinity are enough. */
ASSAY_FOR_HOST(erfcx, x < 100 ? expl((long double)x * x) * erfcl(x)
                              : (1 - (0.5L - (0.75L - 1.875L / x / x) / x / x) / x / x) * M_2_SQRTPIl / 2 / x)
/* C23 gave the host's library these. */
#if __GLIBC__ == 2 && __GLIBC_MINOR__ < 42
ASSAY_FOR_HOST(rsqrt, 1 / sqrtl(x))
#endif
#if __GLIBC__ == 2 && __GLIBC_MINOR__ < 41
ASSAY_FOR_HOST(cospi, sinl(M_PIl * (0.5L - fabsl(remainderl(x, 2)))))
ASSAY_FOR_HOST(sinpi, sinl(M_PIl *copysignl(remainderl(x, 1), remainderl(x, 2))))
#endif
#undef ASSAY_FOR_HOST

ASSAY_HOST void sincospi(double x, double *sine, double *cosine) {
    *sine = sinpi(x), *cosine = cospi(x);
}
ASSAY_HOST void sincospif(float x, float *sine, float *cosine) {
    *sine = sinpif(x), *cosine = cospif(x);
}

#define ASSAY_FOR_FLOAT(where, name)                                                                         \
    ASSAY_##where float name(float x) {                                                                      \
        return name##f(x);                                                                                   \
    }
ASSAY_FOR_FLOAT(ANYWHERE, rsqrt)
ASSAY_FOR_FLOAT(ANYWHERE, rcbrt)
ASSAY_FOR_FLOAT(ANYWHERE, exp10)
ASSAY_FOR_FLOAT(ANYWHERE, sinpi)
ASSAY_FOR_FLOAT(ANYWHERE, cospi)
ASSAY_FOR_FLOAT(ANYWHERE, erfinv)
ASSAY_FOR_FLOAT(ANYWHERE, erfcinv)
ASSAY_FOR_FLOAT(ANYWHERE, erfcx)
ASSAY_FOR_FLOAT(DEVICE, cyl_bessel_i0)
ASSAY_FOR_FLOAT(DEVICE, cyl_bessel_i1)
ASSAY_FOR_FLOAT(ANYWHERE, normcdf)
ASSAY_FOR_FLOAT(ANYWHERE, normcdfinv)
#undef ASSAY_FOR_FLOAT

ASSAY_ANYWHERE void sincos(float x, float *sine, float *cosine) {
    sincosf(x, sine, cosine);
}
ASSAY_ANYWHERE void sincospi(float x, float *sine, float *cosine) {
    sincospif(x, sine, cosine);
}

/* The tests that older programs call by glibc's inner names. */
#define ASSAY_TEST(name, builtin)                                                                            \
    ASSAY_DEVICE int name(double x) {                                                                        \
        return builtin(x);                                                                                   \
    }                                                                                                        \
    ASSAY_DEVICE int name##f(float x) {                                                                      \
        return builtin(x);                                                                                   \
    }
ASSAY_TEST(__isnan, __builtin_isnan)
ASSAY_TEST(__isinf, __builtin_isinf)
ASSAY_TEST(__finite, __builtin_isfinite)
ASSAY_TEST(__signbit, __builtin_signbit)
#undef ASSAY_TEST
