/* The words for a status, in device code. */
#pragma once

ASSAY_DEVICE const char *cudaGetErrorName(cudaError_t error) {
#define STATUS(name, number, text)                                                                           \
    if (error == name) return #name;
#include "errors.def"
#undef STATUS
    return "unrecognized error code";
}

ASSAY_DEVICE const char *cudaGetErrorString(cudaError_t error) {
#define STATUS(name, number, text)                                                                           \
    if (error == name) return text;
#include "errors.def"
#undef STATUS
    return "unrecognized error code";
}
