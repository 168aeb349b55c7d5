#include "probe/math/sweep.h"

#include "base/threads.h"
#include "probe/math/screen.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

enum { UNIT_LENGTH = 1 << SWEEP_UNIT_BITS, RUNS_PER_TURN = 16, MOST_CHUNK_UNITS = 8, THREADS_PER_UNIT = 2 };

bool builtin_can_sweep(const struct builtin *builtin) {
    return builtin_parameter_count(builtin) == 1 && !builtin_is_geometric(builtin);
}

/* RUN_LENGTH consecutive inputs. */
struct input_run {
    struct builtin_call shape;
    const struct standard *standard;
    unsigned width;
    uint32_t first;
    const void *const *answers;
    double estimates[SWEEP_OUTPUTS][RUN_LENGTH], marks[RUN_LENGTH];
};

static struct builtin_call call_at(const struct input_run *run, unsigned index) {
    struct builtin_call call = run->shape;
    call.arguments[0] = run->first + index;
    return call;
}

static void results_at(const struct input_run *run, unsigned index, uint64_t results[CALL_MAX_RESULTS]) {
    for (unsigned i = 0; i <= builtin_stores(run->shape.builtin); i++)
        results[i] = ((const uint32_t *)run->answers[i])[index];
}

static void offer_witness(const struct input_run *run, struct witness *worst, unsigned index, double error) {
    /* Ties go to the lowest bits, so most of a plateau needs no copying. */
    if (worst->found && error == worst->error &&
        run->first + index > worst->call.arguments[0][worst->call.lane])
        return;
    struct witness witness = {
        true, error, {run->shape.builtin, MATH_F32, run->width, index % run->width, {{0}}}, {0}};
    for (unsigned lane = 0; lane < run->width; lane++)
        witness.call.arguments[0][lane] = run->first + index - witness.call.lane + lane;
    results_at(run, index, witness.results);
    witness_offer(worst, &witness);
}

static void judge_one(const struct input_run *run, unsigned index, struct math_tally *tally) {
    struct builtin_call call = call_at(run, index);
    uint64_t results[CALL_MAX_RESULTS] = {0};
    long double estimates[CALL_MAX_RESULTS] = {0};
    results_at(run, index, results);
    for (unsigned i = 0; i <= builtin_stores(call.builtin); i++) estimates[i] = run->estimates[i][index];
    struct judgement judgement = judge_estimated(&call, run->standard, results, estimates);
    tally_count(tally, &judgement);
    if (judgement.verdict == RESULT_VIOLATES) tally_fail(tally, &call);
    struct witness *worst = tally_measure(tally, bin_of_call(&call), run->width, &judgement);
    if (worst) offer_witness(run, worst, index, judgement.error);
}

static bool is_defined_at(const struct input_run *run, unsigned index) {
    struct builtin_call call = call_at(run, index);
    return call_is_defined(&call, &run->standard->mode);
}

/* The stricter of the limits at the run's two ends, or NaN if one rule does not cover the whole run. */
static double limit_of_run(const struct input_run *run, unsigned result) {
    struct builtin_call first = call_at(run, 0);
    struct builtin_call last = call_at(run, RUN_LENGTH - 1);
    const double *estimates = run->estimates[result];
    double low = limit_at(&first, &run->standard->bound, isfinite(estimates[0]) ? estimates[0] : 1);
    double high = limit_at(&last, &run->standard->bound,
                           isfinite(estimates[RUN_LENGTH - 1]) ? estimates[RUN_LENGTH - 1] : 1);
    return isinf(low) == isinf(high) && bin_of_call(&first) == bin_of_call(&last) ? fmin(low, high) : NAN;
}

/* Whether only a correctly rounded answer can be passed unseen. Zero and infinity have prescribed results. */
static bool must_be_rounded(const struct input_run *run) {
    struct builtin_call first = call_at(run, 0);
    double x = call_argument(&first, 0);
    return run->standard->bound.kind == BOUND_ROUNDED || x == 0 || !isfinite(x) ||
           (run->standard->mode.flushes && is_subnormal(MATH_F32, x));
}

