#include "cpu/maps.h"

#include "cpu/blocks.h"

#include <string.h>

enum {
  NO_WORD = CELL_WORDS
};

/* The totals of the samples, or of their distances from the reference or from a neighbour. */
struct MapPass {
  /* The words that they become. */
  uint8_t count, sum, squares, min, max;
  bool to_reference;
  uint8_t right, down;
};

static const MapPass operations[][MAP_PASSES] = {
    [NPPSTATS_MAP_MOMENTS] = {{RAW_COUNT, RAW_SUM, RAW_SQUARES, RAW_MIN, RAW_MAX},
                              {NO_WORD, RAW_DIFF_SUM, RAW_DIFF_SQUARES, NO_WORD, RAW_DIFF_MAX,
                               .to_reference = true}},
    [NPPSTATS_MAP_GRADIENT] = {{STEP_X_COUNT, STEP_X_SUM, STEP_X_SQUARES, NO_WORD, NO_WORD,
                                .right = 1},
                               {STEP_Y_COUNT, STEP_Y_SUM, STEP_Y_SQUARES, NO_WORD, NO_WORD,
                                .down = 1}},
};

/* ---- Starting ---- */

/* The parts of a map's scratch, in bytes. */
typedef struct {
  size_t columns, spans, cells, mask_row;
} Sizes;

static Sizes sizes_of(const Task *task) {
  size_t samples = task->width * task->image->channels;
  size_t cells = task->map->across.cells;
  bool spreads_mask = task->image->mask.data && task->image->channels > 1;
  /* Folding loads a vector from as far as the last channel of one pixel past the end. */
  return (Sizes){
      whole_lines((samples + NPPSTATS_MAX_CHANNELS) * sizeof(uint32_t) + MAX_VECTOR_BYTES),
      whole_lines(cells * sizeof(Span)), whole_lines(cells * sizeof(uint64_t)),
      spreads_mask ? whole_lines(samples + LINE_BYTES) : 0};
}

size_t nppstats_map_scratch_bytes(const Task *task) {
  Sizes sizes = sizes_of(task);
  return MAP_PASSES * (COLUMN_TOTALS * sizes.columns + sizes.spans) + sizes.cells +
         (MAP_STRIP_ROWS + 1) * sizes.mask_row;
}

static bool wants(const MapRun *run, unsigned word) {
  return run->task->map->words >> word & 1;
}

static void choose_totals(const MapRun *run, PassRun *pass) {
  const MapPass *words = pass->pass;
  if (wants(run, words->count) && run->task->image->mask.data)
    pass->totals |= 1 << COLUMN_COUNT;
  if (wants(run, words->sum))
    pass->totals |= 1 << COLUMN_SUM;
  if (wants(run, words->squares)) {
    pass->totals |= 1 << COLUMN_SQUARES | (run->format->sample_bytes == 2) << COLUMN_UPPER_SQUARES;
    pass->measure |= NPPSTATS_MEASURE_SQUARES;
  }
  if (wants(run, words->max)) {
    pass->totals |= 1 << COLUMN_MAX | wants(run, words->min) << COLUMN_INVERSE_MIN;
    pass->measure |= NPPSTATS_MEASURE_RANGE;
  }
}

static Span span_before(Span span, size_t end) {
  return (Span){MIN(span.first, end), MIN(span.end, end)};
}

static void begin_cell_row(MapRun *run) {
  run->rows = cell_span(run->task->map->down, run->cell_row);
  run->next_y = run->rows.first;
  for (const PassRun *pass = run->passes; pass < run->passes + MAP_PASSES; pass++) {
    for (unsigned total = 0; total < COLUMN_TOTALS && run->rows.end > run->rows.first; total++) {
      if (pass->totals >> total & 1)
        memset(columns_of(pass->columns, total), 0, pass->columns.pitch * sizeof(uint32_t));
    }
  }
}

bool nppstats_map_begin(MapRun *run, const Kernels *kernels, const Format *format, const Task *task,
                        void *scratch, uint64_t *cell_totals) {
  /* A gradient has no steps at the last pixel. */
  size_t row_bytes = (task->width - 1) * format->pixel_bytes;
  if (row_bytes < kernels->vector_bytes)
    kernels = &nppstats_portable_kernels;
  if (row_bytes < kernels->vector_bytes)
    return false;

  *run = (MapRun){kernels, format, task, cell_totals};
  const MapPlan *map = task->map;
  Sizes sizes = sizes_of(task);
  Room room = {scratch};
  for (size_t i = 0; i < MAP_PASSES; i++) {
    PassRun *pass = &run->passes[i];
    pass->pass = &operations[map->operation][i];
    pass->columns = (Columns){take_room(&room, COLUMN_TOTALS * sizes.columns),
                              sizes.columns / sizeof(uint32_t)};
    pass->spans = take_room(&room, sizes.spans);
    for (uint32_t cell = 0; cell < map->across.cells; cell++)
      pass->spans[cell] =
          span_before(cell_span(map->across, cell), task->width - pass->pass->right);
    choose_totals(run, pass);
  }
  run->spare_cells = take_room(&room, sizes.cells);
  run->sample_mask = (Rows){sizes.mask_row ? take_room(&room, 0) : NULL, (ptrdiff_t)sizes.mask_row};
  begin_cell_row(run);
  return true;
}

