#include "compare/convict/cross_examine.h"

#include "capture/device.h"
#include "compare/objects.h"
#include "compare/question.h"
#include "report/rules/compare.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

/* An id is asked for by counting the work-items that get each value, since no other id could be trusted to
 * tell them apart. */
enum { COUNTED_VALUES = 4096, SUBJECT_BITS = 64 };

enum question_kind { QUESTION_OF_ID, QUESTION_OF_SIZE, QUESTION_OF_ATOMIC };

struct cross_question {
    enum question_kind kind;
    const struct call_site *site;
    char *call; /* as OpenCL C */
    enum scalar scalar;
};

struct cross_examination {
    const struct examination *examination;
    ARRAY(struct cross_question) questions;
    ARRAY(struct record) launches; /* one for each */
};

static bool matches(const char *pattern, const struct call_site *site) {
    return fnmatch(pattern, site->signature.name, FNM_EXTMATCH) == 0;
}

/* Takes the question's call and the source. Null without memory. */
static struct record *add(struct cross_examination *cross, struct cross_question question,
                          struct text *source) {
    const struct record *launch = cross->examination->replay.record;
    struct text options = {0};
    struct record record = {0};
    record_math_options(launch, &options);
    bool added = question.call && !source->failed &&
                 question_begin(&record, &launch->device, "ask", source->data, text_string(&options)) &&
                 ARRAY_PUSH(cross->questions, question);
    if (added && !ARRAY_PUSH(cross->launches, record)) cross->questions.count--, added = false;
    if (!added) free(question.call), record_free(&record);
    text_free(&options);
    text_free(source);
    return added ? &cross->launches.items[cross->launches.count - 1] : NULL;
}

static void ask_work_item_function(struct cross_examination *cross, const struct call_site *site,
                                   unsigned dimension) {
    bool is_id = matches("*_id", site);
    struct cross_question question = {is_id ? QUESTION_OF_ID : QUESTION_OF_SIZE, site, .scalar = SCALAR_UINT};
    question.call = site->signature.parameters[0].lanes
                        ? string_printf("%s(%u)", site->signature.name, dimension)
                        : string_printf("%s()", site->signature.name);
    struct text source = {0};
    text_puts(&source, "kernel void ask(global uint *result) {\n");
    if (question.call && is_id)
        text_printf(&source, "    atomic_inc(&result[%s %% %d]);\n}\n", question.call, COUNTED_VALUES);
    if (question.call && !is_id)
        text_printf(&source, "    atomic_max(result, (uint)%s);\n}\n", question.call);
    struct record *launch = add(cross, question, &source);
    if (!launch) return;
    launch->geometry = cross->examination->replay.record->geometry;
    question_add_buffer(launch, CL_MEM_READ_WRITE, (is_id ? COUNTED_VALUES : 1) * sizeof(uint32_t));
}

/* Each driver has its own numbers for orders and types. */
static void ask_image_function(struct cross_examination *cross, const struct call_site *site, size_t index) {
    const struct recorded_memory *memory = &cross->examination->replay.record->memories.items[index];
    struct image image;
    if (!image_of_memory(memory, NULL, &image)) return;
    bool is_of_format = matches("get_image_channel_*", site);
    const char *code =
        matches("*_order", site) ? format_order_name(image.format) : format_type_name(image.format);
    for (unsigned axis = 0; axis < (matches("get_image_dim", site) ? image_dimensions(image.shape) : 1);
         axis++) {
        struct text call = {0}, source = {0};
        text_printf(&call, "%s(image)", site->signature.name);
        if (is_of_format) text_printf(&call, " == CLK%s", code + strlen("CL"));
        if (matches("get_image_dim", site)) text_printf(&call, ".%c", "xyz"[axis]);
        text_printf(&source,
                    "kernel void ask(read_only %s image, global uint *result) {\n    *result = %s;\n}\n",
                    image_shape_name(image.shape), text_string(&call));
        struct record *launch = add(
            cross, (struct cross_question){QUESTION_OF_SIZE, site, text_take(&call), SCALAR_UINT}, &source);
        if (launch && question_add_memory(launch, CL_MEM_READ_ONLY, memory->before.size, memory->image))
            question_add_buffer(launch, CL_MEM_READ_WRITE, sizeof(uint32_t));
    }
}