/* A function that hugs a power of two for a whole run, as cos does for tiny angles, stays on one side. */
static enum screen_side side_of_run(const struct input_run *run, unsigned result) {
    enum screen_side sides[2];
    for (unsigned end = 0; end < 2; end++) {
        unsigned index = end * (RUN_LENGTH - 1);
        if (!is_near_power_of_two(run->estimates[result][index])) return SIDE_UNKNOWN;
        struct builtin_call call = call_at(run, index);
        long double exact[CALL_MAX_RESULTS];
        call_exact_values(&call, exact);
        sides[end] =
            fabsl(exact[result]) > fabsf((float)run->estimates[result][index]) ? SIDE_ABOVE : SIDE_BELOW;
    }
    return sides[0] == sides[1] ? sides[0] : SIDE_UNKNOWN;
}

static struct screened screen_ints(struct input_run *run, unsigned result) {
    struct screened screened = {0};
    const int32_t *answers = run->answers[result];
    for (unsigned i = 0; i < RUN_LENGTH; i++) {
        double mark = result ? run->marks[i] : 0;
        if (answers[i] != run->estimates[result][i] && !isnan(run->estimates[result][i])) mark = SUSPECT;
        run->marks[i] = mark;
        screened.suspects += mark == SUSPECT;
        screened.rounded += mark < 0.5;
        if (mark > screened.worst && mark != SUSPECT) screened.worst = mark;
    }
    return screened;
}

static struct screened screen_results(struct input_run *run, const double limits[], bool finds_sides) {
    struct screened screened = {0};
    for (unsigned i = 0; i < call_result_count(&run->shape); i++) {
        if (call_result_type(&run->shape, i) == MATH_I32) {
            screened = screen_ints(run, i);
            continue;
        }
        struct screening screening = {must_be_rounded(run) ? 0 : limits[i],
                                      finds_sides ? side_of_run(run, i) : SIDE_UNKNOWN, i > 0};
        screened = screen_floats(&screening, run->answers[i], run->estimates[i], run->marks);
    }
    return screened;
}

static void add_passed(const struct input_run *run, const struct screened *screened,
                       struct math_tally *tally) {
    unsigned passed = RUN_LENGTH - screened->suspects;
    if (!passed) return;
    tally->inputs += passed;
    tally->defined += passed;
    tally->rounded += screened->rounded;
    struct builtin_call first = call_at(run, 0);
    struct witness *worst =
        tally_measure(tally, bin_of_call(&first), run->width, &(struct judgement){.error = screened->worst});
    for (unsigned i = 0; worst && i < RUN_LENGTH; i++) {
        if (run->marks[i] != screened->worst) continue;
        offer_witness(run, worst, i, screened->worst);
        break;
    }
}

/* Whether one result is the same all through the run, in answer and in estimate, or else is always exact. */
static bool is_uniform(const struct input_run *run, unsigned result) {
    const uint32_t *answers = run->answers[result];
    const double *estimates = run->estimates[result];
    bool constant = true;
    bool exact = call_result_type(&run->shape, result) == MATH_F32;
    for (unsigned i = 0; i < RUN_LENGTH && (constant || exact); i++) {
        constant &= answers[i] == answers[0] && same_value(estimates[i], estimates[0]);
        exact &= estimates[i] != 0 && ((const float *)answers)[i] == estimates[i];
    }
    return constant || exact;
}

/* That fails every input, whatever else is returned. */
static bool stores_one_wrong_int(const struct input_run *run) {
    return run->shape.builtin->form == FORM_STORES_INT && !run->standard->mode.unsafe &&
           !run->standard->mode.flushes && is_uniform(run, 1) &&
           fabs(*(const int32_t *)run->answers[1] - run->estimates[1][0]) > 0;
}

/* A driver that gets a zero's sign wrong may do so for a billion inputs. Where a whole run fails in one way,
 * its ends speak for the rest. */
