/* The few functions of the runtime API that are the driver API's under another name. */
#include "cuda/core/kernel.h"
#include "cuda/driver/modules.h"

#define AS_DRIVER(driver_call)                                                                               \
    __extension__({                                                                                          \
        struct call outer = call_begin(__func__);                                                            \
        DELEGATE(&outer, (cudaError_t)cuInit(0));                                                            \
        DELEGATE(&outer, (cudaError_t)(driver_call));                                                        \
        call_end(&outer);                                                                                    \
    })

#define LOAD(Way, parameter, source)                                                                         \
    cudaError_t cudaLibraryLoad##Way(cudaLibrary_t *library, parameter, enum cudaJitOption *jit_options,     \
                                     void **jit_values, unsigned jit_count, enum cudaLibraryOption *options, \
                                     void **values, unsigned count) {                                        \
        return AS_DRIVER(cuLibraryLoad##Way(library, source, (CUjit_option *)jit_options, jit_values,        \
                                            jit_count, (CUlibraryOption *)options, values, count));          \
    }
LOAD(Data, const void *image, image)
LOAD(FromFile, const char *path, path)

cudaError_t cudaLibraryUnload(cudaLibrary_t library) {
    return AS_DRIVER(cuLibraryUnload(library));
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t *kernel, cudaLibrary_t library, const char *name) {
    return AS_DRIVER(cuLibraryGetKernel(kernel, library, name));
}

cudaError_t cudaLibraryGetKernelCount(unsigned *count, cudaLibrary_t library) {
    return AS_DRIVER(cuLibraryGetKernelCount(count, library));
}

cudaError_t cudaLibraryEnumerateKernels(cudaKernel_t *kernels, unsigned room, cudaLibrary_t library) {
    return AS_DRIVER(cuLibraryEnumerateKernels(kernels, room, library));
}

cudaError_t cudaLibraryGetGlobal(void **pointer, size_t *size, cudaLibrary_t library, const char *name) {
    return AS_DRIVER(cuLibraryGetGlobal((CUdeviceptr *)pointer, size, library, name));
}

cudaError_t cudaLibraryGetManaged(void **pointer, size_t *size, cudaLibrary_t library, const char *name) {
    return AS_DRIVER(cuLibraryGetManaged((CUdeviceptr *)pointer, size, library, name));
}

cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, enum cudaFuncAttribute attribute, int value,
                                            int device) {
    return AS_DRIVER(cuKernelSetAttribute((CUfunction_attribute)attribute, value, kernel, device));
}

static cudaError_t get_handle(const char *name, void **handle, const void *stand_in) {
    struct call call = call_begin(name);
    struct kernel kernel;
    if (call_require_pointer(&call, (void *)handle, "the result") && kernel_find(&call, stand_in, &kernel))
        *handle = function_of_symbol(&call, kernel.symbol);
    return call_end(&call);
}

cudaError_t cudaGetKernel(cudaKernel_t *kernel, const void *function) {
    return get_handle(__func__, (void **)kernel, function);
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t *handle, const void *function) {
    return get_handle(__func__, (void **)handle, function);
}
