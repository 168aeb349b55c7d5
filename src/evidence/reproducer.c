/* The program is the kernel, then templates/checks.c.in, the trial's tables, and the host code's template. */
#include "evidence/reproducer.h"

#include "drivers/cuda/texture.h"

#include "base/escape.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char checks_template[] = {
#include "evidence/checks.inc"
};
static const char opencl_template[] = {
#include "evidence/opencl.inc"
};
static const char cuda_template[] = {
#include "evidence/cuda.inc"
};

void reproducer_command(enum trial_language language, const char *file, struct text *out) {
    text_puts(out, "cc -O2 ");
    text_shell_word(out, file);
    text_puts(out, language == TRIAL_CUDA
                       ? " -I/usr/local/cuda/include -L/usr/local/cuda/lib64 -lnvrtc -lcuda"
                       : " -lOpenCL");
    text_puts(out, " -o reproducer && ./reproducer");
}

static void write_string(struct text *out, const char *string) {
    text_c_literal(out, string ? string : "", string ? strlen(string) : 0);
}

/* Keeps the title from ending its comment, splicing a line or forming a trigraph. */
static void write_title(struct text *out, const char *title) {
    text_puts(out, "/* ");
    for (const char *at = title; *at; at++) {
        if (*at == '\n')
            text_puts(out, "\n * ");
        else
            text_append(out, *at >= ' ' && *at <= '~' && *at != '\\' ? at : ".", 1);
        if ((*at == '*' && at[1] == '/') || (*at == '/' && at[1] == '*') || (*at == '?' && at[1] == '?'))
            text_puts(out, " ");
    }
    text_puts(out, "\n *\n * Exits with 1 if an answer is wrong, 0 if all are right, and 2 if the driver "
                   "refuses a call. */\n");
}

static void write_bytes(struct text *out, const unsigned char *bytes, size_t length) {
    enum { BYTES_PER_LINE = 24 };
    text_puts(out, "\"");
    for (size_t i = 0; i < length; i++)
        text_printf(out, "%s\\x%02x", i && i % BYTES_PER_LINE == 0 ? "\"\n        \"" : "", bytes[i]);
    text_puts(out, "\"");
}

static void write_units(struct text *out, const struct trial *trial) {
    text_puts(out,
              "static const struct unit { const char *options, *source; size_t module_size; } units[] = {\n");
    for (const struct trial_unit *unit = trial->units; unit < trial->units + trial->unit_count; unit++) {
        text_puts(out, "{");
        write_string(out, unit->options);
        text_puts(out, ",\n");
        if (unit->module_size)
            write_bytes(out, (const unsigned char *)unit->source, unit->module_size);
        else
            write_string(out, unit->source);
        text_printf(out, ", %zu},\n", unit->module_size);
    }
    text_puts(out, "};\n\n");
}

/* The host code for these is left out unless it is needed, so that the test builds with older headers. */
static void write_features(struct text *out, const struct trial *trial) {
    bool has_spirv = false, has_shared = false;
    for (size_t i = 0; i < trial->unit_count; i++) has_spirv |= trial->units[i].module_size > 0;
    for (size_t i = 0; i < trial->memory_count; i++) has_shared |= trial->memories[i].kind == TRIAL_SHARED;
    text_printf(out,
                "#define CL_TARGET_OPENCL_VERSION %d\n#define CL_USE_DEPRECATED_OPENCL_1_2_APIS\n#include "
                "<CL/cl.h>\n\n",
                has_spirv ? 220 : 200);
    if (has_shared) text_puts(out, "#define HAS_SHARED_MEMORY\n\n");
    if (!has_spirv) return;
    text_puts(out, "#define HAS_SPIRV\nstatic const struct constant { size_t unit, id, size; cl_ulong bits; "
                   "} constants[] = {\n");
    for (size_t i = 0; i < trial->unit_count; i++) {
        for (size_t j = 0; j < trial->units[i].constant_count; j++) {
            const struct trial_constant *constant = &trial->units[i].constants[j];
            text_printf(out, "    {%zu, %" PRIu64 ", %" PRIu64 ", %#" PRIx64 "},\n", i, constant->id,
                        constant->size, constant->bits);
        }
    }
    text_puts(out, "    {0}};\n\n");
}

