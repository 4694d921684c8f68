/* A summary of more frames than a test can push, pooled from one day's totals at a time. */
#include "gst/summary.h"
#include "tests/elements/rig.h"

#include <math.h>

#define WHITE 65535
/* 7680x4320 at 60 frames a second. */
#define SAMPLES_A_DAY (G_GUINT64_CONSTANT(7680) * 4320 * 60 * 86400)

static NppStatsNumber times_a_day(guint64 value) {
  __extension__ unsigned __int128 product = (unsigned __int128)value * SAMPLES_A_DAY;
  return (NppStatsNumber){.whole = {(uint64_t)product, (int64_t)(product >> 64)}};
}

static GstStructure *summarize_white_days(int days) {
  const NppStatsNumber white = {.whole = {WHITE}};
  const NppStatsNumber sum = times_a_day(WHITE), squares = times_a_day((guint64)WHITE * WHITE);
  const NppStatsTotals day = {SAMPLES_A_DAY, false, sum,     squares, white,
                              white,         sum,   squares, white};
  g_autofree uint64_t *below = g_new0(uint64_t, WHITE + 2);
  below[WHITE + 1] = SAMPLES_A_DAY;
  GstNppSummary summary = {0};
  for (int i = 0; i < days; i++)
    gst_npp_summary_add(&summary, &(GstNppSource){GST_NPP_Y, &day, &day, below}, 1, 16);

  GstNppStyle style = {16, (const int32_t[]){0, 32768, 65536}, 2, GST_NPP_HISTOGRAM_BYTES};
  gst_npp_style_choose(&style, ~0u, NPPSTATS_MEASURE_ALL);
  GstNppSource sources[GST_NPP_N_LETTERS];
  g_autofree GstNppBuilder *builder = g_new0(GstNppBuilder, 1);
  gst_npp_figures_put(&(GstNppTable){builder}, &style, sources,
                      gst_npp_summary_get_sources(&summary, sources));
  GstStructure *result = gst_npp_builder_finish(builder, "summary");
  gst_npp_builder_clear(builder);
  gst_npp_summary_clear(&summary);
  return result;
}

GST_START_TEST(a_day_of_white_frames_still_has_a_whole_sum) {
  g_autoptr(GstStructure) result = summarize_white_days(1);
  fail_unless_equals_uint64(whole(result, "y-sum"), SAMPLES_A_DAY * WHITE);
}
GST_END_TEST

GST_START_TEST(a_year_of_white_frames_stays_right) {
  g_autoptr(GstStructure) result = summarize_white_days(365);
  guint64 count = 365 * SAMPLES_A_DAY;
  fail_unless_equals_uint64(whole(result, "y-count"), count);
  fail_unless(fabs(real(result, "y-sum") / ((double)count * WHITE) - 1) < 1e-15);
  assert_fields(result,
                "y-mean=65535, y-rms=65535, y-stddev=0, y-p10=65535, y-outside=0, mae=65535, "
                "y-histogram=(guint64)<0,%" G_GUINT64_FORMAT ">",
                count);
  fail_unless(fabs(real(result, "psnr")) < 1e-12);
}
GST_END_TEST

static void add_tests(TCase *tests) {
  tcase_add_test(tests, a_day_of_white_frames_still_has_a_whole_sum);
  tcase_add_test(tests, a_year_of_white_frames_stays_right);
}

RIG_MAIN("year", add_tests)
