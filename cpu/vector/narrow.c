/* The totals of 8-bit and 16-bit samples. One loop serves every channel count, because each load is
 * reordered until a 32-bit lane holds one channel (see Format). */
#include "cpu/vector/vector.h"

enum {
  SUM = NPPSTATS_MEASURE_SUM,
  SQUARES = NPPSTATS_MEASURE_SQUARES,
  RANGE = NPPSTATS_MEASURE_RANGE,
  DIFF_SUM = NPPSTATS_MEASURE_DIFF_SUM,
  DIFF_SQUARES = NPPSTATS_MEASURE_DIFF_SQUARES,
  DIFF_MAX = NPPSTATS_MEASURE_DIFF_MAX,
  VALUES = NPPSTATS_MEASURE_VALUES,
  DIFF = NPPSTATS_MEASURE_DIFF,
};

/* A step takes at least three quarters of a vector, and may be cut short once in each row. It adds
 * less than 2^18 to a lane, so 2^14 steps fit. */
G_STATIC_ASSERT(BLOCK_BYTES / (VECTOR_BYTES * 3 / 4) + BLOCK_ROWS <= 1 << 14);

/* The compile-time choices of one copy of the loop. */
typedef struct {
  NppStatsMeasure measure;
  bool words;
  bool reordered; /* or signed */
  bool masked;    /* without reordering, of one channel of bytes, which may be signed */
} Variant;

typedef struct {
  Lanes sum;
  /* Squares of words are taken about 2^15, and need more than a lane. So `squares` wraps, and
   * `upper` sums the terms' upper halves. The two together give the exact total. */
  Lanes squares, upper;
  Bytes max;
} Moments;

typedef struct {
  Moments value, diff;
  Bytes min;
  Lanes kept_bytes; /* times 255 */
} Sums;

/* The loads at one place in a row, and the bytes of them that count. */
typedef struct {
  Order order, mask_order;
  Bytes keep;
  ptrdiff_t offset, mask_offset;
} Step;

/* The format, in registers. */
typedef struct {
  Order order, pixel_of;
  Words value_bits;
  Bytes flip;
  unsigned shift;
  ptrdiff_t pixel_bytes, step_pixels;
} Decoding;

typedef struct {
  const uint8_t *pixels, *reference, *mask;
  uint8_t *copy;
  bool copies;
} Row;

INLINE Bytes load_values(Variant variant, const Decoding *decoding, const uint8_t *row,
                         const Step *step) {
  const uint8_t *from = row + step->offset;
  Bytes values = variant.reordered ? load_in_order(from, step->order) : load(from);
  /* The bits that cross from one word into the other are above the value's. */
  if (variant.words)
    values = (Bytes)((Words)((Lanes)values >> decoding->shift) & decoding->value_bits);
  return variant.reordered || variant.masked ? values ^ decoding->flip : values;
}

/* `wanted` is in the terms of SUM, SQUARES and RANGE. */
INLINE void add_moments(Variant variant, NppStatsMeasure wanted, Moments *moments, Bytes values) {
  if (wanted & SUM)
    moments->sum +=
        variant.words ? ((Lanes)values & 0xffff) + ((Lanes)values >> 16) : sum_bytes(values);
  if (wanted & SQUARES) {
    Lanes squares = variant.words ? sum_squared_signed_words((Words)values ^ 0x8000)
                                  : sum_squared_bytes(values);
    moments->squares += squares;
    if (variant.words)
      moments->upper += squares >> 16;
  }
  if (wanted & RANGE)
    moments->max = larger(variant.words, moments->max, values);
}

G_STATIC_ASSERT(DIFF_SUM == SUM << 3 && DIFF_SQUARES == SQUARES << 3 && DIFF_MAX == RANGE << 3);

INLINE void add_step(Variant variant, const Decoding *decoding, Row row, const Step *step,
                     Sums *sums) {
  Bytes keep = step->keep;
  if (variant.masked) {
    const uint8_t *marks = row.mask + step->mask_offset;
    keep &= variant.reordered ? load_marks(marks, step->mask_order) : (Bytes)(load(marks) != 0);
    sums->kept_bytes += sum_bytes(keep);
  }
  Bytes raw = load(row.pixels + step->offset);
  Bytes values = load_values(variant, decoding, row.pixels, step);
  add_moments(variant, variant.measure, &sums->value, values & keep);
  if (variant.measure & RANGE)
    sums->min = smaller(variant.words, sums->min, values | ~keep);
  if (variant.measure & DIFF) {
    Bytes others = load_values(variant, decoding, row.reference, step);
    add_moments(variant, variant.measure >> 3, &sums->diff,
                distances(variant.words, values, others) & keep);
  }
  if (row.copies)
    memcpy(row.copy + step->offset, &raw, sizeof raw);
}

