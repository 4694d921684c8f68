/* The request that a call amounts to, and the checks in which NPP is stricter than libnppstats or
 * has an order of its own. */
#include "core/npp/call.h"

/* Not an error: the call ends with success and nothing to do. */
#define EMPTY_IMAGE NPP_NO_OPERATION_WARNING

static const NppStatus status_of_error[] = {
    [NPPSTATS_ERROR_NULL] = NPP_NULL_POINTER_ERROR,
    [NPPSTATS_ERROR_SIZE] = NPP_SIZE_ERROR,
    [NPPSTATS_ERROR_STRIDE] = NPP_STEP_ERROR,
    [NPPSTATS_ERROR_BIN_COUNT] = NPP_HISTOGRAM_NUMBER_OF_LEVELS_ERROR,
    [NPPSTATS_ERROR_LEVELS] = NPP_RANGE_ERROR,
    /* Every row of the table is supported, which leaves a misaligned result or levels. */
    [NPPSTATS_ERROR_UNSUPPORTED] = NPP_ALIGNMENT_ERROR,
    [NPPSTATS_ERROR_MEMORY] = NPP_NO_MEMORY_ERROR,
    [NPPSTATS_ERROR_NO_GPU] = NPP_NOT_SUFFICIENT_COMPUTE_CAPABILITY,
    [NPPSTATS_ERROR_CUDA] = NPP_CUDA_KERNEL_EXECUTION_ERROR,
};

static NppStatus check_rows(const Call *call, NppStatsRows rows, unsigned sample_size,
                            unsigned channels) {
  if (!rows.data)
    return NPP_NULL_POINTER_ERROR;
  if (call->width < 0 || call->height < 0)
    return NPP_SIZE_ERROR;
  if (call->width == 0 || call->height == 0)
    return EMPTY_IMAGE;
  if (ABS(rows.stride) < call->width * channels * sample_size)
    return NPP_STEP_ERROR;
  return rows.stride % (ptrdiff_t)sample_size ? NPP_NOT_EVEN_STEP_ERROR : NPP_SUCCESS;
}

static NppStatus check_image(const Call *call, NppStatsRows rows) {
  return check_rows(call, rows, call->variant->sample_size, call->variant->channels);
}

static NppStatus check_image_and_mask(const Call *call) {
  NppStatus status = check_image(call, call->source);
  return status ? status : check_rows(call, call->second, 1, 1);
}

static NppStatus check_level_counts(const int *n_levels, unsigned channels) {
  if (!n_levels)
    return NPP_NULL_POINTER_ERROR;
  for (unsigned channel = 0; channel < channels; channel++)
    if (n_levels[channel] < 2 || n_levels[channel] > NPPSTATS_MAX_BINS + 1)
      return NPP_HISTOGRAM_NUMBER_OF_LEVELS_ERROR;
  return NPP_SUCCESS;
}

static NppStatus check_histograms(const Call *call) {
  NppStatus status = check_image(call, call->source);
  if (!status && !call->histograms)
    return NPP_NULL_POINTER_ERROR;
  return status ? status : check_level_counts(call->n_levels, call->variant->measured);
}

static NppStatus stop(NppStatus status) {
  return status == EMPTY_IMAGE ? NPP_SUCCESS : status;
}

static NppStatsRows on_device(NppStatsRows rows) {
  rows.memory = NPPSTATS_MEMORY_DEVICE;
  return rows;
}

/* The `skip` of an image of which only the channels in `wanted` are measured. */
static unsigned all_but(const Variant *variant, unsigned wanted) {
  return ((1U << variant->channels) - 1) & ~wanted;
}

static NppStatsImage source_image(const Call *call) {
  return (NppStatsImage){
      .pixels = on_device(call->source),
      .width = call->width,
      .height = call->height,
      .channels = call->variant->channels,
      .skip = all_but(call->variant, (1U << call->variant->measured) - 1),
  };
}

static NppStatus enqueue(const Call *call, const NppStatsImage *image, NppStatsRequest *request,
                         NppStatsOutput *output) {
  request->type = call->variant->type;
  request->images = image;
  request->n_images = 1;
  output->scratch = call->scratch;
  output->stream = call->stream;
  output->device = call->device;

  g_autoptr(GError) error = NULL;
  if (nppstats_enqueue(request, output, &error))
    return NPP_SUCCESS;
  /* A status has no room for the cause, which G_MESSAGES_DEBUG=nppstats-npp shows. */
  g_debug("%s", error->message);
  return status_of_error[error->code];
}