/* ---- Summing a strip ---- */

/* Writes each byte four times, and lets the next pixel overwrite those that are too many. */
static void spread_pixels(uint8_t *samples, const uint8_t *pixels, size_t width, size_t channels) {
  for (size_t x = 0; x < width; x++)
    memcpy(samples + x * channels, &(uint32_t){pixels[x] * 0x01010101U}, sizeof(uint32_t));
}

static bool is_run(const uint8_t *pixels) {
  uint64_t halves[2];
  memcpy(halves, pixels, sizeof halves);
  return halves[0] == halves[1] && halves[0] == pixels[0] * UINT64_C(0x0101010101010101);
}

/* Masks are mostly long runs. This writes up to a line past the end. */
static void spread_row(uint8_t *samples, const uint8_t *pixels, size_t width, size_t channels) {
  const size_t run = 2 * sizeof(uint64_t);
  size_t x = 0;
  for (; x + run <= width; x += run) {
    if (is_run(pixels + x))
      memset(samples + x * channels, pixels[x], run * NPPSTATS_MAX_CHANNELS);
    else
      spread_pixels(samples + x * channels, pixels + x, run, channels);
  }
  spread_pixels(samples + x * channels, pixels + x, width - x, channels);
}

static Rows spread_mask(const MapRun *run, Rows mask, size_t height) {
  for (size_t y = 0; y < height; y++)
    spread_row(row_of(run->sample_mask, y), row_of(mask, y), run->task->width,
               run->format->channels);
  return run->sample_mask;
}

/* `block` has the strip's rows, and its mask has a byte for each sample. */
static void add_pass(const MapRun *run, const PassRun *pass, const Block *block) {
  const Format *format = run->format;
  const MapPass *kind = pass->pass;
  Strip strip = {.samples = block->pixels,
                 .mask = block->mask,
                 .width = (block->width - kind->right) * format->channels,
                 .height = MIN(block->height, run->task->height - run->next_y - kind->down)};
  if (strip.height == 0)
    return;
  if (kind->to_reference)
    strip.others = block->reference;
  else if (kind->right || kind->down)
    strip.others = rows_at(block->pixels, kind->right * format->pixel_bytes, kind->down);
  strip.other_mask = rows_at(block->mask, kind->right * format->channels, kind->down);
  strip.ahead =
      aim_below(kind->to_reference ? block->reference : block->pixels,
                strip.width * format->sample_bytes, block->height, run->kernels->vector_bytes);
  run->kernels->add_columns(format, &strip, pass->measure, pass->columns);
}

static void add_passes(const MapRun *run, size_t height) {
  const Task *task = run->task;
  size_t pixel_bytes = run->format->pixel_bytes;
  Block image = block_of_image(task->image);
  if (!(task->measure & NPPSTATS_MEASURE_DIFF))
    image.reference.first = NULL;
  Block block =
      block_within(&image, pixel_bytes, task->x, task->y + run->next_y, task->width, height);
  if (run->sample_mask.first)
    block.mask = spread_mask(run, block.mask, MIN(height + 1, task->height - run->next_y));
  for (size_t i = 0; i < MAP_PASSES; i++) {
    if (run->passes[i].totals)
      add_pass(run, &run->passes[i], &block);
  }
}

static void add_strip(MapRun *run) {
  const Task *task = run->task;
  size_t pixel_bytes = run->format->pixel_bytes;
  size_t most_rows =
      CLAMP(STRIP_BYTES / (task->width * pixel_bytes), MAP_STRIP_ROWS / 4, MAP_STRIP_ROWS);
  size_t rows_left = run->rows.end - run->next_y;
  size_t strips_left = (rows_left - 1) / most_rows + 1;
  size_t height = rows_left / strips_left;
  add_passes(run, height);
  run->next_y += height;
}

/* ---- Finishing a row of cells ---- */

static uint64_t *cells_of(const MapRun *run, unsigned channel, unsigned word) {
  const MapPlan *map = run->task->map;
  return run->cell_totals + map_array(map, channel, word) + run->cell_row * map->across.cells;
}

static void fold(const MapRun *run, const PassRun *pass, unsigned channel, ColumnTotal total,
                 uint64_t *cells) {
  run->kernels->fold_columns(columns_of(pass->columns, total) + channel, run->format->channels,
                             pass->spans, run->task->map->across.cells, is_largest(total), cells);
}

