#include "cuda/core/array.h"

#include "cuda/core/capture.h"
#include "cuda/core/context.h"
#include "cuda/core/device.h"
#include "cuda/core/handle.h"
#include "report/rules/cuda.h"
#include "sampler/cube.h"

/* CUDA's number for what our headers leave out. */

static const struct handle_kind array_kind = {"array", cudaErrorInvalidResourceHandle, NULL};

bool format_from_channels(struct call *call, const struct cudaChannelFormatDesc *channels,
                          struct image_format *format) {
    static const struct {
        enum cudaChannelFormatKind kind;
        int bits;
        enum channel_type type;
    } types[] = {{cudaChannelFormatKindSigned, 8, CHANNEL_INT8},
                 {cudaChannelFormatKindSigned, 16, CHANNEL_INT16},
                 {cudaChannelFormatKindSigned, 32, CHANNEL_INT32},
                 {cudaChannelFormatKindUnsigned, 8, CHANNEL_UINT8},
                 {cudaChannelFormatKindUnsigned, 16, CHANNEL_UINT16},
                 {cudaChannelFormatKindUnsigned, 32, CHANNEL_UINT32},
                 {cudaChannelFormatKindFloat, 16, CHANNEL_HALF},
                 {cudaChannelFormatKindFloat, 32, CHANNEL_FLOAT}};
    if (!call_require_pointer(call, channels, "the channel description")) return false;
    if (channels->f > cudaChannelFormatKindNone &&
        channels->f <= cudaChannelFormatKindUnsignedNormalized1010102)
        call_unsupported(call, "compressed, planar or normalised kinds of channel");
    int x = channels->x, y = channels->y, z = channels->z, w = channels->w;
    bool is_even = z == w && (z ? z == x && y == x : !y || y == x);
    for (size_t i = 0; is_even && i < COUNT_OF(types); i++) {
        if (types[i].kind != channels->f || types[i].bits != x) continue;
        *format = (struct image_format){z ? ORDER_RGBA : y ? ORDER_RG : ORDER_R, types[i].type};
        return true;
    }
    call_fail(call, cudaErrorInvalidChannelDescriptor, &rule_cuda_invalid_call,
              "no texel has channels of %d, %d, %d and %d bits of kind %d", x, y, z, w, channels->f);
    finding_help(call->finding,
                 "use 1, 2 or 4 equal channels: integers of 8, 16 or 32 bits, or floats of 16 or 32");
    return false;
}

static enum assay_geometry geometry_of(struct cudaExtent extent, unsigned flags) {
    bool layered = flags & cudaArrayLayered;
    if (flags & cudaArrayCubemap) return layered ? ASSAY_GEOMETRY_CUBEMAP_LAYERED : ASSAY_GEOMETRY_CUBEMAP;
    if (layered) return extent.height ? ASSAY_GEOMETRY_2D_LAYERED : ASSAY_GEOMETRY_1D_LAYERED;
    if (extent.depth) return ASSAY_GEOMETRY_3D;
    return extent.height ? ASSAY_GEOMETRY_2D : ASSAY_GEOMETRY_1D;
}

/* The greatest width, height and depth; 0 for an axis that the array lacks. */
struct largest {
    int sizes[3];
};

static struct largest largest_texture(struct cudaExtent extent, enum assay_geometry geometry) {
    const struct cudaDeviceProp *most = &device_limits;
    /* A volume may be deeper if it is narrower. */
    const int *volume =
        extent.depth > (size_t)most->maxTexture3D[2] ? most->maxTexture3DAlt : most->maxTexture3D;
    const struct largest limits[ASSAY_GEOMETRIES] = {
        [ASSAY_GEOMETRY_1D] = {{most->maxTexture1D}},
        [ASSAY_GEOMETRY_2D] = {{most->maxTexture2D[0], most->maxTexture2D[1]}},
        [ASSAY_GEOMETRY_3D] = {{volume[0], volume[1], volume[2]}},
        [ASSAY_GEOMETRY_1D_LAYERED] = {{most->maxTexture1DLayered[0], 0, most->maxTexture1DLayered[1]}},
        [ASSAY_GEOMETRY_2D_LAYERED] = {{most->maxTexture2DLayered[0], most->maxTexture2DLayered[1],
                                        most->maxTexture2DLayered[2]}},
        [ASSAY_GEOMETRY_CUBEMAP] = {{most->maxTextureCubemap, most->maxTextureCubemap, CUBE_FACES}},
        [ASSAY_GEOMETRY_CUBEMAP_LAYERED] = {
            {most->maxTextureCubemap, most->maxTextureCubemap, most->maxTextureCubemapLayered[1]}}};
    return limits[geometry];
}

