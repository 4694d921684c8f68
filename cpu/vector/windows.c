/* A row of SSIM's windows, for one channel: the sums of its blocks, and then their scores. */
#include "cpu/vector/vector.h"

/* ---- One channel of several ---- */

INLINE void pick_samples(uint8_t *restrict to, const uint8_t *restrict from, size_t samples,
                         size_t sample_bytes, size_t channels) {
  for (size_t x = 0; x < samples; x++)
    memcpy(to + x * sample_bytes, from + x * channels * sample_bytes, sample_bytes);
}

/* The compiler makes vector code of each constant size. */
INLINE void pick_row(uint8_t *to, const uint8_t *from, size_t samples, size_t sample_bytes,
                     size_t channels) {
  if (channels == 1)
    pick_samples(to, from, samples, sample_bytes, 1);
  else if (channels == 2)
    pick_samples(to, from, samples, sample_bytes, 2);
  else if (channels == 3)
    pick_samples(to, from, samples, sample_bytes, 3);
  else
    pick_samples(to, from, samples, sample_bytes, 4);
}

static Rows pick(const Format *format, Rows from, size_t samples, Rows to) {
  for (size_t y = 0; y < BLOCK_SIDE; y++) {
    if (format->sample_bytes == 1)
      pick_row(row_of(to, y), row_of(from, y), samples, 1, format->channels);
    else
      pick_row(row_of(to, y), row_of(from, y), samples, 2, format->channels);
  }
  return to;
}

/* ---- The sums of blocks ----
 *
 * Unrolled, the loops over a block's rows would run out of registers. */

/* What the loops need, in registers. */
typedef struct {
  Rows pixels, reference;
  StripAhead pixels_ahead, reference_ahead;
  uint8_t *sums;
  size_t pitch;
  unsigned shift;
  uint16_t keep;
  bool swap_bytes;
} Reader;

INLINE void fetch_rows(StripAhead ahead, size_t offset) {
  for (size_t y = 0; y < BLOCK_SIDE; y++)
    prefetch(ahead.first + offset / LINE_BYTES * ahead.column_step + y * ahead.row_step);
}

INLINE void fetch_ahead(const Reader *reader, size_t offset) {
  if (offset % LINE_BYTES >= VECTOR_BYTES)
    return;
  fetch_rows(reader->pixels_ahead, offset);
  fetch_rows(reader->reference_ahead, offset);
}

INLINE Words load_values(const Reader *reader, Rows rows, size_t y, size_t offset) {
  Words words = (Words)load(row_of(rows, y) + offset);
  if (G_UNLIKELY(reader->swap_bytes))
    words = words << 8 | words >> 8;
  return words >> reader->shift & reader->keep;
}

INLINE void store(void *to, Lanes lanes) {
  memcpy(to, &lanes, sizeof lanes);
}

INLINE void store_sums(const Reader *reader, size_t offset, const Lanes *vectors) {
#pragma GCC unroll 4
  for (BlockSum sum = 0; sum < BLOCK_SUMS; sum++)
    store(reader->sums + sum * reader->pitch + offset, vectors[sum]);
}

INLINE Lanes sum_words(Words words) {
  return ((Lanes)words & 0xffff) + ((Lanes)words >> 16);
}

INLINE Quads sum_lanes(Lanes lanes) {
  return ((Quads)lanes & UINT32_MAX) + ((Quads)lanes >> 32);
}

/* What a step leaves beside the sums that it stores. The compiler drops it where it goes unread. */
typedef struct {
  Lanes sums, squares; /* of each block */
  Words largest;
} Distances;

/* Of values up to MOST_NARROW_DEPTH. Their sums and differences give all of a block's sums, with
 * fewer multiplications than the values themselves. */
typedef struct {
  Words pixels, both, distances, largest;
  Lanes squares_of_both, errors;
} NarrowSums;

INLINE void add_narrow_values(NarrowSums *sums, Words a, Words b) {
  sums->pixels += a;
  sums->both += a + b;
  sums->squares_of_both += sum_squared_signed_words(a + b);
  sums->errors += sum_squared_signed_words(a - b);
  sums->distances += magnitudes_of(a - b);
  sums->largest = max_words(sums->largest, magnitudes_of(a - b));
}

INLINE Distances finish_narrow_sums(NarrowSums from, Lanes *sums) {
  sums[BLOCK_PIXELS] = sum_words(from.pixels);
  sums[BLOCK_REFERENCE] = sum_words(from.both - from.pixels);
  sums[BLOCK_SQUARES] = (from.squares_of_both + from.errors) >> 1;
  sums[BLOCK_ERRORS] = from.errors;
  return (Distances){sum_words(from.distances), from.errors, from.largest};
}