static NppStatus enqueue_figure(const Call *call, const NppStatsImage *image) {
  const Variant *variant = call->variant;
  NppStatsRequest request = {.measure = nppstats_figure_needs(variant->figure)};
  NppStatsOutput output = {
      .values = call->result,
      .figure = variant->figure,
      .format = variant->format,
      .scale = call->scale,
  };
  return enqueue(call, image, &request, &output);
}

/* The request comes with each channel's levels or bounds. */
static NppStatus enqueue_histograms(const Call *call, NppStatsRequest request) {
  NppStatsImage image = source_image(call);
  NppStatsOutput output = {0};
  request.measure = NPPSTATS_MEASURE_BINS;
  for (unsigned channel = 0; channel < call->variant->measured; channel++) {
    request.bins[channel].count = call->n_levels[channel] - 1;
    output.bins[channel] = (uint32_t *)call->histograms[channel];
  }
  return enqueue(call, &image, &request, &output);
}

/* NPP pools the channels of a difference, so they are measured as one wider channel. */
static NppStatus enqueue_difference(const Call *call) {
  NppStatsImage image = {
      .pixels = on_device(call->source),
      .reference = on_device(call->second),
      .width = call->width * call->variant->channels,
      .height = call->height,
      .channels = 1,
  };
  return enqueue_figure(call, &image);
}

NppStatus run_image(const Call *call) {
  NppStatus status = check_image(call, call->source);
  if (status)
    return stop(status);
  NppStatsImage image = source_image(call);
  return enqueue_figure(call, &image);
}

NppStatus run_masked(const Call *call) {
  NppStatus status = check_image_and_mask(call);
  if (status)
    return stop(status);
  NppStatsImage image = source_image(call);
  image.mask = on_device(call->second);
  return enqueue_figure(call, &image);
}

NppStatus run_masked_channel(const Call *call) {
  NppStatus status = check_image_and_mask(call);
  if (status)
    return stop(status);
  if (call->channel_of_interest < 1 || call->channel_of_interest > (int)call->variant->channels)
    return NPP_COI_ERROR;
  NppStatsImage image = source_image(call);
  image.mask = on_device(call->second);
  image.skip = all_but(call->variant, 1U << (call->channel_of_interest - 1));
  return enqueue_figure(call, &image);
}

NppStatus run_pair(const Call *call) {
  NppStatus status = check_image(call, call->source);
  if (!status)
    status = check_image(call, call->second);
  return status ? stop(status) : enqueue_difference(call);
}

NppStatus run_signals(const Call *call) {
  if (!call->source.data || !call->second.data)
    return NPP_NULL_POINTER_ERROR;
  return call->width > 0 ? enqueue_difference(call) : NPP_SIZE_ERROR;
}

NppStatus run_even_histogram(const Call *call) {
  NppStatus status = check_histograms(call);
  if (status)
    return stop(status);
  if (!call->lower || !call->upper)
    return NPP_NULL_POINTER_ERROR;
  NppStatsRequest request = {0};
  for (unsigned channel = 0; channel < call->variant->measured; channel++) {
    request.bins[channel].lower = call->lower[channel];
    request.bins[channel].upper = call->upper[channel];
  }
  return enqueue_histograms(call, request);
}

NppStatus run_range_histogram(const Call *call) {
  NppStatus status = check_histograms(call);
  if (status)
    return stop(status);
  NppStatsRequest request = {0};
  for (unsigned channel = 0; channel < call->variant->measured; channel++) {
    if (!call->levels || !call->levels[channel])
      return NPP_NULL_POINTER_ERROR;
    request.bins[channel].levels = on_device((NppStatsRows){call->levels[channel]});
  }
  return enqueue_histograms(call, request);
}

NppStatus check_size_query(const void *size, int64_t width, int64_t height) {
  if (!size)
    return NPP_NULL_POINTER_ERROR;
  return width < 0 || height < 0 ? NPP_SIZE_ERROR : NPP_SUCCESS;
}

NppStatus check_histogram_size_query(const void *size, NppiSize roi, const int *n_levels,
                                     unsigned channels) {
  NppStatus status = check_size_query(size, roi.width, roi.height);
  return status ? status : check_level_counts(n_levels, channels);
}

NppStatus nppiEvenLevelsHost_32s(Npp32s *hpLevels, int nLevels, Npp32s nLowerLevel,
                                 Npp32s nUpperLevel) {
  if (!hpLevels)
    return NPP_NULL_POINTER_ERROR;
  if (nLevels < 2)
    return NPP_HISTOGRAM_NUMBER_OF_LEVELS_ERROR;
  if (nUpperLevel < nLowerLevel)
    return NPP_RANGE_ERROR;
  nppstats_even_levels(nLevels - 1, nLowerLevel, nUpperLevel, hpLevels);
  return NPP_SUCCESS;
}
