#include "probe/images/cases.h"

#include "evidence/texel_judge.h"
#include "probe/images/source.h"
#include "probe/math/kernels.h"
#include "probe/random.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { MAX_RECIPES = 160, SAMPLED_POINTS = 512, READ_ONLY = 1 << 2, WRITE_ONLY = 1 << 1 };

const char *image_access_name(enum image_case_access access) {
    static const char *const names[] = {"read", "border", "layer", "filter", "write"};
    return names[access];
}

const char *colour_type_name(struct image_format format) {
    static const char *const names[] = {
        [COLOUR_FLOAT] = "float", [COLOUR_INT] = "int", [COLOUR_UINT] = "uint"};
    return names[format_class(format)];
}

struct recipes {
    bool cuda; /* it has no literal samplers, no CLK_ADDRESS_NONE and no integer coordinates */
    struct image_recipe items[MAX_RECIPES];
    unsigned count;
};

/* Every sampler that is defined for the format and belongs to the job's kind of access. */
static void add_samplers(struct recipes *recipes, const struct image_job *job, enum image_shape shape,
                         bool literal) {
    for (unsigned choice = 0; choice < 4 * (ADDRESS_MIRROR + 1); choice++) {
        struct sampler sampler = {.address = {choice / 4}, .normalised = choice & 1, .linear = choice & 2};
        bool guaranteed = sampler_is_guaranteed(&sampler);
        if (job->access == ACCESS_BORDER && sampler.address[0] != ADDRESS_BORDER) continue;
        if (recipes->cuda && (literal || sampler.address[0] == ADDRESS_NONE)) continue;
        if (guaranteed == (job->access == ACCESS_FILTER) ||
            (sampler.address[0] >= ADDRESS_REPEAT && !sampler.normalised) ||
            (sampler.linear && format_class(job->format) != COLOUR_FLOAT))
            continue;
        struct image_recipe recipe = {shape, READ_AT_FLOATS, sampler_to_bits(&sampler),
                                      .literal_sampler = literal};
        recipes->items[recipes->count++] = recipe;
        recipe.call = READ_AT_INTS;
        if (guaranteed && !literal && !recipes->cuda && job->access != ACCESS_LAYER)
            recipes->items[recipes->count++] = recipe;
    }
}

static bool is_format(struct image_format format, enum channel_order order, enum channel_type type) {
    return format.order == order && format.type == type;
}

unsigned image_job_shapes(const struct image_job *job, const struct device_facts *facts) {
    struct image_format format = job->format;
    unsigned readable = facts->readable[format.order][format.type];
    switch (job->access) {
    case ACCESS_READ: return readable;
    case ACCESS_WRITE: return facts->writable[format.order][format.type];
    /* Choosing a layer has nothing to do with the format, so one that every device has stands for all. */
    case ACCESS_LAYER:
        return is_format(format, ORDER_RGBA, CHANNEL_INT16) && facts->language == TRIAL_OPENCL
                   ? readable & (1U << IMAGE_1D_ARRAY | 1U << IMAGE_2D_ARRAY)
                   : 0;
    default: return readable & ~(1U << IMAGE_1D_BUFFER);
    }
}

static void list_recipes(const struct image_job *job, const struct device_facts *facts,
                         struct recipes *recipes) {
    /* The plainest shape is first, since the first fault found is the one reported. */
    static const enum image_shape in_order[] = {IMAGE_2D,       IMAGE_1D,       IMAGE_3D,
                                                IMAGE_2D_ARRAY, IMAGE_1D_ARRAY, IMAGE_1D_BUFFER};
    struct image_format format = job->format;
    unsigned shapes = image_job_shapes(job, facts);
    bool converts = job->access == ACCESS_READ || job->access == ACCESS_WRITE;
    enum image_call direct = job->access == ACCESS_WRITE ? WRITE_AT_INTS : READ_UNSAMPLED;
    for (size_t i = 0; i < COUNT_OF(in_order); i++) {
        if (!(shapes & 1U << in_order[i])) continue;
        if (converts)
            recipes->items[recipes->count++] = (struct image_recipe){.shape = in_order[i], .call = direct};
        if (job->access != ACCESS_WRITE && in_order[i] != IMAGE_1D_BUFFER)
            add_samplers(recipes, job, in_order[i], false);
    }
    if (!(shapes & 1U << IMAGE_2D)) return;
    /* Each literal sampler is another program to build, so one format that every device has stands for all.
     */
    if (job->access != ACCESS_WRITE && is_format(format, ORDER_RGBA, CHANNEL_UNORM8))
        add_samplers(recipes, job, IMAGE_2D, true);
    if (job->access == ACCESS_FILTER && is_format(format, ORDER_RGBA, CHANNEL_FLOAT))
        recipes->items[recipes->count++] = (struct image_recipe){
            IMAGE_2D, READ_AT_FLOATS, SAMPLER_LINEAR | 2 * ADDRESS_EDGE, .contents = CONTENTS_RAMP};
    bool has_16_bits = format_texel_size(format) ==
                       2 * (size_t)(format_is_packed(format) ? 1 : format_channel_count(format));
    for (unsigned tile = 0; converts && tile < (has_16_bits ? 65536U / MAX_POINTS : 1); tile++)
        recipes->items[recipes->count++] =
            (struct image_recipe){IMAGE_2D, direct, .contents = CONTENTS_TILE, .tile = tile};
}