static bool add_uniform_failure(const struct input_run *run, struct math_tally *tally) {
    bool uniform = true;
    for (unsigned i = 0; i < call_result_count(&run->shape); i++) uniform &= is_uniform(run, i);
    if (!uniform && !stores_one_wrong_int(run)) return false;
    uint64_t before = tally->failures;
    judge_one(run, 0, tally);
    judge_one(run, RUN_LENGTH - 1, tally);
    if (tally->failures - before < 2) {
        for (unsigned i = 1; i < RUN_LENGTH - 1; i++) judge_one(run, i, tally);
        return true;
    }
    struct builtin_call first = call_at(run, 0);
    tally->inputs += RUN_LENGTH - 2;
    tally->defined += RUN_LENGTH - 2;
    tally->failures += RUN_LENGTH - 2;
    tally->bins[bin_of_call(&first)].failures += RUN_LENGTH - 2;
    return true;
}

void sweep_judge_run(const struct math_job *job, const struct standard *standard, uint32_t first,
                     const void *const answers[SWEEP_OUTPUTS], struct math_tally *tally) {
    struct input_run run;
    run.shape = (struct builtin_call){.builtin = job->builtin, .type = MATH_F32, .lanes = 1};
    run.standard = standard;
    run.width = narrowest_width(job->widths);
    run.first = first;
    run.answers = answers;
    unsigned defined_ends = is_defined_at(&run, 0) + is_defined_at(&run, RUN_LENGTH - 1);
    if (defined_ends == 0) {
        tally->inputs += RUN_LENGTH;
        return;
    }
    double limits[SWEEP_OUTPUTS] = {0};
    for (unsigned i = 0; i < call_result_count(&run.shape); i++) {
        estimate_run(&run.shape, i, first, run.estimates[i]);
        limits[i] = limit_of_run(&run, i);
    }
    if (defined_ends == 1 || isnan(limits[0])) {
        for (unsigned i = 0; i < RUN_LENGTH; i++) judge_one(&run, i, tally);
        return;
    }
    struct screened screened = screen_results(&run, limits, false);
    if (screened.suspects == RUN_LENGTH && add_uniform_failure(&run, tally)) return;
    if (screened.suspects > RUN_LENGTH / 16) screened = screen_results(&run, limits, true);
    if (isinf(limits[0]) && standard->bound.kind != BOUND_NONE)
        tally->inputs += RUN_LENGTH - screened.suspects;
    else
        add_passed(&run, &screened, tally);
    for (unsigned i = 0, left = screened.suspects; left > 0; i++) {
        if (run.marks[i] != SUSPECT) continue;
        judge_one(&run, i, tally);
        left--;
    }
}

struct chunk {
    const struct math_job *job;
    struct standard standard;
    struct sweep_launch launch;
    const void *outputs[SWEEP_OUTPUTS];
    struct math_tally *tallies; /* one for each thread */
    struct heartbeat *heartbeat;
    atomic_size_t next;
};

static void judge_chunk(void *context, unsigned thread) {
    struct chunk *chunk = context;
    const size_t turn = (size_t)RUNS_PER_TURN * RUN_LENGTH;
    fesetenv(FE_DFL_ENV);
    for (size_t start; (start = atomic_fetch_add(&chunk->next, turn)) < chunk->launch.inputs;) {
        if (thread == 0) chunk->heartbeat->beats++;
        for (size_t at = start; at < start + turn; at += RUN_LENGTH) {
            const void *answers[SWEEP_OUTPUTS] = {0};
            for (unsigned i = 0; i < chunk->launch.output_count; i++)
                answers[i] = (const uint32_t *)chunk->outputs[i] + at;
            uint32_t first =
                chunk->launch.first + (uint32_t)(at / UNIT_LENGTH * chunk->launch.stride + at % UNIT_LENGTH);
            sweep_judge_run(chunk->job, &chunk->standard, first, answers, &chunk->tallies[thread]);
        }
    }
}

