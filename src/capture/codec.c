#include "capture/codec.h"

#include <string.h>

enum { NUMBER_MORE = 0x80, NUMBER_BITS = 7 };

static void raw(struct codec *codec, void *bytes, size_t size) {
    if (codec->failed || !size) return;
    if (codec->output) {
        text_append(codec->output, bytes, size);
        codec->failed = codec->output->failed;
    } else if (size > codec->input_left) {
        codec->failed = true;
    } else {
        memcpy(bytes, codec->input, size);
        codec->input += size;
        codec->input_left -= size;
    }
}

/* Seven bits a byte, lowest first. */
static void number(struct codec *codec, uint64_t *value) {
    uint64_t rest = *value;
    uint64_t decoded = 0;
    unsigned char byte = NUMBER_MORE;
    for (unsigned shift = 0; byte & NUMBER_MORE; shift += NUMBER_BITS, rest >>= NUMBER_BITS) {
        byte = (unsigned char)(rest < NUMBER_MORE ? rest : rest | NUMBER_MORE);
        raw(codec, &byte, 1);
        if (shift >= 64) codec->failed = true;
        if (codec->failed) return;
        decoded |= (uint64_t)(byte & (NUMBER_MORE - 1)) << shift;
    }
    if (!codec->output) *value = decoded;
}

static void triple(struct codec *codec, uint64_t values[3]) {
    for (int i = 0; i < 3; i++) number(codec, &values[i]);
}

/* Whatever is counted takes at least a byte each, which bounds what a damaged count can allocate. */
static size_t count(struct codec *codec, size_t present) {
    uint64_t value = present;
    number(codec, &value);
    if (!codec->output && value > codec->input_left) codec->failed = true;
    return codec->failed ? 0 : value;
}

static void inline_bytes(struct codec *codec, struct owned_bytes *bytes) {
    size_t size = count(codec, bytes->size);
    if (!codec->output && !bytes_allocate(bytes, size)) codec->failed = true;
    raw(codec, bytes->data, size);
}

static void string(struct codec *codec, char **text) {
    struct owned_bytes bytes = {(unsigned char *)*text, *text ? strlen(*text) : 0};
    inline_bytes(codec, &bytes);
    if (!codec->output) *text = (char *)bytes.data;
}

static void chunked_bytes(struct codec *codec, struct owned_bytes *bytes) {
    uint64_t size = bytes->size;
    number(codec, &size);
    if (size > LARGEST_BYTES) codec->failed = true;
    if (codec->failed) return;
    if (!codec->output)
        codec->failed =
            size / CHUNK_BYTES * sizeof(struct digest) > codec->input_left || !bytes_allocate(bytes, size);
    for (uint64_t at = 0; at < size && !codec->failed; at += CHUNK_BYTES) {
        size_t length = size - at < CHUNK_BYTES ? size - at : CHUNK_BYTES;
        struct digest digest = codec->output ? digest_of(bytes->data + at, length) : (struct digest){0};
        raw(codec, &digest, sizeof digest);
        if (!codec->failed)
            codec->failed = !codec->transfer(codec->context, digest, bytes->data + at, length);
    }
}

/* Decoding grows the array an item at a time, so a record is fit to free wherever it stops. */
#define EACH(codec, array, describe)                                                                         \
    for (size_t index = 0, total = count(codec, (array).count); index < total && !(codec)->failed;           \
         index++) {                                                                                          \
        if ((codec)->output || ARRAY_PUSH(array, (__typeof__(*(array).items)){0}))                           \
            describe(codec, &(array).items[index]);                                                          \
        else                                                                                                 \
            (codec)->failed = true;                                                                          \
    }

static void extent(struct codec *codec, struct extent *extent) {
    number(codec, &extent->offset);
    number(codec, &extent->size);
}