/* A block is a lane wide. */
INLINE Distances sum_byte_blocks(const Reader *reader, size_t block) {
  NarrowSums narrow = {{0}};
  size_t offset = block * BLOCK_SIDE;
  fetch_ahead(reader, offset);
#pragma GCC unroll 1
  for (size_t y = 0; y < BLOCK_SIDE; y++) {
    Words a = (Words)load(row_of(reader->pixels, y) + offset);
    Words b = (Words)load(row_of(reader->reference, y) + offset);
    add_narrow_values(&narrow, a & 0xff, b & 0xff);
    add_narrow_values(&narrow, a >> 8, b >> 8);
  }
  Lanes sums[BLOCK_SUMS];
  Distances found = finish_narrow_sums(narrow, sums);
  store_sums(reader, block * sizeof(uint32_t), sums);
  return found;
}

/* A block is two lanes wide. */
INLINE Distances sum_half_blocks(const Reader *reader, size_t offset, Lanes *sums) {
  NarrowSums narrow = {{0}};
  fetch_ahead(reader, offset);
#pragma GCC unroll 1
  for (size_t y = 0; y < BLOCK_SIDE; y++)
    add_narrow_values(&narrow, load_values(reader, reader->pixels, y, offset),
                      load_values(reader, reader->reference, y, offset));
  return finish_narrow_sums(narrow, sums);
}

INLINE Distances sum_narrow_blocks(const Reader *reader, size_t block) {
  Lanes sums[BLOCK_SUMS];
  Lanes later[BLOCK_SUMS];
  size_t offset = block * BLOCK_SIDE * sizeof(uint16_t);
  Distances first = sum_half_blocks(reader, offset, sums);
  Distances second = sum_half_blocks(reader, offset + VECTOR_BYTES, later);
#pragma GCC unroll 4
  for (BlockSum sum = 0; sum < BLOCK_SUMS; sum++)
    sums[sum] = sum_lane_pairs(sums[sum], later[sum]);
  store_sums(reader, block * sizeof(uint32_t), sums);
  return (Distances){sum_lane_pairs(first.sums, second.sums), sums[BLOCK_ERRORS],
                     max_words(first.largest, second.largest)};
}

/* The multiplication is signed, so it is given each value less 2^15. */
typedef struct {
  Lanes sum;
  Quads centred_squares;
} WideSums;

INLINE void add_wide_values(WideSums *sums, Words values) {
  sums->sum += sum_words(values);
  sums->centred_squares += sum_lanes(sum_squared_signed_words(values ^ 0x8000));
}

INLINE Quads squares_of(WideSums sums) {
  return sums.centred_squares + (sum_lanes(sums.sum) << 16) -
         ((uint64_t)BLOCK_SIDE * BLOCK_SIDE << 30);
}

/* For whole numbers below 2^52. */
INLINE Doubles to_doubles(Quads quads) {
  return (Doubles)(quads | (Quads)((Doubles){0} + 0x1p52)) - 0x1p52;
}

/* A block is a quad wide. */
INLINE void sum_wide_half(const Reader *reader, size_t block) {
  WideSums pixels = {{0}};
  WideSums reference = {{0}};
  WideSums errors = {{0}};
  size_t offset = block * BLOCK_SIDE * sizeof(uint16_t);
  fetch_ahead(reader, offset);
#pragma GCC unroll 1
  for (size_t y = 0; y < BLOCK_SIDE; y++) {
    Words a = load_values(reader, reader->pixels, y, offset);
    Words b = load_values(reader, reader->reference, y, offset);
    add_wide_values(&pixels, a);
    add_wide_values(&reference, b);
    add_wide_values(&errors, (Words)distances(true, (Bytes)a, (Bytes)b));
  }
  const Lanes sums[BLOCK_SUMS] = {[BLOCK_PIXELS] = (Lanes)to_doubles(sum_lanes(pixels.sum)),
                                  [BLOCK_REFERENCE] = (Lanes)to_doubles(sum_lanes(reference.sum)),
                                  [BLOCK_SQUARES] =
                                      (Lanes)to_doubles(squares_of(pixels) + squares_of(reference)),
                                  [BLOCK_ERRORS] = (Lanes)to_doubles(squares_of(errors))};
  store_sums(reader, block * sizeof(double), sums);
}

INLINE Distances sum_wide_blocks(const Reader *reader, size_t block) {
  sum_wide_half(reader, block);
  sum_wide_half(reader, block + DOUBLES);
  return (Distances){{0}};
}

/* ---- The scores of windows ---- */

enum {
  LANES = VECTOR_BYTES / sizeof(uint32_t)
};

#define OF_BLOCK(Type, sums, sum, i) ((const Type *)(void *)((sums) + (sum)*row->pitch))[i]
#define OF_WINDOW(Type, sum, i)                                                                    \
  (OF_BLOCK(Type, row->upper, sum, i) + OF_BLOCK(Type, row->upper, sum, (i) + 1) +                 \
   OF_BLOCK(Type, row->lower, sum, i) + OF_BLOCK(Type, row->lower, sum, (i) + 1))

