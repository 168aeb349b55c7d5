#include "probe/math/kernels.h"

#include <math.h>
#include <string.h>

static char parameter_name(unsigned index) {
    return (char)('x' + index);
}

struct writer {
    struct text *out;
    bool cuda;
    struct builtin_call call;
    unsigned parameter_count;
};

unsigned builtin_widths(const struct builtin *builtin, enum trial_language language) {
    if (language == TRIAL_CUDA) return WIDTH_BIT(1);
    if (builtin->form == FORM_CROSS) return WIDTH_BIT(3) | WIDTH_BIT(4);
    return builtin_is_geometric(builtin) ? ALL_WIDTHS & (WIDTH_BIT(5) - 1) : ALL_WIDTHS;
}

static const char *type_name(enum math_type type) {
    return type == MATH_I32 ? "int" : float_format_of(type)->name;
}

static const char *suffix(unsigned width) {
    static const char *const suffixes[] = {"", "", "2", "3", "4", [8] = "8", [16] = "16"};
    return suffixes[width];
}

static void write_template(const struct writer *writer, const char *template, unsigned width) {
    static const char *const unsigned_names[] = {
        [MATH_F16] = "ushort", [MATH_F32] = "uint", [MATH_F64] = "ulong"};
    for (; *template; template ++) {
        switch (*template) {
        case '@': text_puts(writer->out, type_name(writer->call.type)); break;
        case '^': text_puts(writer->out, unsigned_names[writer->call.type]); break;
        case '$': text_puts(writer->out, suffix(width)); break;
        default: text_append(writer->out, template, 1);
        }
    }
}

static void write_expression(const struct writer *writer, unsigned width) {
    const struct builtin *builtin = writer->call.builtin;
    if (builtin->expression) {
        write_template(writer, builtin->expression, width);
        return;
    }
    text_printf(writer->out, "%s(",
                writer->cuda ? builtin_cuda_name(builtin, writer->call.type) : builtin->name);
    for (unsigned i = 0; i < writer->parameter_count; i++)
        text_printf(writer->out, "%s%c", i ? ", " : "", parameter_name(i));
    text_puts(writer->out, builtin_stores(builtin) ? ", &stored)" : ")");
}

static void write_store(struct text *out, const char *indent, const char *value, const char *array,
                        unsigned width) {
    if (width == 1)
        text_printf(out, "%s%s[i] = %s;\n", indent, array, value);
    else
        text_printf(out, "%svstore%u(%s, i, %s);\n", indent, width, value, array);
}

static void write_call(const struct writer *writer, const char *indent, unsigned width) {
    struct text *out = writer->out;
    const struct builtin *builtin = writer->call.builtin;
    unsigned result_width = builtin->form == FORM_LENGTH || builtin->form == FORM_DISTANCE ? 1 : width;
    if (builtin->formula == FORMULA_via_half)
        text_printf(out, "%sushort storage[%u];\n%shalf *halves = (half *)storage;\n", indent, width, indent);
    if (builtin_stores(builtin))
        text_printf(out, "%s%s%s stored;\n", indent, type_name(call_result_type(&writer->call, 1)),
                    suffix(width));
    text_printf(out, "%s%s%s result", indent, type_name(call_result_type(&writer->call, 0)),
                suffix(result_width));
    if (writer->cuda && builtin->stored == FORMULA_cos) {
        text_printf(out, ";\n%s%s(x, &result, &stored)", indent,
                    builtin_cuda_name(builtin, writer->call.type));
    } else {
        text_puts(out, " = ");
        write_expression(writer, width);
    }
    text_puts(out, ";\n");
    write_store(out, indent, "result", "results", result_width);
    if (builtin_stores(builtin)) write_store(out, indent, "stored", "stores", width);
}

static void write_loads(const struct writer *writer, const char *indent, unsigned width) {
    for (unsigned i = 0; i < writer->parameter_count; i++) {
        char name = parameter_name(i);
        text_printf(writer->out, "%s%s%s %c = ", indent, type_name(call_argument_type(&writer->call, i)),
                    suffix(width), name);
        if (width == 1)
            text_printf(writer->out, "%cs[i];\n", name);
        else
            text_printf(writer->out, "vload%u(i, %cs);\n", width, name);
    }
}

