/* Types for the pointers that cuGetProcAddress gives. */
#pragma once
#include "cuda.h"

#define ASSAY_SINCE(name, version) typedef __typeof__(name) *PFN_##name, *PFN_##name##_v##version;
#define ASSAY_OTHER_FORM(name, suffix, version) typedef __typeof__(name##suffix) *PFN_##name##_v##version;
#include "assay/driver_api_versions.def"
#undef ASSAY_OTHER_FORM
#undef ASSAY_SINCE
