/* Every function that measures, and the parameters that it takes. npp.h declares the functions from
 * this table and the library defines them from it.
 *
 * Images, masks, pLevels, scratch and results are device pointers. Steps are in bytes, and may be
 * negative. The arrays with an entry per channel are in host memory. */
#pragma once

/* The parameters of each shape of function. `Length` is size_t in a _Ctx form and int in a plain
 * one. pResult has an entry for each channel that is measured. */
// clang-format off
#define NPPSTATS_NPP_SUM(Sample, Result, Length) \
  const Sample *pSrc, int nSrcStep, NppiSize oSizeROI, Npp8u *pBuffer, Result *pResult
#define NPPSTATS_NPP_NORM(Sample, Result, Length) \
  const Sample *pSrc, int nSrcStep, NppiSize oSizeROI, Result *pResult, Npp8u *pBuffer
#define NPPSTATS_NPP_MASKED(Sample, Result, Length) \
  const Sample *pSrc, int nSrcStep, const Npp8u *pMask, int nMaskStep, NppiSize oSizeROI, \
  Result *pResult, Npp8u *pBuffer
#define NPPSTATS_NPP_COI(Sample, Result, Length) \
  const Sample *pSrc, int nSrcStep, const Npp8u *pMask, int nMaskStep, NppiSize oSizeROI, \
  int nCOI, Result *pResult, Npp8u *pBuffer
#define NPPSTATS_NPP_PAIR(Sample, Result, Length) \
  const Sample *pSrc, int nSrcStep, const Sample *pSrc2, int nSrc2Step, NppiSize oSizeROI, \
  Result *pResult, Npp8u *pBuffer
#define NPPSTATS_NPP_SIGNAL(Sample, Result, Length) \
  const Sample *pSrc, const Sample *pSrc2, Length nLength, Result *pResult, Npp8u *pBuffer
#define NPPSTATS_NPP_SCALED(Sample, Result, Length) \
  const Sample *pSrc, const Sample *pSrc2, Length nLength, Result *pResult, int nScaleFactor, \
  Npp8u *pBuffer
#define NPPSTATS_NPP_EVEN(Sample, Level, Length) \
  const Sample *pSrc, int nSrcStep, NppiSize oSizeROI, Npp32s *pHist, int nLevels, \
  Level nLowerLevel, Level nUpperLevel, Npp8u *pBuffer
#define NPPSTATS_NPP_EVENS(Sample, Level, Length) \
  const Sample *pSrc, int nSrcStep, NppiSize oSizeROI, Npp32s *pHist[], int nLevels[], \
  Level nLowerLevel[], Level nUpperLevel[], Npp8u *pBuffer
#define NPPSTATS_NPP_RANGE(Sample, Level, Length) \
  const Sample *pSrc, int nSrcStep, NppiSize oSizeROI, Npp32s *pHist, const Level *pLevels, \
  int nLevels, Npp8u *pBuffer
#define NPPSTATS_NPP_RANGES(Sample, Level, Length) \
  const Sample *pSrc, int nSrcStep, NppiSize oSizeROI, Npp32s *pHist[], const Level *pLevels[], \
  int nLevels[], Npp8u *pBuffer

/* The parameters of the function that gives each shape's scratch size. */
// NOLINTBEGIN(bugprone-macro-parentheses): Length is a type
#define NPPSTATS_NPP_SUM_SIZE(Length) NppiSize oSizeROI, Length *hpBufferSize
#define NPPSTATS_NPP_NORM_SIZE NPPSTATS_NPP_SUM_SIZE
#define NPPSTATS_NPP_MASKED_SIZE NPPSTATS_NPP_SUM_SIZE
#define NPPSTATS_NPP_COI_SIZE NPPSTATS_NPP_SUM_SIZE
#define NPPSTATS_NPP_PAIR_SIZE NPPSTATS_NPP_SUM_SIZE
#define NPPSTATS_NPP_SIGNAL_SIZE(Length) Length nLength, Length *hpBufferSize
#define NPPSTATS_NPP_SCALED_SIZE NPPSTATS_NPP_SIGNAL_SIZE
#define NPPSTATS_NPP_EVEN_SIZE(Length) NppiSize oSizeROI, int nLevels, Length *hpBufferSize
#define NPPSTATS_NPP_EVENS_SIZE(Length) NppiSize oSizeROI, int nLevels[], Length *hpBufferSize
#define NPPSTATS_NPP_RANGE_SIZE NPPSTATS_NPP_EVEN_SIZE
#define NPPSTATS_NPP_RANGES_SIZE NPPSTATS_NPP_EVENS_SIZE
// NOLINTEND(bugprone-macro-parentheses)