/* Long runs of zeros are left out. */
static void write_pieces(struct text *out, size_t index, const unsigned char *bytes, size_t size) {
    enum { LONG_RUN = 32, WORD = 8 };
    for (size_t at = 0; at < size; at++) {
        if (!bytes[at]) continue;
        size_t start = at - at % WORD;
        size_t last = at;
        for (; at < size && at - last < LONG_RUN; at++)
            if (bytes[at]) last = at;
        size_t end = last - last % WORD + WORD < size ? last - last % WORD + WORD : size;
        text_printf(out, "    {%zu, %zu, %zu, ", index, start, end - start);
        write_bytes(out, bytes + start, end - start);
        text_puts(out, "},\n");
        at = end - 1;
    }
}

static void write_image(struct text *out, const struct trial_memory *memory) {
    static const char *const shapes[] = {
        [IMAGE_1D] = "1D", [IMAGE_1D_BUFFER] = "1D_BUFFER", [IMAGE_1D_ARRAY] = "1D_ARRAY",
        [IMAGE_2D] = "2D", [IMAGE_2D_ARRAY] = "2D_ARRAY",   [IMAGE_3D] = "3D"};
    text_printf(out, ", .shape = CL_MEM_OBJECT_IMAGE%s, .order = %s, .type = %s, .extent = {%zu, %zu, %zu}",
                shapes[memory->shape], format_order_name(memory->format), format_type_name(memory->format),
                memory->extent[0], memory->extent[1], memory->extent[2]);
}

static void write_memories(struct text *out, const struct trial *trial) {
    text_puts(out, "static const struct memory memories[] = {\n");
    for (size_t i = 0; i < trial->memory_count; i++) {
        const struct trial_memory *memory = &trial->memories[i];
        text_printf(out, "    {.size = %zu", memory->size);
        if (memory->access) text_printf(out, ", .access = %" PRIu64, memory->access);
        if (memory->kind == TRIAL_IMAGE && trial->language == TRIAL_OPENCL) write_image(out, memory);
        if (memory->kind == TRIAL_SHARED) text_printf(out, ", .address = %#" PRIx64, memory->address);
        if (memory->kind == TRIAL_SUB_BUFFER)
            text_printf(out, ", .is_part = 1, .parent = %u, .offset = %zu", memory->parent, memory->offset);
        text_puts(out, "},\n");
    }
    text_puts(out, "    {0}};\n\nstatic const struct piece pieces[] = {\n");
    for (size_t i = 0; i < trial->memory_count; i++)
        if (trial->memories[i].contents)
            write_pieces(out, i, trial->memories[i].contents, trial->memories[i].size);
    text_puts(out, "    {0}};\n\n");
}

static void write_sampler(struct text *out, uint32_t bits) {
    struct sampler sampler = sampler_from_bits(bits);
    text_printf(out, ", .normalised = %d, .address = CL%s, .filter = CL_FILTER_%s", sampler.normalised,
                address_mode_name(sampler.address[0]) + strlen("CLK"), sampler.linear ? "LINEAR" : "NEAREST");
}

static void write_arguments(struct text *out, const struct trial *trial) {
    text_puts(out, "static const struct argument arguments[] = {\n");
    for (size_t i = 0; i < trial->argument_count; i++) {
        const struct trial_argument *argument = &trial->arguments[i];
        text_puts(out, "    {.kind = ");
        switch (argument->kind) {
        case TRIAL_VALUE:
            text_printf(out, "VALUE, .size = %zu, .bytes = ", argument->size);
            write_bytes(out, argument->value, argument->size);
            break;
        case TRIAL_MEMORY:
            text_printf(out, "MEMORY, .memory = %u", argument->memory);
            if (argument->displacement) text_printf(out, ", .displacement = %zu", argument->displacement);
            break;
        case TRIAL_LOCAL: text_printf(out, "LOCAL, .size = %zu", argument->size); break;
        case TRIAL_SAMPLER:
            text_puts(out, "SAMPLER");
            if (trial->language == TRIAL_OPENCL) write_sampler(out, argument->sampler);
            break;
        case TRIAL_NULL: text_puts(out, "NULL_POINTER"); break;
        }
        text_puts(out, "},\n");
    }
    text_puts(out, "    {0}};\n\n");
}

