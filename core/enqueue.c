/* Requests whose results stay on the device. */
#include "core/backend.h"
#include "core/check.h"
#include "core/results.h"

static gboolean check_inputs(const Plan *plan, GError **error) {
  const NppStatsRequest *request = &plan->request;
  if (request->n_images != 1 || request->images->n_areas || request->images->n_maps ||
      request->images->copy)
    return REFUSE(error, UNSUPPORTED,
                  "an enqueued request has one image, and no areas, maps or copy");
  const NppStatsImage *image = request->images;
  const NppStatsRows *inputs[] = {
      &image->pixels,           &image->reference,        &image->mask,
      &request->bins[0].levels, &request->bins[1].levels, &request->bins[2].levels,
      &request->bins[3].levels,
  };
  for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
    if (inputs[i]->data && inputs[i]->memory == NPPSTATS_MEMORY_HOST)
      return REFUSE(error, UNSUPPORTED, "an enqueued request cannot read ordinary host memory");
  }
  return TRUE;
}

static gboolean check_pointer(const void *pointer, const char *name, size_t alignment,
                              GError **error) {
  if (!pointer)
    return REFUSE(error, NULL, "the %s pointer is NULL", name);
  if ((uintptr_t)pointer % alignment != 0)
    return REFUSE(error, UNSUPPORTED, "the %s pointer is not a multiple of %zu", name, alignment);
  return TRUE;
}

static gboolean check_bin_outputs(const Plan *plan, const NppStatsOutput *output, GError **error) {
  for (unsigned channel = 0; channel < NPPSTATS_MAX_CHANNELS; channel++) {
    const NppStatsBins *bins = &plan->request.bins[channel];
    if (bins->count && !check_pointer(output->bins[channel], "bins", sizeof(uint32_t), error))
      return FALSE;
    if (bins->levels.data && !check_pointer(bins->levels.data, "levels", sizeof(int32_t), error))
      return FALSE;
  }
  return TRUE;
}

static gboolean check_value_output(const Plan *plan, const NppStatsOutput *output, GError **error) {
  if (!nppstats_formula(output->figure) || output->format > NPPSTATS_AS_INT64)
    return REFUSE(error, UNSUPPORTED, "figure %d in format %d cannot be left on the device",
                  output->figure, output->format);
  if (plan->request.measure != nppstats_figure_needs(output->figure))
    return REFUSE(error, UNSUPPORTED, "the request does not measure just what the figure needs");
  bool is_wide = output->format == NPPSTATS_AS_DOUBLE || output->format == NPPSTATS_AS_INT64;
  return check_pointer(output->values, "result", is_wide ? 8 : 4, error);
}

gboolean nppstats_enqueue(const NppStatsRequest *request, const NppStatsOutput *output,
                          GError **error) {
  Plan plan;
  if (!nppstats_check(request, &plan, error) || !check_inputs(&plan, error) ||
      !check_pointer(output, "output", 1, error) ||
      !check_pointer(output->scratch, "scratch", 1, error))
    return FALSE;
  if (request->measure == NPPSTATS_MEASURE_BINS ? !check_bin_outputs(&plan, output, error)
                                                : !check_value_output(&plan, output, error))
    return FALSE;

  const NppStatsImage *image = request->images;
  if (!image->width || !image->height || !nppstats_measured_channels(image))
    return TRUE;
  const Task task = {
      .image = image, .width = image->width, .height = image->height, .measure = request->measure};
  plan.tasks = &task;
  plan.n_tasks = 1;
  return nppstats_cuda_enqueue(&plan, output, error);
}
