#include "cuda/libraries/library_call.h"

#include "report/channel.h"

#include <stdalign.h>
#include <string.h>

const struct library_status *library_status(const struct library *library, int value) {
    static const struct library_status unknown = {0, "unrecognized error code", "unrecognized error code"};
    for (const struct library_status *status = library->statuses; status->name; status++)
        if (status->value == value) return status;
    return &unknown;
}

static int own_status(const struct library_call *call) {
    cudaError_t status = call->call.status;
    if (status >= OWN_STATUS(0)) return (int)(status - OWN_STATUS(0));
    switch (status) {
    case cudaSuccess: return 0;
    case cudaErrorInvalidValue: return call->library->invalid;
    case cudaErrorMemoryAllocation: return call->library->no_memory;
    case cudaErrorNotSupported: return call->library->unsupported;
    case cudaErrorStreamCaptureUnsupported: return call->library->uncapturable;
    default: return call->library->failed;
    }
}

static const char *name_failure(const struct call *call) {
    const struct library_call *self = (const struct library_call *)call;
    return library_status(self->library, own_status(self))->name;
}

struct library_call library_adopt(const struct library *library, struct call call) {
    call.is_driver = true;
    call.name_failure = name_failure;
    return (struct library_call){.call = call, .library = library};
}

struct library_call library_begin(const struct library *library, const char *name) {
    return library_adopt(library, call_begin(name));
}

int library_end(struct library_call *call) {
    ARRAY_FREE(call->operands);
    call_end(&call->call);
    return own_status(call);
}

void library_property(struct library_call *call, libraryPropertyType type, int *value) {
    if (call_require(&call->call, type <= PATCH_LEVEL, "there is no property %d", type) &&
        call_require_pointer(&call->call, value, "the value"))
        *value = call->library->version[type];
}

static int by_step(const void *first, const void *second) {
    const struct axis *a = first, *b = second;
    return (a->step > b->step) - (a->step < b->step);
}

/* The axes count bytes, and ascend. An operand has two, so any others are spelt out. */
static void add_operands(struct library_call *call, struct operand operand, const struct axis *axes,
                         size_t count) {
    if (count > 2) {
        struct axis outer = axes[count - 1];
        for (; outer.count-- && library_ok(call);
             operand.start = (const void *)((uintptr_t)operand.start + outer.step))
            add_operands(call, operand, axes, count - 1);
        return;
    }
    for (size_t i = 0; i < count; i++) operand.counts[i] = axes[i].count, operand.steps[i] = axes[i].step;
    if (!ARRAY_PUSH(call->operands, operand)) call_decline(&call->call, cudaErrorMemoryAllocation);
}

void library_use(struct library_call *call, struct operand operand, const struct axis *axes,
                 size_t axis_count) {
    const char *name = operand.name;
    const void *start = operand.start;
    struct axis sorted[MOST_AXES];
    size_t count = 0, kept = 0, element_size = operand.size;
    uintptr_t first = (uintptr_t)start;
    double span = 0;
    for (const struct axis *axis = axes; axis < axes + axis_count; axis++) {
        if (axis->count <= 0) return;
        span += (double)(axis->count - 1) * __builtin_fabs((double)axis->step) * (double)element_size;
    }
    if (!call_require(&call->call, span < 0x1p48, "`%s` spans more bytes than any memory has", name) ||
        !call_require(&call->call, first % element_size == 0, "`%s` is not aligned to its %zu-byte elements",
                      name, element_size))
        return;
    for (const struct axis *axis = axes; axis < axes + axis_count; axis++) {
        if (axis->count == 1 || !axis->step) continue;
        sorted[count] = (struct axis){axis->count, llabs(axis->step) * (int64_t)element_size};
        if (axis->step < 0 && start) first -= (axis->count - 1) * sorted[count].step;
        count++;
    }
    qsort(sorted, count, sizeof *sorted, by_step);
    operand.start = (const void *)first;
    for (size_t i = 0; i < count; i++) {
        if (!kept && (size_t)sorted[i].step <= operand.size)
            operand.size += (sorted[i].count - 1) * sorted[i].step;
        else if (kept && sorted[i].step == sorted[kept - 1].count * sorted[kept - 1].step)
            sorted[kept - 1].count *= sorted[i].count;
        else
            sorted[kept++] = sorted[i];
    }
    add_operands(call, operand, sorted, kept);
}

void library_submit(struct library_call *call, void (*work)(const void *arguments), const void *arguments,
                    size_t size) {
    library_queue(&call->call, call->operands.items, call->operands.count,
                  (struct library_work){work, arguments, .size = size});
    call->operands.count = 0;
}

struct origin origin_of(const struct library_call *call) {
    struct origin origin = {.function = call->call.name};
    caller_capture(&origin.place);
    return origin;
}

struct delivery {
    void *to;
    size_t size, element_size;
    alignas(max_align_t) unsigned char bytes[];
};

void *library_stage(struct library_call *call, size_t count, size_t element_size) {
    if (!library_ok(call)) return NULL;
    struct delivery *delivery =
        count < SIZE_MAX / 2 / element_size ? calloc(1, sizeof *delivery + count * element_size) : NULL;
    if (!delivery) return call_decline(&call->call, cudaErrorMemoryAllocation), NULL;
    *delivery = (struct delivery){.size = count * element_size, .element_size = element_size};
    return delivery->bytes;
}

static void deliver(const void *arguments) {
    const struct delivery *delivery = arguments;
    if (delivery->size) memcpy(delivery->to, delivery->bytes, delivery->size);
}

void library_deliver(struct library_call *call, const char *name, void *to, void *staged) {
    if (!staged) return;
    struct delivery *delivery = (void *)((char *)staged - offsetof(struct delivery, bytes));
    delivery->to = to;
    library_use(call, element_operand(name, OPERAND_WRITTEN, to, delivery->element_size),
                &(struct axis){(int64_t)(delivery->size / delivery->element_size), 1}, 1);
    library_submit(call, deliver, delivery, sizeof *delivery + delivery->size);
    free(delivery);
}

void *library_scratch(size_t count, size_t element_size) {
    void *memory = calloc(count ? count : 1, element_size);
    if (!memory) channel_failure("a CUDA library ran out of memory");
    return memory;
}
