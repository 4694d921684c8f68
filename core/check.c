/* Refuses what a backend could not run, or could not total exactly. */
#include "core/check.h"

#include "core/maps.h"

enum {
  SQUARES = NPPSTATS_MEASURE_SQUARES | NPPSTATS_MEASURE_DIFF_SQUARES,
  UNBINNED = NPPSTATS_MEASURE_ALL & ~NPPSTATS_MEASURE_BINS,
};

static const SampleType sample_types[] = {
    [NPPSTATS_U8] = {"U8", 1, false, false, NPPSTATS_MEASURE_ALL},
    [NPPSTATS_S8] = {"S8", 1, true, false, NPPSTATS_MEASURE_ALL},
    [NPPSTATS_U16] = {"U16", 2, false, false, NPPSTATS_MEASURE_ALL},
    [NPPSTATS_S16] = {"S16", 2, true, false, NPPSTATS_MEASURE_ALL},
    [NPPSTATS_U32] = {"U32", 4, false, false, UNBINNED & ~SQUARES},
    [NPPSTATS_S32] = {"S32", 4, true, false, UNBINNED & ~SQUARES},
    [NPPSTATS_F32] = {"F32", 4, true, true, NPPSTATS_MEASURE_ALL},
    [NPPSTATS_F64] = {"F64", 8, true, true, UNBINNED},
    [NPPSTATS_S16_COMPLEX] = {"S16_COMPLEX", 4, true, true, NPPSTATS_MEASURE_DIFF},
    [NPPSTATS_S32_COMPLEX] = {"S32_COMPLEX", 8, true, true, NPPSTATS_MEASURE_DIFF},
    [NPPSTATS_F32_COMPLEX] = {"F32_COMPLEX", 8, true, true, NPPSTATS_MEASURE_DIFF},
    [NPPSTATS_F64_COMPLEX] = {"F64_COMPLEX", 16, true, true, NPPSTATS_MEASURE_DIFF},
};

const SampleType *nppstats_sample_type(NppStatsType type) {
  return &sample_types[type];
}

static gboolean check_samples(NppStatsRequest *request, GError **error) {
  if (request->type >= G_N_ELEMENTS(sample_types))
    return REFUSE(error, UNSUPPORTED, "%d is not a sample type", request->type);
  const SampleType *type = &sample_types[request->type];
  if (request->measure & ~type->offers)
    return REFUSE(error, UNSUPPORTED, "%s samples do not have the totals 0x%x", type->name,
                  request->measure & ~type->offers);
  unsigned bits = 8 * type->size;
  if (request->depth == 0)
    request->depth = bits;
  if (request->type != NPPSTATS_U16 &&
      (request->depth != bits || request->shift || request->swap_bytes))
    return REFUSE(error, UNSUPPORTED, "depth, shift and swap_bytes are for U16, not %s samples",
                  type->name);
  if ((uint64_t)request->depth + request->shift > bits)
    return REFUSE(error, UNSUPPORTED, "a depth of %u at shift %u does not fit in %u bits",
                  request->depth, request->shift, bits);
  return TRUE;
}

static gboolean check_rows(const NppStatsRows *rows, const char *name, size_t row_bytes,
                           size_t height, GError **error) {
  if (!rows->data)
    return REFUSE(error, NULL, "the %s pointer is NULL", name);
  if (rows->memory > NPPSTATS_MEMORY_DEVICE)
    return REFUSE(error, UNSUPPORTED, "%d is not a kind of memory", rows->memory);
  size_t step = rows->stride < 0 ? 0 - (size_t)rows->stride : (size_t)rows->stride;
  if (height > 1 && step < row_bytes)
    return REFUSE(error, STRIDE, "the %s stride of %td bytes is shorter than a row of %zu", name,
                  rows->stride, row_bytes);
  ptrdiff_t extent;
  if (height > 1 && __builtin_mul_overflow(step, height, &extent))
    return REFUSE(error, STRIDE, "the %s stride of %td bytes leaves the address space", name,
                  rows->stride);
  return TRUE;
}

/* 2^34 bytes bound every sum by 2^64. Bins and 16-bit squares need fewer than 2^32 terms. */
static gboolean check_size(const NppStatsRequest *request, const NppStatsImage *image,
                           GError **error) {
  size_t size = sample_types[request->type].size;
  size_t pixels;
  if (__builtin_mul_overflow(image->width, image->height, &pixels) ||
      pixels > NPPSTATS_MAX_IMAGE_BYTES / (size * image->channels) ||
      image->height > NPPSTATS_MAX_HEIGHT)
    return REFUSE(error, SIZE, "an image of %zux%zu is past the limit of 16 GiB and 2^30 rows",
                  image->width, image->height);
  NppStatsMeasure narrow = NPPSTATS_MEASURE_BINS | (size == 2 ? SQUARES : 0);
  if ((request->measure & narrow) && pixels > UINT32_MAX)
    return REFUSE(error, SIZE,
                  "an image of %zux%zu is past the limit of 2^32 - 1 pixels for histograms and "
                  "16-bit squares",
                  image->width, image->height);
  return TRUE;
}