INLINE Row row_at(Variant variant, const Block *block, size_t y, bool copies) {
  return (Row){row_of(block->pixels, y),
               variant.measure & DIFF ? row_of(block->reference, y) : NULL,
               variant.masked ? row_of(block->mask, y) : NULL,
               copies ? row_of(block->copy, y) : NULL, copies};
}

INLINE void prefetch_step(Variant variant, const Block *block, size_t y, ptrdiff_t offset,
                          bool copies) {
  prefetch(ahead_of(block->ahead.pixels, y) + offset);
  if (variant.measure & DIFF)
    prefetch(ahead_of(block->ahead.reference, y) + offset);
  if (copies)
    prefetch(ahead_of(block->ahead.copy, y) + offset);
}

/* Along each row, up to pixel `end`, in steps that are whole and that load only from that row. */
INLINE void walk_rows(Variant variant, const Decoding *decoding, const Block *block, ptrdiff_t end,
                      Sums *sums) {
  bool copies = block->copy.first;
  for (size_t y = 0; y < block->height; y++) {
    Row row = row_at(variant, block, y, copies);
    Step step = {decoding->order, decoding->pixel_of, ~(Bytes){0}};
    for (; step.mask_offset < end; step.mask_offset += decoding->step_pixels) {
      prefetch_step(variant, block, y, step.offset, copies);
      add_step(variant, decoding, row, &step, sums);
      step.offset += decoding->step_pixels * decoding->pixel_bytes;
    }
    if (end < (ptrdiff_t)block->width)
      prefetch_step(variant, block, y, step.offset, copies);
  }
}

/* The step at pixel `x`, cut short at the block's edge, and with its loads moved back where they
 * would pass the end of the image's row. */
INLINE Step step_at(Variant variant, const Decoding *decoding, const Block *block, ptrdiff_t x) {
  ptrdiff_t room = (ptrdiff_t)block->room;
  ptrdiff_t offset = MIN(x * decoding->pixel_bytes, room * decoding->pixel_bytes - VECTOR_BYTES);
  ptrdiff_t mask_offset = MIN(x, room - VECTOR_BYTES);
  uint8_t moved = x * decoding->pixel_bytes - offset;
  uint8_t first = variant.reordered ? 0 : moved / decoding->pixel_bytes;
  uint8_t pixels = MIN((ptrdiff_t)block->width - x, decoding->step_pixels);
  Step step = {decoding->order, decoding->pixel_of,
               (Bytes)(decoding->pixel_of.bytes - first < pixels), offset, mask_offset};
  step.order.moved = moved;
  step.mask_order.moved = x - mask_offset;
  return step;
}

INLINE void walk_column(Variant variant, const Decoding *decoding, const Block *block, ptrdiff_t x,
                        Sums *sums) {
  bool copies = block->copy.first;
  Step step = step_at(variant, decoding, block, x);
  for (size_t y = 0; y < block->height; y++) {
    prefetch_step(variant, block, y, step.offset, copies);
    add_step(variant, decoding, row_at(variant, block, y, copies), &step, sums);
  }
}

INLINE Decoding decoding_of(Variant variant, const Format *format) {
  ptrdiff_t pixel_bytes = variant.reordered ? format->pixel_bytes : 1U + variant.words;
  return (Decoding){
      .order = {load(format->order), 0, variant.words, format->swap_bytes, format->run_bytes},
      .pixel_of = {variant.reordered ? load(format->pixel_of) : places() >> (int)variant.words,
                   .has_equal_lanes = !variant.words && format->step_pixels == 4},
      .value_bits = (Words){0} + (uint16_t)((1U << format->depth) - 1),
      .flip = variant.words ? (Bytes)((Words){0} + (uint16_t)format->bias)
                            : (Bytes){0} + (uint8_t)format->bias,
      .shift = format->shift,
      .pixel_bytes = pixel_bytes,
      .step_pixels = variant.reordered ? format->step_pixels : VECTOR_BYTES / pixel_bytes};
}

/* Gives the samples that went into each channel's lanes, with the zeros for those left out. The
 * block is a copy, which stores to the image's copy cannot be taken to change. */
INLINE uint64_t walk_block(Variant variant, const Format *format, Block block, Sums *sums) {
  Decoding decoding = decoding_of(variant, format);
  ptrdiff_t step = decoding.step_pixels;
  ptrdiff_t width = (ptrdiff_t)block.width;
  ptrdiff_t x = 0;
  if (width > NARROW_STEPS * step) {
    ptrdiff_t span = variant.masked ? VECTOR_BYTES : (VECTOR_BYTES - 1) / decoding.pixel_bytes + 1;
    ptrdiff_t reach = MIN(width, (ptrdiff_t)block.room - span + step);
    x = MAX(reach, 0) / step * step;
    walk_rows(variant, &decoding, &block, x, sums);
  }
  for (; x < width; x += step)
    walk_column(variant, &decoding, &block, x, sums);
  return x * block.height;
}