/* Format 1 has no field for two flags, so they take bits that OpenCL leaves unused. */
static void float_config_and_flags(struct codec *codec, struct record *record) {
    const uint64_t embedded = UINT64_C(1) << 62, background = UINT64_C(1) << 61;
    uint64_t word = (record->device.float_config & ~(embedded | background)) |
                    (record->device.embedded ? embedded : 0) | (record->is_background ? background : 0);
    number(codec, &word);
    if (codec->output) return;
    record->device.float_config = word & ~(embedded | background);
    record->device.embedded = word & embedded;
    record->is_background = word & background;
}

static void device(struct codec *codec, struct record *record) {
    struct recorded_device *device = &record->device;
    string(codec, &device->platform);
    string(codec, &device->name);
    string(codec, &device->vendor);
    string(codec, &device->version);
    string(codec, &device->driver);
    string(codec, &device->layers);
    number(codec, &device->half_config);
    float_config_and_flags(codec, record);
    number(codec, &device->double_config);
}

static void header(struct codec *codec, struct recorded_header *header) {
    string(codec, &header->name);
    chunked_bytes(codec, &header->text);
}

static void unit(struct codec *codec, struct recorded_unit *unit) {
    string(codec, &unit->name);
    string(codec, &unit->options);
    chunked_bytes(codec, &unit->text);
    EACH(codec, unit->headers, header)
}

static void argument(struct codec *codec, struct recorded_argument *argument) {
    number(codec, &argument->kind);
    inline_bytes(codec, &argument->value);
    number(codec, &argument->memory);
    number(codec, &argument->flags);
    extent(codec, &argument->extent);
    number(codec, &argument->normalised);
    number(codec, &argument->addressing);
    number(codec, &argument->filter);
}

static void memory(struct codec *codec, struct recorded_memory *memory) {
    number(codec, &memory->identity);
    number(codec, &memory->base);
    number(codec, &memory->image.type);
    number(codec, &memory->image.order);
    number(codec, &memory->image.channel_type);
    number(codec, &memory->image.texel_size);
    triple(codec, memory->image.size);
    EACH(codec, memory->unwritten.runs, extent)
    number(codec, &memory->used_before);
    chunked_bytes(codec, &memory->before);
}

void codec_title(struct codec *codec, struct record *record) {
    number(codec, &record->number);
    string(codec, &record->kernel);
    device(codec, record);
}

static void constant(struct codec *codec, struct recorded_constant *constant) {
    number(codec, &constant->id);
    number(codec, &constant->bits);
    number(codec, &constant->size);
}

/* Format 1 ends before these. */
static void additions_of_format_2(struct codec *codec, struct record *record) {
    number(codec, &record->sub_group_size);
    for (size_t i = 0; i < record->program.units.count; i++) {
        number(codec, &record->program.units.items[i].is_spirv);
        EACH(codec, record->program.units.items[i].constants, constant)
    }
    for (size_t i = 0; i < record->arguments.count; i++)
        number(codec, &record->arguments.items[i].displacement);
    for (size_t i = 0; i < record->memories.count; i++) number(codec, &record->memories.items[i].address);
}

void codec_inputs(struct codec *codec, struct record *record) {
    codec_title(codec, record);
    EACH(codec, record->program.units, unit)
    number(codec, &record->program.linked);
    string(codec, &record->program.link_options);
    number(codec, &record->geometry.dimensions);
    triple(codec, record->geometry.offset);
    triple(codec, record->geometry.global);
    triple(codec, record->geometry.local);
    EACH(codec, record->arguments, argument)
    EACH(codec, record->memories, memory)
    if (codec->output || codec->input_left) additions_of_format_2(codec, record);
}

void codec_outcome(struct codec *codec, struct record *record) {
    number(codec, &record->number);
    number(codec, &record->outcome);
    string(codec, &record->complaint);
}

void codec_outputs(struct codec *codec, struct record *record) {
    codec_outcome(codec, record);
    if (record->outcome != OUTCOME_DONE) return;
    for (size_t i = 0; i < record->memories.count; i++)
        chunked_bytes(codec, &record->memories.items[i].after);
}