static bool takes_halves(const struct image_job *job, const struct device_facts *facts) {
    struct image_format format = job->format;
    if (facts->language != TRIAL_OPENCL || !facts->fp_config[MATH_F16] ||
        format_class(format) != COLOUR_FLOAT || format.order == ORDER_DEPTH || format_is_srgb(format))
        return false;
    return job->access == ACCESS_WRITE || (job->access != ACCESS_FILTER && format.type != CHANNEL_FLOAT);
}

/* Each case again, with read_imageh or write_imageh. */
static void add_halves(struct recipes *recipes) {
    for (unsigned i = 0, count = recipes->count; i < count; i++) {
        struct image_recipe recipe = recipes->items[i];
        recipe.halves = true;
        if (!recipe.literal_sampler) recipes->items[recipes->count++] = recipe;
    }
}

static size_t texel_count(const struct image *image) {
    return image->size[0] * image->size[1] * image->size[2];
}

static float special_float(struct random *random) {
    static const float magnitudes[] = {0,     1,     0.5F,     2,        1e-40F,   FLT_MIN, FLT_MAX,
                                       65504, 65520, 0x1p-24F, 0x1p-15F, INFINITY, NAN};
    float magnitude = magnitudes[random_index(random, COUNT_OF(magnitudes))];
    return random_index(random, 2) ? magnitude : -magnitude;
}

/* Halfway between two codes, near there, special, or anywhere in and around the format's range. */
static float float_to_write(struct random *random, struct image_format format, unsigned component) {
    double scale = format_full_scale(format, component);
    unsigned choice = (unsigned)random_index(random, 8);
    if (choice == 0) return special_float(random);
    if (scale == 0) return (float)ldexp(random_between(random, -2, 2), (int)random_index(random, 44) - 26);
    double code = random_between(random, -1.1 * scale, 1.1 * scale);
    if (choice == 1) code = floor(code) + 0.5;
    if (choice == 2) code = floor(fabs(code) / 64) + random_between(random, 0.3, 0.7);
    return (float)((choice > 5 ? fabs(code) : code) / scale);
}

/* A device may flush a subnormal half before the write has seen it. */
static float as_normal_half(float value) {
    double half = round_to_type(MATH_F16, value, ROUND_NEAREST_EVEN);
    return is_subnormal(MATH_F16, half) ? 0 : (float)half;
}

static union colour colour_to_write(struct random *random, struct image_format format, bool halves) {
    union colour colour;
    for (unsigned i = 0; i < 4; i++) {
        unsigned bits = 1 + (unsigned)random_index(random, 32);
        uint32_t edge = (1U << (bits - 1)) - 1 + (uint32_t)random_index(random, 3);
        colour.u[i] = random_index(random, 4) ? (uint32_t)(random_bits(random) >> (64 - bits)) : edge;
        if (format_class(format) == COLOUR_INT && random_index(random, 2)) colour.u[i] = -colour.u[i];
        if (format_class(format) == COLOUR_FLOAT) colour.f[i] = float_to_write(random, format, i);
        if (halves) colour.f[i] = as_normal_half(colour.f[i]);
    }
    return colour;
}

