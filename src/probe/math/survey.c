#include "probe/math/survey.h"

#include "probe/math/estimate.h"
#include "probe/math/inputs.h"

#include <math.h>
#include <string.h>

/* A launch has whole groups at every width. */
enum {
    GROUP_SIZE = 64,
    GRANULE = 3 * MAX_WIDTH * GROUP_SIZE,
    BATCH = 8 * GRANULE,
    ARRAY_BYTES = BATCH * 4 * 8
};
enum { SEARCH_ROUNDS = 6, SEARCH_CENTRES = 12, STEPS_PER_BATCH = MAX_WIDTH + 1 };

struct candidate {
    double score;
    struct builtin_call call;
};

struct survey {
    struct runner *runner;
    const struct math_job *job;
    struct math_tally *tally;
    struct standard standard;
    unsigned widths; /* those in the kernel */
    struct text source;
    struct inputs inputs;
    bool estimates;
    unsigned batch_number;
    struct candidate candidates[BIN_COUNT]; /* the worst in each bin */

    /* The batch in hand. */
    size_t first, count, padded;
    unsigned char arguments[MAX_PARAMETERS][ARRAY_BYTES], outputs[2][ARRAY_BYTES];
    long double exact[BATCH][CALL_MAX_RESULTS];
    uint64_t first_results[BATCH][CALL_MAX_RESULTS];
    bool first_violates[BATCH], failed[BATCH];

    struct trial trial;
    struct trial_unit unit;
    struct trial_memory memories[MAX_PARAMETERS + 2];
    struct trial_argument parameters[MAX_PARAMETERS + 3];
    int32_t width;
};

static size_t argument_size(const struct builtin_call *shape, unsigned parameter) {
    return math_type_size(call_argument_type(shape, parameter * shape->lanes));
}

static uint64_t load(const unsigned char *array, size_t index, size_t size) {
    uint64_t bits = 0;
    memcpy(&bits, array + index * size, size);
    return bits;
}

/* The padding repeats the batch's points. */
static void pack_batch(struct survey *survey, size_t first) {
    const struct builtin_call *shape = &survey->inputs.shape;
    size_t left = inputs_count(&survey->inputs) - first;
    survey->first = first;
    survey->count = left < BATCH ? left : BATCH;
    survey->padded = (survey->count + GRANULE - 1) / GRANULE * GRANULE;
    unsigned arguments = call_argument_count(shape);
    for (unsigned i = 0; i < arguments; i++) {
        size_t size = argument_size(shape, i / shape->lanes);
        unsigned char *array = survey->arguments[i / shape->lanes] + i % shape->lanes * size;
        for (size_t point = 0; point < survey->padded; point++)
            memcpy(array + point * shape->lanes * size,
                   &survey->inputs.words.items[(first + point % survey->count) * arguments + i], size);
    }
}

static void add_array(struct survey *survey, struct trial_memory memory) {
    unsigned index = (unsigned)survey->trial.memory_count++;
    survey->memories[index] = memory;
    survey->parameters[survey->trial.argument_count++] =
        (struct trial_argument){.kind = TRIAL_MEMORY, .memory = index};
}

static void prepare_trial(struct survey *survey, unsigned width) {
    const struct builtin_call *shape = &survey->inputs.shape;
    bool stores = builtin_stores(shape->builtin);
    survey->unit =
        (struct trial_unit){.source = text_string(&survey->source), .options = survey->job->options};
    survey->trial = (struct trial){.language = survey->standard.mode.cuda ? TRIAL_CUDA : TRIAL_OPENCL,
                                   .units = &survey->unit,
                                   .unit_count = 1,
                                   .kernel = MATH_KERNEL,
                                   .dimensions = 1,
                                   .global_size = {survey->padded * shape->lanes / width},
                                   .local_size = {GROUP_SIZE},
                                   .memories = survey->memories,
                                   .arguments = survey->parameters};
    for (unsigned i = 0; i < builtin_parameter_count(shape->builtin); i++)
        add_array(survey,
                  (struct trial_memory){.size = survey->padded * shape->lanes * argument_size(shape, i),
                                        .contents = survey->arguments[i]});
    for (unsigned i = 0; i <= stores; i++) {
        size_t each = math_type_size(call_result_type(shape, i)) * (stores ? 1 : call_result_count(shape));
        add_array(survey, (struct trial_memory){.size = survey->padded * each, .output = survey->outputs[i]});
    }
    survey->width = (int32_t)width;
    if (survey->widths != WIDTH_BIT(width))
        survey->parameters[survey->trial.argument_count++] = (struct trial_argument){
            .kind = TRIAL_VALUE, .value = &survey->width, .size = sizeof survey->width};
}

