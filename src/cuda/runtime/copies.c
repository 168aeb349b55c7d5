/* The cudaMemcpy and cudaMemset families, for linear memory and arrays. */
#include "cuda/core/stream.h"
#include "cuda/core/volume.h"
#include "report/rules/cuda.h"

#define LIST(...) __VA_ARGS__

/* Defines NAME and NAMEAsync, which both call `work` with the call and then their arguments. */
#define TRANSFER(name, parameters, work, ...)                                                                \
    cudaError_t name parameters {                                                                            \
        struct call call = transfer_begin(__func__, NULL);                                                   \
        work(&call, __VA_ARGS__);                                                                            \
        return call_end(&call);                                                                              \
    }                                                                                                        \
    cudaError_t name##Async(LIST parameters, cudaStream_t stream) {                                          \
        struct call call = transfer_begin(__func__, &stream);                                                \
        work(&call, __VA_ARGS__);                                                                            \
        return call_end(&call);                                                                              \
    }

static struct cudaExtent rows(size_t width, size_t height) {
    return make_cudaExtent(width, height, 1);
}

/* ---- Linear memory ---- */

static void copy_between_peers(struct call *call, void *to, int to_device, const void *from, int from_device,
                               size_t size) {
    if (!size) return;
    call_require_device(call, to_device);
    call_require_device(call, from_device);
    transfer_copy(call, corner_of_row(to, size), corner_of_row(from, size), rows(size, 1),
                  cudaMemcpyDeviceToDevice);
}

static void copy_volume_between_peers(struct call *call, const struct cudaMemcpy3DPeerParms *copy) {
    if (!call_require_pointer(call, copy, "the copy") || !call_require_device(call, copy->srcDevice) ||
        !call_require_device(call, copy->dstDevice))
        return;
    transfer_volume(call, &(struct cudaMemcpy3DParms){copy->srcArray, copy->srcPos, copy->srcPtr,
                                                      copy->dstArray, copy->dstPos, copy->dstPtr,
                                                      copy->extent, cudaMemcpyDeviceToDevice});
}

/* Each set of attributes holds from its first copy on. */
cudaError_t cudaMemcpyBatchAsync(void *const *to, const void *const *from, const size_t *sizes, size_t count,
                                 struct cudaMemcpyAttributes *attributes, size_t *first_copies,
                                 size_t attribute_count, cudaStream_t stream) {
    struct call call = transfer_begin(__func__, &stream);
    if (!call_ok(&call)) return call_end(&call);
    call_require(&call, !stream_is_legacy(call.stream), "the stream is the legacy default one");
    bool has_lists = to && from && sizes && attributes && first_copies && attribute_count && !first_copies[0];
    if (!call_require(&call, has_lists, "a list is null, or the first copy has no attributes") || !has_lists)
        return call_end(&call);
    for (size_t i = 0, set = 0; i < count && call_ok(&call); i++) {
        set += set + 1 < attribute_count && first_copies[set + 1] == i;
        enum cudaMemcpySrcAccessOrder order = attributes[set].srcAccessOrder;
        call_require(&call, order && order <= cudaMemcpySrcAccessOrderAny,
                     "the order of access %d is unknown", order);
        transfer_copy(&call, corner_of_row(to[i], sizes[i]), corner_of_row(from[i], sizes[i]),
                      rows(sizes[i], 1), cudaMemcpyDefault);
    }
    return call_end(&call);
}

static void fill_volume(struct call *call, struct cudaPitchedPtr to, int value, struct cudaExtent box) {
    call_require(call, box_is_empty(box) || box.height <= to.ysize, "%zu rows do not fit in slices of %zu",
                 box.height, to.ysize);
    transfer_fill(call, (struct corner){to.ptr, to.pitch, to.pitch * to.ysize}, box, value);
}

/* ---- Arrays ---- */

static void copy_to_array(struct call *call, cudaArray_t to, size_t x, size_t y, struct corner from,
                          struct cudaExtent box, enum cudaMemcpyKind kind) {
    transfer_copy(call, corner_in_array(call, to, make_cudaPos(x, y, 0), box, kind, true), from, box, kind);
}

static void copy_from_array(struct call *call, struct corner to, cudaArray_const_t from, size_t x, size_t y,
                            struct cudaExtent box, enum cudaMemcpyKind kind) {
    transfer_copy(call, to, corner_in_array(call, from, make_cudaPos(x, y, 0), box, kind, false), box, kind);
}

