/* The functions for OpenGL are in assay/absent_calls.def. Programs count on this header for OpenGL's own. */
#pragma once
#include "cuda_runtime.h"

#include <GL/gl.h>