static gboolean check_areas(const NppStatsImage *image, GError **error) {
  if (image->n_areas && !image->areas)
    return REFUSE(error, NULL, "the areas pointer is NULL");
  for (size_t i = 0; i < image->n_areas; i++) {
    const NppStatsArea *area = &image->areas[i];
    if (area->x > image->width || area->width > image->width - area->x || area->y > image->height ||
        area->height > image->height - area->y)
      return REFUSE(error, SIZE, "area %zu, %zux%zu at (%zu,%zu), is outside its %zux%zu image", i,
                    area->width, area->height, area->x, area->y, image->width, image->height);
  }
  return TRUE;
}

static gboolean check_image(const NppStatsRequest *request, const NppStatsImage *image,
                            GError **error) {
  if (image->channels < 1 || image->channels > NPPSTATS_MAX_CHANNELS)
    return REFUSE(error, UNSUPPORTED, "an image has 1 to 4 channels, not %u", image->channels);
  if (!check_size(request, image, error) || !check_areas(image, error) ||
      !nppstats_check_maps(request, image, error))
    return FALSE;
  if (image->width == 0 || image->height == 0)
    return TRUE;

  size_t row_bytes = image->width * image->channels * sample_types[request->type].size;
  if (image->copy &&
      (((uintptr_t)image->copy | image->copy_stride) % 16 != 0 || image->copy_stride < row_bytes))
    return REFUSE(error, STRIDE,
                  "the copy needs an address and a stride that are multiples of 16, and rows of "
                  "%zu bytes",
                  row_bytes);
  return check_rows(&image->pixels, "pixel", row_bytes, image->height, error) &&
         (!nppstats_reads_reference(image, request->measure) ||
          check_rows(&image->reference, "reference", row_bytes, image->height, error)) &&
         (!image->mask.data ||
          check_rows(&image->mask, "mask", image->width, image->height, error));
}

static gboolean check_levels(const NppStatsBins *bins, bool are_floats, GError **error) {
  if (bins->levels.memory == NPPSTATS_MEMORY_DEVICE)
    return TRUE;
  const float *floats = bins->levels.data;
  const int32_t *integers = bins->levels.data;
  for (unsigned k = 0; k < bins->count; k++) {
    bool in_order = are_floats ? floats[k] <= floats[k + 1] : integers[k] <= integers[k + 1];
    if (!in_order)
      return REFUSE(error, LEVELS, "level %u is not at least level %u", k + 1, k);
  }
  return TRUE;
}

static gboolean check_bins(const NppStatsRequest *request, NppStatsBins *bins, GError **error) {
  const SampleType *type = &sample_types[request->type];
  if (type->is_real && !bins->levels.data)
    return REFUSE(error, NULL, "bins of F32 samples need levels");
  if (bins->count == 0 && bins->lower == 0 && bins->upper == 0 && !bins->levels.data) {
    bins->count = 1u << request->depth;
    bins->lower = type->is_signed ? -(int32_t)(bins->count / 2) : 0;
    bins->upper = bins->lower + (int32_t)bins->count;
  }
  if (bins->count < 1 || bins->count > NPPSTATS_MAX_BINS)
    return REFUSE(error, BIN_COUNT, "a channel has 1 to %d bins, not %u", NPPSTATS_MAX_BINS,
                  bins->count);
  if (bins->levels.data)
    return check_levels(bins, type->is_real, error);
  if (bins->upper < bins->lower)
    return REFUSE(error, LEVELS, "the upper level %d is below the lower level %d", bins->upper,
                  bins->lower);
  return TRUE;
}

gboolean nppstats_check(const NppStatsRequest *request, Plan *plan, GError **error) {
  if (!request || (request->n_images && !request->images))
    return REFUSE(error, NULL, "the request or its images pointer is NULL");
  *plan = (Plan){.request = *request};
  if (!check_samples(&plan->request, error))
    return FALSE;

  size_t areas = 0;
  unsigned measured_channels = 0;
  for (size_t i = 0; i < request->n_images; i++) {
    const NppStatsImage *image = &request->images[i];
    areas += CLAMP(image->n_areas, 1, UINT32_MAX) + MIN(image->n_maps, UINT32_MAX);
    if (areas > NPPSTATS_MAX_AREAS)
      return REFUSE(error, SIZE, "a request holds at most %d areas and maps", NPPSTATS_MAX_AREAS);
    if (!check_image(request, image, error))
      return FALSE;
    measured_channels |= nppstats_measured_channels(image);
  }

  for (unsigned channel = 0; channel < NPPSTATS_MAX_CHANNELS; channel++) {
    NppStatsBins *bins = &plan->request.bins[channel];
    if (!(request->measure & NPPSTATS_MEASURE_BINS) || !(measured_channels >> channel & 1))
      *bins = (NppStatsBins){0};
    else if (!check_bins(&plan->request, bins, error))
      return FALSE;
    plan->bin_offset[channel + 1] = plan->bin_offset[channel] + bins->count;
  }
  return TRUE;
}
