/* A stand-in for DeepStream's header of this name, with only what the plugin and its tests use. The
 * order and the numbers are deliberately not NVIDIA's, so that code which assumes them fails. */
#pragma once

#include <stdint.h>

typedef enum {
  NVBUF_MEM_SURFACE_ARRAY,
  NVBUF_MEM_CUDA_DEVICE,
  NVBUF_MEM_CUDA_UNIFIED,
  NVBUF_MEM_CUDA_PINNED,
  NVBUF_MEM_SYSTEM,
  NVBUF_MEM_DEFAULT,
} NvBufSurfaceMemType;

typedef enum {
  NVBUF_LAYOUT_BLOCK_LINEAR,
  NVBUF_LAYOUT_PITCH,
} NvBufSurfaceLayout;

#define COLOR(name) NVBUF_COLOR_FORMAT_##name
#define COLORS(name)                                                                               \
  COLOR(name), COLOR(name##_ER), COLOR(name##_709), COLOR(name##_709_ER), COLOR(name##_2020)

typedef enum {
  COLORS(NV12),
  COLORS(NV12_10LE),
  COLORS(NV12_12LE),
  COLORS(NV21),
  COLORS(YUV420),
  COLORS(YVU420),
  COLORS(YUV444),
  COLORS(YUV444_10LE),
  COLOR(YUV422),
  COLOR(UYVY),
  COLOR(YUYV),
  COLOR(GRAY8),
  COLOR(RGBA),
  COLOR(BGRA),
  COLOR(RGBx),
  COLOR(BGRx),
  COLOR(RGB),
  COLOR(BGR),
  COLOR(R8_G8_B8),
  COLOR(B8_G8_R8),
} NvBufSurfaceColorFormat;

#undef COLORS
#undef COLOR

typedef struct {
  uint32_t offset[4], pitch[4], bytesPerPix[4], width[4], height[4];
  uint32_t num_planes;
} NvBufSurfacePlaneParams;

typedef struct {
  void *dataPtr;
  uint32_t dataSize, width, height;
  NvBufSurfaceLayout layout;
  NvBufSurfaceColorFormat colorFormat;
  NvBufSurfacePlaneParams planeParams;
} NvBufSurfaceParams;

typedef struct {
  NvBufSurfaceParams *surfaceList;
  NvBufSurfaceMemType memType;
  uint32_t numFilled, batchSize, gpuId;
} NvBufSurface;

typedef struct {
  NvBufSurfaceMemType memType;
  NvBufSurfaceLayout layout;
  NvBufSurfaceColorFormat colorFormat;
  uint32_t width, height, gpuId;
} NvBufSurfaceCreateParams;

/* Both return 0 for success. */
int NvBufSurfaceCreate(NvBufSurface **surfaces, uint32_t count, NvBufSurfaceCreateParams *wanted);
int NvBufSurfaceDestroy(NvBufSurface *surfaces);
