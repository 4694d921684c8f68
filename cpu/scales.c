/* MS-SSIM. Each scale keeps only its latest rows. A new one completes a row of windows, and every
 * other one a row of the next scale. */
#include "cpu/similarity.h"

#include "cpu/blocks.h"

typedef struct {
  int width, height;
  int rows; /* so far */
  /* Row y is at y % GAUSSIAN_TAPS. */
  float *pixels[GAUSSIAN_TAPS], *reference[GAUSSIAN_TAPS];
} Scale;

typedef struct {
  Scale scales[NPPSTATS_MAX_CHANNELS][NPPSTATS_SCALES];
  float *spare;
} State;

static float *take_row(Room *room, size_t width) {
  return take_room(room, width * sizeof(float) + SCALE_PADDING_BYTES);
}

/* Returns the bytes taken. Without scratch, that is all that it is good for. */
static size_t lay_out(State *state, const Task *task, void *scratch) {
  Room room = {scratch, whole_lines(sizeof *state)};
  state->spare = take_row(&room, task->width);
  for (unsigned channels = task->map->channels; channels; channels &= channels - 1) {
    for (unsigned level = 0; level < NPPSTATS_SCALES; level++) {
      Scale *scale = &state->scales[__builtin_ctz(channels)][level];
      scale->width = (int)length_at_scale(task->width, level);
      scale->height = (int)length_at_scale(task->height, level);
      for (size_t row = 0; row < GAUSSIAN_TAPS; row++) {
        scale->pixels[row] = take_row(&room, scale->width);
        scale->reference[row] = take_row(&room, scale->width);
      }
    }
  }
  return room.used;
}

size_t nppstats_scales_scratch_bytes(const Task *task) {
  State state;
  return lay_out(&state, task, NULL);
}

bool nppstats_scales_begin(MapRun *run, const Kernels *kernels, const Format *format,
                           const Task *task, void *scratch, uint64_t *cell_totals) {
  State *state = memset(scratch, 0, nppstats_scales_scratch_bytes(task));
  *run = (MapRun){kernels, format, task, cell_totals, .state = state};
  lay_out(state, task, scratch);
  map_clear(task->map, cell_totals);
  return true;
}

static void find_rows(float *const *ring, int first, int height, int count, const float **rows) {
  for (int i = 0; i < count; i++)
    rows[i] = ring[mirrored(first + i, height) % GAUSSIAN_TAPS];
}

static void score_latest_rows(const MapRun *run, unsigned channel, unsigned level) {
  const Scale *scale = &((const State *)run->state)->scales[channel][level];
  const float *pixels[GAUSSIAN_TAPS];
  const float *reference[GAUSSIAN_TAPS];
  find_rows(scale->pixels, scale->rows - GAUSSIAN_TAPS, scale->height, GAUSSIAN_TAPS, pixels);
  find_rows(scale->reference, scale->rows - GAUSSIAN_TAPS, scale->height, GAUSSIAN_TAPS, reference);
  uint64_t totals[SCALE_WORDS] = {0};
  run->kernels->score_gaussians(pixels, reference, scale->width - GAUSSIAN_TAPS + 1,
                                level == LAST_SCALE, totals);
  for (ScaleWord word = 0; word < SCALE_WORDS; word++)
    run->cell_totals[map_array(run->task->map, channel, word) + level] += totals[word];
}

static void halve(const MapRun *run, const Scale *scale, float *const *ring, int row,
                  float *const *next_ring) {
  const float *rows[HALVING_TAPS];
  find_rows(ring, 2 * row - HALVING_REACH, scale->height, HALVING_TAPS, rows);
  run->kernels->halve_rows(rows, scale->width, ((const State *)run->state)->spare,
                           next_ring[row % GAUSSIAN_TAPS]);
}

static bool can_make_row(const Scale *scale, const Scale *next) {
  return next->rows < next->height &&
         scale->rows >= MIN(2 * next->rows + HALVING_REACH + 1, scale->height);
}

/* Takes in the row that was just written, and makes all that follows from it. The coarsest scale
 * goes first, so that no row is overwritten while it is still needed. */
static void take_in_row(const MapRun *run, unsigned channel) {
  Scale *scales = ((State *)run->state)->scales[channel];
  for (unsigned level = 0;;) {
    if (++scales[level].rows >= GAUSSIAN_TAPS)
      score_latest_rows(run, channel, level);
    for (level = LAST_SCALE; level > 0 && !can_make_row(&scales[level - 1], &scales[level]);)
      level--;
    if (level == 0)
      return;
    const Scale *finer = &scales[level - 1];
    halve(run, finer, finer->pixels, scales[level].rows, scales[level].pixels);
    halve(run, finer, finer->reference, scales[level].rows, scales[level].reference);
  }
}

static void mask_row(float *restrict samples, const uint8_t *restrict mask, size_t width) {
  for (size_t x = 0; x < width; x++)
    samples[x] += mask[x] ? 0 : NAN;
}

/* A strip is one row. */
void nppstats_scales_run_strip(MapRun *run) {
  const Task *task = run->task;
  const Format *format = run->format;
  const Block image = block_of_image(task->image);
  const Block row =
      block_within(&image, format->pixel_bytes, task->x, task->y + run->next_y, task->width, 1);
  for (unsigned channels = task->map->channels; channels; channels &= channels - 1) {
    size_t channel = __builtin_ctz(channels);
    const Scale *scale = ((const State *)run->state)->scales[channel];
    size_t turn = run->next_y % GAUSSIAN_TAPS;
    size_t offset = channel * format->sample_bytes;
    run->kernels->read_floats(format, row.pixels.first + offset, row.width, scale->pixels[turn]);
    run->kernels->read_floats(format, row.reference.first + offset, row.width,
                              scale->reference[turn]);
    if (row.mask.first)
      mask_row(scale->pixels[turn], row.mask.first, row.width);
    take_in_row(run, channel);
  }
  run->cell_row = ++run->next_y == task->height;
}