/* Each work-item has a row: the cell, the operands, and then what the call returns. */
static void ask_atomic(struct cross_examination *cross, const struct call_site *site) {
    enum { ROW = CALL_PARAMETERS + 1 };
    const struct call_signature *signature = &site->signature;
    const char *type = scalar_name(signature->result.scalar);
    bool is_local = signature->flags & CALL_IN_LOCAL_MEMORY;
    size_t size = scalar_size(signature->result.scalar);
    struct text source = {0};
    if (size == sizeof(uint64_t))
        text_puts(&source, "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
                           "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n");
    text_printf(&source,
                "kernel void ask(global %s *rows) {\n    global %s *row = rows + %d * get_global_id(0);\n",
                type, type, ROW);
    if (is_local) text_printf(&source, "    local %s cell;\n    cell = row[0];\n", type);
    text_printf(&source, "    row[%d] = %s(%s", ROW - 1, signature->name, is_local ? "&cell" : "row");
    for (unsigned i = 1; i < signature_arguments(signature); i++) text_printf(&source, ", row[%u]", i);
    text_puts(&source, is_local ? ");\n    row[0] = cell;\n}\n" : ");\n}\n");
    struct record *launch = add(
        cross,
        (struct cross_question){QUESTION_OF_ATOMIC, site, strdup(signature->name), signature->result.scalar},
        &source);
    unsigned char *rows =
        launch ? question_add_buffer(launch, CL_MEM_READ_WRITE, site->rows.count * ROW * size) : NULL;
    if (rows) launch->geometry.global[0] = site->rows.count;
    for (size_t i = 0; rows && i < site->rows.count * CALL_PARAMETERS; i++)
        memcpy(rows + (i + i / CALL_PARAMETERS) * size,
               &site->rows.items[i / CALL_PARAMETERS].values[i % CALL_PARAMETERS], size);
}

static void ask_about(struct cross_examination *cross, const struct call_site *site, uint64_t subjects) {
    bool is_fixed =
        site->rules.context == CONTEXT_FIXED ||
        (site->rules.context == CONTEXT_GROUP && !replay_chooses_groups(&cross->examination->replay));
    for (unsigned subject = 0; subject < SUBJECT_BITS; subject++) {
        if (!(subjects >> subject & 1)) continue;
        if (matches("get_image_*", site))
            ask_image_function(cross, site, subject);
        else if (is_fixed && !site->rules.is_of_sub_group && matches("get_*", site))
            ask_work_item_function(cross, site, subject);
    }
}

/* Atomics come first, since the other questions rest on them. */
static void list_questions(struct cross_examination *cross, const struct site_table *sites) {
    for (size_t i = 0; i < sites->list.count; i++) {
        const struct call_site *site = sites->list.items[i];
        if (site->rows.count && matches("atom?(ic)_@(add|sub|inc|dec|min|max|and|or|xor|xchg|cmpxchg)", site))
            ask_atomic(cross, site);
    }
    for (size_t i = 0; i < sites->list.count; i++) {
        uint64_t subjects = sites->list.items[i]->subjects;
        for (size_t j = 0; j < i; j++)
            if (strcmp(sites->list.items[j]->signature.name, sites->list.items[i]->signature.name) == 0)
                subjects &= ~sites->list.items[j]->subjects;
        ask_about(cross, sites->list.items[i], subjects);
    }
}

