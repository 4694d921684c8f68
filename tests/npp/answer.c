#include "tests/npp/answer.h"

#include <math.h>

Answer *answer_new(void) {
  return g_array_new(FALSE, FALSE, sizeof(long double));
}

void answer_add(Answer *answer, long double value) {
  g_array_append_val(answer, value);
}

long double answer_get(const Answer *answer, size_t index) {
  return g_array_index(answer, long double, index);
}

double answer_tolerance(const Function *function) {
  const Sample *result = function_result(function);
  bool is_whole_sum = function->shape == SHAPE_SUM && !function_sample(function)->is_float;
  if (!result->is_float || is_whole_sum)
    return 0;
  return result->part_size == sizeof(float) ? 2e-7 : 1e-12;
}

char *answer_difference(const Answer *got, const Answer *expected, double tolerance) {
  if (got->len != expected->len)
    return g_strdup_printf("%u values, not %u", got->len, expected->len);
  for (unsigned i = 0; i < got->len; i++) {
    long double value = answer_get(got, i);
    long double right = answer_get(expected, i);
    if (value != right && !(fabsl(value - right) <= tolerance * fabsl(right)))
      return g_strdup_printf("value %u is %.19Lg, not %.19Lg", i, value, right);
  }
  return NULL;
}

static NppStatsImage describe_image(const Function *function, const Arguments *arguments,
                                    NppStatsMemory memory) {
  NppStatsImage image = {
      .pixels = {arguments->source, arguments->step, memory},
      .width = arguments->size.width,
      .height = arguments->size.height,
      .channels = function_channels(function),
  };
  NppStatsRows second = {arguments->second, arguments->second_step, memory};
  if (function_is_masked(function))
    image.mask = second;
  else if (function_second_pixel_size(function))
    image.reference = second;
  if (function->shape == SHAPE_COI)
    image.skip = 7 & ~(1U << (arguments->coi - 1));
  if (g_str_equal(function->layout, "AC4"))
    image.skip = 8;
  return image;
}

static void describe_bins(NppStatsRequest *request, const Function *function,
                          const Arguments *arguments, NppStatsMemory memory) {
  request->measure = NPPSTATS_MEASURE_BINS;
  for (unsigned channel = 0; channel < function_outputs(function); channel++) {
    NppStatsBins *bins = &request->bins[channel];
    bins->count = arguments->n_levels[channel] - 1;
    if (function_takes_levels(function)) {
      bins->levels = (NppStatsRows){arguments->levels[channel], .memory = memory};
    } else {
      bins->lower = arguments->lower[channel];
      bins->upper = arguments->upper[channel];
    }
  }
}

static void add_figure(Answer *answer, const Function *function, const NppStatsTotals *totals,
                       int scale) {
  const Sample *result = function_result(function);
  if (result->is_float)
    answer_add(answer, nppstats_figure(totals, function->figure));
  else
    answer_add(answer,
               nppstats_figure_scaled(totals, function->figure, scale, 8 * result->part_size));
}

static Answer *collect(const NppStatsJob *job, const NppStatsRequest *request,
                       const Function *function, int scale) {
  Answer *answer = answer_new();
  NppStatsTotals pool = {0};
  for (unsigned channel = 0; channel < request->images->channels; channel++) {
    if (request->images->skip >> channel & 1)
      continue;
    const NppStatsTotals *totals = nppstats_get_totals(job, 0, 0, channel);
    if (function_is_histogram(function)) {
      const uint32_t *bins = nppstats_get_bins(job, 0, 0, channel);
      for (unsigned bin = 0; bin < request->bins[channel].count; bin++)
        answer_add(answer, bins[bin]);
    } else if (function->shape == SHAPE_PAIR) {
      nppstats_totals_add(&pool, totals);
    } else {
      add_figure(answer, function, totals, scale);
    }
  }
  if (function->shape == SHAPE_PAIR)
    add_figure(answer, function, &pool, scale);
  return answer;
}

Answer *answer_measure(NppStatsEngine *engine, const Function *function, const Arguments *arguments,
                       NppStatsMemory memory, GError **error) {
  NppStatsImage image = describe_image(function, arguments, memory);
  NppStatsRequest request = {
      .type = function_sample(function)->type,
      .measure = nppstats_figure_needs(function->figure),
      .images = &image,
      .n_images = 1,
  };
  if (function_is_histogram(function))
    describe_bins(&request, function, arguments, memory);
  g_autoptr(NppStatsJob) job = nppstats_job_new(engine);
  if (!nppstats_submit(job, &request, error) || !nppstats_wait(job, error))
    return NULL;
  return collect(job, &request, function, function->shape == SHAPE_SCALED ? arguments->scale : 0);
}
