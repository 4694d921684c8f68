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

/* ---- The sums of blocks ---- */

/* What the loops need, in registers. */
typedef struct {
  Rows pixels, reference;
  Ahead pixels_ahead, reference_ahead;
  uint8_t *sums;
  size_t pitch;
  unsigned shift;
  uint16_t keep;
  bool swap_bytes;
} Reader;

INLINE void fetch_ahead(const Reader *reader, size_t y, size_t offset) {
  prefetch(ahead_of(reader->pixels_ahead, y) + offset);
  prefetch(ahead_of(reader->reference_ahead, y) + offset);
}

INLINE Words load_values(const Reader *reader, Rows rows, size_t y, size_t offset) {
  Words words = (Words)load(row_of(rows, y) + offset);
  if (G_UNLIKELY(reader->swap_bytes))
    words = words << 8 | words >> 8;
  return words >> reader->shift & reader->keep;
}

INLINE void store_sums(const Reader *reader, size_t offset, const void *vectors) {
  for (BlockSum sum = 0; sum < BLOCK_SUMS; sum++)
    memcpy(reader->sums + sum * reader->pitch + offset, (const Bytes *)vectors + sum, VECTOR_BYTES);
}

/* A block is a lane wide. */
INLINE void sum_byte_blocks(const Reader *reader, size_t block) {
  Lanes sums[BLOCK_SUMS] = {{0}};
  size_t offset = block * BLOCK_SIDE;
  for (size_t y = 0; y < BLOCK_SIDE; y++) {
    fetch_ahead(reader, y, offset);
    Bytes a = load(row_of(reader->pixels, y) + offset);
    Bytes b = load(row_of(reader->reference, y) + offset);
    sums[BLOCK_PIXELS] += sum_bytes(a);
    sums[BLOCK_REFERENCE] += sum_bytes(b);
    sums[BLOCK_SQUARES] += sum_squared_bytes(a) + sum_squared_bytes(b);
    sums[BLOCK_ERRORS] += sum_squared_bytes(distances(false, a, b));
  }
  store_sums(reader, block * sizeof(uint32_t), sums);
}

INLINE Lanes sum_words(Words words) {
  return ((Lanes)words & 0xffff) + ((Lanes)words >> 16);
}

/* A block is two lanes wide. Its values have at most MOST_NARROW_DEPTH bits. */
INLINE void sum_half_blocks(const Reader *reader, size_t offset, Lanes *sums) {
  Words pixels = {0};
  Words reference = {0};
  for (size_t y = 0; y < BLOCK_SIDE; y++) {
    fetch_ahead(reader, y, offset);
    Words a = load_values(reader, reader->pixels, y, offset);
    Words b = load_values(reader, reader->reference, y, offset);
    pixels += a;
    reference += b;
    sums[BLOCK_SQUARES] += sum_squared_signed_words(a) + sum_squared_signed_words(b);
    sums[BLOCK_ERRORS] += sum_squared_signed_words(a - b);
  }
  sums[BLOCK_PIXELS] = sum_words(pixels);
  sums[BLOCK_REFERENCE] = sum_words(reference);
}

INLINE void sum_narrow_blocks(const Reader *reader, size_t block) {
  Lanes sums[BLOCK_SUMS] = {{0}};
  Lanes later[BLOCK_SUMS] = {{0}};
  size_t offset = block * BLOCK_SIDE * sizeof(uint16_t);
  sum_half_blocks(reader, offset, sums);
  sum_half_blocks(reader, offset + VECTOR_BYTES, later);
  for (BlockSum sum = 0; sum < BLOCK_SUMS; sum++)
    sums[sum] = sum_lane_pairs(sums[sum], later[sum]);
  store_sums(reader, block * sizeof(uint32_t), sums);
}