/* The start of a run of bytes that goes on from one of an array's rows to the next, within its first slice.
 */
static struct corner run_in_array(struct call *call, cudaArray_const_t handle, size_t x, size_t y,
                                  size_t size, enum cudaMemcpyKind kind, bool as_destination) {
    struct corner start =
        corner_in_array(call, handle, make_cudaPos(x, y, 0), rows(size > 0, 1), kind, as_destination);
    size_t room = start.slice_pitch - y * start.pitch - x;
    if (start.address && size > room)
        call_fail(call, cudaErrorInvalidValue, &rule_cuda_copy_bounds,
                  "%zu bytes at (%zu, %zu) of an array, where its rows have %zu left", size, x, y, room);
    return corner_of_row(start.address, size);
}

static void copy_run(struct call *call, cudaArray_const_t array, size_t x, size_t y, const void *linear,
                     size_t size, enum cudaMemcpyKind kind, bool to_array) {
    struct corner inside = run_in_array(call, array, x, y, size, kind, to_array),
                  outside = corner_of_row(linear, size);
    transfer_copy(call, to_array ? inside : outside, to_array ? outside : inside, rows(size, 1), kind);
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
                                   size_t from_x, size_t from_y, size_t size, enum cudaMemcpyKind kind) {
    struct call call = transfer_begin(__func__, NULL);
    struct corner source = run_in_array(&call, from, from_x, from_y, size, kind, false);
    copy_run(&call, to, to_x, to_y, source.address, size, kind, true);
    return call_end(&call);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
                                     size_t from_x, size_t from_y, size_t width, size_t height,
                                     enum cudaMemcpyKind kind) {
    struct call call = transfer_begin(__func__, NULL);
    struct corner source =
        corner_in_array(&call, from, make_cudaPos(from_x, from_y, 0), rows(width, height), kind, false);
    copy_to_array(&call, to, to_x, to_y, source, rows(width, height), kind);
    return call_end(&call);
}

// clang-format off
TRANSFER(cudaMemcpy, (void *to, const void *from, size_t size, enum cudaMemcpyKind kind),
         transfer_copy, corner_of_row(to, size), corner_of_row(from, size), rows(size, 1), kind)
TRANSFER(cudaMemcpyPeer, (void *to, int to_device, const void *from, int from_device, size_t size),
         copy_between_peers, to, to_device, from, from_device, size)
TRANSFER(cudaMemcpy2D, (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                        size_t height, enum cudaMemcpyKind kind),
         transfer_copy, corner_of_row(to, to_pitch), corner_of_row(from, from_pitch), rows(width, height),
         kind)
TRANSFER(cudaMemcpy3D, (const struct cudaMemcpy3DParms *copy),
         transfer_volume, copy)
TRANSFER(cudaMemcpy3DPeer, (const struct cudaMemcpy3DPeerParms *copy),
         copy_volume_between_peers, copy)
TRANSFER(cudaMemcpyToArray, (cudaArray_t to, size_t x, size_t y, const void *from, size_t size,
                             enum cudaMemcpyKind kind),
         copy_run, to, x, y, from, size, kind, true)
TRANSFER(cudaMemcpyFromArray, (void *to, cudaArray_const_t from, size_t x, size_t y, size_t size,
                               enum cudaMemcpyKind kind),
         copy_run, from, x, y, to, size, kind, false)
TRANSFER(cudaMemcpy2DToArray, (cudaArray_t to, size_t x, size_t y, const void *from, size_t from_pitch,
                               size_t width, size_t height, enum cudaMemcpyKind kind),
         copy_to_array, to, x, y, corner_of_row(from, from_pitch), rows(width, height), kind)
TRANSFER(cudaMemcpy2DFromArray, (void *to, size_t to_pitch, cudaArray_const_t from, size_t x, size_t y,
                                 size_t width, size_t height, enum cudaMemcpyKind kind),
         copy_from_array, corner_of_row(to, to_pitch), from, x, y, rows(width, height), kind)
TRANSFER(cudaMemset, (void *to, int value, size_t size),
         transfer_fill, corner_of_row(to, size), rows(size, 1), value)
TRANSFER(cudaMemset2D, (void *to, size_t pitch, int value, size_t width, size_t height),
         transfer_fill, corner_of_row(to, pitch), rows(width, height), value)
TRANSFER(cudaMemset3D, (struct cudaPitchedPtr to, int value, struct cudaExtent extent),
         fill_volume, to, value, extent)
// clang-format on
