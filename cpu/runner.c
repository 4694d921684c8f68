#include "cpu/runner.h"

#include "cpu/blocks.h"
#include "cpu/reference.h"

#include <math.h>
#include <string.h>

static void arrange_lanes(Format *format, unsigned vector_bytes) {
  unsigned lane_samples = 4 / format->sample_bytes;
  unsigned run = format->channels == 3 ? 3 : 4;
  unsigned lanes = vector_bytes / 4 / run * run;
  format->step_pixels = lanes * lane_samples / format->channels;
  format->run_bytes = run * format->sample_bytes;
  memset(format->channel_of, NPPSTATS_MAX_CHANNELS, sizeof format->channel_of);
  for (unsigned lane = 0, i = 0; lane < lanes; lane++) {
    for (unsigned byte = 0; byte < 4; byte++, i++) {
      unsigned place = lane % run;
      unsigned sample = (lane - place) * lane_samples + byte / format->sample_bytes * run + place;
      unsigned within = byte % format->sample_bytes ^ format->swap_bytes;
      format->order[i] = sample * format->sample_bytes + within;
      format->pixel_of[i] = sample / format->channels;
      format->channel_of[i] = sample % format->channels;
    }
  }
}

static void set_format(Runner *runner, unsigned channels) {
  const NppStatsRequest *request = &runner->plan->request;
  Format *format = &runner->format;
  *format = (Format){.type = request->type,
                     .channels = channels,
                     .sample_bytes = runner->type->size,
                     .pixel_bytes = runner->type->size * channels,
                     .depth = request->depth,
                     .shift = request->shift,
                     .swap_bytes = request->swap_bytes};
  if (format->sample_bytes <= 2) {
    format->bias = runner->type->is_signed ? 1U << (format->depth - 1) : 0;
    arrange_lanes(format, runner->kernels->vector_bytes);
  }
}

void nppstats_set_image(Runner *runner, const NppStatsImage *image) {
  Format *format = &runner->format;
  if (format->channels != image->channels)
    set_format(runner, image->channels);
  format->measured = nppstats_measured_channels(image);
  runner->image = block_of_image(image);
  size_t shortest_row = image->width * (image->mask.data ? 1 : format->pixel_bytes);
  runner->is_too_narrow = format->sample_bytes <= 2 && shortest_row < runner->kernels->vector_bytes;
}

void nppstats_start_totals(const Runner *runner, RawTotals *totals) {
  static const RawTotals whole = {.word = {[RAW_MIN] = {INT64_MAX}, [RAW_MAX] = {INT64_MIN}}};
  static const RawTotals real = {
      .word = {[RAW_MIN] = {.real = INFINITY}, [RAW_MAX] = {.real = -INFINITY}}};
  for (unsigned c = 0; c < runner->format.channels; c++)
    totals[c] = runner->type->is_real ? real : whole;
}

static void run_block(const Runner *runner, const Block *block, NppStatsMeasure measure,
                      RawTotals *totals) {
  const Format *format = &runner->format;
  NppStatsMeasure sums = measure & ~NPPSTATS_MEASURE_BINS;
  if (sums || block->mask.first) {
    AddTotals *add =
        format->sample_bytes <= 2 ? runner->kernels->add_narrow : runner->kernels->add_wide;
    add(format, block, sums, totals);
  } else {
    if (block->copy.first)
      copy_block(*block, format->pixel_bytes);
    for (unsigned c = 0; c < format->channels; c++)
      totals[c].word[RAW_COUNT].whole += block->width * block->height;
  }
  if (measure & NPPSTATS_MEASURE_BINS && format->measured)
    nppstats_histogram_add(runner->histogram, runner->kernels, format, block);
}