static void word_atomic(const struct cross_question *question, const unsigned char *before, size_t index,
                        struct text *out) {
    enum { ROW = CALL_PARAMETERS + 1 };
    size_t size = scalar_size(question->scalar);
    text_printf(out, "what %s(", question->call);
    for (unsigned i = 0; i < signature_arguments(&question->site->signature); i++) {
        text_puts(out, i ? ", " : "a cell that holds ");
        scalar_print(out, question->scalar,
                     scalar_load(question->scalar, before + (index / ROW * ROW + i) * size));
    }
    text_puts(out, index % ROW ? ") returns" : ") leaves there");
}

/* Takes the launch. */
static struct faulty_call *fault_of(const struct cross_question *question, struct record *launch,
                                    size_t index, uint64_t right) {
    struct faulty_call *fault = calloc(1, sizeof *fault);
    if (!fault) return NULL;
    const struct recorded_memory *memory = &launch->memories.items[launch->memories.count - 1];
    unsigned size = (unsigned)scalar_size(question->scalar);
    struct text label = {0}, values = {0};
    if (question->kind == QUESTION_OF_ATOMIC) word_atomic(question, memory->before.data, index, &label);
    if (question->kind == QUESTION_OF_ID)
        text_printf(&label, "the number of work-items whose %s is %zu", question->call, index);
    if (question->kind == QUESTION_OF_SIZE) text_puts(&label, question->call);
    scalar_print(&values, question->scalar,
                 scalar_load(question->scalar, memory_output(memory) + index * size));
    text_puts(&values, "; it should be ");
    scalar_print(&values, question->scalar, right);
    *fault = (struct faulty_call){finding_new(&rule_wrong_builtin), *launch, .label = text_take(&label),
                                  .expected = right};
    *launch = (struct record){0};
    fault->check = (struct trial_check){fault->label, (unsigned)fault->record.memories.count - 1,
                                        index * size, trial_number_of(question->scalar),
                                        size,         .expected = &fault->expected,
                                        .count = 1};
    finding_message(fault->finding, "the driver's %s gives a wrong result", question->site->signature.name);
    finding_spec(fault->finding, "OpenCL C, \"Built-in Functions\"");
    if (fault->label) finding_note(fault->finding, "%s is %s", fault->label, text_string(&values));
    text_free(&values);
    if (fault->label && fault->finding && fault->finding->message) return fault;
    fault_free(fault);
    return NULL;
}

static struct faulty_call *judge(const struct examination *examination, const struct cross_question *question,
                                 struct record *launch) {
    struct replayed expected = {0};
    struct faulty_call *fault = NULL;
    if (launch->outcome == OUTCOME_DONE && launch->memories.count &&
        question_replay(launch, &examination->replay, examination->programs, &expected)) {
        size_t last = launch->memories.count - 1, size = scalar_size(question->scalar), at = 0;
        const struct recorded_memory *memory = &launch->memories.items[last];
        while (at < memory->before.size &&
               memcmp(memory_output(memory) + at, expected.bytes[last] + at, size) == 0)
            at += size;
        if (at < memory->before.size)
            fault = fault_of(question, launch, at / size,
                             scalar_load(question->scalar, expected.bytes[last] + at));
    }
    replayed_free(&expected);
    return fault;
}

void cross_examine(const struct experiment *experiment, const struct examination *examination,
                   struct explanation *explanation) {
    struct cross_examination cross = {.examination = examination};
    list_questions(&cross, &experiment->sites);
    struct driver_job job = driver_cache_job(examination->cache, examination->replay.deadline);
    bool answered = driver_cache_run(examination->cache, &job, cross.launches.items, cross.launches.count);
    for (size_t i = 0; i < cross.questions.count; i++) {
        const struct cross_question *question = &cross.questions.items[i];
        struct faulty_call *fault =
            answered && !explanation->fault ? judge(examination, question, &cross.launches.items[i]) : NULL;
        if (fault) explanation_blame_call(explanation, &examination->replay, question->site, fault);
        free(question->call);
        record_free(&cross.launches.items[i]);
    }
    ARRAY_FREE(cross.questions);
    ARRAY_FREE(cross.launches);
}
