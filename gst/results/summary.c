#include "gst/results/summary.h"

#include <math.h>

static void add_counts(GstNppPool *pool, const GstNppSource *source, size_t values) {
  if (!pool->counts) {
    pool->counts = g_new0(uint32_t, values);
    pool->carried = g_new0(uint64_t, values);
  }
  if (pool->uncarried + source->values->count > G_MAXUINT32) {
    for (size_t i = 0; i < values; i++)
      pool->carried[i] += pool->counts[i];
    memset(pool->counts, 0, values * sizeof *pool->counts);
    pool->uncarried = 0;
  }
  pool->uncarried += source->values->count;
  for (size_t i = 0; i < values; i++)
    pool->counts[i] += source->counts[i];
}

void gst_npp_summary_add(GstNppSummary *summary, const GstNppSource *sources, guint n_sources,
                         guint depth) {
  summary->frames++;
  for (const GstNppSource *source = sources; source < sources + n_sources; source++) {
    GstNppPool *pool = &summary->pools[source->letter];
    summary->letters |= 1u << source->letter;
    nppstats_totals_add(&pool->values, source->values);
    if (source->differences)
      nppstats_totals_add(&pool->differences, source->differences);
    if (source->counts)
      add_counts(pool, source, (size_t)1 << depth);
  }
}

void gst_npp_summary_add_similarity(GstNppSummary *summary, GstNppSimilarity similarity) {
  for (guint i = 0; i < GST_NPP_SIMILARITIES; i++) {
    if (!isnan(similarity.of[i])) {
      summary->similarity_sums.of[i] += similarity.of[i];
      summary->similarity_frames[i]++;
    }
  }
}

void gst_npp_summary_describe(const GstNppSummary *summary, const GstNppStyle *style,
                              GstNppRecord *record) {
  GstNppSource sources[GST_NPP_N_LETTERS];
  guint n_sources = 0;
  for (GstNppLetter letter = 0; letter < GST_NPP_N_LETTERS; letter++) {
    const GstNppPool *pool = &summary->pools[letter];
    if (summary->letters >> letter & 1)
      sources[n_sources++] =
          (GstNppSource){letter, &pool->values, &pool->differences, pool->counts, pool->carried};
  }
  GstNppSimilarity means;
  for (guint i = 0; i < GST_NPP_SIMILARITIES; i++)
    means.of[i] = summary->similarity_sums.of[i] / (double)summary->similarity_frames[i];
  gst_npp_figures_add(record, style, sources, n_sources, &means);
}

void gst_npp_summary_clear(GstNppSummary *summary) {
  for (GstNppLetter letter = 0; letter < GST_NPP_N_LETTERS; letter++) {
    g_free(summary->pools[letter].counts);
    g_free(summary->pools[letter].carried);
  }
  *summary = (GstNppSummary){0};
}