static void estimate_granule(struct survey *survey, size_t start) {
    const struct builtin_call *shape = &survey->inputs.shape;
    uint32_t operands[2][GRANULE] = {0};
    double values[GRANULE];
    for (unsigned i = 0; i < call_argument_count(shape); i++) {
        enum math_type type = call_argument_type(shape, i);
        for (size_t n = 0; n < GRANULE; n++) {
            uint64_t bits = load(survey->arguments[i], start + n, math_type_size(type));
            operands[i][n] =
                (uint32_t)(type == MATH_F16 ? math_bits(MATH_F32, math_value(type, bits)) : bits);
        }
    }
    for (unsigned result = 0; result < call_result_count(shape); result++) {
        estimate_many(shape, result, operands[0], operands[1], GRANULE, values);
        for (size_t n = 0; n < GRANULE; n++) survey->exact[start + n][result] = values[n];
    }
}

static void find_values(struct survey *survey) {
    for (size_t start = 0; survey->estimates && start < survey->padded; start += GRANULE)
        estimate_granule(survey, start);
    for (size_t point = 0; !survey->estimates && point < survey->count; point++) {
        struct builtin_call call = inputs_call(&survey->inputs, survey->first + point);
        call_exact_values(&call, survey->exact[point]);
    }
}

static void offer_witness(const struct survey *survey, struct witness *worst, size_t point, double error,
                          const uint64_t results[CALL_MAX_RESULTS]) {
    const struct builtin_call *shape = &survey->inputs.shape;
    unsigned width = (unsigned)survey->width;
    size_t element = point * shape->lanes;
    struct witness witness = {
        true, error, {shape->builtin, shape->type, width, (unsigned)(element % width), {{0}}}, {0}};
    for (unsigned i = 0; i < builtin_parameter_count(shape->builtin); i++)
        for (unsigned lane = 0; lane < width; lane++)
            witness.call.arguments[i][lane] =
                load(survey->arguments[i], element - witness.call.lane + lane, argument_size(shape, i));
    memcpy(witness.results, results, sizeof witness.results);
    witness_offer(worst, &witness);
}

static void judge_point(struct survey *survey, size_t point, const uint64_t results[CALL_MAX_RESULTS],
                        bool is_first) {
    struct builtin_call call = inputs_call(&survey->inputs, survey->first + point);
    struct judgement judgement = (survey->estimates ? judge_estimated : judge_against)(
        &call, &survey->standard, results, survey->exact[point]);
    bool violates = judgement.verdict == RESULT_VIOLATES;
    if (is_first) {
        tally_count(survey->tally, &judgement);
        memcpy(survey->first_results[point], results, sizeof survey->first_results[point]);
        survey->first_violates[point] = violates;
        survey->failed[point] = false;
    }
    if (violates && !survey->failed[point]) tally_fail(survey->tally, &call);
    survey->failed[point] |= violates;

    unsigned bin = bin_of_call(&call);
    struct witness *worst = tally_measure(survey->tally, bin, (unsigned)survey->width, &judgement);
    if (worst) offer_witness(survey, worst, point, judgement.error, results);
    double score = judgement.error / (isfinite(judgement.limit) ? fmax(judgement.limit, 0.5) : 0x1p40);
    if (score > survey->candidates[bin].score) survey->candidates[bin] = (struct candidate){score, call};
}

/* Most wider answers repeat the narrowest one, and need no second judging. */
static void judge_outputs(struct survey *survey, bool is_first) {
    const struct builtin_call *shape = &survey->inputs.shape;
    bool stores = builtin_stores(shape->builtin);
    unsigned count = call_result_count(shape);
    const size_t sizes[] = {math_type_size(call_result_type(shape, 0)),
                            math_type_size(call_result_type(shape, 1))};
    for (size_t point = 0; point < survey->count; point++) {
        uint64_t results[CALL_MAX_RESULTS] = {0};
        for (unsigned i = 0; i < count; i++)
            results[i] = stores ? load(survey->outputs[i], point, sizes[i > 0])
                                : load(survey->outputs[0], point * count + i, sizes[0]);
        if (is_first || memcmp(results, survey->first_results[point], sizeof results) != 0)
            judge_point(survey, point, results, is_first);
        else if (survey->first_violates[point])
            survey->tally->failing_widths |= WIDTH_BIT(survey->width);
    }
}

static bool examine_inputs(struct survey *survey, unsigned widths) {
    struct runner *runner = survey->runner;
    if (survey->inputs.failed || survey->source.failed) return runner_fail(runner, "out of memory");
    for (size_t first = 0; first < inputs_count(&survey->inputs); first += BATCH, survey->batch_number++) {
        pack_batch(survey, first);
        find_values(survey);
        for (unsigned width = 1; width <= MAX_WIDTH; width++) {
            if (!(widths & WIDTH_BIT(width))) continue;
            prepare_trial(survey, width);
            runner->heartbeat->step = survey->batch_number * STEPS_PER_BATCH + width;
            if (!runner->calls->run(runner, &survey->trial)) return false;
            judge_outputs(survey, width == narrowest_width(widths));
        }
    }
    return true;
}