/* X(shape, function, its scratch size, sample type, result or level type, channels, figure) */
#define NPPSTATS_NPP_TABLE(X) \
  X(SUM, nppiSum_8u_C1R, nppiSumGetBufferHostSize_8u_C1R, 8u, 64f, C1, SUM) \
  X(SUM, nppiSum_8u_C3R, nppiSumGetBufferHostSize_8u_C3R, 8u, 64f, C3, SUM) \
  X(SUM, nppiSum_8u_C4R, nppiSumGetBufferHostSize_8u_C4R, 8u, 64f, C4, SUM) \
  X(SUM, nppiSum_8u_AC4R, nppiSumGetBufferHostSize_8u_AC4R, 8u, 64f, AC4, SUM) \
  X(SUM, nppiSum_8u64s_C1R, nppiSumGetBufferHostSize_8u64s_C1R, 8u, 64s, C1, SUM) \
  X(SUM, nppiSum_8u64s_C4R, nppiSumGetBufferHostSize_8u64s_C4R, 8u, 64s, C4, SUM) \
  X(SUM, nppiSum_16u_C1R, nppiSumGetBufferHostSize_16u_C1R, 16u, 64f, C1, SUM) \
  X(SUM, nppiSum_16u_C3R, nppiSumGetBufferHostSize_16u_C3R, 16u, 64f, C3, SUM) \
  X(SUM, nppiSum_16u_C4R, nppiSumGetBufferHostSize_16u_C4R, 16u, 64f, C4, SUM) \
  X(SUM, nppiSum_16u_AC4R, nppiSumGetBufferHostSize_16u_AC4R, 16u, 64f, AC4, SUM) \
  X(SUM, nppiSum_16s_C1R, nppiSumGetBufferHostSize_16s_C1R, 16s, 64f, C1, SUM) \
  X(SUM, nppiSum_16s_C3R, nppiSumGetBufferHostSize_16s_C3R, 16s, 64f, C3, SUM) \
  X(SUM, nppiSum_16s_C4R, nppiSumGetBufferHostSize_16s_C4R, 16s, 64f, C4, SUM) \
  X(SUM, nppiSum_16s_AC4R, nppiSumGetBufferHostSize_16s_AC4R, 16s, 64f, AC4, SUM) \
  X(SUM, nppiSum_32f_C1R, nppiSumGetBufferHostSize_32f_C1R, 32f, 64f, C1, SUM) \
  X(SUM, nppiSum_32f_C3R, nppiSumGetBufferHostSize_32f_C3R, 32f, 64f, C3, SUM) \
  X(SUM, nppiSum_32f_C4R, nppiSumGetBufferHostSize_32f_C4R, 32f, 64f, C4, SUM) \
  X(SUM, nppiSum_32f_AC4R, nppiSumGetBufferHostSize_32f_AC4R, 32f, 64f, AC4, SUM) \
  \
  X(NORM, nppiNorm_L2_8u_C1R, nppiNormL2GetBufferHostSize_8u_C1R, 8u, 64f, C1, L2) \
  X(NORM, nppiNorm_L2_8u_C3R, nppiNormL2GetBufferHostSize_8u_C3R, 8u, 64f, C3, L2) \
  X(NORM, nppiNorm_L2_8u_C4R, nppiNormL2GetBufferHostSize_8u_C4R, 8u, 64f, C4, L2) \
  X(NORM, nppiNorm_L2_8u_AC4R, nppiNormL2GetBufferHostSize_8u_AC4R, 8u, 64f, AC4, L2) \
  X(NORM, nppiNorm_L2_16u_C1R, nppiNormL2GetBufferHostSize_16u_C1R, 16u, 64f, C1, L2) \
  X(NORM, nppiNorm_L2_16u_C3R, nppiNormL2GetBufferHostSize_16u_C3R, 16u, 64f, C3, L2) \
  X(NORM, nppiNorm_L2_16u_C4R, nppiNormL2GetBufferHostSize_16u_C4R, 16u, 64f, C4, L2) \
  X(NORM, nppiNorm_L2_16u_AC4R, nppiNormL2GetBufferHostSize_16u_AC4R, 16u, 64f, AC4, L2) \
  X(NORM, nppiNorm_L2_16s_C1R, nppiNormL2GetBufferHostSize_16s_C1R, 16s, 64f, C1, L2) \
  X(NORM, nppiNorm_L2_16s_C3R, nppiNormL2GetBufferHostSize_16s_C3R, 16s, 64f, C3, L2) \
  X(NORM, nppiNorm_L2_16s_C4R, nppiNormL2GetBufferHostSize_16s_C4R, 16s, 64f, C4, L2) \
  X(NORM, nppiNorm_L2_16s_AC4R, nppiNormL2GetBufferHostSize_16s_AC4R, 16s, 64f, AC4, L2) \
  X(NORM, nppiNorm_L2_32f_C1R, nppiNormL2GetBufferHostSize_32f_C1R, 32f, 64f, C1, L2) \
  X(NORM, nppiNorm_L2_32f_C3R, nppiNormL2GetBufferHostSize_32f_C3R, 32f, 64f, C3, L2) \
  X(NORM, nppiNorm_L2_32f_C4R, nppiNormL2GetBufferHostSize_32f_C4R, 32f, 64f, C4, L2) \
  X(NORM, nppiNorm_L2_32f_AC4R, nppiNormL2GetBufferHostSize_32f_AC4R, 32f, 64f, AC4, L2) \
  X(MASKED, nppiNorm_L2_8u_C1MR, nppiNormL2GetBufferHostSize_8u_C1MR, 8u, 64f, C1, L2) \
  X(COI, nppiNorm_L2_8u_C3CMR, nppiNormL2GetBufferHostSize_8u_C3CMR, 8u, 64f, C3, L2) \
  X(MASKED, nppiNorm_L2_8s_C1MR, nppiNormL2GetBufferHostSize_8s_C1MR, 8s, 64f, C1, L2) \
  X(COI, nppiNorm_L2_8s_C3CMR, nppiNormL2GetBufferHostSize_8s_C3CMR, 8s, 64f, C3, L2) \
  X(MASKED, nppiNorm_L2_16u_C1MR, nppiNormL2GetBufferHostSize_16u_C1MR, 16u, 64f, C1, L2) \
  X(COI, nppiNorm_L2_16u_C3CMR, nppiNormL2GetBufferHostSize_16u_C3CMR, 16u, 64f, C3, L2) \
  X(MASKED, nppiNorm_L2_32f_C1MR, nppiNormL2GetBufferHostSize_32f_C1MR, 32f, 64f, C1, L2) \
  X(COI, nppiNorm_L2_32f_C3CMR, nppiNormL2GetBufferHostSize_32f_C3CMR, 32f, 64f, C3, L2) \
  \
  X(PAIR, nppiAverageError_8u_C1R, nppiAverageErrorGetBufferHostSize_8u_C1R, 8u, 64f, C1, MAE) \
  X(PAIR, nppiAverageError_8u_C2R, nppiAverageErrorGetBufferHostSize_8u_C2R, 8u, 64f, C2, MAE) \
  X(PAIR, nppiAverageError_8u_C3R, nppiAverageErrorGetBufferHostSize_8u_C3R, 8u, 64f, C3, MAE) \
  X(PAIR, nppiAverageError_8u_C4R, nppiAverageErrorGetBufferHostSize_8u_C4R, 8u, 64f, C4, MAE) \
  X(PAIR, nppiAverageError_8s_C1R, nppiAverageErrorGetBufferHostSize_8s_C1R, 8s, 64f, C1, MAE) \
  X(PAIR, nppiAverageError_8s_C2R, nppiAverageErrorGetBufferHostSize_8s_C2R, 8s, 64f, C2, MAE) \
  X(PAIR, nppiAverageError_8s_C3R, nppiAverageErrorGetBufferHostSize_8s_C3R, 8s, 64f, C3, MAE) \
  X(PAIR, nppiAverageError_8s_C4R, nppiAverageErrorGetBufferHostSize_8s_C4R, 8s, 64f, C4, MAE) \
  X(PAIR, nppiAverageError_16u_C1R, nppiAverageErrorGetBufferHostSize_16u_C1R, 16u, 64f, C1, MAE) \
  X(PAIR, nppiAverageError_16u_C2R, nppiAverageErrorGetBufferHostSize_16u_C2R, 16u, 64f, C2, MAE) \
  X(PAIR, nppiAverageError_16u_C3R, nppiAverageErrorGetBufferHostSize_16u_C3R, 16u, 64f, C3, MAE) \
  X(PAIR, nppiAverageError_16u_C4R, nppiAverageErrorGetBufferHostSize_16u_C4R, 16u, 64f, C4, MAE) \
  X(PAIR, nppiAverageError_16s_C1R, nppiAverageErrorGetBufferHostSize_16s_C1R, 16s, 64f, C1, MAE) \
  X(PAIR, nppiAverageError_16s_C2R, nppiAverageErrorGetBufferHostSize_16s_C2R, 16s, 64f, C2, MAE) \
  X(PAIR, nppiAverageError_16s_C3R, nppiAverageErrorGetBufferHostSize_16s_C3R, 16s, 64f, C3, MAE) \
  X(PAIR, nppiAverageError_16s_C4R, nppiAverageErrorGetBufferHostSize_16s_C4R, 16s, 64f, C4, MAE) \
  X(PAIR, nppiAverageError_32u_C1R, nppiAverageErrorGetBufferHostSize_32u_C1R, 32u, 64f, C1, MAE) \
  X(PAIR, nppiAverageError_32u_C2R, nppiAverageErrorGetBufferHostSize_32u_C2R, 32u, 64f, C2, MAE) \
  X(PAIR, nppiAverageError_32u_C3R, nppiAverageErrorGetBufferHostSize_32u_C3R, 32u, 64f, C3, MAE) \
  X(PAIR, nppiAverageError_32u_C4R, nppiAverageErrorGetBufferHostSize_32u_C4R, 32u, 64f, C4, MAE) \
  X(PAIR, nppiAverageError_32s_C1R, nppiAverageErrorGetBufferHostSize_32s_C1R, 32s, 64f, C1, MAE) \
  X(PAIR, nppiAverageError_32s_C2R, nppiAverageErrorGetBufferHostSize_32s_C2R, 32s, 64f, C2, MAE) \
  X(PAIR, nppiAverageError_32s_C3R, nppiAverageErrorGetBufferHostSize_32s_C3R, 32s, 64f, C3, MAE) \
  X(PAIR, nppiAverageError_32s_C4R, nppiAverageErrorGetBufferHostSize_32s_C4R, 32s, 64f, C4, MAE) \
  X(PAIR, nppiAverageError_32f_C1R, nppiAverageErrorGetBufferHostSize_32f_C1R, 32f, 64f, C1, MAE) \
  X(PAIR, nppiAverageError_32f_C2R, nppiAverageErrorGetBufferHostSize_32f_C2R, 32f, 64f, C2, MAE) \
  X(PAIR, nppiAverageError_32f_C3R, nppiAverageErrorGetBufferHostSize_32f_C3R, 32f, 64f, C3, MAE) \
  X(PAIR, nppiAverageError_32f_C4R, nppiAverageErrorGetBufferHostSize_32f_C4R, 32f, 64f, C4, MAE) \
  X(PAIR, nppiAverageError_64f_C1R, nppiAverageErrorGetBufferHostSize_64f_C1R, 64f, 64f, C1, MAE) \
  X(PAIR, nppiAverageError_64f_C2R, nppiAverageErrorGetBufferHostSize_64f_C2R, 64f, 64f, C2, MAE) \
  X(PAIR, nppiAverageError_64f_C3R, nppiAverageErrorGetBufferHostSize_64f_C3R, 64f, 64f, C3, MAE) \
  X(PAIR, nppiAverageError_64f_C4R, nppiAverageErrorGetBufferHostSize_64f_C4R, 64f, 64f, C4, MAE) \
  X(PAIR, nppiAverageError_16sc_C1R, nppiAverageErrorGetBufferHostSize_16sc_C1R, 16sc, 64f, C1, MAE) \
  X(PAIR, nppiAverageError_16sc_C2R, nppiAverageErrorGetBufferHostSize_16sc_C2R, 16sc, 64f, C2, MAE) \
  X(PAIR, nppiAverageError_16sc_C3R, nppiAverageErrorGetBufferHostSize_16sc_C3R, 16sc, 64f, C3, MAE) \
  X(PAIR, nppiAverageError_16sc_C4R, nppiAverageErrorGetBufferHostSize_16sc_C4R, 16sc, 64f, C4, MAE) \
  X(PAIR, nppiAverageError_32sc_C1R, nppiAverageErrorGetBufferHostSize_32sc_C1R, 32sc, 64f, C1, MAE) \
  X(PAIR, nppiAverageError_32sc_C2R, nppiAverageErrorGetBufferHostSize_32sc_C2R, 32sc, 64f, C2, MAE) \
  X(PAIR, nppiAverageError_32sc_C3R, nppiAverageErrorGetBufferHostSize_32sc_C3R, 32sc, 64f, C3, MAE) \
  X(PAIR, nppiAverageError_32sc_C4R, nppiAverageErrorGetBufferHostSize_32sc_C4R, 32sc, 64f, C4, MAE) \
  X(PAIR, nppiAverageError_32fc_C1R, nppiAverageErrorGetBufferHostSize_32fc_C1R, 32fc, 64f, C1, MAE) \
  X(PAIR, nppiAverageError_32fc_C2R, nppiAverageErrorGetBufferHostSize_32fc_C2R, 32fc, 64f, C2, MAE) \
  X(PAIR, nppiAverageError_32fc_C3R, nppiAverageErrorGetBufferHostSize_32fc_C3R, 32fc, 64f, C3, MAE) \
  X(PAIR, nppiAverageError_32fc_C4R, nppiAverageErrorGetBufferHostSize_32fc_C4R, 32fc, 64f, C4, MAE) \
  \
  X(SIGNAL, nppsNormDiff_Inf_16s32f, nppsNormDiffInfGetBufferSize_16s32f, 16s, 32f, C1, DIFF_INF) \
  X(SCALED, nppsNormDiff_Inf_16s32s_Sfs, nppsNormDiffInfGetBufferSize_16s32s_Sfs, 16s, 32s, C1, DIFF_INF) \
  X(SIGNAL, nppsNormDiff_Inf_32f, nppsNormDiffInfGetBufferSize_32f, 32f, 32f, C1, DIFF_INF) \
  X(SIGNAL, nppsNormDiff_Inf_64f, nppsNormDiffInfGetBufferSize_64f, 64f, 64f, C1, DIFF_INF) \
  X(SIGNAL, nppsNormDiff_Inf_32fc32f, nppsNormDiffInfGetBufferSize_32fc32f, 32fc, 32f, C1, DIFF_INF) \
  X(SIGNAL, nppsNormDiff_Inf_64fc64f, nppsNormDiffInfGetBufferSize_64fc64f, 64fc, 64f, C1, DIFF_INF) \
  X(SIGNAL, nppsNormDiff_L1_16s32f, nppsNormDiffL1GetBufferSize_16s32f, 16s, 32f, C1, DIFF_L1) \
  X(SCALED, nppsNormDiff_L1_16s32s_Sfs, nppsNormDiffL1GetBufferSize_16s32s_Sfs, 16s, 32s, C1, DIFF_L1) \
  X(SCALED, nppsNormDiff_L1_16s64s_Sfs, nppsNormDiffL1GetBufferSize_16s64s_Sfs, 16s, 64s, C1, DIFF_L1) \
  X(SIGNAL, nppsNormDiff_L1_32f, nppsNormDiffL1GetBufferSize_32f, 32f, 32f, C1, DIFF_L1) \
  X(SIGNAL, nppsNormDiff_L1_64f, nppsNormDiffL1GetBufferSize_64f, 64f, 64f, C1, DIFF_L1) \
  X(SIGNAL, nppsNormDiff_L1_32fc64f, nppsNormDiffL1GetBufferSize_32fc64f, 32fc, 64f, C1, DIFF_L1) \
  X(SIGNAL, nppsNormDiff_L1_64fc64f, nppsNormDiffL1GetBufferSize_64fc64f, 64fc, 64f, C1, DIFF_L1) \
  X(SIGNAL, nppsNormDiff_L2_16s32f, nppsNormDiffL2GetBufferSize_16s32f, 16s, 32f, C1, DIFF_L2) \
  X(SCALED, nppsNormDiff_L2_16s32s_Sfs, nppsNormDiffL2GetBufferSize_16s32s_Sfs, 16s, 32s, C1, DIFF_L2) \
  X(SIGNAL, nppsNormDiff_L2_32f, nppsNormDiffL2GetBufferSize_32f, 32f, 32f, C1, DIFF_L2) \
  X(SIGNAL, nppsNormDiff_L2_64f, nppsNormDiffL2GetBufferSize_64f, 64f, 64f, C1, DIFF_L2) \
  X(SIGNAL, nppsNormDiff_L2_32fc64f, nppsNormDiffL2GetBufferSize_32fc64f, 32fc, 64f, C1, DIFF_L2) \
  X(SIGNAL, nppsNormDiff_L2_64fc64f, nppsNormDiffL2GetBufferSize_64fc64f, 64fc, 64f, C1, DIFF_L2) \
  X(SCALED, nppsNormDiff_L2Sqr_16s64s_Sfs, nppsNormDiffL2SqrGetBufferSize_16s64s_Sfs, 16s, 64s, C1, DIFF_L2_SQUARED) \
  \
  X(EVEN, nppiHistogramEven_8u_C1R, nppiHistogramEvenGetBufferSize_8u_C1R, 8u, 32s, C1, COUNT) \
  X(EVENS, nppiHistogramEven_8u_C3R, nppiHistogramEvenGetBufferSize_8u_C3R, 8u, 32s, C3, COUNT) \
  X(EVENS, nppiHistogramEven_8u_C4R, nppiHistogramEvenGetBufferSize_8u_C4R, 8u, 32s, C4, COUNT) \
  X(EVENS, nppiHistogramEven_8u_AC4R, nppiHistogramEvenGetBufferSize_8u_AC4R, 8u, 32s, AC4, COUNT) \
  X(EVEN, nppiHistogramEven_16u_C1R, nppiHistogramEvenGetBufferSize_16u_C1R, 16u, 32s, C1, COUNT) \
  X(EVENS, nppiHistogramEven_16u_C3R, nppiHistogramEvenGetBufferSize_16u_C3R, 16u, 32s, C3, COUNT) \
  X(EVENS, nppiHistogramEven_16u_C4R, nppiHistogramEvenGetBufferSize_16u_C4R, 16u, 32s, C4, COUNT) \
  X(EVENS, nppiHistogramEven_16u_AC4R, nppiHistogramEvenGetBufferSize_16u_AC4R, 16u, 32s, AC4, COUNT) \
  X(EVEN, nppiHistogramEven_16s_C1R, nppiHistogramEvenGetBufferSize_16s_C1R, 16s, 32s, C1, COUNT) \
  X(EVENS, nppiHistogramEven_16s_C3R, nppiHistogramEvenGetBufferSize_16s_C3R, 16s, 32s, C3, COUNT) \
  X(EVENS, nppiHistogramEven_16s_C4R, nppiHistogramEvenGetBufferSize_16s_C4R, 16s, 32s, C4, COUNT) \
  X(EVENS, nppiHistogramEven_16s_AC4R, nppiHistogramEvenGetBufferSize_16s_AC4R, 16s, 32s, AC4, COUNT) \
  \
  X(RANGE, nppiHistogramRange_8u_C1R, nppiHistogramRangeGetBufferSize_8u_C1R, 8u, 32s, C1, COUNT) \
  X(RANGES, nppiHistogramRange_8u_C3R, nppiHistogramRangeGetBufferSize_8u_C3R, 8u, 32s, C3, COUNT) \
  X(RANGES, nppiHistogramRange_8u_C4R, nppiHistogramRangeGetBufferSize_8u_C4R, 8u, 32s, C4, COUNT) \
  X(RANGES, nppiHistogramRange_8u_AC4R, nppiHistogramRangeGetBufferSize_8u_AC4R, 8u, 32s, AC4, COUNT) \
  X(RANGE, nppiHistogramRange_16u_C1R, nppiHistogramRangeGetBufferSize_16u_C1R, 16u, 32s, C1, COUNT) \
  X(RANGES, nppiHistogramRange_16u_C3R, nppiHistogramRangeGetBufferSize_16u_C3R, 16u, 32s, C3, COUNT) \
  X(RANGES, nppiHistogramRange_16u_C4R, nppiHistogramRangeGetBufferSize_16u_C4R, 16u, 32s, C4, COUNT) \
  X(RANGES, nppiHistogramRange_16u_AC4R, nppiHistogramRangeGetBufferSize_16u_AC4R, 16u, 32s, AC4, COUNT) \
  X(RANGE, nppiHistogramRange_16s_C1R, nppiHistogramRangeGetBufferSize_16s_C1R, 16s, 32s, C1, COUNT) \
  X(RANGES, nppiHistogramRange_16s_C3R, nppiHistogramRangeGetBufferSize_16s_C3R, 16s, 32s, C3, COUNT) \
  X(RANGES, nppiHistogramRange_16s_C4R, nppiHistogramRangeGetBufferSize_16s_C4R, 16s, 32s, C4, COUNT) \
  X(RANGES, nppiHistogramRange_16s_AC4R, nppiHistogramRangeGetBufferSize_16s_AC4R, 16s, 32s, AC4, COUNT) \
  X(RANGE, nppiHistogramRange_32f_C1R, nppiHistogramRangeGetBufferSize_32f_C1R, 32f, 32f, C1, COUNT) \
  X(RANGES, nppiHistogramRange_32f_C3R, nppiHistogramRangeGetBufferSize_32f_C3R, 32f, 32f, C3, COUNT) \
  X(RANGES, nppiHistogramRange_32f_C4R, nppiHistogramRangeGetBufferSize_32f_C4R, 32f, 32f, C4, COUNT) \
  X(RANGES, nppiHistogramRange_32f_AC4R, nppiHistogramRangeGetBufferSize_32f_AC4R, 32f, 32f, AC4, COUNT)
// clang-format on
