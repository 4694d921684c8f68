#include "cpu/tasks.h"

#include "cpu/reference.h"

#include <math.h>
#include <string.h>

typedef struct {
  const Kernels *kernels;
  Histogram *histogram;
  const Plan *plan;
  const SampleType *type;
  Format format; /* of the current image */
} Runner;

static void arrange_lanes(Format *format, unsigned vector_bytes) {
  unsigned lane_samples = 4 / format->sample_bytes;
  unsigned groups = vector_bytes / 4 / format->channels;
  format->step_pixels = groups * lane_samples;
  memset(format->channel_of, NPPSTATS_MAX_CHANNELS, sizeof format->channel_of);
  unsigned i = 0;
  for (unsigned group = 0; group < groups; group++) {
    for (unsigned channel = 0; channel < format->channels; channel++) {
      for (unsigned byte = 0; byte < 4; byte++, i++) {
        unsigned pixel = group * lane_samples + (byte >> (format->sample_bytes - 1));
        unsigned within = (byte & (format->sample_bytes - 1)) ^ format->swap_bytes;
        format->order[i] = pixel * format->pixel_bytes + channel * format->sample_bytes + within;
        format->pixel_of[i] = pixel;
        format->channel_of[i] = channel;
      }
    }
  }
}

static void set_format(Runner *runner, const NppStatsImage *image) {
  const NppStatsRequest *request = &runner->plan->request;
  Format *format = &runner->format;
  if (format->channels != image->channels) {
    *format = (Format){.type = request->type,
                       .channels = image->channels,
                       .sample_bytes = runner->type->size,
                       .pixel_bytes = runner->type->size * image->channels,
                       .depth = request->depth,
                       .shift = request->shift,
                       .swap_bytes = request->swap_bytes};
    if (format->sample_bytes <= 2) {
      format->bias = runner->type->is_signed ? 1U << (format->depth - 1) : 0;
      arrange_lanes(format, runner->kernels->vector_bytes);
    }
  }
  format->measured = nppstats_measured_channels(image);
}

static Rows rows_at(Rows rows, size_t x_bytes, size_t y) {
  return (Rows){rows.first ? row_of(rows, y) + x_bytes : NULL, rows.stride};
}

static Block block_within(const Block *outer, size_t pixel_bytes, size_t x, size_t y, size_t width,
                          size_t height) {
  return (Block){rows_at(outer->pixels, x * pixel_bytes, y),
                 rows_at(outer->reference, x * pixel_bytes, y),
                 rows_at(outer->mask, x, y),
                 rows_at(outer->copy, x * pixel_bytes, y),
                 width,
                 height,
                 outer->room - x,
                 outer->ahead_rows,
                 outer->ahead_bytes};
}

static bool has_no_gaps(Rows rows, size_t row_bytes) {
  return !rows.first || rows.stride == (ptrdiff_t)row_bytes;
}

/* The whole task, as one long row if its rows follow each other without gaps. */
static Block block_of_task(const Task *task, size_t pixel_bytes) {
  const NppStatsImage *image = task->image;
  bool has_reference = task->measure & NPPSTATS_MEASURE_DIFF;
  Block whole = {
      .pixels = {(uint8_t *)image->pixels.data, image->pixels.stride},
      .reference = {has_reference ? (uint8_t *)image->reference.data : NULL,
                    image->reference.stride},
      .mask = {(uint8_t *)image->mask.data, image->mask.stride},
      .copy = {task->copy ? image->copy : NULL, (ptrdiff_t)image->copy_stride},
      .room = image->width,
  };
  Block block = block_within(&whole, pixel_bytes, task->x, task->y, task->width, task->height);
  size_t row_bytes = block.width * pixel_bytes;
  if (has_no_gaps(block.pixels, row_bytes) && has_no_gaps(block.reference, row_bytes) &&
      has_no_gaps(block.copy, row_bytes) && has_no_gaps(block.mask, block.width) &&
      block.height > 1) {
    block.width *= block.height;
    block.room = block.width;
    block.height = 1;
  }
  if (block.height == 1)
    block.ahead_bytes = PREFETCH_BYTES;
  else
    block.ahead_rows = (ptrdiff_t)(PREFETCH_BYTES / row_bytes + 1);
  return block;
}

static void start_totals(const Runner *runner, RawTotals *totals) {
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
  if (sums || block->mask.first || block->copy.first) {
    AddTotals *add =
        format->sample_bytes <= 2 ? runner->kernels->add_narrow : runner->kernels->add_wide;
    add(format, block, sums, totals);
  } else {
    for (unsigned c = 0; c < format->channels; c++)
      totals[c].word[RAW_COUNT].whole += block->width * block->height;
  }
  if (measure & NPPSTATS_MEASURE_BINS && format->measured)
    nppstats_histogram_add(runner->histogram, runner->kernels, format, block);
}

static void run_blocks(const Runner *runner, const Block *whole, NppStatsMeasure measure,
                       RawTotals *totals) {
  size_t pixel_bytes = runner->format.pixel_bytes;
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

static void run_task(Runner *runner, const Task *task, RawTotals *totals, uint32_t *bins) {
  const Format *format = &runner->format;
  set_format(runner, task->image);
  Block whole = block_of_task(task, format->pixel_bytes);
  size_t shortest_row = (task->x + whole.room) * (whole.mask.first ? 1 : format->pixel_bytes);
  if (format->sample_bytes <= 2 && shortest_row < runner->kernels->vector_bytes) {
    nppstats_reference_run(runner->plan, task, totals, bins);
    return;
  }

  bool has_bins = task->measure & NPPSTATS_MEASURE_BINS;
  start_totals(runner, totals);
  if (has_bins)
    nppstats_histogram_begin(runner->histogram, runner->plan, format, task->width * task->height,
                             bins);
  run_blocks(runner, &whole, task->measure, totals);
  if (has_bins)
    nppstats_histogram_end(runner->histogram, format);
}

void nppstats_run_tasks(const Kernels *kernels, Histogram *histogram, const Plan *plan,
                        RawTotals *totals, uint32_t *bins) {
  Runner runner = {kernels, histogram, plan, nppstats_sample_type(plan->request.type)};
  for (size_t i = 0; i < plan->n_tasks; i++) {
    const Task *task = &plan->tasks[i];
    if (kernels)
      run_task(&runner, task, totals + task->totals, bins + task->bins);
    else
      nppstats_reference_run(plan, task, totals + task->totals, bins + task->bins);
  }
}
