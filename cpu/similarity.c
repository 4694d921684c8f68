/* SSIM. A strip is a row of blocks, which completes a row of windows with the one above it. Scores
 * are added up for each column of windows, and folded into the cells now and then. */
#include "cpu/similarity.h"

#include "cpu/blocks.h"

typedef struct {
  SsimConstants constants;
  uint32_t blocks, windows; /* across */
  uint32_t *first_windows;  /* of each column of cells, and then their number */
  Rows spare;               /* whose stride is also the pitch of the sums */

  /* These have an entry for each column. Those in twos take the rows of blocks in turn. */
  uint8_t *sums[NPPSTATS_MAX_CHANNELS][2];
  uint32_t *masked[2]; /* not 0 for a block with a masked sample */
  uint32_t *kept;      /* all ones for a window that counts */
  uint32_t *counts, *scores[NPPSTATS_MAX_CHANNELS];
  uint32_t unfolded_rows;

  bool has_area;
  RawTotals differences[NPPSTATS_MAX_CHANNELS];
} State;

/* Returns the bytes taken. Without scratch, that is all that it is good for. */
static size_t lay_out(State *state, const Task *task, void *scratch) {
  Room room = {scratch, whole_lines(sizeof *state)};
  *state = (State){.blocks = task->width / BLOCK_SIDE, .windows = windows_along(task->width)};
  /* The kernels work in whole vectors, and look at one block more. */
  size_t entries = state->blocks + MAX_VECTOR_BYTES / sizeof(uint32_t);
  size_t narrow = entries * sizeof(uint32_t);
  size_t wide = whole_lines(entries * sizeof(double));
  state->first_windows = take_room(&room, (task->map->across.cells + 1) * sizeof(uint32_t));
  state->spare = (Rows){take_room(&room, wide * 2 * BLOCK_SIDE), (ptrdiff_t)wide};
  state->kept = take_room(&room, narrow);
  state->counts = take_room(&room, narrow);
  for (size_t turn = 0; turn < 2; turn++)
    state->masked[turn] = take_room(&room, narrow);
  for (unsigned channels = task->map->channels; channels; channels &= channels - 1) {
    unsigned channel = __builtin_ctz(channels);
    state->scores[channel] = take_room(&room, narrow);
    for (size_t turn = 0; turn < 2; turn++)
      state->sums[channel][turn] = take_room(&room, wide * BLOCK_SUMS);
  }
  return room.used;
}

size_t nppstats_ssim_scratch_bytes(const Task *task) {
  return lay_out(&(State){0}, task, NULL);
}

bool nppstats_ssim_begin(MapRun *run, const Kernels *kernels, const Format *format,
                         const Task *task, void *scratch, uint64_t *cell_totals) {
  State *state = memset(scratch, 0, nppstats_ssim_scratch_bytes(task));
  *run = (MapRun){kernels, format, task, cell_totals, .state = state};
  lay_out(state, task, scratch);
  state->constants = ssim_constants(format->depth);
  memset(state->kept, 0xff, state->windows * sizeof *state->kept);
  for (uint32_t cell = 0; cell <= task->map->across.cells; cell++)
    state->first_windows[cell] = first_window_from(task->map->across, cell, state->windows);
  map_clear(task->map, cell_totals);
  return true;
}

static void find_masked_blocks(uint32_t *restrict masked, Rows mask, size_t blocks) {
  for (size_t i = 0; i < blocks; i++) {
    uint32_t borrows = 0;
    for (size_t y = 0; y < BLOCK_SIDE; y++) {
      uint32_t bytes = 0;
      memcpy(&bytes, row_of(mask, y) + i * BLOCK_SIDE, sizeof bytes);
      borrows |= (bytes - 0x01010101) & ~bytes;
    }
    masked[i] = borrows & 0x80808080;
  }
}

static void keep_unmasked_windows(const State *state) {
  const uint32_t *one = state->masked[0];
  const uint32_t *other = state->masked[1];
  uint32_t *restrict kept = state->kept;
  uint32_t *restrict counts = state->counts;
  for (size_t i = 0, windows = state->windows; i < windows; i++) {
    kept[i] = one[i] | one[i + 1] | other[i] | other[i + 1] ? 0 : UINT32_MAX;
    counts[i] += kept[i] & 1;
  }
}

static void fold(const MapRun *run, const uint32_t *columns, uint64_t *cells) {
  const State *state = run->state;
  for (size_t cell = 0; cell < run->task->map->across.cells; cell++) {
    uint64_t total = 0;
    for (size_t i = state->first_windows[cell]; i < state->first_windows[cell + 1]; i++)
      total += columns[i];
    cells[cell] += total;
  }
}

