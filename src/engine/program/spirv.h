/* Programs from SPIR-V. The compiler's process runs Khronos's tools on the module; see abi/steps.h. */
#pragma once
#include "base/array.h"
#include "engine/program/program.h"

/* A specialisation constant. */
struct spirv_constant {
    uint32_t id, size;
    bool is_set;
    uint64_t bits;
};

typedef ARRAY(struct spirv_constant) spirv_constants;

/* The first line that a failure adds to `log` is its reason. */
enum build_status spirv_validate(struct wire module, struct text *log);
bool spirv_list_constants(struct wire module, spirv_constants *constants);
enum build_status spirv_build(struct wire module, const spirv_constants *constants, const char *options,
                              enum program_stage stage, struct program **out, struct text *log);
