#include "compare/checked/window.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_TRIES = 120 };

struct window window_whole(const struct recorded_geometry *geometry) {
    return (struct window){.size = {geometry->global[0], geometry->global[1], geometry->global[2]}};
}

uint64_t window_items(const struct window *window) {
    return window->size[0] * window->size[1] * window->size[2];
}

static void define_constant(struct text *out, const char *name, const uint64_t values[3]) {
    text_printf(out,
                "#undef %s\n#define %s(d) ((size_t)((d) == 0 ? %" PRIu64 " : (d) == 1 ? %" PRIu64
                " : %" PRIu64 "))\n",
                name, name, values[0], values[1], values[2]);
}

static void write_preamble(const struct recorded_geometry *whole, struct text *out) {
    text_puts(
        out,
        "/* Only some work-items run. These give them the answers that they had in the whole launch. */\n");
    define_constant(out, "get_global_size", whole->global);
    define_constant(out, "get_global_offset", whole->offset);
    define_constant(out, "get_local_size", whole->local);
    text_puts(out,
              "#undef get_num_groups\n#define get_num_groups(d) (get_global_size(d) / get_local_size(d))\n"
              "#undef get_group_id\n#define get_group_id(d) ((get_global_id(d) - get_global_offset(d)) / "
              "get_local_size(d))\n"
              "#undef get_local_id\n#define get_local_id(d) ((get_global_id(d) - get_global_offset(d)) % "
              "get_local_size(d))\n"
              "#line 1\n");
}

static bool add_preamble(const struct recorded_geometry *whole, struct recorded_unit *unit) {
    const char *source = (const char *)unit->text.data;
    struct text text = {0};
    write_preamble(whole, &text);
    text_puts(&text, string_after_byte_order_mark(source));
    if (text.failed) {
        text_free(&text);
        return false;
    }
    bytes_free(&unit->text);
    unit->text = (struct owned_bytes){(unsigned char *)text.data, text.length};
    return true;
}

bool window_apply(const struct replay *whole, const struct window *window, struct record *record) {
    static const char *const affected[] = {"get_global_size", "get_global_offset", "get_local_",
                                           "get_group_id",    "get_num_groups",    NULL};
    const struct recorded_geometry *geometry = &whole->geometry;
    if (window_items(window) == geometry_items(geometry)) return true;
    for (int axis = 0; axis < 3; axis++) {
        record->geometry.offset[axis] = geometry->offset[axis] + window->first[axis];
        record->geometry.global[axis] = window->size[axis];
        record->geometry.local[axis] =
            window->size[axis] < geometry->local[axis] ? window->size[axis] : geometry->local[axis];
    }
    bool needed =
        !recorded_program_has_spirv(&record->program) && program_mentions(&record->program, affected);
    for (size_t i = 0; needed && i < record->program.units.count; i++)
        if (!add_preamble(geometry, &record->program.units.items[i])) return false;
    return true;
}

struct shrinking {
    struct window *window;
    bool (*holds)(void *context, const struct window *window);
    void *context;
    unsigned tries_left;
    int axis;
    uint64_t unit;
};

static uint64_t units_left(const struct shrinking *shrinking) {
    return shrinking->window->size[shrinking->axis] / shrinking->unit;
}

static bool cut(struct shrinking *shrinking, uint64_t units, bool from_start) {
    if (!shrinking->tries_left) return false;
    shrinking->tries_left--;
    struct window narrower = *shrinking->window;
    narrower.size[shrinking->axis] -= units * shrinking->unit;
    if (from_start) narrower.first[shrinking->axis] += units * shrinking->unit;
    if (!shrinking->holds(shrinking->context, &narrower)) return false;
    *shrinking->window = narrower;
    return true;
}

/* Cuts ever smaller pieces off either end. */
static void shrink_axis(struct shrinking *shrinking) {
    uint64_t piece = units_left(shrinking) / 2;
    while (piece) {
        if (!cut(shrinking, piece, true) && !cut(shrinking, piece, false)) piece /= 2;
        if (piece > units_left(shrinking) / 2) piece = units_left(shrinking) / 2;
    }
}

void window_shrink(const struct replay *whole, struct window *window,
                   bool (*holds)(void *context, const struct window *window), void *context) {
    const uint64_t *group = whole->geometry.local;
    struct shrinking shrinking = {window, holds, context, .tries_left = MOST_TRIES};
    for (shrinking.axis = 2; shrinking.axis >= 0; shrinking.axis--) {
        shrinking.unit = group[shrinking.axis];
        shrink_axis(&shrinking);
    }
    /* A driver may give a smaller group other sub-groups. */
    if (program_mentions(&whole->record->program, (const char *[]){"sub_group", NULL})) return;
    shrinking.unit = 1;
    for (shrinking.axis = 2; shrinking.axis >= 0 && !whole->info->required_group_size[0]; shrinking.axis--)
        if (window->size[shrinking.axis] == group[shrinking.axis]) shrink_axis(&shrinking);
}
