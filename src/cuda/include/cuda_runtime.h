/* The runtime API and the device library. `assay cc` includes this file before each CUDA source. */
#pragma once
#ifdef __clang__
#pragma clang system_header
#endif

#define __CUDA_RUNTIME_H__ /* programs test for it */

#include "assay/launch_config.h"
#include "cuda_runtime_api.h"
#include "library_types.h"

#ifdef __cplusplus
#include "assay/occupancy.h"
#include "assay/overloads.h"
#include "assay/references.h"
#endif

#ifdef __CUDA__
/* Thrust and CUB must not launch kernels from kernels, nor mark ranges: clang would run those marks'
 * destructors in device code too. */
#ifndef CCCL_DISABLE_CDP
#define CCCL_DISABLE_CDP
#endif
#ifndef CCCL_DISABLE_NVTX
#define CCCL_DISABLE_NVTX
#endif

/* The device's C library comes first: the host's C++ headers take its names into namespace std only if they
 * are already declared. */
#include "assay/assertions.h"
#include "assay/libc.h"
#include "assay/libm.h"

#include <ctype.h>
#include <math.h>
#include <new>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "assay/atomics.h"
#include "assay/clusters.h"
#include "assay/dynamic_programming.h"
#include "assay/error_words.h"
#include "assay/intrinsics.h"
#include "assay/math_overloads.h"
#include "assay/ordered_atomics.h"
#include "assay/simd.h"
#include "assay/state_spaces.h"
#include "assay/surfaces.h"
#include "assay/textures.h"
#include "assay/threads.h"
#include "assay/warp.h"

/* Without a kernel or a variable, clang neither embeds nor registers a file's device code. */
static __device__ __attribute__((used)) char __assay_anchor;

/* Clang registers it only after the file's own constructors, which may already use it. */
#ifndef __CUDA_ARCH__
__asm__(".pushsection .init_array.00102, \"aw\"\n.balign 8\n.quad __cuda_module_ctor\n.popsection");

/* NVIDIA's runtime would take this file's device code for damaged, and run nothing. */
extern "C" __attribute__((weak, visibility("default"))) void __cudaRuntimeIsAssay(void);
static __attribute__((constructor(101), nodebug)) void __assay_require_runtime() {
    if (__cudaRuntimeIsAssay) return;
    fputs("assay: this program was compiled by assay, and linked with NVIDIA's CUDA runtime; "
          "link it again under `assay env`\n",
          stderr);
    _Exit(2);
}
#endif
#endif

/* Programs use std::move, pairs and braced lists without it, since NVIDIA's header brings it. */
#if defined(__cplusplus) && !defined(__CUDACC_RTC__)
#include <utility>
#endif