/* Replaces the inputs by points around the worst so far, closer with each round. */
static void aim_search(struct survey *survey, unsigned round, unsigned count) {
    unsigned precision = (unsigned)float_format_of(survey->job->type)->precision;
    unsigned reach = precision - 2 - round * precision / (2 * SEARCH_ROUNDS);
    bool taken[BIN_COUNT] = {0};
    survey->inputs.words.count = 0;
    for (unsigned n = 0; n < SEARCH_CENTRES; n++) {
        unsigned best = BIN_COUNT;
        for (unsigned bin = 0; bin < BIN_COUNT; bin++)
            if (!taken[bin] &&
                survey->candidates[bin].score > (best < BIN_COUNT ? survey->candidates[best].score : 0))
                best = bin;
        if (best == BIN_COUNT) return;
        taken[best] = true;
        inputs_add_around(&survey->inputs, &survey->candidates[best].call, n < 2 ? 3 * count : count, reach);
    }
}

/* Returns whether the inputs are dense, which only a quick reference allows. */
static bool choose_inputs(struct survey *survey, unsigned lanes) {
    const struct math_job *job = survey->job;
    struct builtin_call shape = {.builtin = job->builtin, .type = job->type, .lanes = lanes};
    survey->estimates = can_estimate(&shape);
    bool dense = survey->estimates && job->widths == builtin_widths(job->builtin, survey->trial.language);
    ARRAY_FREE(survey->inputs.words);
    inputs_choose(&survey->inputs, &shape, dense);
    return dense;
}

static bool examine(struct survey *survey, unsigned lanes, unsigned widths) {
    bool dense = choose_inputs(survey, lanes);
    memset(survey->candidates, 0, sizeof survey->candidates);
    survey->batch_number = 0;
    if (!examine_inputs(survey, widths)) return false;
    for (unsigned round = 0; !survey->inputs.complete && round < SEARCH_ROUNDS; round++) {
        aim_search(survey, round, dense ? 768 : 96);
        if (!examine_inputs(survey, widths)) return false;
    }
    return true;
}

static struct survey *survey_new(const struct math_job *job, const struct device_facts *facts,
                                 unsigned widths) {
    struct survey *survey = calloc(1, sizeof *survey);
    if (!survey) return NULL;
    survey->job = job;
    survey->standard = job_standard(job, facts);
    survey->widths = widths;
    survey->trial.language = facts->language;
    kernel_from_arrays(facts->language, job->builtin, job->type, widths, &survey->source);
    return survey;
}

static void survey_free(struct survey *survey) {
    ARRAY_FREE(survey->inputs.words);
    text_free(&survey->source);
    free(survey);
}

static bool survey_widths(struct runner *runner, const struct math_job *job, unsigned widths,
                          struct math_tally *tally) {
    struct survey *survey = survey_new(job, &runner->facts, widths);
    if (!survey) return runner_fail(runner, "out of memory");
    survey->runner = runner;
    survey->tally = tally;
    bool geometric = builtin_is_geometric(job->builtin);
    bool good = geometric || examine(survey, 1, widths);
    for (unsigned lanes = 1; good && geometric && lanes <= CALL_MAX_RESULTS; lanes++)
        if (widths & WIDTH_BIT(lanes)) good = examine(survey, lanes, WIDTH_BIT(lanes));
    survey_free(survey);
    return good;
}

bool survey_run(struct runner *runner, const struct math_job *job, struct math_tally *tally) {
    if (survey_widths(runner, job, job->widths, tally)) return true;
    unsigned narrowest = WIDTH_BIT(narrowest_width(job->widths));
    if (runner->heartbeat->stage != STAGE_BUILDING || job->widths == narrowest) return false;

    /* One overload that does not build should not hide the scalar's errors. */
    struct text refusal = runner->error;
    runner->error = (struct text){0};
    survey_widths(runner, job, narrowest, tally);
    text_free(&runner->error);
    runner->error = refusal;
    runner->heartbeat->step = 0;
    runner_enter(runner, STAGE_BUILDING);
    return false;
}

bool survey_replay(const struct math_job *job, const struct device_facts *facts, unsigned step,
                   bool (*use)(void *context, const struct trial *trial), void *context) {
    struct survey *survey = survey_new(job, facts, job->widths);
    if (!survey) return false;
    unsigned width = step % STEPS_PER_BATCH;
    if (!(job->widths & WIDTH_BIT(width))) width = narrowest_width(job->widths);
    choose_inputs(survey, builtin_is_geometric(job->builtin) ? width : 1);
    /* The search's inputs came from the driver's answers, so the first batch stands in for them. */
    size_t first = (size_t)(step / STEPS_PER_BATCH) * BATCH;
    bool good = !survey->inputs.failed;
    if (good) {
        pack_batch(survey, first < inputs_count(&survey->inputs) ? first : 0);
        prepare_trial(survey, width);
        good = use(context, &survey->trial);
    }
    survey_free(survey);
    return good;
}
