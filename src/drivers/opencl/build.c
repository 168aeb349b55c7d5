#include "drivers/opencl/state.h"

/* Keeps the log of a program that failed, and releases the program, which may be null. Returns null. */
static cl_program discard(struct runner *runner, cl_program program) {
    if (!program) return NULL;
    struct opencl_state *cl = runner->state;
    size_t size = 0;
    clGetProgramBuildInfo(program, cl->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log &&
        clGetProgramBuildInfo(program, cl->device, CL_PROGRAM_BUILD_LOG, size, log, NULL) == CL_SUCCESS)
        runner_note_build_log(runner, log);
    free(log);
    clReleaseProgram(program);
    return NULL;
}

static cl_program create_unit(struct runner *runner, const struct trial_unit *unit) {
    struct opencl_state *cl = runner->state;
    const char *source = unit->source;
    cl_int status;
    cl_program program;
    if (!unit->module_size)
        return CREATE(program, clCreateProgramWithSource, cl->context, 1, &source, NULL) ? program : NULL;
    if (!CREATE(program, clCreateProgramWithIL, cl->context, source, unit->module_size)) return NULL;
    for (size_t i = 0; i < unit->constant_count; i++) {
        const struct trial_constant *constant = &unit->constants[i];
        if (!CALL(clSetProgramSpecializationConstant, program, (cl_uint)constant->id, constant->size,
                  &constant->bits))
            return discard(runner, program);
    }
    return program;
}

static cl_program build_unit(struct runner *runner, const struct trial_unit *unit, bool for_linking) {
    struct opencl_state *cl = runner->state;
    cl_program program = create_unit(runner, unit);
    if (!program) return NULL;
    bool built = for_linking ? CALL(clCompileProgram, program, 1, &cl->device, unit->options, 0, NULL, NULL,
                                    NULL, NULL)
                             : CALL(clBuildProgram, program, 1, &cl->device, unit->options, NULL, NULL);
    return built ? program : discard(runner, program);
}

static cl_program link_units(struct runner *runner, const struct trial *trial) {
    struct opencl_state *cl = runner->state;
    cl_program *objects = (cl_program *)calloc(trial->unit_count, sizeof(cl_program));
    bool good = objects || runner_fail(runner, "out of memory");
    for (size_t i = 0; objects && good && i < trial->unit_count; i++) {
        objects[i] = build_unit(runner, &trial->units[i], true);
        good = objects[i] != NULL;
    }
    cl_program program = NULL;
    cl_int status;
    if (good && !CREATE(program, clLinkProgram, cl->context, 1, &cl->device, trial->link_options,
                        (cl_uint)trial->unit_count, objects, NULL, NULL))
        program = discard(runner, program);
    for (size_t i = 0; objects && i < trial->unit_count && objects[i]; i++) clReleaseProgram(objects[i]);
    free((void *)objects);
    return program;
}

static cl_program program_of(struct runner *runner, const struct trial *trial) {
    struct opencl_state *cl = runner->state;
    runner->launched = false;
    if (!opencl_open_queue(runner)) return NULL;
    runner_enter(runner, STAGE_BUILDING);
    void *stale;
    struct built_program *entry = program_cache_entry(&cl->programs, runner, trial, &stale);
    if (stale) clReleaseProgram(stale);
    if (!entry) return NULL;
    if (!entry->handle)
        entry->handle = trial->linked ? link_units(runner, trial) : build_unit(runner, trial->units, false);
    return entry->handle;
}

bool opencl_build(struct runner *runner, const struct trial *trial) {
    return program_of(runner, trial) != NULL;
}

cl_kernel opencl_new_kernel(struct runner *runner, const struct trial *trial) {
    cl_program program = program_of(runner, trial);
    cl_kernel kernel;
    cl_int status;
    if (!program || !CREATE(kernel, clCreateKernel, program, trial->kernel)) return NULL;
    runner_enter(runner, STAGE_RUNNING);
    return kernel;
}
