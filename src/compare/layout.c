#include "compare/layout.h"

#include "capture/device.h"
#include "compare/objects.h"

#include <inttypes.h>
#include <string.h>

static void type_by_format(struct output_view *view, struct image_format format) {
    static const uint8_t scalars[CHANNEL_TYPE_COUNT] = {
        [CHANNEL_SNORM8] = SCALAR_CHAR,        [CHANNEL_SNORM16] = SCALAR_SHORT,
        [CHANNEL_UNORM8] = SCALAR_UCHAR,       [CHANNEL_UNORM16] = SCALAR_USHORT,
        [CHANNEL_UNORM_565] = SCALAR_USHORT,   [CHANNEL_UNORM_555] = SCALAR_USHORT,
        [CHANNEL_INT8] = SCALAR_CHAR,          [CHANNEL_INT16] = SCALAR_SHORT,
        [CHANNEL_INT32] = SCALAR_INT,          [CHANNEL_UINT8] = SCALAR_UCHAR,
        [CHANNEL_UINT16] = SCALAR_USHORT,      [CHANNEL_UINT32] = SCALAR_UINT,
        [CHANNEL_HALF] = SCALAR_HALF,          [CHANNEL_FLOAT] = SCALAR_FLOAT,
        [CHANNEL_UNORM24] = SCALAR_UINT,       [CHANNEL_UNORM_101010] = SCALAR_UINT,
        [CHANNEL_UNORM_101010_2] = SCALAR_UINT};
    view->type.scalar = scalars[format.type];
    view->type.lanes = (uint8_t)(format_texel_size(format) / scalar_size(view->type.scalar));
    if (format.type == CHANNEL_UNORM_555) view->mask = 0x7fff;
    if (format.type == CHANNEL_UNORM_101010) view->mask = 0x3fffffff;
    view->type_name = string_printf("%s, %s", format_order_name(format), format_type_name(format));
}

static void type_by_parameter(struct output_view *view, const struct parameter *parameter) {
    struct text name = {0};
    if (parameter && value_type_parse(parameter->base_type, &view->type)) {
        value_type_print(&name, view->type);
    } else {
        bool words = parameter && view->extent.size % scalar_size(SCALAR_UINT) == 0;
        view->type = (struct value_type){words ? SCALAR_UINT : SCALAR_UCHAR, 1};
        if (parameter)
            text_printf(&name, "%.*s, as ", (int)strcspn(parameter->type_name, "*"), parameter->type_name);
        text_puts(&name, words ? "32-bit words" : "bytes");
    }
    view->type_name = text_take(&name);
    view->extent.size -= view->extent.size % scalar_size(view->type.scalar);
}

static bool add_view(struct output_layout *layout, size_t index, const struct parameter *parameter) {
    const struct recorded_argument *argument = &layout->record->arguments.items[index];
    if (!ARRAY_PUSH(layout->views,
                    (struct output_view){index, argument->memory, argument->extent, .mask = UINT64_MAX}))
        return false;
    struct output_view *view = &layout->views.items[layout->views.count - 1];
    struct image image;
    if (image_of_memory(&layout->record->memories.items[argument->memory], NULL, &image))
        type_by_format(view, image.format);
    else
        type_by_parameter(view, parameter);
    view->name = parameter ? strdup(parameter->name) : string_printf("argument %zu", index);
    return view->name && view->type_name;
}

/* For shared memory that only pointers in memory lead to. */
static bool add_indirect_view(struct output_layout *layout, size_t memory) {
    for (size_t i = 0; i < layout->views.count; i++)
        if (layout->views.items[i].memory == memory) return true;
    struct extent whole = {0, layout->record->memories.items[memory].before.size};
    if (!ARRAY_PUSH(layout->views, (struct output_view){SIZE_MAX, memory, whole, .mask = UINT64_MAX}))
        return false;
    struct output_view *view = &layout->views.items[layout->views.count - 1];
    type_by_parameter(view, NULL);
    view->name = string_printf("shared memory %zu", memory);
    return view->name && view->type_name;
}

struct pointer_search {
    const struct record *record;
    struct extent addresses; /* around all the shared memory */
    ARRAY(size_t) found;
    bool *is_found;
};

static bool note_memory(struct pointer_search *search, size_t memory) {
    if (memory == SIZE_MAX || search->is_found[memory]) return true;
    search->is_found[memory] = true;
    return ARRAY_PUSH(search->found, memory);
}