static void write_limit(struct text *out, enum trial_number number, double value) {
    if (isnan(value))
        text_puts(out, "NAN");
    else if (isinf(value))
        text_puts(out, value < 0 ? "-INFINITY" : "INFINITY");
    else if (number == TRIAL_FLOATING)
        text_printf(out, "%a", value);
    else
        text_printf(out, "%" PRId64, (int64_t)value);
}

static void write_check(struct text *out, const struct trial_check *check) {
    static const char *const numbers[] = {"UNSIGNED", "SIGNED", "FLOATING"};
    text_puts(out, "    {.label = ");
    write_string(out, check->label);
    text_printf(out, ",\n     .memory = %u, .offset = %zu, .number = %s, .size = %u,", check->memory,
                check->offset, numbers[check->number], check->size);
    if (check->bits) text_printf(out, " .shift = %u, .bits = %u,", check->shift, check->bits);
    if (check->expected) {
        text_printf(out, "\n     .count = %zu, .expected = ", check->count);
        write_bytes(out, check->expected, check->count * check->size);
        text_puts(out, "},\n");
        return;
    }
    text_printf(out, "\n     .count = %u, .allowed = {", check->range_count);
    for (unsigned i = 0; i < check->range_count; i++) {
        text_puts(out, i ? ", {" : "{");
        write_limit(out, check->number, check->ranges[i].low);
        text_puts(out, ", ");
        write_limit(out, check->number, check->ranges[i].high);
        text_puts(out, "}");
    }
    text_puts(out, check->range_count ? "}},\n" : "{0}}},\n");
}

static void write_launch(struct text *out, const struct trial *trial, const char *device) {
    text_puts(out, "static const struct launch launch = {\n    .device = ");
    write_string(out, device);
    text_puts(out, ", .kernel = ");
    write_string(out, trial->kernel);
    text_puts(out, ", .link_options = ");
    write_string(out, trial->link_options);
    const size_t *const sizes[] = {trial->global_offset, trial->global_size, trial->local_size};
    static const char *const names[] = {"offset", "global", "local"};
    text_printf(out, ",\n    .dimensions = %u", trial->dimensions);
    for (size_t i = 0; i < 3; i++)
        text_printf(out, ", .%s = {%zu, %zu, %zu}", names[i], sizes[i][0], sizes[i][1], sizes[i][2]);
    text_puts(out, "};\n\n");
}

static void write_texture(struct text *out, const struct trial *trial) {
    struct texture_description texture = texture_of(trial);
    text_printf(out,
                "/* The first memory and argument are this texture, if it has channels. */\n"
                "static const CUDA_ARRAY3D_DESCRIPTOR texels = {%zu, %zu, %zu, .Format = %#x, .NumChannels = "
                "%u, .Flags = %d};\n",
                texture.extent[0], texture.extent[1], texture.extent[2], texture.format, texture.channels,
                texture.is_layered);
    text_printf(out,
                "static const CUDA_TEXTURE_DESC sampling = {.addressMode = {%u, %u, %u}, .filterMode = %u, "
                ".flags = %u};\n",
                texture.address[0], texture.address[1], texture.address[2], texture.filter, texture.flags);
    text_printf(out, "static const int is_buffer = %d;\n\n", texture.is_buffer);
}

void reproducer_write(const struct trial *trial, const char *title, const char *device, struct text *out) {
    bool cuda = trial->language == TRIAL_CUDA;
    write_title(out, title);
    if (cuda)
        text_puts(out, "#include <cuda.h>\n#include <nvrtc.h>\n\n");
    else
        write_features(out, trial);
    write_units(out, trial);
    text_append(out, checks_template, sizeof checks_template);
    text_puts(out, "\nstatic const struct check checks[] = {\n");
    for (size_t i = 0; i < trial->check_count; i++) write_check(out, &trial->checks[i]);
    text_puts(out, "    {0}};\n\n");
    write_memories(out, trial);
    write_arguments(out, trial);
    write_launch(out, trial, device);
    if (cuda) write_texture(out, trial);
    text_append(out, cuda ? cuda_template : opencl_template,
                cuda ? sizeof cuda_template : sizeof opencl_template);
}