static void fold_into_cells(const MapRun *run, size_t cell_row) {
  State *state = run->state;
  const MapPlan *map = run->task->map;
  uint64_t *row = run->cell_totals + cell_row * map->across.cells;
  for (size_t i = 0, windows = state->windows; i < windows && !run->task->image->mask.data; i++)
    state->counts[i] = state->unfolded_rows;
  for (unsigned channels = map->channels; channels; channels &= channels - 1) {
    unsigned channel = __builtin_ctz(channels);
    fold(run, state->counts, row + map_array(map, channel, SSIM_WINDOWS));
    fold(run, state->scores[channel], row + map_array(map, channel, SSIM_SCORES));
    memset(state->scores[channel], 0, state->windows * sizeof(uint32_t));
  }
  memset(state->counts, 0, state->windows * sizeof(uint32_t));
  state->unfolded_rows = 0;
}

/* Each channel fetches its share of the next strip. */
static StripAhead aim_for_channel(const MapRun *run, Rows rows, unsigned channel) {
  size_t row_bytes = run->task->width * run->format->pixel_bytes;
  StripAhead ahead = aim_below(rows, row_bytes, BLOCK_SIDE, LINE_BYTES);
  ahead.first += ahead.column_step * (channel * row_bytes / run->format->channels / LINE_BYTES);
  return ahead;
}

static void score_channel(const MapRun *run, const Block *strip, unsigned channel,
                          size_t block_row) {
  State *state = run->state;
  size_t offset = (size_t)channel * run->format->sample_bytes;
  const BlockRow row = {.pixels = rows_at(strip->pixels, offset, 0),
                        .reference = rows_at(strip->reference, offset, 0),
                        .blocks = state->blocks,
                        .pixels_ahead = aim_for_channel(run, strip->pixels, channel),
                        .reference_ahead = aim_for_channel(run, strip->reference, channel),
                        .spare = state->spare,
                        .upper = state->sums[channel][1 - block_row % 2],
                        .lower = state->sums[channel][block_row % 2],
                        .pitch = state->spare.stride,
                        .constants = state->constants,
                        .kept = state->kept,
                        .scores = block_row ? state->scores[channel] : NULL,
                        .differences = state->has_area ? &state->differences[channel] : NULL};
  run->kernels->score_windows(run->format, row);
}

void nppstats_ssim_run_strip(MapRun *run) {
  State *state = run->state;
  const Task *task = run->task;
  const Block image = block_of_image(task->image);
  const Block strip = block_within(&image, run->format->pixel_bytes, task->x, task->y + run->next_y,
                                   task->width, BLOCK_SIDE);
  const uint32_t block_row = run->next_y / BLOCK_SIDE;
  if (strip.mask.first)
    find_masked_blocks(state->masked[block_row % 2], strip.mask, state->blocks);
  if (strip.mask.first && block_row > 0)
    keep_unmasked_windows(state);
  for (unsigned channels = task->map->channels; channels; channels &= channels - 1)
    score_channel(run, &strip, __builtin_ctz(channels), block_row);
  run->next_y += BLOCK_SIDE;
  if (block_row == 0)
    return;

  const Axis down = task->map->down;
  size_t cell_row = cell_of_window(down, block_row - 1);
  run->cell_row =
      block_row == windows_along(task->height) ? down.cells : cell_of_window(down, block_row);
  if (++state->unfolded_rows == MOST_NARROW_SCORES || run->cell_row != cell_row)
    fold_into_cells(run, cell_row);
}

/* The blocks must tile the area. */
bool nppstats_ssim_take_over(MapRun *run, const Task *area) {
  State *state = run->state;
  state->has_area =
      (area->measure & ~NPPSTATS_MEASURE_BINS) && !(area->measure & NPPSTATS_MEASURE_VALUES) &&
      !area->image->mask.data && (area->width | area->height) % BLOCK_SIDE == 0 &&
      area->width >= run->kernels->vector_bytes && run->format->depth <= MOST_NARROW_DEPTH;
  return state->has_area;
}

void nppstats_ssim_pool(const MapRun *run, RawTotals *totals) {
  const State *state = run->state;
  for (unsigned channel = 0; channel < run->format->channels; channel++) {
    totals[channel] = state->differences[channel];
    totals[channel].word[RAW_COUNT].whole = run->task->width * run->task->height;
  }
}