static bool follow_pointers(struct pointer_search *search, struct owned_bytes bytes) {
    bool whole = true;
    for (uint64_t at = 0, word; whole && at + sizeof word <= bytes.size; at += sizeof word) {
        memcpy(&word, bytes.data + at, sizeof word);
        if (word - search->addresses.offset <= search->addresses.size)
            whole = note_memory(search, record_memory_at(search->record, word));
    }
    return whole;
}

/* SYCL lets every kernel reach every allocation. One that no pointer leads to may be changing under another
 * command. */
static bool add_indirect_views(struct output_layout *layout) {
    const struct record *record = layout->record;
    struct extent addresses = record_addresses(record);
    if (!addresses.size) return true;
    struct pointer_search search = {record, addresses,
                                    .is_found = calloc(record->memories.count, sizeof(bool))};
    bool whole = search.is_found;
    for (size_t i = 0; whole && i < record->arguments.count; i++) {
        const struct recorded_argument *argument = &record->arguments.items[i];
        whole = argument->kind == RECORDED_MEMORY ? note_memory(&search, argument->memory)
                                                  : follow_pointers(&search, argument->value);
    }
    for (size_t i = 0; whole && i < search.found.count; i++)
        whole = follow_pointers(&search, record->memories.items[search.found.items[i]].before);
    for (size_t i = 0; whole && i < record->memories.count; i++)
        whole = !record->memories.items[i].address || !search.is_found[i] || add_indirect_view(layout, i);
    ARRAY_FREE(search.found);
    free(search.is_found);
    return whole;
}

bool layout_make(struct output_layout *layout, const struct record *record, const struct kernel_info *info) {
    *layout = (struct output_layout){.record = record};
    /* Where arguments overlap, the one that is meant for writing names the bytes. */
    for (int constant = 0; constant < 2; constant++) {
        for (size_t i = 0; i < record->arguments.count; i++) {
            const struct recorded_argument *argument = &record->arguments.items[i];
            const struct parameter *parameter = info ? &info->parameters[i] : NULL;
            bool is_constant =
                parameter && (parameter->is_const || parameter->access == IMAGE_ACCESS_READ_ONLY);
            if (argument->kind != RECORDED_MEMORY || argument->flags == CL_MEM_READ_ONLY ||
                is_constant != constant)
                continue;
            if (!add_view(layout, i, parameter)) return false;
        }
    }
    return add_indirect_views(layout);
}

void layout_free(struct output_layout *layout) {
    for (size_t i = 0; i < layout->views.count; i++) {
        free(layout->views.items[i].name);
        free(layout->views.items[i].type_name);
    }
    ARRAY_FREE(layout->views);
}

bool layout_compares(const struct output_layout *layout, size_t view, uint64_t offset) {
    const struct output_view *own = &layout->views.items[view];
    size_t size = scalar_size(own->type.scalar);
    bool is_buffer = !layout->record->memories.items[own->memory].image.type;
    if (is_buffer && own->type.lanes == 3 && (offset - own->extent.offset) / size % 4 == 3) return false;
    for (const struct output_view *earlier = layout->views.items; earlier < own; earlier++)
        if (earlier->memory == own->memory && offset - earlier->extent.offset < earlier->extent.size)
            return false;
    return !layout->defined ||
           storage_is_defined(layout->defined->memories[own->memory].storage, offset, size);
}

bool view_changed(const struct output_layout *layout, size_t view, const unsigned char *const memories[],
                  uint64_t offset) {
    const struct output_view *own = &layout->views.items[view];
    return memcmp(memories[own->memory] + offset,
                  layout->record->memories.items[own->memory].before.data + offset,
                  scalar_size(own->type.scalar)) != 0;
}

void layout_name_element(const struct output_layout *layout, size_t view, uint64_t offset, struct text *out) {
    const struct output_view *own = &layout->views.items[view];
    const struct recorded_image *image = &layout->record->memories.items[own->memory].image;
    unsigned lanes = image->type ? own->type.lanes : value_stride(own->type);
    uint64_t number = (offset - own->extent.offset) / scalar_size(own->type.scalar);
    uint64_t index = number / lanes;
    unsigned lane = (unsigned)(number % lanes);
    if (image->type) {
        text_printf(out, "%s (%" PRIu64 ", %" PRIu64, own->name, index % image->size[0],
                    index / image->size[0] % image->size[1]);
        if (image->size[2] > 1) text_printf(out, ", %" PRIu64, index / image->size[0] / image->size[1]);
        text_puts(out, ")");
        if (lanes > 1) text_printf(out, ", channel %u", lane);
        return;
    }
    text_printf(out, "%s[%" PRIu64 "]", own->name, index);
    if (lanes > 4)
        text_printf(out, ".s%x", lane);
    else if (lanes > 1)
        text_printf(out, ".%c", "xyzw"[lane]);
}
