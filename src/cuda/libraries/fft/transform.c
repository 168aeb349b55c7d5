#include "cuda/libraries/fft/transform.h"

#include "cuda/libraries/fft/fourier.h"

enum { LAST = FFT_RANKS - 1 };

struct placed_side {
    cudaDataType type;
    char *data;
    struct axis axes[FFT_RANKS + 1]; /* the batch is the last */
};

struct execution {
    int64_t sizes[FFT_RANKS];
    struct placed_side in, out;
    int sign;
};

/* Of the spectrum of real data, only half of each row is stored. In place, real rows are as long as those
 * halves. */
static struct placed_side place(const struct transform *transform, const struct fft_side *side, void *data,
                                bool is_in_place) {
    bool is_real = !element_is_complex(side->type),
         is_half = !is_real && transform->in.type != transform->out.type;
    struct placed_side placed = {side->type, data, {{0}}};
    uint64_t step = side->is_embedded ? side->step : 1;
    for (int i = LAST; i >= 0; i--) {
        int64_t size = transform->sizes[i], half = size / 2 + 1, count = i == LAST && is_half ? half : size;
        placed.axes[i] = (struct axis){count, (int64_t)step};
        step *= side->is_embedded ? side->extents[i] : i == LAST && is_real && is_in_place ? 2 * half : count;
    }
    placed.axes[FFT_RANKS] =
        (struct axis){transform->batches, side->is_embedded ? side->distance : (int64_t)step};
    return placed;
}

/* Between a side and a packed box, whose rows have `width` elements. */
static void move(const struct placed_side *side, int64_t batch, number *box, int64_t width, bool loads) {
    const struct axis *axes = side->axes;
    int64_t size = (int64_t)element_size(side->type);
    for (int64_t row = 0; row < axes[0].count * axes[1].count; row++, box += width) {
        int64_t first = batch * axes[FFT_RANKS].step + row / axes[1].count * axes[0].step +
                        row % axes[1].count * axes[1].step;
        for (int64_t i = 0; i < axes[LAST].count; i++) {
            void *element = side->data + (first + i * axes[LAST].step) * size;
            if (loads)
                box[i] = element_load(side->type, element);
            else
                element_store(side->type, element, box[i]);
        }
    }
}

/* Transforms the first `columns` columns along the two outer dimensions. */
static void transform_columns(const struct fourier *fouriers, number *box, size_t columns) {
    size_t slices = fouriers[0].length, rows = fouriers[1].length, width = fouriers[LAST].length;
    for (size_t column = 0; column < columns; column++) {
        for (size_t slice = 0; rows > 1 && slice < slices; slice++)
            fourier_apply(&fouriers[1], box + slice * rows * width + column, width);
        for (size_t row = 0; slices > 1 && row < rows; row++)
            fourier_apply(&fouriers[0], box + row * width + column, rows * width);
    }
}

static void transform_box(const struct execution *execution, const struct fourier *fouriers, number *box) {
    size_t rows = fouriers[0].length * fouriers[1].length, width = fouriers[LAST].length;
    bool to_real = !element_is_complex(execution->out.type);
    if (to_real) transform_columns(fouriers, box, execution->in.axes[LAST].count);
    for (number *row = box; row < box + rows * width; row += width) {
        for (size_t i = width / 2 + 1; to_real && i < width; i++) row[i] = conj(row[width - i]);
        fourier_apply(&fouriers[LAST], row, 1);
    }
    if (!to_real) transform_columns(fouriers, box, execution->out.axes[LAST].count);
}

static void execute(const void *arguments) {
    const struct execution *execution = arguments;
    const int64_t *sizes = execution->sizes;
    size_t volume = sizes[0] * sizes[1] * sizes[2], batches = execution->in.axes[FFT_RANKS].count;
    /* In place with two layouts, one result may lie over a later input. */
    bool loads_all = execution->in.data == execution->out.data;
    struct fourier fouriers[FFT_RANKS];
    number *boxes = library_scratch(loads_all ? batches : 1, volume * sizeof *boxes);
    bool is_ready = boxes;
    for (int i = 0; i < FFT_RANKS; i++) is_ready &= fourier_prepare(&fouriers[i], sizes[i], execution->sign);
    for (size_t batch = 0; is_ready && loads_all && batch < batches; batch++)
        move(&execution->in, (int64_t)batch, boxes + batch * volume, sizes[LAST], true);
    for (size_t batch = 0; is_ready && batch < batches; batch++) {
        number *box = boxes + (loads_all ? batch * volume : 0);
        if (!loads_all) move(&execution->in, (int64_t)batch, box, sizes[LAST], true);
        transform_box(execution, fouriers, box);
        move(&execution->out, (int64_t)batch, box, sizes[LAST], false);
    }
    for (int i = 0; i < FFT_RANKS; i++) fourier_free(&fouriers[i]);
    free(boxes);
}

static void use(struct library_call *call, const char *name, unsigned how, const struct placed_side *side) {
    size_t size = element_size(side->type), pair = element_is_complex(side->type) ? size : 2 * size;
    call_require(&call->call, (uintptr_t)side->data % pair == 0, "`%s` is not aligned to a complex number",
                 name);
    library_use(call, element_operand(name, how, side->data, size), side->axes, FFT_RANKS + 1);
}

void transform_queue(struct library_call *call, const struct transform *transform, void *input, void *output,
                     int sign) {
    const int64_t *sizes = transform->sizes;
    struct execution execution = {{sizes[0], sizes[1], sizes[2]},
                                  place(transform, &transform->in, input, input == output),
                                  place(transform, &transform->out, output, input == output),
                                  sign};
    use(call, "idata", OPERAND_READ, &execution.in);
    use(call, "odata", OPERAND_WRITTEN, &execution.out);
    library_submit(call, execute, &execution, sizeof execution);
}
