#include "compare/watch/call.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

static void append_math_options(const char *options, struct text *out) {
    static const char blanks[] = " \t\r\n";
    for (const char *at = options; at && *at; at += strspn(at, blanks)) {
        int length = (int)strcspn(at, blanks);
        if (string_starts_with(at, "-cl-")) text_printf(out, "%.*s ", length, at);
        at += length;
    }
}

void record_math_options(const struct record *record, struct text *out) {
    for (size_t i = 0; i < record->program.units.count; i++)
        append_math_options(record->program.units.items[i].options, out);
    append_math_options(record->program.link_options, out);
}

/* A module says of each instruction what build options say of a whole source. */
static void append_module_options(const struct owned_bytes *module, struct text *out) {
    enum {
        HEADER_WORDS = 5,
        OP_TYPE_VOID = 19,
        OP_DECORATE = 71,
        FAST_MATH_MODE = 40,
        MAX_ERROR_INTEL = 6170
    };
    enum { FINITE = 3, NO_SIGNED_ZEROS = 4, RECIPROCAL = 8, FAST = 0x10, REASSOCIATE = 0x20000 };
    uint32_t flags = 0, words[4];
    for (size_t at = HEADER_WORDS * sizeof *words; at + sizeof words <= module->size;
         at += (words[0] >> 16) * sizeof *words) {
        memcpy(words, module->data + at, sizeof words);
        uint16_t operation = (uint16_t)words[0];
        if (operation == OP_TYPE_VOID || !(words[0] >> 16)) break; /* decorations come before types */
        if (operation == OP_DECORATE && words[2] == FAST_MATH_MODE) flags |= words[3];
        if (operation == OP_DECORATE && words[2] == MAX_ERROR_INTEL) flags |= RECIPROCAL;
    }
    if (flags & (FINITE | FAST)) text_puts(out, "-cl-finite-math-only ");
    if (flags & NO_SIGNED_ZEROS) text_puts(out, "-cl-no-signed-zeros ");
    if (flags & (RECIPROCAL | FAST | REASSOCIATE)) text_puts(out, "-cl-unsafe-math-optimizations ");
}

struct math_mode record_math_mode(const struct record *record, enum math_type type) {
    const struct recorded_device *device = &record->device;
    uint64_t config = device->float_config;
    if (type == MATH_F16) config = device->half_config;
    if (type == MATH_F64) config = device->double_config;
    struct text options = {0};
    record_math_options(record, &options);
    for (size_t i = 0; i < record->program.units.count; i++)
        if (record->program.units.items[i].is_spirv)
            append_module_options(&record->program.units.items[i].text, &options);
    struct math_mode mode = math_mode_opencl(type, config, device->embedded, text_string(&options));
    text_free(&options);
    return mode;
}

static bool is_named(const struct call_signature *signature, const char *name) {
    return strcmp(signature->name, name) == 0;
}

static enum call_class class_of(const struct call_signature *signature, const struct call_rules *rules) {
    switch (signature->role) {
    case CALL_IMAGE_READ: return CLASS_READ;
    case CALL_IMAGE_WRITE: return CLASS_WRITE;
    case CALL_STORE: return CLASS_STORE;
    case CALL_ATOMIC: return CLASS_ATOMIC;
    case CALL_USE: return CLASS_USE;
    case CALL_CONTEXT: return CLASS_CONTEXT;
    default: break;
    }
    if (!rules->builtin) return CLASS_EXACT;
    if (rules->builtin->formula == FORMULA_mad) return CLASS_FUSABLE;
    if (is_named(signature, "multiply")) return CLASS_PRODUCT;
    if (is_named(signature, "add") || is_named(signature, "subtract")) return CLASS_SUM;
    /* Relaxed math can lift every limit, but no driver then rounds `floor` differently. */
    struct bound strict = builtin_bound(rules->builtin, rules->type, &(struct math_mode){0});
    return (rules->builtin->divide_sqrt ? rules->standard.bound : strict).kind == BOUND_ROUNDED
               ? CLASS_EXACT
               : CLASS_INEXACT;
}

struct named_kind {
    const char *pattern;
    unsigned kind;
};

/* Each table ends with a pattern that matches all. */
static unsigned kind_named(const struct named_kind *table, const char *name) {
    while (fnmatch(table->pattern, name, FNM_EXTMATCH) != 0) table++;
    return table->kind;
}