INLINE Quads sum_lanes(Lanes lanes) {
  return ((Quads)lanes & UINT32_MAX) + ((Quads)lanes >> 32);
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
INLINE void sum_wide_blocks(const Reader *reader, size_t block) {
  WideSums pixels = {{0}};
  WideSums reference = {{0}};
  WideSums errors = {{0}};
  size_t offset = block * BLOCK_SIDE * sizeof(uint16_t);
  for (size_t y = 0; y < BLOCK_SIDE; y++) {
    fetch_ahead(reader, y, offset);
    Words a = load_values(reader, reader->pixels, y, offset);
    Words b = load_values(reader, reader->reference, y, offset);
    add_wide_values(&pixels, a);
    add_wide_values(&reference, b);
    add_wide_values(&errors, (Words)distances(true, (Bytes)a, (Bytes)b));
  }
  const Doubles sums[BLOCK_SUMS] = {[BLOCK_PIXELS] = to_doubles(sum_lanes(pixels.sum)),
                                    [BLOCK_REFERENCE] = to_doubles(sum_lanes(reference.sum)),
                                    [BLOCK_SQUARES] =
                                        to_doubles(squares_of(pixels) + squares_of(reference)),
                                    [BLOCK_ERRORS] = to_doubles(squares_of(errors))};
  store_sums(reader, block * sizeof(double), sums);
}

/* The last step goes back over some of the one before. */
INLINE void for_each_step(void (*sum_step)(const Reader *, size_t), const Reader *reader,
                          size_t blocks, size_t step) {
  size_t last = MAX(blocks, step) - step;
  for (size_t block = 0; block < blocks; block += step)
    sum_step(reader, MIN(block, last));
}

void PER_SET(sum_blocks)(const Format *format, const BlockRow *row, BlockSums sums) {
  const size_t lanes = VECTOR_BYTES / sizeof(uint32_t);
  Reader reader = {row->pixels,       row->reference, row->pixels_ahead, row->reference_ahead,
                   sums.first,        sums.pitch,     format->shift,     (1U << format->depth) - 1,
                   format->swap_bytes};
  if (format->channels > 1 || row->blocks < lanes) {
    Rows below = {row_of(row->spare, BLOCK_SIDE), row->spare.stride};
    reader.pixels = pick(format, row->pixels, row->blocks * BLOCK_SIDE, row->spare);
    reader.reference = pick(format, row->reference, row->blocks * BLOCK_SIDE, below);
  }
  if (format->sample_bytes == 1)
    for_each_step(sum_byte_blocks, &reader, row->blocks, lanes);
  else if (format->depth <= MOST_NARROW_DEPTH)
    for_each_step(sum_narrow_blocks, &reader, row->blocks, lanes);
  else
    for_each_step(sum_wide_blocks, &reader, row->blocks, DOUBLES);
}

/* ---- The scores of windows ---- */

#define OF_BLOCK(Type, sums, sum, i)                                                               \
  ((const Type *)(void *)((sums).first + (sum) * (sums).pitch))[i]
#define OF_WINDOW(Type, sum, i)                                                                    \
  (OF_BLOCK(Type, upper, sum, i) + OF_BLOCK(Type, upper, sum, (i) + 1) +                           \
   OF_BLOCK(Type, lower, sum, i) + OF_BLOCK(Type, lower, sum, (i) + 1))

/* Whole vectors leave the compiler no remainder to do one by one. */
void PER_SET(score_windows)(unsigned depth, SsimConstants constants, BlockSums upper,
                            BlockSums lower, size_t windows, const uint32_t *restrict kept,
                            uint32_t *restrict scores) {
  const size_t lanes = VECTOR_BYTES / sizeof(uint32_t);
  windows = (windows + lanes - 1) / lanes * lanes;
  if (depth > MOST_NARROW_DEPTH) {
    for (size_t i = 0; i < windows; i++)
      scores[i] += kept[i] & wide_window_score(OF_WINDOW(double, BLOCK_PIXELS, i),
                                               OF_WINDOW(double, BLOCK_REFERENCE, i),
                                               OF_WINDOW(double, BLOCK_SQUARES, i),
                                               OF_WINDOW(double, BLOCK_ERRORS, i), constants);
    return;
  }
  const uint32_t for_variances = (uint32_t)constants.for_variances;
  for (size_t i = 0; i < windows; i++)
    scores[i] += kept[i] & narrow_window_score(OF_WINDOW(uint32_t, BLOCK_PIXELS, i),
                                               OF_WINDOW(uint32_t, BLOCK_REFERENCE, i),
                                               OF_WINDOW(uint32_t, BLOCK_SQUARES, i),
                                               OF_WINDOW(uint32_t, BLOCK_ERRORS, i),
                                               constants.for_means, for_variances);
}