static void fill_texel(struct image_case *made, struct random *random, size_t index) {
    struct image_format format = made->job.format;
    size_t size = format_texel_size(format);
    size_t channel_size = format_is_packed(format) ? size : size / format_channel_count(format);
    unsigned char *texel = made->texels + index * size;
    bool is_tile = made->recipe.contents == CONTENTS_TILE;
    for (size_t offset = 0; offset < size; offset += channel_size) {
        uint64_t bits = random_bits(random);
        if (is_tile && channel_size < 4)
            bits = (size_t)made->recipe.tile * MAX_POINTS + index + 12347 * offset;
        if (is_tile && format.type == CHANNEL_FLOAT && index % 4 == 0)
            bits = math_bits(MATH_F32, special_float(random));
        memcpy(texel + offset, &bits, channel_size);
    }
    if (is_tile || (format.type != CHANNEL_HALF && format.type != CHANNEL_FLOAT)) return;
    /* Filtering is undefined over infinities and NaN. */
    union colour colour;
    for (unsigned i = 0; i < 4; i++)
        colour.f[i] = made->recipe.contents == CONTENTS_RAMP ? (float)(index % 2)
                                                             : (float)random_between(random, -1, 1);
    format_encode(format, &colour, texel);
}

/* In texels. A read outside the image is undefined with CLK_ADDRESS_NONE, even for one linear tap. */
static double position(struct random *random, const struct image_case *made, double size) {
    const struct sampler *sampler = &made->sampler;
    static const double fractions[] = {0, 0x1p-20, 0.25, 0.5 - 0x1p-20, 0.5, 0.75, 1 - 0x1p-20};
    if (sampler->address[0] == ADDRESS_NONE && !sampler_is_guaranteed(sampler))
        return random_between(random, 0.6, size - 0.6);
    bool stays_inside = sampler->address[0] == ADDRESS_NONE ||
                        (sampler->address[0] == ADDRESS_BORDER &&
                         (made->job.access == ACCESS_READ || made->job.access == ACCESS_LAYER));
    double reach = stays_inside ? 0 : 2;
    if (reach > 0 && random_index(random, 4) == 0) reach = 3 * size;
    double texel = floor(random_between(random, -reach, size + reach));
    /* An open sampler may put a texel's very edge on either side. */
    bool on_edges = !sampler->normalised && random_index(random, 2);
    if (on_edges && texel < 8) return texel + fractions[random_index(random, COUNT_OF(fractions))];
    return texel + random_between(random, 0x1p-10, 1 - 0x1p-10);
}

static void choose_sampled_point(struct image_case *made, struct random *random, union colour *point) {
    unsigned dimensions = image_dimensions(made->image.shape);
    for (unsigned axis = 0; axis < dimensions; axis++) {
        double size = (double)made->image.size[axis];
        point->f[axis] = (float)(position(random, made, size) / (made->sampler.normalised ? size : 1));
    }
    if (made->job.access == ACCESS_BORDER) {
        unsigned axis = (unsigned)random_index(random, dimensions);
        float size = (float)made->image.size[axis];
        if (point->f[axis] >= 0 && point->f[axis] < size)
            point->f[axis] += random_index(random, 2) ? size : -size;
    }
    if (image_is_array(made->image.shape)) {
        double layer = (double)random_index(random, made->image.size[dimensions] + 4) - 2;
        point->f[dimensions] =
            (float)(layer + (made->job.access == ACCESS_LAYER ? 0.5 : random_between(random, -0.49, 0.49)));
    }
    for (unsigned axis = 0; made->recipe.call == READ_AT_INTS && axis < 3; axis++)
        point->i[axis] = (int32_t)floorf(point->f[axis]);
}

static void choose_points(struct image_case *made, struct random *random) {
    const size_t *size = made->image.size;
    bool sampled = made->recipe.call == READ_AT_INTS || made->recipe.call == READ_AT_FLOATS;
    bool ramp = made->recipe.contents == CONTENTS_RAMP;
    made->point_count = sampled ? SAMPLED_POINTS : texel_count(&made->image);
    if (ramp) made->point_count = MAX_POINTS;
    for (size_t i = 0; i < made->point_count; i++) {
        union colour *point = &made->points[i];
        if (ramp)
            *point = (union colour){.f = {0.5F + (float)random_index(random, 1 << 23) * 0x1p-23F, 0.5F}};
        else if (sampled)
            choose_sampled_point(made, random, point);
        else
            *point = (union colour){.u = {i % size[0], i / size[0] % size[1], i / size[0] / size[1]}};
        if (made->recipe.call == WRITE_AT_INTS)
            made->colours[i] = colour_to_write(random, made->job.format, made->recipe.halves);
    }
}

