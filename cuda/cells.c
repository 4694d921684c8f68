#include "cuda/cells.h"

#include "cuda/tuning.h"

G_STATIC_ASSERT(NPPSTATS_MAX_MAP_SIDE <= MAX_TEAM_SAMPLES); /* a team reads whole rows */

/* SSIM loads a row of a block at once, and the other maps a word. */
static bool has_aligned_words(const Rows *rows, const Task *task, size_t pixel_bytes) {
  size_t unit =
      task->map->operation == NPPSTATS_MAP_SSIM ? BLOCK_SIDE * pixel_bytes : sizeof(uint32_t);
  return (((rows->address + task->x * pixel_bytes) | (uint64_t)rows->stride) & (unit - 1)) == 0;
}

Tile nppstats_map_tile(const Task *task, const Plane *plane, unsigned sample_bytes) {
  const MapPlan *map = task->map;
  size_t pixel_bytes = (size_t)sample_bytes * plane->channels;
  bool is_rgba_ssim =
      map->operation == NPPSTATS_MAP_SSIM && sample_bytes == 1 && plane->channels == 4;
  bool is_aligned = (plane->channels <= 2 || is_rgba_ssim) &&
                    has_aligned_words(&plane->rows[ROWS_PIXELS], task, pixel_bytes) &&
                    has_aligned_words(&plane->rows[ROWS_REFERENCE], task, pixel_bytes);
  bool is_one_cell = map->operation == NPPSTATS_MAP_SSIM && map_cells(map) == 1;
  uint64_t words = 1U << RAW_COUNT;
  for (unsigned channels = is_one_cell ? map->channels : 0; channels; channels &= channels - 1)
    words |= 1U << (__builtin_ctz(channels) * RAW_WORDS + RAW_SUM);
  return (Tile){
      .x = task->x,
      .width = task->width,
      .y = task->y,
      .height = task->height,
      .map = {map->across, map->down, .operation = map->operation, .words = map->words},
      .flags = TILE_IS_MAP | (is_aligned ? TILE_ALIGNED : 0) | (is_one_cell ? TILE_IS_ONE_CELL : 0),
      .words = words,
      .n_words = __builtin_popcountll(words),
      .bins = map->first_total,
  };
}

/* The most 32-bit words across a cell, and rows down it, but for one that it may share. */
static uint32_t cell_words(const Tile *tile, unsigned sample_bytes) {
  return divide_up(divide_up(tile->width, tile->map.across.cells) * sample_bytes, sizeof(uint32_t));
}

static uint32_t cell_rows(const Tile *tile) {
  return divide_up(tile->height, tile->map.down.cells);
}

static uint32_t cells_of(const Tile *tile) {
  return tile->map.across.cells * tile->map.down.cells;
}

uint64_t nppstats_map_items(const Tile *tile, const Plane *plane, unsigned sample_bytes) {
  if (tile->map.operation == NPPSTATS_MAP_SSIM)
    return tile->width * tile->height * sample_bytes *
           __builtin_popcount(plane->measured_channels) / SSIM_BYTES_PER_PACK;
  uint64_t words = (uint64_t)cell_words(tile, sample_bytes) * cell_rows(tile) + MAP_WORDS_PER_CELL;
  return words * cells_of(tile) * __builtin_popcount(plane->measured_channels) / MAP_WORDS_PER_PACK;
}

/* Spreads each of a window's `jobs`, which are the channels of its cells, over its threads. */
static void form_teams(Tile *tile, unsigned sample_bytes, uint32_t jobs, uint64_t threads) {
  MapCut *map = &tile->map;
  uint32_t words = cell_words(tile, sample_bytes);
  uint32_t rows = cell_rows(tile);
  uint32_t lanes = 1;
  for (; lanes < MIN(words, WARP_LANES); lanes *= 2)
    map->team_width_shift++;
  for (; lanes < WARP_LANES && 2U << map->team_height_shift <= rows && 2 * lanes <= threads / jobs;
       lanes *= 2)
    map->team_height_shift++;
  /* A cell may be two samples wider and higher than the average, rounded up. */
  uint32_t widest = MIN(divide_up(tile->width, map->across.cells) + 2, tile->width);
  uint32_t lane_rows = divide_up(rows + 2, 1U << map->team_height_shift);
  uint32_t most_lane_rows = MAX_TEAM_SAMPLES / (widest << map->team_height_shift);
  /* A lane has several rows in flight, but only one word of each. */
  uint64_t teams = threads / jobs / lanes;
  for (; teams >= 2 && (uint32_t)WARP_LANES << map->side_by_side_shift < words; teams /= 2)
    map->side_by_side_shift++;
  map->slices = MAX(MIN(teams, lane_rows), divide_up(lane_rows, most_lane_rows))
                << map->side_by_side_shift;
}

/* Gives SSIM runs of whole rows of cells, since a run's parts score all windows of its rows. Bands
 * are as short as leaves a team for each. */
static void form_bands(Tile *tile, uint32_t channels, uint32_t most_cells, uint64_t blocks,
                       uint32_t threads) {
  MapCut *map = &tile->map;
  uint32_t cell_rows = MIN(divide_up(map->down.cells, blocks), most_cells / map->across.cells);
  map->window_cells = cell_rows ? cell_rows * map->across.cells : most_cells;
  tile->windows = divide_up(cells_of(tile), map->window_cells);

  uint32_t columns = windows_along(tile->width);
  map->team_width_shift = g_bit_storage(MIN(columns, WARP_LANES - 1));
  uint32_t strips = divide_up(columns, (1U << map->team_width_shift) - 1);
  uint64_t parts = CLAMP(blocks / tile->windows, 1, MAX_PARTS - 1);
  uint32_t rows =
      divide_up((uint64_t)windows_along(tile->height) * MAX(cell_rows, 1), map->down.cells);
  uint64_t bands = MAX((parts * threads >> map->team_width_shift) / channels / strips, 1);
  uint32_t depths = divide_up(divide_up(rows, bands) + 1, SSIM_DEPTH);
  map->band_rows = MIN(depths * SSIM_DEPTH - 1, SSIM_MOST_BAND_ROWS);
  uint64_t lanes = divide_up(rows, map->band_rows) * strips * channels << map->team_width_shift;
  tile->parts = MIN(parts, divide_up(lanes, threads));
}

void nppstats_share_cells(Tile *tile, const Plane *plane, unsigned sample_bytes, uint64_t blocks,
                          uint32_t threads) {
  uint32_t channels = __builtin_popcount(plane->measured_channels);
  uint32_t arrays = channels * __builtin_popcount(tile->map.words);
  uint32_t fitting = HISTOGRAM_SHARED_BYTES / sizeof(uint64_t) / arrays;
  if (tile->map.operation == NPPSTATS_MAP_SSIM) {
    form_bands(tile, channels, fitting, blocks, threads);
    return;
  }
  uint32_t cells = MIN(divide_up(cells_of(tile), blocks), fitting - MAP_RUN_CELLS);
  tile->map.window_cells =
      cells > MAP_RUN_CELLS / 2 ? divide_up(cells, MAP_RUN_CELLS) * MAP_RUN_CELLS : cells;
  tile->windows = divide_up(cells_of(tile), tile->map.window_cells);
  tile->parts = CLAMP(blocks / tile->windows, 1, MAX_PARTS - 1);
  form_teams(tile, sample_bytes, channels * MIN(tile->map.window_cells, cells_of(tile)),
             (uint64_t)tile->parts * threads);
}
