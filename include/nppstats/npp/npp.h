/* libnppstats-npp: NPP's sums, L2 norms, average errors, norms of differences and histograms, on
 * the kernels of libnppstats. This is not NVIDIA's header, and it holds no other part of NPP.
 *
 * nppstats-table.h lists the functions. Each row there gives four, for example:
 *
 *   nppiSum_8u_C1R(pSrc, nSrcStep, oSizeROI, pBuffer, pResult)
 *   nppiSum_8u_C1R_Ctx(pSrc, nSrcStep, oSizeROI, pBuffer, pResult, nppStreamCtx)
 *   nppiSumGetBufferHostSize_8u_C1R(oSizeROI, int *hpBufferSize)
 *   nppiSumGetBufferHostSize_8u_C1R_Ctx(oSizeROI, size_t *hpBufferSize, nppStreamCtx)
 *
 * A call queues its work on the stream and returns. One that returns an error has written nothing.
 */
#pragma once

#include "nppdefs.h"
#include "nppstats-table.h"

/* The release whose _Ctx forms these are. */
#define NPP_VER_MAJOR 13
#define NPP_VER_MINOR 0
#define NPP_VER_PATCH 0
#define NPP_VERSION_MAJOR NPP_VER_MAJOR
#define NPP_VERSION_MINOR NPP_VER_MINOR
#define NPP_VERSION_PATCH NPP_VER_PATCH
#define NPP_VERSION (NPP_VER_MAJOR * 1000 + NPP_VER_MINOR * 100 + NPP_VER_PATCH)

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The stream of the plain forms, for the whole process; at first the default stream. */
NppStatus nppSetStream(cudaStream_t hStream);
cudaStream_t nppGetStream(void);

/* Describes that stream and the calling thread's device, for the _Ctx forms. */
NppStatus nppGetStreamContext(NppStreamContext *pNppStreamContext);

/* Writes the levels of nppiHistogramEven to host memory. Where the bins do not divide the range,
 * the first ones are one wider. */
NppStatus nppiEvenLevelsHost_32s(Npp32s *hpLevels, int nLevels, Npp32s nLowerLevel,
                                 Npp32s nUpperLevel);

#define NPPSTATS_NPP_DECLARE(shape, name, size_name, sample, result, channels, figure)             \
  NppStatus name(NPPSTATS_NPP_##shape(Npp##sample, Npp##result, int));                             \
  NppStatus name##_Ctx(NPPSTATS_NPP_##shape(Npp##sample, Npp##result, size_t),                     \
                       NppStreamContext nppStreamCtx);                                             \
  NppStatus size_name(NPPSTATS_NPP_##shape##_SIZE(int));                                           \
  NppStatus size_name##_Ctx(NPPSTATS_NPP_##shape##_SIZE(size_t), NppStreamContext nppStreamCtx);
NPPSTATS_NPP_TABLE(NPPSTATS_NPP_DECLARE)
#undef NPPSTATS_NPP_DECLARE

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
