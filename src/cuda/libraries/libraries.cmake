# cuBLAS and its kin. OpenBLAS is loaded when it is first needed.
file(GLOB sources CONFIGURE_DEPENDS libraries/*.c)
target_sources(assay_cuda PRIVATE ${sources})

toolkit_library(libraries/blas libcublas.so.13 "cublas[!L]* cublasLog*" ${CMAKE_DL_LIBS})
toolkit_library(libraries/fft libcufft.so.12 "cufft*")
toolkit_library(libraries/rand libcurand.so.10 "curand*")
toolkit_library(libraries/sparse libcusparse.so.12 "cusparse*")
# These have no folder of their own.
toolkit_library(none libcublasLt.so.13 "cublasLt*")
toolkit_library(none libcusolver.so.12 "cusolver*")
toolkit_library(none libnccl.so.2 "nccl*")

write_headers("#define CUBLAS_V2_H_\n#include <cublas_api.h>" cublas_v2.h)
write_headers("#include <cufft.h>" cufftXt.h)
write_headers("#include <curand_kernel.h>"
  curand_discrete.h curand_discrete2.h
  curand_globals.h curand_lognormal.h curand_mrg32k3a.h curand_normal.h curand_philox4x32_x.h curand_poisson.h curand_uniform.h)
write_headers("#include <cusparse.h>" cusparse_v2.h)
write_headers("#include <cusolver_common.h>" cusolverDn.h)
write_headers("#include <cusolver_common.h>\n#include <cusparse.h>" cusolverSp.h)
refuse_headers("cuBLASXt" cublasXt.h)
refuse_headers("cuFFT's FFTW interface" cufftw.h)
refuse_headers("the Mersenne Twister" curand_mtgp32.h curand_mtgp32_host.h curand_mtgp32_kernel.h curand_mtgp32dc_p_11213.h)