static void make_trial(struct image_case *made, const struct device_facts *facts) {
    bool writes = made->recipe.call == WRITE_AT_INTS;
    size_t list_size = made->point_count * sizeof(union colour);
    image_source_write(made, facts->language, &made->source);
    made->unit =
        (struct trial_unit){.source = text_string(&made->source),
                            .options = made->job.format.order == ORDER_DEPTH ? facts->newest_language : ""};
    made->memories[MEMORY_IMAGE] = (struct trial_memory){.kind = TRIAL_IMAGE,
                                                         .access = writes ? WRITE_ONLY : READ_ONLY,
                                                         .size = image_byte_count(&made->image),
                                                         .contents = made->texels,
                                                         .output = writes ? made->written : NULL,
                                                         .shape = made->image.shape,
                                                         .format = made->job.format};
    memcpy(made->memories[MEMORY_IMAGE].extent, made->image.size, sizeof made->image.size);
    made->memories[MEMORY_POINTS] = (struct trial_memory){.size = list_size, .contents = made->points};
    made->memories[MEMORY_COLOURS] = (struct trial_memory){.size = list_size,
                                                           .contents = writes ? made->colours : NULL,
                                                           .output = writes ? NULL : made->colours};
    for (unsigned i = 0; i < COUNT_OF(made->memories); i++)
        made->arguments[i] = (struct trial_argument){.kind = TRIAL_MEMORY, .memory = i};
    made->arguments[3] = (struct trial_argument){.kind = TRIAL_SAMPLER, .sampler = made->recipe.sampler};
    made->trial =
        (struct trial){.language = facts->language,
                       .units = &made->unit,
                       .unit_count = 1,
                       .kernel = MATH_KERNEL,
                       .dimensions = 1,
                       .global_size = {made->point_count},
                       .local_size = {1},
                       .memories = made->memories,
                       .memory_count = COUNT_OF(made->memories),
                       .arguments = made->arguments,
                       .argument_count = made->recipe.sampler && !made->recipe.literal_sampler ? 4 : 3};
}

struct image_case *image_case_new(const struct image_job *job, const struct device_facts *facts,
                                  unsigned number) {
    static const size_t sizes[][3] = {
        [IMAGE_1D] = {13, 1, 1}, [IMAGE_1D_BUFFER] = {61, 1, 1}, [IMAGE_1D_ARRAY] = {13, 5, 1},
        [IMAGE_2D] = {7, 5, 1},  [IMAGE_2D_ARRAY] = {7, 5, 3},   [IMAGE_3D] = {7, 5, 3}};
    static const size_t tile_size[3] = {TILE_SIDE, TILE_SIDE, 1};
    struct recipes recipes = {.cuda = facts->language == TRIAL_CUDA};
    list_recipes(job, facts, &recipes);
    if (takes_halves(job, facts)) add_halves(&recipes);
    struct image_case *made = number < recipes.count ? calloc(1, sizeof *made) : NULL;
    if (!made) return NULL;
    made->job = *job;
    made->recipe = recipes.items[number];
    made->precision =
        (struct read_precision){made->recipe.halves ? MATH_F16 : MATH_F32, facts->embedded_profile};
    made->sampler = sampler_from_bits(made->recipe.sampler);
    const size_t *size = made->recipe.contents == CONTENTS_TILE ? tile_size : sizes[made->recipe.shape];
    made->image = image_packed(made->texels, made->recipe.shape, job->format, size);

    struct random random = {
        .seed = ((uint64_t)number * ORDER_COUNT + job->format.order) * CHANNEL_TYPE_COUNT + job->format.type};
    for (size_t i = 0; job->access != ACCESS_WRITE && i < texel_count(&made->image); i++)
        fill_texel(made, &random, i);
    choose_points(made, &random);
    make_trial(made, facts);
    return made;
}

void image_case_free(struct image_case *made) {
    if (made) text_free(&made->source);
    free(made);
}

void image_case_sample(const struct image_case *made, const struct filter_model *model, size_t point,
                       struct sample *sample) {
    if (made->recipe.call == READ_AT_FLOATS) {
        sample_image(model, &made->image, &made->sampler, made->points[point].f, sample);
        return;
    }
    sample_locate_texel(&made->image, &made->sampler, made->points[point].i, sample);
    sample_fetch(&made->image, sample);
    sample->result = tap_colour(&made->image, &made->sampler, &sample->taps[0]);
}
