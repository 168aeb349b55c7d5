#include "compare/convict/sub_groups.h"

#include "capture/device.h"
#include "compare/question.h"

#include <string.h>

static const char source[] =
    "#ifdef cl_khr_subgroups\n#pragma OPENCL EXTENSION cl_khr_subgroups : enable\n#endif\n"
    "kernel void sub_groups(global uchar *fits) {\n"
    "    uint item = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + "
    "get_local_id(0);\n"
    "    fits[item] = get_sub_group_id() * get_max_sub_group_size() + get_sub_group_local_id() == item;\n"
    "}\n";

bool sub_groups_are_consecutive(const struct examination *examination) {
    const struct replay *replay = &examination->replay;
    const struct recorded_device *device = &replay->record->device;
    const char *options = string_starts_with(device->version, "OpenCL 1.")   ? ""
                          : string_starts_with(device->version, "OpenCL 2.") ? "-cl-std=CL2.0"
                                                                             : "-cl-std=CL3.0";
    struct record question;
    bool is_made = question_begin(&question, device, "sub_groups", source, options) &&
                   question_add_buffer(&question, CL_MEM_WRITE_ONLY, replay_group_items(replay));
    question.geometry.dimensions = replay->geometry.dimensions;
    memcpy(question.geometry.global, replay->geometry.local, sizeof question.geometry.global);
    memcpy(question.geometry.local, replay->geometry.local, sizeof question.geometry.local);
    struct driver_job job = driver_cache_job(examination->cache, replay->deadline);
    bool all_fit = is_made && driver_cache_run(examination->cache, &job, &question, 1) &&
                   question.outcome == OUTCOME_DONE &&
                   !memchr(memory_output(question.memories.items), 0, replay_group_items(replay));
    record_free(&question);
    return all_fit;
}