static void classify_by_name(const struct call_signature *signature, struct call_rules *rules) {
    static const struct named_kind uses[] = {
        {"@(convert|vstore)*", USE_CONVERSION},
        {"@(share|select|shuffle*|vload*|isnan|isinf|isfinite|is*ordered)", USE_MOVE},
        {"@(compare|signbit|is*)", USE_COMPARISON},
        {"*", USE_OF_BITS}};
    static const struct named_kind roundings[] = {
        {"*_rte", ROUND_NEAREST_EVEN}, {"*_rtp", ROUND_UP}, {"*_rtn", ROUND_DOWN}, {"*", ROUND_TOWARD_ZERO}};
    static const struct named_kind atomics[] = {{"*_@(add|sub|inc|dec)?(_explicit)", ATOMIC_SUM},
                                                {"*_min?(_explicit)", ATOMIC_MIN},
                                                {"*_max?(_explicit)", ATOMIC_MAX},
                                                {"*_and?(_explicit)", ATOMIC_AND},
                                                {"*_or?(_explicit)", ATOMIC_OR},
                                                {"*_xor?(_explicit)", ATOMIC_XOR},
                                                {"@(*_xchg|atomic_exchange*)", ATOMIC_EXCHANGE},
                                                {"*", ATOMIC_OTHER}};
    static const struct named_kind contexts[] = {
        {"get_@(sub_group_@(size|id|local_id|??_mask)|max_sub_group_size|?(enqueued_)num_sub_groups)",
         CONTEXT_GROUP},
        {"@(sub|work)_group_@(reduce|scan_??clusive)_add", CONTEXT_SUM},
        {"@(sub|work)_group_@(reduce|scan_??clusive)_m@(in|ax)", CONTEXT_EXTREME},
        {"@(sub|work)_group_result", CONTEXT_RESULT},
        {"@(@(sub|work)_group_@(all|any|broadcast)|?(intel_)sub_group_shuffle*|sub_group_barrier)",
         CONTEXT_EXCHANGE},
        {"@(*sub_group*|get_image_channel_*)", CONTEXT_DRIVER},
        {"@(barrier|work_group_barrier|wait_group_events)", CONTEXT_BARRIER},
        {"get_@(global_*|work_dim|image_*)", CONTEXT_FIXED},
        {"@(get_@(local_*|enqueued_local_size|group_id|num_groups)|async_*)", CONTEXT_GROUP},
        {"share", CONTEXT_COPY},
        {"atom*", CONTEXT_ORDER},
        {"*", CONTEXT_DRIVER}};
    rules->use = kind_named(uses, signature->name);
    rules->rounding = kind_named(roundings, signature->name);
    rules->context = kind_named(contexts, signature->name);
    rules->is_of_sub_group = strstr(signature->name, "sub_group");
    rules->is_collective = fnmatch("?(intel_)@(sub|work)_group_*", signature->name, FNM_EXTMATCH) == 0;
    rules->atomic = kind_named(atomics, signature->name);
    /* Sums of floats do not commute. */
    if (rules->type && rules->atomic < ATOMIC_EXCHANGE) rules->atomic = ATOMIC_OTHER;
}

struct call_rules call_rules_for(const struct call_signature *signature, const struct record *record) {
    struct call_rules rules = {.type = scalar_floating_type(signature->parameters[0].scalar)};
    const struct builtin *builtin = rules.type ? builtin_find(signature->name) : NULL;
    if (!rules.type) rules.type = scalar_floating_type(signature->result.scalar);
    if (rules.type) rules.standard.mode = record_math_mode(record, rules.type);
    /* Rows with an expression stand for operators and for compositions, never for a function of that name. */
    if (builtin && (signature->role == CALL_OPERATOR || !builtin->expression)) {
        struct standard standard = standard_for(builtin, rules.type, &rules.standard.mode);
        if (standard.bound.kind != BOUND_ABSENT) rules.builtin = builtin, rules.standard = standard;
    }
    rules.class = class_of(signature, &rules);
    rules.is_demoted = rules.type == MATH_F64 && !record->device.double_config;
    classify_by_name(signature, &rules);
    return rules;
}

enum scalar result_scalar(const struct call_signature *signature, unsigned result) {
    return result < signature->result.lanes ? signature->result.scalar : signature->stored.scalar;
}

unsigned call_part_count(const struct kernel_call *call, const struct call_rules *rules) {
    return builtin_is_geometric(rules->builtin) ? 1 : call->signature->result.lanes;
}

struct builtin_call call_part(const struct kernel_call *call, const struct call_rules *rules, unsigned part) {
    const struct value_type *parameters = call->signature->parameters;
    struct builtin_call scalar = {.builtin = rules->builtin, .type = rules->type, .lanes = 1};
    if (builtin_is_geometric(rules->builtin)) {
        scalar.lanes = parameters[0].lanes;
        memcpy(scalar.arguments, call->arguments, signature_arguments(call->signature) * sizeof(uint64_t));
        return scalar;
    }
    const uint64_t *lanes = call->arguments;
    for (unsigned i = 0; i < CALL_PARAMETERS && parameters[i].lanes; lanes += parameters[i++].lanes)
        scalar.arguments[i] = lanes[parameters[i].lanes > 1 ? part : 0];
    return scalar;
}