/* The compiler makes one vector of each of these loops. */
INLINE void score_narrow_windows(const BlockRow *row, size_t first, uint32_t *restrict scores) {
  const uint32_t for_variances = (uint32_t)row->constants.for_variances;
#pragma GCC unroll 1
  for (size_t lane = 0, i = first; lane < LANES; lane++, i++)
    scores[lane] = narrow_window_score(
        OF_WINDOW(uint32_t, BLOCK_PIXELS, i), OF_WINDOW(uint32_t, BLOCK_REFERENCE, i),
        OF_WINDOW(uint32_t, BLOCK_SQUARES, i), OF_WINDOW(uint32_t, BLOCK_ERRORS, i),
        row->constants.for_means, for_variances);
}

INLINE void score_wide_windows(const BlockRow *row, size_t first, uint32_t *restrict scores) {
#pragma GCC unroll 1
  for (size_t lane = 0, i = first; lane < LANES; lane++, i++)
    scores[lane] = wide_window_score(
        OF_WINDOW(double, BLOCK_PIXELS, i), OF_WINDOW(double, BLOCK_REFERENCE, i),
        OF_WINDOW(double, BLOCK_SQUARES, i), OF_WINDOW(double, BLOCK_ERRORS, i), row->constants);
}

typedef Distances SumBlocks(const Reader *reader, size_t block);
typedef void ScoreLanes(const BlockRow *row, size_t first, uint32_t *scores);

INLINE void add_scores(ScoreLanes *score, const BlockRow *row, size_t first) {
  uint32_t scores[LANES];
  score(row, first, scores);
  uint32_t *total = row->scores + first;
  store(total, (Lanes)load(total) + (Lanes)(load(scores) & load(row->kept + first)));
}

/* A lane has at most 2^12 blocks of a row, whose distances each add up to less than 2^14. */
typedef struct {
  Lanes sum;
  Quads squares;
  Words largest;
} RowDistances;

/* The first `repeated` blocks have been added before. */
INLINE void add_distances(RowDistances *row, Distances step, uint8_t repeated) {
  if (G_UNLIKELY(repeated)) {
    Lanes is_new = (Lanes)(places() >> 2 >= repeated);
    step.sums &= is_new;
    step.squares &= is_new;
  }
  row->sum += step.sums;
  row->squares += sum_lanes(step.squares);
  row->largest = max_words(row->largest, step.largest);
}

/* Scoring follows a little behind the sums, which keeps memory busy all the time, and lets their
 * stores finish. The last sums go back over some of those before. */
INLINE void go_along(SumBlocks *sum_blocks, ScoreLanes *score, bool has_differences,
                     const Reader *reader, const BlockRow *row) {
  const size_t lag = (size_t)SSIM_LAG_VECTORS * LANES;
  const size_t last = MAX(row->blocks, LANES) - LANES;
  RowDistances found = {{0}};
  for (size_t block = 0; block < row->blocks + lag; block += LANES) {
    size_t first = MIN(block, last);
    if (block < row->blocks)
      add_distances(&found, sum_blocks(reader, first), block - first);
    if (block >= lag && row->scores)
      add_scores(score, row, block - lag);
  }
  if (!has_differences)
    return;
  RawValue *word = row->differences->word;
  word[RAW_DIFF_SUM].whole += total_of(sum_lanes(found.sum));
  word[RAW_DIFF_SQUARES].whole += total_of(found.squares);
  word[RAW_DIFF_MAX].whole = MAX(word[RAW_DIFF_MAX].whole, largest_of(found.largest));
}

INLINE void go_along_narrow(SumBlocks *sum_blocks, const Reader *reader, const BlockRow *row) {
  if (row->differences)
    go_along(sum_blocks, score_narrow_windows, true, reader, row);
  else
    go_along(sum_blocks, score_narrow_windows, false, reader, row);
}

void PER_SET(score_windows)(const Format *format, BlockRow row) {
  Reader reader = {row.pixels,        row.reference, row.pixels_ahead, row.reference_ahead,
                   row.lower,         row.pitch,     format->shift,    (1U << format->depth) - 1,
                   format->swap_bytes};
  if (format->channels > 1 || row.blocks < LANES) {
    Rows below = {row_of(row.spare, BLOCK_SIDE), row.spare.stride};
    reader.pixels = pick(format, row.pixels, row.blocks * BLOCK_SIDE, row.spare);
    reader.reference = pick(format, row.reference, row.blocks * BLOCK_SIDE, below);
  }
  if (format->sample_bytes == 1)
    go_along_narrow(sum_byte_blocks, &reader, &row);
  else if (format->depth <= MOST_NARROW_DEPTH)
    go_along_narrow(sum_narrow_blocks, &reader, &row);
  else
    go_along(sum_wide_blocks, score_wide_windows, false, &reader, &row);
}