static void write_opening(const struct writer *writer, unsigned input_count, const char *last_parameters) {
    struct text *out = writer->out;
    const struct builtin_call *call = &writer->call;
    const char *space = writer->cuda ? "" : "global ";
    if (writer->cuda && call->type == MATH_F16) text_puts(out, "#include <cuda_fp16.h>\n");
    if (!writer->cuda && call->type != MATH_F32)
        text_printf(out, "#pragma OPENCL EXTENSION cl_khr_fp%d : enable\n", call->type == MATH_F16 ? 16 : 64);
    text_puts(out, writer->cuda ? "extern \"C\" __global__ void " MATH_KERNEL "("
                                : "kernel void " MATH_KERNEL "(");
    for (unsigned i = 0; i < input_count; i++)
        text_printf(out, "%sconst %s *%cs, ", space, type_name(call_argument_type(call, i)),
                    parameter_name(i));
    text_printf(out, "%s%s *results", space, type_name(call_result_type(call, 0)));
    if (builtin_stores(call->builtin))
        text_printf(out, ", %s%s *stores", space, type_name(call_result_type(call, 1)));
    text_printf(out, "%s) {\n    size_t i = %s;\n", last_parameters,
                writer->cuda ? "(size_t)blockIdx.x * blockDim.x + threadIdx.x" : "get_global_id(0)");
}

static struct writer writer_for(enum trial_language language, const struct builtin *builtin,
                                enum math_type type, struct text *out) {
    return (struct writer){out,
                           language == TRIAL_CUDA,
                           {.builtin = builtin, .type = type, .lanes = 1},
                           builtin_parameter_count(builtin)};
}

void kernel_from_arrays(enum trial_language language, const struct builtin *builtin, enum math_type type,
                        unsigned widths, struct text *source) {
    struct writer writer = writer_for(language, builtin, type, source);
    bool several = widths & (widths - 1);
    const char *indent = several ? "        " : "    ";
    write_opening(&writer, writer.parameter_count, several ? ", int width" : "");
    for (unsigned width = 1; width <= MAX_WIDTH; width++) {
        if (!(widths & WIDTH_BIT(width))) continue;
        if (several) text_printf(source, "    if (width == %u) {\n", width);
        write_loads(&writer, indent, width);
        write_call(&writer, indent, width);
        if (several) text_puts(source, "    }\n");
    }
    text_puts(source, "}\n");
}

void kernel_from_counter(enum trial_language language, const struct builtin *builtin, unsigned width,
                         struct text *source) {
    struct writer writer = writer_for(language, builtin, MATH_F32, source);
    write_opening(&writer, 0, ", unsigned first, unsigned stride");
    text_printf(source, "    unsigned at = (unsigned)i * %u;\n", width);
    text_printf(source, "    unsigned bits = first + (at >> %d) * stride + (at & %u);\n", SWEEP_UNIT_BITS,
                (1U << SWEEP_UNIT_BITS) - 1);
    const char *type = type_name(call_argument_type(&writer.call, 0));
    if (writer.cuda) {
        text_puts(source, "    float x = __uint_as_float(bits);\n");
    } else {
        text_printf(source, "    %s%s x = as_%s%s(bits + (uint%s)(0", type, suffix(width), type,
                    suffix(width), suffix(width));
        for (unsigned lane = 1; lane < width; lane++) text_printf(source, ", %u", lane);
        text_puts(source, "));\n");
    }
    write_call(&writer, "    ", width);
    text_puts(source, "}\n");
}

struct builtin_call vector_call_lane(const struct vector_call *vector) {
    bool geometric = builtin_is_geometric(vector->builtin);
    struct builtin_call call = {
        .builtin = vector->builtin, .type = vector->type, .lanes = geometric ? vector->width : 1};
    for (unsigned i = 0; i < call_argument_count(&call); i++)
        call.arguments[i] = vector->arguments[i / call.lanes][vector->lane + i % call.lanes];
    return call;
}