INLINE uint64_t total_in(Lanes lanes, Bytes where) {
  Quads pairs = (Quads)(lanes & (Lanes)where);
  return total_of((pairs & UINT32_MAX) + (pairs >> 32));
}

INLINE int64_t largest_in(Variant variant, Bytes values, Bytes where) {
  Words words = (Words)(values & where);
  return largest_of(variant.words ? words : max_words(words & 0xff, words >> 8));
}

INLINE uint64_t squares_in(Variant variant, const Moments *moments, Bytes where, uint64_t sum,
                           uint64_t terms) {
  if (!variant.words)
    return total_in(moments->squares, where);
  uint64_t centred = (total_in(moments->upper, where) << 16) +
                     total_in(moments->squares - (moments->upper << 16), where);
  return centred + (sum << 16) - (terms << 30);
}

INLINE void keep_larger(RawValue *kept, int64_t value) {
  kept->whole = MAX((int64_t)kept->whole, value);
}

INLINE void fold_channel(Variant variant, const Format *format, const Block *block,
                         const Sums *sums, Bytes where, uint64_t terms, RawValue *word) {
  uint64_t count = variant.masked ? total_in(sums->kept_bytes, where) / 255 >> variant.words
                                  : block->width * block->height;
  int64_t bias = variant.reordered || variant.masked ? format->bias : 0;
  word[RAW_COUNT].whole += count;
  if (variant.measure & SUM) {
    uint64_t sum = total_in(sums->value.sum, where);
    word[RAW_SUM].whole += sum - bias * count;
    if (variant.measure & SQUARES)
      word[RAW_SQUARES].whole +=
          squares_in(variant, &sums->value, where, sum, terms) + bias * (bias * count - 2 * sum);
  }
  if (variant.measure & RANGE) {
    int64_t min = (variant.words ? 0xffff : 0xff) - largest_in(variant, ~sums->min, where) - bias;
    word[RAW_MIN].whole = MIN((int64_t)word[RAW_MIN].whole, min);
    keep_larger(&word[RAW_MAX], largest_in(variant, sums->value.max, where) - bias);
  }
  if (variant.measure & DIFF_SUM) {
    uint64_t sum = total_in(sums->diff.sum, where);
    word[RAW_DIFF_SUM].whole += sum;
    if (variant.measure & DIFF_SQUARES)
      word[RAW_DIFF_SQUARES].whole += squares_in(variant, &sums->diff, where, sum, terms);
  }
  if (variant.measure & DIFF_MAX)
    keep_larger(&word[RAW_DIFF_MAX], largest_in(variant, sums->diff.max, where));
}

INLINE void add_block(Variant variant, const Format *format, const Block *block,
                      RawTotals *totals) {
  Sums sums = {.min = ~(Bytes){0}};
  uint64_t terms = walk_block(variant, format, *block, &sums);
  for (unsigned c = 0; c < (variant.reordered ? format->channels : 1); c++) {
    Bytes where = variant.reordered ? (Bytes)(load(format->channel_of) == (uint8_t)c) : ~(Bytes){0};
    if (format->measured >> c & 1)
      fold_channel(variant, format, block, &sums, where, terms, totals[c].word);
  }
}

INLINE void add_by_layout(NppStatsMeasure measure, bool words, const Format *format,
                          const Block *block, RawTotals *totals) {
  if (block->mask.first && !words && format->channels == 1)
    add_block((Variant){measure, false, false, true}, format, block, totals);
  else if (block->mask.first)
    add_block((Variant){measure, words, true, true}, format, block, totals);
  else if (format->channels > 1 || format->swap_bytes || format->bias)
    add_block((Variant){measure, words, true}, format, block, totals);
  else
    add_block((Variant){measure, words}, format, block, totals);
}

#define DEFINE_LOOPS(name, measure)                                                                \
  static void name(const Format *format, const Block *block, RawTotals *totals) {                  \
    if (format->sample_bytes == 2)                                                                 \
      add_by_layout(measure, true, format, block, totals);                                         \
    else                                                                                           \
      add_by_layout(measure, false, format, block, totals);                                        \
  }

DEFINE_LOOPS(add_sum, SUM)
DEFINE_LOOPS(add_values, VALUES)
DEFINE_LOOPS(add_sums, SUM | DIFF_SUM)
DEFINE_LOOPS(add_differences, DIFF)
DEFINE_LOOPS(add_everything, VALUES | DIFF)

/* The cheapest loop that gathers at least what is asked. */
void PER_SET(add_narrow)(const Format *format, const Block *block, NppStatsMeasure measure,
                         RawTotals *totals) {
  if (!(measure & ~SUM))
    add_sum(format, block, totals);
  else if (!(measure & ~VALUES))
    add_values(format, block, totals);
  else if (!(measure & ~(SUM | DIFF_SUM)))
    add_sums(format, block, totals);
  else if (!(measure & ~DIFF))
    add_differences(format, block, totals);
  else
    add_everything(format, block, totals);
}
