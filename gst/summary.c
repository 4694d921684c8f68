#include "gst/summary.h"

static void add_running_totals(uint64_t *restrict pool, const uint64_t *restrict below,
                               size_t values) {
  /* The first is always zero. Pairs let the compiler vectorise this at -O2. */
  for (size_t i = 1; i <= values; i += 2) {
    pool[i] += below[i];
    pool[i + 1] += below[i + 1];
  }
}

void gst_npp_summary_add(GstNppSummary *summary, const GstNppSource *sources, guint n_sources,
                         guint depth) {
  size_t values = (size_t)1 << depth;
  summary->frames++;
  for (const GstNppSource *source = sources; source < sources + n_sources; source++) {
    GstNppLetter letter = source->letter;
    summary->letters |= 1u << letter;
    nppstats_totals_add(&summary->values[letter], source->values);
    if (source->differences)
      nppstats_totals_add(&summary->differences[letter], source->differences);
    if (!source->below)
      continue;
    if (!summary->below[letter])
      summary->below[letter] = g_new0(uint64_t, values + 1);
    add_running_totals(summary->below[letter], source->below, values);
  }
}

guint gst_npp_summary_get_sources(const GstNppSummary *summary, GstNppSource *sources) {
  guint n_sources = 0;
  for (GstNppLetter letter = 0; letter < GST_NPP_N_LETTERS; letter++) {
    if (summary->letters >> letter & 1)
      sources[n_sources++] = (GstNppSource){letter, &summary->values[letter],
                                            &summary->differences[letter], summary->below[letter]};
  }
  return n_sources;
}

void gst_npp_summary_clear(GstNppSummary *summary) {
  for (GstNppLetter letter = 0; letter < GST_NPP_N_LETTERS; letter++)
    g_free(summary->below[letter]);
  *summary = (GstNppSummary){0};
}