struct vector_call vector_call_of(const struct builtin_call *call) {
    struct vector_call vector = {.builtin = call->builtin, .type = call->type, .width = call->lanes};
    for (unsigned i = 0; i < call_argument_count(call); i++)
        vector.arguments[i / call->lanes][i % call->lanes] = call->arguments[i];
    return vector;
}

void value_describe(enum math_type type, double value, struct text *out) {
    if (isnan(value))
        text_puts(out, "nan");
    else
        text_printf(out, type == MATH_I32 ? "%.0f" : "%a", value);
}

void call_describe(const struct builtin_call *call, struct text *out) {
    text_printf(out, "%s(", call->builtin->name);
    for (unsigned i = 0; i < call_argument_count(call); i++) {
        if (i) text_puts(out, ", ");
        if (call->lanes > 1 && i % call->lanes == 0) text_puts(out, "(");
        value_describe(call_argument_type(call, i), call_argument(call, i), out);
        if (call->lanes > 1 && (i + 1) % call->lanes == 0) text_puts(out, ")");
    }
    text_puts(out, ")");
}

static void add_array(struct call_trial *made, const void *contents, size_t size) {
    unsigned index = (unsigned)made->trial.memory_count++;
    made->memories[index] = (struct trial_memory){.size = size, .contents = contents};
    made->arguments[made->trial.argument_count++] =
        (struct trial_argument){.kind = TRIAL_MEMORY, .memory = index};
}

static void add_check(struct call_trial *made, const struct vector_call *vector,
                      const struct standard *standard, unsigned result) {
    struct builtin_call call = vector_call_lane(vector);
    enum math_type type = call_result_type(&call, result);
    bool stored = result == 1 && builtin_stores(call.builtin);
    unsigned lane = vector->lane + (stored ? 0 : result);
    struct text *label = &made->labels[result];
    call_describe(&call, label);
    if (stored) text_puts(label, ", stored value");
    if (vector->width > 1 && call.builtin->form != FORM_LENGTH && call.builtin->form != FORM_DISTANCE)
        text_printf(label, ", lane %u of %u", lane, vector->width);
    struct trial_check *check = &made->checks[made->trial.check_count++];
    *check = (struct trial_check){.label = text_string(label),
                                  .memory = builtin_parameter_count(call.builtin) + stored,
                                  .offset = lane * math_type_size(type),
                                  .number = type == MATH_I32 ? TRIAL_SIGNED : TRIAL_FLOATING,
                                  .size = (unsigned)math_type_size(type)};
    check->range_count = allowed_ranges(&call, standard, result, check->ranges);
}

void call_trial_make(struct call_trial *made, const struct vector_call *vector,
                     const struct standard *standard, const char *options) {
    enum trial_language language = standard->mode.cuda ? TRIAL_CUDA : TRIAL_OPENCL;
    *made = (struct call_trial){.trial = {.language = language,
                                          .units = &made->unit,
                                          .unit_count = 1,
                                          .kernel = MATH_KERNEL,
                                          .dimensions = 1,
                                          .global_size = {1},
                                          .memories = made->memories,
                                          .arguments = made->arguments,
                                          .checks = made->checks}};
    kernel_from_arrays(language, vector->builtin, vector->type, WIDTH_BIT(vector->width), &made->source);
    made->unit = (struct trial_unit){.source = text_string(&made->source), .options = options};

    struct builtin_call call = vector_call_lane(vector);
    for (unsigned i = 0; i < builtin_parameter_count(call.builtin); i++) {
        size_t size = math_type_size(call_argument_type(&call, i));
        for (size_t lane = 0; lane < vector->width; lane++)
            memcpy(made->inputs[i] + lane * size, &vector->arguments[i][lane], size);
        add_array(made, made->inputs[i], vector->width * size);
    }
    for (unsigned i = 0; i <= builtin_stores(call.builtin); i++)
        add_array(made, NULL, vector->width * math_type_size(call_result_type(&call, i)));
    for (unsigned i = 0; i < call_result_count(&call); i++) add_check(made, vector, standard, i);
}

void call_trial_free(struct call_trial *made) {
    text_free(&made->source);
    for (unsigned i = 0; i < CALL_MAX_RESULTS; i++) text_free(&made->labels[i]);
}
