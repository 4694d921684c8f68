/* A summary of more frames than a test can push, pooled from one day's totals at a time. */
#include "gst/results/structure.h"
#include "gst/results/summary.h"
#include "tests/elements/rig.h"

#include <math.h>

#define WHITE 65535
/* 7680x4320 at 60 frames a second. */
#define SAMPLES_A_DAY (G_GUINT64_CONSTANT(7680) * 4320 * 60 * 86400)

static NppStatsNumber times_a_day(guint64 value) {
  __extension__ unsigned __int128 product = (unsigned __int128)value * SAMPLES_A_DAY;
  return (NppStatsNumber){.whole = {(uint64_t)product, (int64_t)(product >> 64)}};
}

/* Clears the summary. */
static GstStructure *describe(GstNppSummary *summary) {
  GstNppStyle style = {16, (const int32_t[]){0, 32768, 65536}, 2, GST_NPP_LIST_BYTES};
  gst_npp_style_choose(&style, ~0u, NPPSTATS_MEASURE_ALL);
  g_auto(GstNppRecord) record = {0};
  gst_npp_summary_describe(summary, &style, &record);
  gst_npp_summary_clear(summary);
  return gst_npp_structure_new(&record, "summary");
}

static GstStructure *summarize_white_days(int days) {
  const NppStatsNumber white = {.whole = {WHITE}};
  const NppStatsNumber sum = times_a_day(WHITE), squares = times_a_day((guint64)WHITE * WHITE);
  const NppStatsTotals day = {SAMPLES_A_DAY, false, sum,     squares, white,
                              white,         sum,   squares, white};
  GstNppSummary summary = {0};
  for (int i = 0; i < days; i++)
    gst_npp_summary_add(&summary, &(GstNppSource){GST_NPP_Y, &day, &day}, 1, 16);
  summary.pools[GST_NPP_Y].counts = g_new0(uint32_t, WHITE + 1);
  summary.pools[GST_NPP_Y].carried = g_new0(uint64_t, WHITE + 1);
  summary.pools[GST_NPP_Y].carried[WHITE] = days * SAMPLES_A_DAY;
  return describe(&summary);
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

GST_START_TEST(counts_are_carried_past_32_bits) {
  const NppStatsTotals largest_frame = {1 << 30};
  g_autofree uint32_t *counts = g_new0(uint32_t, WHITE + 1);
  counts[7] = 1 << 28;
  counts[WHITE] = 3 << 28;
  GstNppSummary summary = {0};
  for (int i = 0; i < 10; i++)
    gst_npp_summary_add(&summary, &(GstNppSource){GST_NPP_Y, &largest_frame, NULL, counts}, 1, 16);
  g_autoptr(GstStructure) result = describe(&summary);
  assert_fields(result, "y-p10=7, y-median=65535, y-histogram=(guint64)<2684354560,8053063680>");
}
GST_END_TEST

static void add_tests(TCase *tests) {
  tcase_add_test(tests, counts_are_carried_past_32_bits);
  tcase_add_test(tests, a_day_of_white_frames_still_has_a_whole_sum);
  tcase_add_test(tests, a_year_of_white_frames_stays_right);
}

RIG_MAIN("year", add_tests)
