/* The types of the NPP functions, with the names, values and layout that they have in NPP 13. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/* Programs count on NPP's headers to bring in the CUDA runtime. Ours need only its stream type. */
#if __has_include(<cuda_runtime.h>)
#include <cuda_runtime.h>
#else
typedef struct CUstream_st *cudaStream_t;
#endif

typedef unsigned char Npp8u;
typedef signed char Npp8s;
typedef unsigned short Npp16u;
typedef short Npp16s;
typedef unsigned int Npp32u;
typedef int Npp32s;
typedef unsigned long long Npp64u;
typedef long long Npp64s;
typedef float Npp32f;
typedef double Npp64f;

typedef struct {
  Npp16s re, im;
} Npp16sc;

typedef struct {
  Npp32s re, im;
} Npp32sc;

typedef struct {
  Npp32f re, im;
} Npp32fc;

typedef struct {
  Npp64f re, im;
} Npp64fc;

#define NPP_MIN_8U 0
#define NPP_MAX_8U UINT8_MAX
#define NPP_MIN_8S INT8_MIN
#define NPP_MAX_8S INT8_MAX
#define NPP_MIN_16U 0
#define NPP_MAX_16U UINT16_MAX
#define NPP_MIN_16S INT16_MIN
#define NPP_MAX_16S INT16_MAX
#define NPP_MIN_32U 0
#define NPP_MAX_32U UINT32_MAX
#define NPP_MIN_32S INT32_MIN
#define NPP_MAX_32S INT32_MAX
#define NPP_MIN_64S INT64_MIN
#define NPP_MAX_64S INT64_MAX
#define NPP_MAXABS_32F __FLT_MAX__
#define NPP_MAXABS_64F __DBL_MAX__

typedef struct {
  int x, y;
} NppiPoint;

typedef struct {
  int width, height;
} NppiSize;

typedef struct {
  int x, y, width, height;
} NppiRect;

/* This library reads hStream, and nCudaDeviceId in a thread that has no current CUDA context. */
typedef struct {
  cudaStream_t hStream;
  int nCudaDeviceId;
  int nMultiProcessorCount;
  int nMaxThreadsPerMultiProcessor;
  int nMaxThreadsPerBlock;
  size_t nSharedMemPerBlock;
  int nCudaDevAttrComputeCapabilityMajor;
  int nCudaDevAttrComputeCapabilityMinor;
  unsigned int nStreamFlags;
  int nReserved0;
} NppStreamContext;

typedef enum {
  NPP_SUCCESS = 0,
  NPP_NO_ERROR = 0,
  NPP_NO_MEMORY_ERROR = -4, /* host memory ran out */
  NPP_SIZE_ERROR = -6,      /* a negative size, an empty signal, or one past the limit */
  NPP_RANGE_ERROR = -7,     /* an upper level below the lower */
  NPP_NULL_POINTER_ERROR = -8,
  NPP_STEP_ERROR = -14,                          /* a step shorter than a row */
  NPP_COI_ERROR = -52,                           /* a channel of interest outside 1 to 3 */
  NPP_HISTOGRAM_NUMBER_OF_LEVELS_ERROR = -107,   /* under 2 levels, or over 2^20 + 1 */
  NPP_NOT_EVEN_STEP_ERROR = -108,                /* a step that splits a sample */
  NPP_CUDA_KERNEL_EXECUTION_ERROR = -1000,       /* the CUDA driver refused the work */
  NPP_ALIGNMENT_ERROR = -1002,                   /* a misaligned result or levels */
  NPP_NOT_SUFFICIENT_COMPUTE_CAPABILITY = -1027, /* no GPU, or a build without CUDA */

  /* Never returned here, but named by programs that print a status. */
  NPP_MISALIGNED_DST_ROI_WARNING = 10000,
  NPP_DOUBLE_SIZE_WARNING = 35,
  NPP_WRONG_INTERSECTION_QUAD_WARNING = 30,
  NPP_WRONG_INTERSECTION_ROI_WARNING = 29,
  NPP_AFFINE_QUAD_INCORRECT_WARNING = 28,
  NPP_DIVIDE_BY_ZERO_WARNING = 6,
  NPP_NO_OPERATION_WARNING = 1,
  NPP_ERROR_RESERVED = -1,
  NPP_ERROR = -2,
  NPP_NOT_IMPLEMENTED_ERROR = -3,
  NPP_BAD_ARGUMENT_ERROR = -5,
  NPP_MEMORY_ALLOCATION_ERR = -9,
  NPP_DIVIDE_BY_ZERO_ERROR = -10,
  NPP_OUT_OFF_RANGE_ERROR = -11,
  NPP_DATA_TYPE_ERROR = -12,
  NPP_SCALE_RANGE_ERROR = -13,
  NPP_FFT_ORDER_ERROR = -15,
  NPP_FFT_FLAG_ERROR = -16,
  NPP_CONTEXT_MATCH_ERROR = -17,
  NPP_THRESHOLD_ERROR = -18,
  NPP_THRESHOLD_NEGATIVE_LEVEL_ERROR = -19,
  NPP_MOMENT_00_ZERO_ERROR = -20,
  NPP_MIRROR_FLIP_ERROR = -21,
  NPP_INTERPOLATION_ERROR = -22,
  NPP_RESIZE_FACTOR_ERROR = -23,
  NPP_MASK_SIZE_ERROR = -33,
  NPP_ANCHOR_ERROR = -34,
  NPP_STRIDE_ERROR = -37,
  NPP_CHANNEL_ERROR = -47,
  NPP_DIVISOR_ERROR = -51,
  NPP_NUMBER_OF_CHANNELS_ERROR = -53,
  NPP_COEFFICIENT_ERROR = -56,
  NPP_RECTANGLE_ERROR = -57,
  NPP_QUADRANGLE_ERROR = -58,
  NPP_ZERO_MASK_VALUE_ERROR = -59,
  NPP_CHANNEL_ORDER_ERROR = -60,
  NPP_CORRUPTED_DATA_ERROR = -61,
  NPP_LUT_NUMBER_OF_LEVELS_ERROR = -106,
  NPP_OVERFLOW_ERROR = -109,
  NPP_RESIZE_NO_OPERATION_ERROR = -201,
  NPP_QUALITY_INDEX_ERROR = -210,
  NPP_ROUND_MODE_NOT_SUPPORTED_ERROR = -213,
  NPP_STREAM_CTX_ERROR = -215,
  NPP_MEMCPY_ERROR = -1003,
  NPP_MEMSET_ERROR = -1004,
  NPP_MEMFREE_ERROR = -1005,
  NPP_HAAR_CLASSIFIER_PIXEL_MATCH_ERROR = -1006,
  NPP_WRONG_INTERSECTION_ROI_ERROR = -1020,
  NPP_TEXTURE_BIND_ERROR = -1024,
  NPP_ZC_MODE_NOT_SUPPORTED_ERROR = -1028,
  NPP_LUT_PALETTE_BITSIZE_ERROR = -1030,
  NPP_INVALID_DEVICE_POINTER_ERROR = -1031,
  NPP_INVALID_HOST_POINTER_ERROR = -1032,
  NPP_LIBRARY_VERSION_MISMATCH_ERROR = -9998,
  NPP_NOT_SUPPORTED_MODE_ERROR = -9999,
} NppStatus;