/* At most `units` of the part's units, from its `start`th on. */
static struct sweep_launch launch_of(const struct math_job *job, const struct trial_unit *unit,
                                     const struct sweep_part *part, unsigned start, unsigned units) {
    if (units > part->count - start) units = part->count - start;
    return (struct sweep_launch){.unit = unit,
                                 .kernel = MATH_KERNEL,
                                 .first = (part->first + start * part->stride) << SWEEP_UNIT_BITS,
                                 .stride = part->stride << SWEEP_UNIT_BITS,
                                 .inputs = (size_t)units * UNIT_LENGTH,
                                 .width = narrowest_width(job->widths),
                                 .output_count = 1U + builtin_stores(job->builtin)};
}

static bool sweep_chunks(struct runner *runner, struct chunk *chunk, const struct trial_unit *unit,
                         const struct sweep_part *part, unsigned threads) {
    unsigned units = (threads + THREADS_PER_UNIT - 1) / THREADS_PER_UNIT;
    if (units > MOST_CHUNK_UNITS) units = MOST_CHUNK_UNITS;
    struct sweep_launch next = launch_of(chunk->job, unit, part, 0, units);
    if (!runner->calls->sweep_start(runner, 0, &next)) return false;
    for (unsigned start = 0, slot = 0; start < part->count; start += units, slot = !slot) {
        runner->heartbeat->step = start;
        chunk->launch = next;
        if (start + units < part->count) {
            next = launch_of(chunk->job, unit, part, start + units, units);
            if (!runner->calls->sweep_start(runner, !slot, &next)) return false;
        }
        if (!runner->calls->sweep_wait(runner, slot, chunk->outputs)) return false;
        chunk->next = 0;
        threads_run(threads, judge_chunk, chunk);
    }
    return true;
}

bool sweep_run(struct runner *runner, const struct math_job *job, const struct sweep_part *part,
               unsigned threads, struct math_tally *tally) {
    struct text source = {0};
    kernel_from_counter(runner->facts.language, job->builtin, narrowest_width(job->widths), &source);
    struct chunk chunk = {.job = job,
                          .standard = job_standard(job, &runner->facts),
                          .tallies = calloc(threads, sizeof *chunk.tallies),
                          .heartbeat = runner->heartbeat};
    struct trial_unit unit = {.source = text_string(&source), .options = job->options};
    bool good = chunk.tallies && !source.failed ? sweep_chunks(runner, &chunk, &unit, part, threads)
                                                : runner_fail(runner, "out of memory");
    for (unsigned i = 0; chunk.tallies && i < threads; i++) tally_merge(tally, &chunk.tallies[i]);
    free(chunk.tallies);
    text_free(&source);
    return good;
}

bool sweep_replay(const struct math_job *job, const struct device_facts *facts, const struct sweep_part *part,
                  unsigned step, bool (*use)(void *context, const struct trial *trial), void *context) {
    struct text source = {0};
    kernel_from_counter(facts->language, job->builtin, narrowest_width(job->widths), &source);
    struct trial_unit unit = {.source = text_string(&source), .options = job->options};
    struct sweep_launch launch =
        launch_of(job, &unit, part, step < part->count ? step : 0, SWEEP_SLOTS * MOST_CHUNK_UNITS);
    struct trial_memory memories[SWEEP_OUTPUTS];
    struct trial_argument arguments[SWEEP_OUTPUTS + 2];
    for (unsigned i = 0; i < launch.output_count; i++) {
        memories[i] = (struct trial_memory){.size = launch.inputs * sizeof(float)};
        arguments[i] = (struct trial_argument){.kind = TRIAL_MEMORY, .memory = i};
    }
    arguments[launch.output_count] =
        (struct trial_argument){.value = &launch.first, .size = sizeof launch.first};
    arguments[launch.output_count + 1] =
        (struct trial_argument){.value = &launch.stride, .size = sizeof launch.stride};
    bool good = use(context, &(struct trial){.language = facts->language,
                                             .units = &unit,
                                             .unit_count = 1,
                                             .kernel = MATH_KERNEL,
                                             .dimensions = 1,
                                             .global_size = {launch.inputs / launch.width},
                                             .local_size = {SWEEP_GROUP_SIZE},
                                             .memories = memories,
                                             .memory_count = launch.output_count,
                                             .arguments = arguments,
                                             .argument_count = launch.output_count + 2});
    text_free(&source);
    return good;
}