static void finish_channel(const MapRun *run, const PassRun *pass, unsigned channel) {
  const MapPass *words = pass->pass;
  const uint8_t word_of[COLUMN_TOTALS] = {
      [COLUMN_COUNT] = words->count,     [COLUMN_SUM] = words->sum,
      [COLUMN_SQUARES] = words->squares, [COLUMN_UPPER_SQUARES] = NO_WORD,
      [COLUMN_MAX] = words->max,         [COLUMN_INVERSE_MIN] = words->min};
  size_t n_cells = run->task->map->across.cells;
  for (ColumnTotal total = 0; total < COLUMN_TOTALS; total++) {
    if (pass->totals >> total & 1)
      fold(run, pass, channel, total,
           word_of[total] == NO_WORD ? run->spare_cells : cells_of(run, channel, word_of[total]));
  }

  if (wants(run, words->count) && !(pass->totals & 1 << COLUMN_COUNT)) {
    Span rows = span_before(run->rows, run->task->height - words->down);
    uint64_t *counts = cells_of(run, channel, words->count);
    for (size_t i = 0; i < n_cells; i++)
      counts[i] = (uint64_t)(pass->spans[i].end - pass->spans[i].first) * (rows.end - rows.first);
  }
  if (pass->totals & 1 << COLUMN_UPPER_SQUARES) {
    uint64_t *squares = cells_of(run, channel, words->squares);
    for (size_t i = 0; i < n_cells; i++)
      squares[i] += run->spare_cells[i] << 16;
  }
  if (pass->totals & 1 << COLUMN_INVERSE_MIN) {
    const uint64_t *counts = cells_of(run, channel, words->count);
    uint64_t *mins = cells_of(run, channel, words->min);
    for (size_t i = 0; i < n_cells; i++)
      mins[i] = counts[i] ? (run->format->sample_bytes == 2 ? UINT16_MAX : UINT8_MAX) - mins[i] : 0;
  }
}

static void finish_cell_row(const MapRun *run) {
  const MapPlan *map = run->task->map;
  bool is_empty = run->rows.end == run->rows.first;
  for (unsigned channels = map->channels; channels; channels &= channels - 1) {
    unsigned channel = __builtin_ctz(channels);
    for (size_t i = 0; i < MAP_PASSES && !is_empty; i++)
      finish_channel(run, &run->passes[i], channel);
    for (unsigned word = 0; word < CELL_WORDS && is_empty; word++) {
      if (wants(run, word))
        memset(cells_of(run, channel, word), 0, map->across.cells * sizeof(uint64_t));
    }
  }
}

void nppstats_map_run_strip(MapRun *run) {
  if (run->next_y < run->rows.end)
    add_strip(run);
  if (run->next_y < run->rows.end)
    return;
  finish_cell_row(run);
  run->cell_row++;
  if (!nppstats_map_is_done(run))
    begin_cell_row(run);
}

/* ---- An area's totals from its cells ---- */

/* Cells of subsampled chroma may share a sample. */
static bool tiles(Axis axis, size_t samples) {
  size_t covered = 0;
  for (uint32_t cell = 0; cell < axis.cells; cell++) {
    Span span = cell_span(axis, cell);
    covered += span.end - span.first;
  }
  return covered == samples;
}

bool nppstats_map_take_over(MapRun *run, const Task *area) {
  const Task *task = run->task;
  return !(area->measure & ~task->measure & ~NPPSTATS_MEASURE_BINS) &&
         map_cells(task->map) * POOLED_CELL_PIXELS <= area->width * area->height &&
         tiles(task->map->across, task->width) && tiles(task->map->down, task->height);
}

static uint64_t pool_word(RawWord word, const uint64_t *cells, const uint64_t *counts,
                          size_t n_cells) {
  uint64_t total = word == RAW_MIN ? INT64_MAX : 0;
  for (size_t i = 0; i < n_cells; i++) {
    if (word == RAW_MIN)
      total = counts[i] ? MIN(total, cells[i]) : total;
    else
      total = word == RAW_MAX || word == RAW_DIFF_MAX ? MAX(total, cells[i]) : total + cells[i];
  }
  return total;
}

void nppstats_map_pool(const MapRun *run, RawTotals *totals) {
  const MapPlan *map = run->task->map;
  const uint64_t *cells = run->cell_totals;
  for (unsigned channels = map->channels; channels; channels &= channels - 1) {
    unsigned channel = __builtin_ctz(channels);
    for (RawWord word = 0; word < RAW_WORDS; word++) {
      if (wants(run, word))
        totals[channel].word[word].whole =
            pool_word(word, cells + map_array(map, channel, word),
                      cells + map_array(map, channel, RAW_COUNT), map_cells(map));
    }
  }
}
