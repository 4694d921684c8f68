/* Measures an image in ordinary memory, on a GPU if there is one.
 *
 *   cc host-memory.c $(pkg-config --cflags --libs nppstats)
 */
#include <nppstats/nppstats.h>

static gboolean measure(GError **error) {
  const uint8_t pixels[2][4] = {{10, 20, 30, 40}, {50, 60, 70, 70}};
  NppStatsImage image = {
      .pixels = {.data = pixels, .stride = 4}, .width = 4, .height = 2, .channels = 1};
  NppStatsRequest request = {.type = NPPSTATS_U8,
                             .measure = NPPSTATS_MEASURE_VALUES | NPPSTATS_MEASURE_BINS,
                             .images = &image,
                             .n_images = 1};

  g_autoptr(NppStatsEngine) engine = nppstats_engine_new(NULL, error);
  if (!engine)
    return FALSE;
  g_autoptr(NppStatsJob) job = nppstats_job_new(engine);
  if (!nppstats_submit(job, &request, error) || !nppstats_wait(job, error))
    return FALSE;

  const NppStatsTotals *totals = nppstats_get_totals(job, 0, 0, 0);
  g_print("mean %g, maximum %g, %u pixels of 70\n", nppstats_figure(totals, NPPSTATS_MEAN),
          nppstats_figure(totals, NPPSTATS_MAX), nppstats_get_bins(job, 0, 0, 0)[70]);
  return TRUE;
}

int main(void) {
  g_autoptr(GError) error = NULL;
  if (!measure(&error))
    g_printerr("%s\n", error->message);
  return error != NULL;
}