void nppstats_run_blocks(const Runner *runner, const Block *whole, NppStatsMeasure measure,
                         RawTotals *totals) {
  size_t pixel_bytes = runner->format.pixel_bytes;
  g_assert(pixel_bytes > 0);
  if (whole->width * whole->height * pixel_bytes <= BLOCK_BYTES && whole->height <= BLOCK_ROWS) {
    run_block(runner, whole, measure, totals);
    return;
  }
  /* A multiple of every step, so that a long row's blocks keep its alignment. */
  size_t most_pixels = BLOCK_BYTES / pixel_bytes / MAX_VECTOR_BYTES * MAX_VECTOR_BYTES;
  size_t width = MIN(whole->width, most_pixels);
  size_t height = MIN(most_pixels / width, BLOCK_ROWS);
  for (size_t y = 0; y < whole->height; y += height) {
    for (size_t x = 0; x < whole->width; x += width) {
      Block block = block_within(whole, pixel_bytes, x, y, MIN(width, whole->width - x),
                                 MIN(height, whole->height - y));
      run_block(runner, &block, measure, totals);
    }
  }
}

/* The histogram takes a band at a time, after the other totals have brought it into the cache. */
static void run_bands(const Runner *runner, const Block *whole, NppStatsMeasure measure,
                      RawTotals *totals) {
  size_t pixel_bytes = runner->format.pixel_bytes;
  size_t height = MAX(BLOCK_BYTES / (whole->width * pixel_bytes) / PATCH_ROWS, 1) * PATCH_ROWS;
  for (size_t y = 0; y < whole->height; y += height) {
    Block band =
        block_within(whole, pixel_bytes, 0, y, whole->width, MIN(height, whole->height - y));
    nppstats_run_blocks(runner, &band, measure & ~NPPSTATS_MEASURE_BINS, totals);
    nppstats_histogram_add(runner->histogram, runner->kernels, &runner->format, &band);
  }
}

static bool has_patches(const Runner *runner, const Task *task) {
  return runner->kernels->counts_patches && task->measure & NPPSTATS_MEASURE_BINS &&
         runner->format.measured && runner->format.sample_bytes == 1 &&
         task->width >= 2 * runner->kernels->vector_bytes && task->height >= PATCH_ROWS;
}

static Block rows_of_task(const Runner *runner, const Task *task, size_t top, size_t height) {
  Block block = block_within(&runner->image, runner->format.pixel_bytes, task->x, task->y + top,
                             task->width, height);
  if (!(task->measure & NPPSTATS_MEASURE_DIFF))
    block.reference.first = NULL;
  if (!task->copy)
    block.copy.first = NULL;
  return block;
}

bool nppstats_task_begin(const Runner *runner, const Task *task) {
  RawTotals *totals = runner->totals + task->totals;
  uint32_t *bins = runner->bins + task->bins;
  if (runner->is_too_narrow) {
    Block whole = rows_of_task(runner, task, 0, task->height);
    if (!join_rows(&whole, runner->format.pixel_bytes) || whole.width < MAX_VECTOR_BYTES) {
      nppstats_reference_run(runner->plan, task, totals, bins);
      return false;
    }
  }
  nppstats_start_totals(runner, totals);
  if (task->measure & NPPSTATS_MEASURE_BINS)
    nppstats_histogram_begin(runner->histogram, runner->plan, &runner->format,
                             task->width * task->height, bins);
  return true;
}

void nppstats_task_add_rows(const Runner *runner, const Task *task, size_t top, size_t height) {
  size_t pixel_bytes = runner->format.pixel_bytes;
  Block block = rows_of_task(runner, task, top, height);
  bool in_bands = has_patches(runner, task);
  if (!in_bands)
    join_rows(&block, pixel_bytes);
  fetch_further_on(&block, block.width * pixel_bytes);
  (in_bands ? run_bands : nppstats_run_blocks)(runner, &block, task->measure,
                                               runner->totals + task->totals);
}

void nppstats_task_end(const Runner *runner, const Task *task) {
  if (task->measure & NPPSTATS_MEASURE_BINS)
    nppstats_histogram_end(runner->histogram, &runner->format);
}
