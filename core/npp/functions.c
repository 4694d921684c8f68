/* The entry points, four for each row of nppstats-table.h. */
#include "core/npp/call.h"

#define TYPE_8u NPPSTATS_U8
#define TYPE_8s NPPSTATS_S8
#define TYPE_16u NPPSTATS_U16
#define TYPE_16s NPPSTATS_S16
#define TYPE_32u NPPSTATS_U32
#define TYPE_32s NPPSTATS_S32
#define TYPE_32f NPPSTATS_F32
#define TYPE_64f NPPSTATS_F64
#define TYPE_16sc NPPSTATS_S16_COMPLEX
#define TYPE_32sc NPPSTATS_S32_COMPLEX
#define TYPE_32fc NPPSTATS_F32_COMPLEX
#define TYPE_64fc NPPSTATS_F64_COMPLEX

#define FORMAT_32s NPPSTATS_AS_INT32
#define FORMAT_64s NPPSTATS_AS_INT64
#define FORMAT_32f NPPSTATS_AS_FLOAT
#define FORMAT_64f NPPSTATS_AS_DOUBLE

#define LAYOUT_C1 .channels = 1, .measured = 1
#define LAYOUT_C2 .channels = 2, .measured = 2
#define LAYOUT_C3 .channels = 3, .measured = 3
#define LAYOUT_C4 .channels = 4, .measured = 4
#define LAYOUT_AC4 .channels = 4, .measured = 3

/* Each shape's parameters as a Call. The arguments are the fields that all shapes have. */
// clang-format off
#define IMAGE .source = {pSrc, nSrcStep}, .width = oSizeROI.width, .height = oSizeROI.height
#define SIGNALS .source = {pSrc}, .second = {pSrc2}, .width = (int64_t)nLength, .height = 1

#define RUN_SUM(...) run_image(&(Call){__VA_ARGS__, IMAGE, .result = pResult})
#define RUN_NORM RUN_SUM
#define RUN_MASKED(...) \
  run_masked(&(Call){__VA_ARGS__, IMAGE, .second = {pMask, nMaskStep}, .result = pResult})
#define RUN_COI(...) \
  run_masked_channel(&(Call){__VA_ARGS__, IMAGE, .second = {pMask, nMaskStep}, \
                             .channel_of_interest = nCOI, .result = pResult})
#define RUN_PAIR(...) \
  run_pair(&(Call){__VA_ARGS__, IMAGE, .second = {pSrc2, nSrc2Step}, .result = pResult})
#define RUN_SIGNAL(...) run_signals(&(Call){__VA_ARGS__, SIGNALS, .result = pResult})
#define RUN_SCALED(...) RUN_SIGNAL(__VA_ARGS__, .scale = nScaleFactor)
#define RUN_EVEN(...) \
  run_even_histogram(&(Call){__VA_ARGS__, IMAGE, .histograms = &pHist, .n_levels = &nLevels, \
                             .lower = &nLowerLevel, .upper = &nUpperLevel})
#define RUN_EVENS(...) \
  run_even_histogram(&(Call){__VA_ARGS__, IMAGE, .histograms = pHist, .n_levels = nLevels, \
                             .lower = nLowerLevel, .upper = nUpperLevel})
#define RUN_RANGE(...) \
  run_range_histogram(&(Call){__VA_ARGS__, IMAGE, .histograms = &pHist, .n_levels = &nLevels, \
                              .levels = (const void *const *)&pLevels})
#define RUN_RANGES(...) \
  run_range_histogram(&(Call){__VA_ARGS__, IMAGE, .histograms = pHist, .n_levels = nLevels, \
                              .levels = (const void *const *)pLevels})

/* The check of each shape's scratch-size function. */
#define CHECK_SUM(channels) check_size_query(hpBufferSize, oSizeROI.width, oSizeROI.height)
#define CHECK_NORM CHECK_SUM
#define CHECK_MASKED CHECK_SUM
#define CHECK_COI CHECK_SUM
#define CHECK_PAIR CHECK_SUM
#define CHECK_SIGNAL(channels) check_size_query(hpBufferSize, (int64_t)nLength, 1)
#define CHECK_SCALED CHECK_SIGNAL
#define CHECK_EVEN(channels) check_histogram_size_query(hpBufferSize, oSizeROI, &nLevels, 1)
#define CHECK_EVENS(channels) check_histogram_size_query(hpBufferSize, oSizeROI, nLevels, channels)
#define CHECK_RANGE CHECK_EVEN
#define CHECK_RANGES CHECK_EVENS
// clang-format on

#define DEFINE_SIZE_QUERY(prototype, check)                                                        \
  NppStatus prototype {                                                                            \
    NppStatus status = check;                                                                      \
    if (status == NPP_SUCCESS)                                                                     \
      *hpBufferSize = NPPSTATS_SCRATCH_BYTES;                                                      \
    return status;                                                                                 \
  }

#define DEFINE(shape, name, size_name, sample, result, layout, wanted)                             \
  static const Variant name##_variant = {                                                          \
      .type = TYPE_##sample,                                                                       \
      .sample_size = sizeof(Npp##sample),                                                          \
      LAYOUT_##layout,                                                                             \
      .figure = NPPSTATS_##wanted,                                                                 \
      .format = FORMAT_##result,                                                                   \
  };                                                                                               \
  NppStatus name(NPPSTATS_NPP_##shape(Npp##sample, Npp##result, int)) {                            \
    return RUN_##shape(&name##_variant, .scratch = pBuffer, .stream = nppGetStream());             \
  }                                                                                                \
  NppStatus name##_Ctx(NPPSTATS_NPP_##shape(Npp##sample, Npp##result, size_t),                     \
                       NppStreamContext nppStreamCtx) {                                            \
    return RUN_##shape(&name##_variant, .scratch = pBuffer, .stream = nppStreamCtx.hStream,        \
                       .device = nppStreamCtx.nCudaDeviceId);                                      \
  }                                                                                                \
  DEFINE_SIZE_QUERY(size_name(NPPSTATS_NPP_##shape##_SIZE(int)),                                   \
                    CHECK_##shape(name##_variant.measured))                                        \
  DEFINE_SIZE_QUERY(                                                                               \
      size_name##_Ctx(NPPSTATS_NPP_##shape##_SIZE(size_t), NppStreamContext nppStreamCtx),         \
      CHECK_##shape(name##_variant.measured))

NPPSTATS_NPP_TABLE(DEFINE)
