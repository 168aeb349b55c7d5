/* Keeps each program's sources, options and headers. */
#include "capture/hooks/objects.h"
#include "capture/includes.h"
#include "source/locate.h"

#include <glob.h>
#include <string.h>
#include <sys/stat.h>

/* The programs whose binaries this process has fetched, since libraries cache them and load them again. */
static ARRAY(struct recorded_program) exported;
static struct digest_table exported_by_binary; /* 1 + an index */

static void set_string(char **string, const char *value) {
    free(*string);
    *string = strdup(value ? value : "");
}

/* Looked up now, since the capture may be read on another machine. A name cannot say that lines have moved.
 */
static char *file_holding(const char *text, size_t length) {
    struct line_map found = {0};
    line_map_from_disk(text, length, &found);
    const struct line_mapping *only = found.list.count == 1 ? found.list.items : NULL;
    char *name = only && only->first == 1 && only->file_first == 1 ? strdup(only->file) : NULL;
    line_map_free(&found);
    return name;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *errcode_ret) {
    cl_program handle = next()->clCreateProgramWithSource(context, count, strings, lengths, errcode_ret);
    if (!handle) return NULL;
    struct text source = {0};
    for (cl_uint i = 0; i < count; i++)
        text_append(&source, strings[i], lengths && lengths[i] ? lengths[i] : strlen(strings[i]));
    size_t length = strlen(text_string(&source)); /* some programs count the final NUL */

    struct recorded_unit unit = {.name = file_holding(text_string(&source), length)};

    objects_lock();
    struct tracked_object *object = object_add(handle, OBJECT_PROGRAM, NULL);
    if (!object || source.failed || !bytes_copy(&unit.text, source.data, length) ||
        !ARRAY_PUSH(object->program.units, unit)) {
        free(unit.name);
        bytes_free(&unit.text);
    }
    objects_unlock();
    text_free(&source);
    return handle;
}

cl_program clCreateProgramWithIL(cl_context context, const void *il, size_t length, cl_int *errcode_ret) {
    cl_program handle = next()->clCreateProgramWithIL(context, il, length, errcode_ret);
    struct recorded_unit unit = {.is_spirv = true};
    objects_lock();
    struct tracked_object *object = object_add(handle, OBJECT_PROGRAM, NULL);
    if (object && bytes_copy(&unit.text, il, length) && !ARRAY_PUSH(object->program.units, unit))
        bytes_free(&unit.text);
    objects_unlock();
    return handle;
}

cl_int clSetProgramSpecializationConstant(cl_program program, cl_uint spec_id, size_t spec_size,
                                          const void *spec_value) {
    cl_int status = next()->clSetProgramSpecializationConstant(program, spec_id, spec_size, spec_value);
    struct recorded_constant constant = {.id = spec_id, .size = spec_size};
    if (status != CL_SUCCESS || spec_size > sizeof constant.bits) return status;
    memcpy(&constant.bits, spec_value, spec_size);
    objects_lock();
    struct tracked_object *object = object_find(program, OBJECT_PROGRAM);
    if (object && object->program.units.count &&
        !ARRAY_PUSH(object->program.units.items->constants, constant))
        recorded_program_free(&object->program);
    objects_unlock();
    return status;
}

/* Whether the program is reading a file of this size from a cache. It can then do without the file. */
static bool is_reading_from_a_cache(size_t size) {
    glob_t open_files;
    if (glob("/proc/self/fd/*", GLOB_NOSORT, NULL, &open_files) != 0) return false;
    bool found = false;
    for (size_t i = 0; !found && i < open_files.gl_pathc; i++) {
        struct stat file;
        if (stat(open_files.gl_pathv[i], &file) != 0 || (size_t)file.st_size != size) continue;
        char *path = realpath(open_files.gl_pathv[i], NULL);
        found = path && strcasestr(path, "cache");
        free(path);
    }
    globfree(&open_files);
    return found;
}

/* A binary from an earlier run comes without its source. A cached one is refused, as it is after a driver's
 * update, so that the program builds the source again. */
static bool should_refuse(const unsigned char *binary, size_t size) {
    objects_lock();
    bool known = digest_table_get(&exported_by_binary, digest_of(binary, size));
    objects_unlock();
    return !known && is_reading_from_a_cache(size);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint num_devices, const cl_device_id *device_list,
                                     const size_t *lengths, const unsigned char **binaries,
                                     cl_int *binary_status, cl_int *errcode_ret) {
    bool is_given = num_devices && lengths && lengths[0] && binaries && binaries[0];
    if (is_given && should_refuse(binaries[0], lengths[0])) {
        for (cl_uint i = 0; binary_status && i < num_devices; i++) binary_status[i] = CL_INVALID_BINARY;
        if (errcode_ret) *errcode_ret = CL_INVALID_BINARY;
        return NULL;
    }
    cl_program handle = next()->clCreateProgramWithBinary(context, num_devices, device_list, lengths,
                                                          binaries, binary_status, errcode_ret);
    if (!handle || !is_given) return handle;
    objects_lock();
    struct tracked_object *object = object_add(handle, OBJECT_PROGRAM, NULL);
    uint64_t known = digest_table_get(&exported_by_binary, digest_of(binaries[0], lengths[0]));
    if (object) object->from_binary = true;
    if (object && known && !recorded_program_copy(&object->program, &exported.items[known - 1]))
        recorded_program_free(&object->program);
    objects_unlock();
    return handle;
}