unsigned call_part_result(const struct kernel_call *call, unsigned part, unsigned result_of_part,
                          const struct call_rules *rules) {
    return builtin_is_geometric(rules->builtin) ? result_of_part
                                                : part + result_of_part * call->signature->result.lanes;
}

static bool conversion_is_open(const struct call_signature *signature, long double value) {
    enum scalar to = signature->result.scalar;
    if (scalar_is_floating(to) || strstr(signature->name, "_sat")) return false;
    if (!scalar_is_floating(signature->parameters[0].scalar) && !scalar_is_signed(to)) return false;
    if (strstr(signature->name, "_rte")) value = nearbyintl(value);
    if (strstr(signature->name, "_rtp")) value = ceill(value);
    if (strstr(signature->name, "_rtn")) value = floorl(value);
    value = truncl(value);
    return !(value >= scalar_value(to, scalar_extreme(to, false)) &&
             value <= scalar_value(to, scalar_extreme(to, true)));
}

static bool operand_is_open(const struct kernel_call *call, const struct call_rules *rules, unsigned index,
                            uint64_t bits) {
    const struct call_signature *signature = call->signature;
    enum scalar scalar = signature->parameters[index].scalar;
    long double value = scalar_value(scalar, bits);
    if (index < 2 && (is_named(signature, "mul24") || is_named(signature, "mad24")))
        return value < -0x1p23 || value >= (scalar_is_signed(scalar) ? 0x1p23 : 0x1p24);
    if (string_starts_with(signature->name, "convert_") && conversion_is_open(signature, value)) return true;
    if (!scalar_is_floating(scalar) || signature->role == CALL_HALF_LOAD) return false;
    const struct math_mode *mode = &rules->standard.mode;
    return ((mode->finite_only || mode->unsafe) && !isfinite(value)) ||
           (mode->no_signed_zeros && value == 0) ||
           (mode->flushes && is_subnormal(scalar_floating_type(scalar), value));
}

bool call_lane_is_open(const struct kernel_call *call, const struct call_rules *rules, unsigned lane) {
    const struct value_type *parameters = call->signature->parameters;
    const uint64_t *lanes = call->arguments;
    for (unsigned i = 0; i < CALL_PARAMETERS && parameters[i].lanes; lanes += parameters[i++].lanes)
        if (operand_is_open(call, rules, i, lanes[lane < parameters[i].lanes ? lane : 0])) return true;
    return false;
}

bool read_has_sampler(const struct call_signature *signature) {
    return signature->parameters[1].scalar == SCALAR_SAMPLER;
}

struct sampler read_sampler(const struct kernel_call *read) {
    return sampler_from_bits(read_has_sampler(read->signature) ? (uint32_t)read->arguments[1]
                                                               : SAMPLER_NEAREST);
}

void read_trace(const struct kernel_call *read, const struct filter_model *model, float nudge,
                struct sample *sample) {
    unsigned place = read_has_sampler(read->signature) ? 2 : 1;
    struct value_type type = read->signature->parameters[place];
    struct sampler sampler = read_sampler(read);
    float real[3] = {0};
    int32_t whole[3] = {0};
    for (unsigned axis = 0; axis < image_axes(read->image->shape) && axis < type.lanes; axis++) {
        whole[axis] = (int32_t)read->arguments[place + axis];
        memcpy(&real[axis], &whole[axis], sizeof(float));
        if (nudge != 0 && axis < image_dimensions(read->image->shape))
            real[axis] += fmaxf(fabsf(real[axis]), 0.5F) * nudge;
    }
    if (type.scalar == SCALAR_FLOAT)
        sample_locate(model, read->image, &sampler, real, sample);
    else
        sample_locate_texel(read->image, &sampler, whole, sample);
    sample_fetch(read->image, sample);
    sample_blend(model, read->image, &sampler, sample);
}

void call_print(const struct kernel_call *call, struct text *out) {
    const struct call_signature *signature = call->signature;
    bool is_division = signature->role == CALL_OPERATOR;
    if (!is_division) text_printf(out, "%s(", signature->name);
    const uint64_t *lanes = call->arguments;
    for (unsigned i = 0; i < CALL_PARAMETERS && signature->parameters[i].lanes;
         lanes += signature->parameters[i++].lanes) {
        if (i) text_puts(out, is_division ? " / " : ", ");
        if (signature->parameters[i].scalar > SCALAR_DOUBLE)
            text_puts(out, scalar_name(signature->parameters[i].scalar));
        else
            value_print(out, signature->parameters[i], lanes);
    }
    if (!is_division) text_puts(out, signature->stored.lanes ? ", &stored)" : ")");
}
