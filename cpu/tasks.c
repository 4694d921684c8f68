#include "cpu/tasks.h"

#include "cpu/blocks.h"
#include "cpu/reference.h"

#include <math.h>
#include <string.h>

typedef struct {
  const Kernels *kernels;
  Histogram *histogram;
  const Plan *plan;
  const SampleType *type;
  RawTotals *totals;
  uint32_t *bins;

  /* Of the current image. */
  Format format;
  Block image;
  bool is_too_narrow; /* for a vector to be loaded from one of its rows */
} Runner;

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

static void set_image(Runner *runner, const NppStatsImage *image) {
  Format *format = &runner->format;
  if (format->channels != image->channels)
    set_format(runner, image->channels);
  format->measured = nppstats_measured_channels(image);
  runner->image = block_of_image(image);
  size_t shortest_row = image->width * (image->mask.data ? 1 : format->pixel_bytes);
  runner->is_too_narrow = format->sample_bytes <= 2 && shortest_row < runner->kernels->vector_bytes;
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
    run_blocks(runner, &band, measure & ~NPPSTATS_MEASURE_BINS, totals);
    nppstats_histogram_add(runner->histogram, runner->kernels, &runner->format, &band);
  }
}

static bool has_patches(const Runner *runner, const Task *task) {
  return runner->kernels->counts_patches && task->measure & NPPSTATS_MEASURE_BINS &&
         runner->format.measured && runner->format.sample_bytes == 1 &&
         task->width >= 2 * runner->kernels->vector_bytes && task->height >= PATCH_ROWS;
}

static bool are_side_by_side(const Task *left, const Task *right) {
  return left->image == right->image && left->x + left->width == right->x && left->y == right->y &&
         left->height == right->height && left->copy == right->copy && !right->map;
}

static void run_task(const Runner *runner, const Task *task) {
  const Format *format = &runner->format;
  RawTotals *totals = runner->totals + task->totals;
  uint32_t *bins = runner->bins + task->bins;
  Block whole = block_within(&runner->image, format->pixel_bytes, task->x, task->y, task->width,
                             task->height);
  if (!(task->measure & NPPSTATS_MEASURE_DIFF))
    whole.reference.first = NULL;
  if (!task->copy)
    whole.copy.first = NULL;
  bool in_bands = has_patches(runner, task);
  bool is_joined = !in_bands && join_rows(&whole, format->pixel_bytes);
  if (runner->is_too_narrow && !(is_joined && whole.width >= MAX_VECTOR_BYTES)) {
    nppstats_reference_run(runner->plan, task, totals, bins);
    return;
  }
  fetch_further_on(&whole, whole.width * format->pixel_bytes);

  bool has_bins = task->measure & NPPSTATS_MEASURE_BINS;
  start_totals(runner, totals);
  if (has_bins)
    nppstats_histogram_begin(runner->histogram, runner->plan, format, task->width * task->height,
                             bins);
  (in_bands ? run_bands : run_blocks)(runner, &whole, task->measure, totals);
  if (has_bins)
    nppstats_histogram_end(runner->histogram, format);
}

static void copy_strip(const Runner *runner, const Task *first, const Task *last, size_t top,
                       size_t height) {
  const Block *image = &runner->image;
  size_t pixel_bytes = runner->format.pixel_bytes;
  Block rows = block_within(&(Block){image->pixels, .copy = image->copy}, pixel_bytes, first->x,
                            top, last->x + last->width - first->x, height);
  join_rows(&rows, pixel_bytes);
  for (size_t y = 0; y < rows.height; y++)
    memcpy(row_of(rows.copy, y), row_of(rows.pixels, y), rows.width * pixel_bytes);
}

static void run_strip(const Runner *runner, const Task *first, const Task *last, size_t top,
                      size_t height) {
  size_t pixel_bytes = runner->format.pixel_bytes;
  Block strip = block_within(&runner->image, pixel_bytes, 0, top, 0, height);
  double per_pixel = 1 / (double)strip.room;
  for (const Task *cell = first; cell <= last; cell++) {
    double before = (double)cell->x * per_pixel;
    double share = (double)cell->width * per_pixel;
    Block block = {rows_at(strip.pixels, cell->x * pixel_bytes, 0),
                   .mask = rows_at(strip.mask, cell->x, 0),
                   .width = cell->width,
                   .height = height,
                   .room = strip.room - cell->x,
                   .ahead.pixels = share_below(strip.pixels, height, before, share)};
    if (cell->measure & NPPSTATS_MEASURE_DIFF) {
      block.reference = rows_at(strip.reference, cell->x * pixel_bytes, 0);
      block.ahead.reference = share_below(strip.reference, height, before, share);
    }
    run_blocks(runner, &block, cell->measure, runner->totals + cell->totals);
  }
}

/* Runs the task together with those beside it, as in a row of a grid, and gives the last of them.
 */
static const Task *run_row(const Runner *runner, const Task *first) {
  const Task *end = runner->plan->tasks + runner->plan->n_tasks;
  const Task *last = first;
  while (last + 1 < end && are_side_by_side(last, last + 1) && !runner->is_too_narrow &&
         !((last[0].measure | last[1].measure) & NPPSTATS_MEASURE_BINS))
    last++;
  if (last == first) {
    run_task(runner, first);
    return first;
  }

  for (const Task *cell = first; cell <= last; cell++)
    start_totals(runner, runner->totals + cell->totals);
  size_t row_bytes = (last->x + last->width - first->x) * runner->format.pixel_bytes;
  size_t strips = MIN((first->height * row_bytes - 1) / STRIP_BYTES + 1, first->height);
  for (size_t i = 0; i < strips; i++) {
    size_t top = first->y + first->height * i / strips;
    size_t height = first->y + first->height * (i + 1) / strips - top;
    if (first->copy)
      copy_strip(runner, first, last, top, height);
    run_strip(runner, first, last, top, height);
  }
  return last;
}

void nppstats_run_tasks(const Kernels *kernels, Histogram *histogram, const Plan *plan,
                        RawTotals *totals, uint32_t *bins, uint64_t *cell_totals) {
  Runner runner = {kernels, histogram, plan, nppstats_sample_type(plan->request.type),
                   totals,  bins};
  for (size_t i = 0; i < plan->n_tasks; i++) {
    const Task *task = &plan->tasks[i];
    if (task->map) {
      nppstats_reference_map(plan, task, cell_totals);
      continue;
    }
    if (!kernels) {
      nppstats_reference_run(plan, task, totals + task->totals, bins + task->bins);
      continue;
    }
    if (i == 0 || task->image != task[-1].image)
      set_image(&runner, task->image);
    i = run_row(&runner, task) - plan->tasks;
  }
}
