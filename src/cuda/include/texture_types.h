/* The descriptions of arrays, textures and surfaces. */
#pragma once
#include "driver_types.h"

typedef unsigned long long cudaTextureObject_t;
typedef unsigned long long cudaSurfaceObject_t;

#define cudaTextureType1D 0x01
#define cudaTextureType2D 0x02
#define cudaTextureType3D 0x03
#define cudaTextureTypeCubemap 0x0C
#define cudaTextureType1DLayered 0xF1
#define cudaTextureType2DLayered 0xF2
#define cudaTextureTypeCubemapLayered 0xFC
#define cudaSurfaceType1D cudaTextureType1D
#define cudaSurfaceType2D cudaTextureType2D
#define cudaSurfaceType3D cudaTextureType3D
#define cudaSurfaceTypeCubemap cudaTextureTypeCubemap
#define cudaSurfaceTypeCubemapLayered cudaTextureTypeCubemapLayered
#define cudaSurfaceType1DLayered cudaTextureType1DLayered
#define cudaSurfaceType2DLayered cudaTextureType2DLayered

enum cudaChannelFormatKind {
    cudaChannelFormatKindSigned,
    cudaChannelFormatKindUnsigned,
    cudaChannelFormatKindFloat,
    cudaChannelFormatKindNone,
/* A call that is given one of the rest fails by name. */
// clang-format off
#define ASSAY_KIND(name) cudaChannelFormatKind##name,
#define ASSAY_KINDS(name) ASSAY_KIND(name##X1) ASSAY_KIND(name##X2) ASSAY_KIND(name##X4)
#define ASSAY_BLOCKS(sign, format) ASSAY_KIND(sign##BlockCompressed##format)
    ASSAY_KIND(NV12) ASSAY_KINDS(UnsignedNormalized8) ASSAY_KINDS(UnsignedNormalized16) ASSAY_KINDS(SignedNormalized8)
    ASSAY_KINDS(SignedNormalized16) ASSAY_BLOCKS(Unsigned, 1) ASSAY_BLOCKS(Unsigned, 1SRGB) ASSAY_BLOCKS(Unsigned, 2)
    ASSAY_BLOCKS(Unsigned, 2SRGB) ASSAY_BLOCKS(Unsigned, 3) ASSAY_BLOCKS(Unsigned, 3SRGB) ASSAY_BLOCKS(Unsigned, 4) ASSAY_BLOCKS(Signed, 4)
    ASSAY_BLOCKS(Unsigned, 5) ASSAY_BLOCKS(Signed, 5) ASSAY_BLOCKS(Unsigned, 6H) ASSAY_BLOCKS(Signed, 6H) ASSAY_BLOCKS(Unsigned, 7)
    ASSAY_BLOCKS(Unsigned, 7SRGB) cudaChannelFormatKindUnsignedNormalized1010102
#undef ASSAY_BLOCKS
#undef ASSAY_KINDS
#undef ASSAY_KIND
    // clang-format on
};

enum cudaTextureAddressMode {
    cudaAddressModeWrap,
    cudaAddressModeClamp,
    cudaAddressModeMirror,
    cudaAddressModeBorder
};

enum cudaTextureFilterMode { cudaFilterModePoint, cudaFilterModeLinear };
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };
enum cudaResourceType {
    cudaResourceTypeArray,
    cudaResourceTypeMipmappedArray,
    cudaResourceTypeLinear,
    cudaResourceTypePitch2D
};

struct cudaChannelFormatDesc {
    int x, y, z, w; /* bits */
    enum cudaChannelFormatKind f;
};

struct cudaResourceDesc {
    enum cudaResourceType resType;
    union {
        struct {
            cudaArray_t array;
        } array;
        struct {
            cudaMipmappedArray_t mipmap;
        } mipmap;
        struct {
            void *devPtr;
            struct cudaChannelFormatDesc desc;
            size_t sizeInBytes;
        } linear;
        struct {
            void *devPtr;
            struct cudaChannelFormatDesc desc;
            size_t width, height, pitchInBytes;
        } pitch2D;
    } res;
};

struct cudaTextureDesc {
    enum cudaTextureAddressMode addressMode[3];
    enum cudaTextureFilterMode filterMode;
    enum cudaTextureReadMode readMode;
    int sRGB;
    float borderColor[4];
    int normalizedCoords;
    unsigned int maxAnisotropy;
    enum cudaTextureFilterMode mipmapFilterMode;
    float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
    int disableTrilinearOptimization, seamlessCubemap;
};

/* A call that is given a view fails by name. */
// clang-format off
enum cudaResourceViewFormat {
#define ASSAY_VIEW(name) cudaResViewFormat##name,
#define ASSAY_VIEWS(type) ASSAY_VIEW(type##1) ASSAY_VIEW(type##2) ASSAY_VIEW(type##4)
#define ASSAY_BLOCKS(sign, format) ASSAY_VIEW(sign##BlockCompressed##format)
    ASSAY_VIEW(None) ASSAY_VIEWS(UnsignedChar) ASSAY_VIEWS(SignedChar) ASSAY_VIEWS(UnsignedShort) ASSAY_VIEWS(SignedShort)
    ASSAY_VIEWS(UnsignedInt) ASSAY_VIEWS(SignedInt) ASSAY_VIEWS(Half) ASSAY_VIEWS(Float) ASSAY_BLOCKS(Unsigned, 1) ASSAY_BLOCKS(Unsigned, 2)
    ASSAY_BLOCKS(Unsigned, 3) ASSAY_BLOCKS(Unsigned, 4) ASSAY_BLOCKS(Signed, 4) ASSAY_BLOCKS(Unsigned, 5) ASSAY_BLOCKS(Signed, 5)
    ASSAY_BLOCKS(Unsigned, 6H) ASSAY_BLOCKS(Signed, 6H) cudaResViewFormatUnsignedBlockCompressed7
#undef ASSAY_BLOCKS
#undef ASSAY_VIEWS
#undef ASSAY_VIEW
};
// clang-format on

struct cudaResourceViewDesc {
    enum cudaResourceViewFormat format;
    size_t width, height, depth;
    unsigned int firstMipmapLevel, lastMipmapLevel, firstLayer, lastLayer;
};

struct textureReference {
    int normalized;
    enum cudaTextureFilterMode filterMode;
    enum cudaTextureAddressMode addressMode[3];
    struct cudaChannelFormatDesc channelDesc;
    int sRGB;
    unsigned int maxAnisotropy;
};

struct surfaceReference {
    struct cudaChannelFormatDesc channelDesc;
};