static void note_binary(cl_program handle, const unsigned char *binary, size_t size) {
    struct digest digest = digest_of(binary, size);
    objects_lock();
    struct tracked_object *object = object_find(handle, OBJECT_PROGRAM);
    struct recorded_program copy = {0};
    if (object && !digest_table_get(&exported_by_binary, digest) &&
        recorded_program_copy(&copy, &object->program) && ARRAY_PUSH(exported, copy))
        digest_table_set(&exported_by_binary, digest, exported.count);
    else
        recorded_program_free(&copy);
    objects_unlock();
}

cl_int clGetProgramInfo(cl_program program, cl_program_info param_name, size_t param_value_size,
                        void *param_value, size_t *param_value_size_ret) {
    cl_int status =
        next()->clGetProgramInfo(program, param_name, param_value_size, param_value, param_value_size_ret);
    if (status != CL_SUCCESS || param_name != CL_PROGRAM_BINARIES || !param_value) return status;
    cl_uint devices = 0;
    next()->clGetProgramInfo(program, CL_PROGRAM_NUM_DEVICES, sizeof devices, &devices, NULL);
    size_t *sizes = calloc(devices + 1U, sizeof *sizes);
    if (!sizes) return status;
    next()->clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, devices * sizeof *sizes, sizes, NULL);
    unsigned char **binaries = (unsigned char **)param_value;
    for (size_t i = 0; i < devices && i < param_value_size / sizeof *binaries; i++)
        if (binaries[i] && sizes[i]) note_binary(program, binaries[i], sizes[i]);
    free(sizes);
    return status;
}

static bool add_given_header(struct recorded_unit *unit, cl_program handle, const char *name) {
    const struct tracked_object *object = object_find(handle, OBJECT_PROGRAM);
    if (!object || object->program.units.count != 1 || !name) return false;
    struct owned_bytes text = object->program.units.items[0].text;
    if (!ARRAY_PUSH(unit->headers, (struct recorded_header){0})) return false;
    struct recorded_header *header = &unit->headers.items[unit->headers.count - 1];
    header->name = strdup(name);
    return header->name && bytes_copy(&header->text, text.data, text.size);
}

/* Called before the driver, whose callback may create kernels at once. A program with kernels cannot be built
 * again, so the driver is about to refuse that. */
static void note_build(cl_program handle, const char *options, cl_uint header_count,
                       const cl_program *headers, const char **names) {
    objects_lock();
    struct tracked_object *object = object_find(handle, OBJECT_PROGRAM);
    if (object && !object->children && !object->from_binary && !object->program.linked &&
        object->program.units.count) {
        struct recorded_unit *unit = &object->program.units.items[0];
        recorded_unit_free_headers(unit);
        set_string(&unit->options, options);
        bool whole = true;
        for (cl_uint i = 0; whole && headers && names && i < header_count; i++)
            whole = add_given_header(unit, headers[i], names[i]);
        if (whole && !unit->is_spirv) includes_collect(unit);
    }
    objects_unlock();
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options, void (*pfn_notify)(cl_program, void *), void *user_data) {
    note_build(program, options, 0, NULL, NULL);
    return next()->clBuildProgram(program, num_devices, device_list, options, pfn_notify, user_data);
}

cl_int clCompileProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                        const char *options, cl_uint num_input_headers, const cl_program *input_headers,
                        const char **header_include_names, void (*pfn_notify)(cl_program, void *),
                        void *user_data) {
    note_build(program, options, num_input_headers, input_headers, header_include_names);
    return next()->clCompileProgram(program, num_devices, device_list, options, num_input_headers,
                                    input_headers, header_include_names, pfn_notify, user_data);
}

cl_program clLinkProgram(cl_context context, cl_uint num_devices, const cl_device_id *device_list,
                         const char *options, cl_uint num_input_programs, const cl_program *input_programs,
                         void (*pfn_notify)(cl_program, void *), void *user_data, cl_int *errcode_ret) {
    cl_program handle = next()->clLinkProgram(context, num_devices, device_list, options, num_input_programs,
                                              input_programs, pfn_notify, user_data, errcode_ret);
    objects_lock();
    struct tracked_object *object = object_add(handle, OBJECT_PROGRAM, NULL);
    bool whole = object != NULL;
    for (cl_uint i = 0; whole && i < num_input_programs; i++) {
        const struct tracked_object *input = object_find(input_programs[i], OBJECT_PROGRAM);
        whole =
            input && input->program.units.count && recorded_program_append(&object->program, &input->program);
    }
    if (whole) {
        object->program.linked = true;
        set_string(&object->program.link_options, options);
    } else if (object) {
        recorded_program_free(&object->program);
    }
    objects_unlock();
    return handle;
}