/* Where a surface or a gather has a limit of its own, that is the smaller. */
static struct largest largest_array(const struct array *plan) {
    const struct cudaDeviceProp *most = &device_limits;
    bool is_surface = plan->flags & cudaArraySurfaceLoadStore;
    if (plan->flags & cudaArrayTextureGather)
        return (struct largest){{most->maxTexture2DGather[0], most->maxTexture2DGather[1]}};
    if (is_surface && plan->geometry == ASSAY_GEOMETRY_1D) return (struct largest){{most->maxSurface1D}};
    if (is_surface && plan->geometry == ASSAY_GEOMETRY_3D)
        return (struct largest){{most->maxSurface3D[0], most->maxSurface3D[1], most->maxSurface3D[2]}};
    return largest_texture(plan->extent, plan->geometry);
}

static bool require_extent(struct call *call, const struct array *plan) {
    struct cudaExtent extent = plan->extent;
    struct largest largest = largest_array(plan);
    const size_t sizes[3] = {extent.width, extent.height, extent.depth};
    static const char *const axes[3] = {"width", "height", "depth"};
    call_require(call, !(plan->flags & cudaArrayTextureGather) || plan->geometry == ASSAY_GEOMETRY_2D,
                 "cudaArrayTextureGather is only for 2D arrays");
    for (unsigned axis = 0; axis < 3; axis++) {
        size_t limit = (size_t)largest.sizes[axis];
        if (limit)
            call_require(call, sizes[axis] - 1 < limit,
                         "the %s is %zu; for this kind of array it must be from 1 to %zu", axes[axis],
                         sizes[axis], limit);
    }
    if (plan->geometry >= ASSAY_GEOMETRY_CUBEMAP)
        call_require(call, extent.width == extent.height && extent.depth % CUBE_FACES == 0,
                     "a cubemap needs six square faces");
    return call_ok(call);
}

void array_create(struct call *call, cudaArray_t *handle, const struct cudaChannelFormatDesc *channels,
                  struct cudaExtent extent, unsigned flags) {
    struct array plan = {
        .extent = extent,
        .flags = flags,
        .geometry = geometry_of(extent, flags),
        .size = {extent.width, extent.height ? extent.height : 1, extent.depth ? extent.depth : 1}};
    struct image_format format;
    if (flags & (cudaArraySparse | cudaArrayDeferredMapping)) call_unsupported(call, "sparse arrays");
    call_require_flags(call, flags,
                       cudaArrayLayered | cudaArraySurfaceLoadStore | cudaArrayCubemap |
                           cudaArrayTextureGather);
    if (!capture_forbid_unsafe(call) || !format_from_channels(call, channels, &format) ||
        !require_extent(call, &plan))
        return;
    plan.channels = *channels;
    plan.texel_size = format_texel_size(format);
    plan.memory =
        allocation_create(call, MEMORY_ARRAY, plan.texel_size * plan.size[0] * plan.size[1] * plan.size[2]);
    struct array *array = handle_create(call, &array_kind, sizeof *array, (void **)handle);
    if (array) *array = plan, handle_excuse(*handle);
    if (!array && plan.memory) allocation_free(plan.memory);
}

const struct array *array_find(struct call *call, cudaArray_const_t handle) {
    return handle_object(call, &array_kind, handle);
}

void array_destroy(struct call *call, cudaArray_t array) {
    if (call_ok(call) && !capture_forbid_unsafe(call)) return;
    call_wait_for_device(call);
    const struct array *found = array ? array_find(call, array) : NULL;
    if (found) {
        allocation_free(found->memory);
        handle_destroy(call, &array_kind, array);
    }
}
