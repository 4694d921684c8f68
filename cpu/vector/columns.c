/* The kernels of maps. A strip is summed down its columns, which takes no notice of cells or of
 * channels. Only once for each row of cells are the columns folded into those. */
#include "cpu/vector/vector.h"

#define WORDS (VECTOR_BYTES / sizeof(uint16_t))
#define LANES (VECTOR_BYTES / sizeof(uint32_t))

/* A byte from each row then fits a word. */
G_STATIC_ASSERT(MAP_STRIP_ROWS <= 256);

/* The compile-time choices of one copy of the loop. */
typedef struct {
  NppStatsMeasure measure; /* of SUM, SQUARES and RANGE */
  bool words, distances, masked;
} Variant;

/* A sum of words. `wrapped` overflows, and `upper` sums the terms' upper bytes. */
typedef struct {
  Words wrapped, upper;
} Tally;

typedef struct {
  Words count, max, inverse_min;
  Tally sum, squares, upper_squares;
} Sums;

typedef struct {
  Words value_bits;
  unsigned shift;
  bool swap_bytes;
} Decoding;

INLINE Words load_values(Variant variant, const Decoding *decoding, const uint8_t *row, size_t x) {
  if (!variant.words)
    return load_widened(row + x);
  Words words = (Words)load(row + 2 * x);
  if (G_UNLIKELY(decoding->swap_bytes))
    words = words << 8 | words >> 8;
  /* The bits that cross from one word into the other are above the value's. */
  return (Words)((Lanes)words >> decoding->shift) & decoding->value_bits;
}

INLINE void add_term(Tally *tally, Words term, bool is_byte) {
  tally->wrapped += term;
  if (!is_byte)
    tally->upper += term >> 8;
}

INLINE void add_row(Variant variant, const Decoding *decoding, const Strip *strip, size_t x,
                    size_t y, Sums *sums) {
  Words values = load_values(variant, decoding, row_of(strip->samples, y), x);
  if (variant.distances)
    values = distances_of(values, load_values(variant, decoding, row_of(strip->others, y), x));
  Words keep = ~(Words){0};
  if (variant.masked) {
    Words marks = load_widened(row_of(strip->mask, y) + x);
    if (variant.distances)
      marks *= load_widened(row_of(strip->other_mask, y) + x);
    keep = (Words)(marks != 0);
    sums->count -= keep;
  }
  if (variant.measure & NPPSTATS_MEASURE_RANGE && !variant.distances)
    sums->inverse_min = max_words(sums->inverse_min, ~values & keep);
  values &= keep;
  if (variant.measure & NPPSTATS_MEASURE_RANGE)
    sums->max = max_words(sums->max, values);
  add_term(&sums->sum, values, !variant.words);
  if (variant.measure & NPPSTATS_MEASURE_SQUARES) {
    add_term(&sums->squares, values * values, false);
    if (variant.words)
      add_term(&sums->upper_squares, upper_squares_of(values), false);
  }
}

INLINE void add_tally(uint32_t *columns, Tally tally, Words fresh) {
  Words upper = tally.upper & fresh;
  Words lower = (tally.wrapped & fresh) - (upper << 8);
  for (size_t half = 0; half < 2; half++, columns += LANES) {
    Lanes total = (Lanes)load(columns) + widen_words(lower, half) + (widen_words(upper, half) << 8);
    memcpy(columns, &total, sizeof total);
  }
}

INLINE void keep_larger(uint32_t *columns, Words words) {
  for (size_t half = 0; half < 2; half++, columns += LANES) {
    Words larger = max_words((Words)load(columns), (Words)widen_words(words, half));
    memcpy(columns, &larger, sizeof larger);
  }
}

/* `fresh` leaves out the columns that the vector before has added. */
INLINE void add_sums(Variant variant, const Sums *sums, Words fresh, Columns columns, size_t x) {
  if (variant.masked)
    add_tally(columns_of(columns, COLUMN_COUNT) + x, (Tally){sums->count}, fresh);
  add_tally(columns_of(columns, COLUMN_SUM) + x, sums->sum, fresh);
  if (variant.measure & NPPSTATS_MEASURE_SQUARES) {
    add_tally(columns_of(columns, COLUMN_SQUARES) + x, sums->squares, fresh);
    if (variant.words)
      add_tally(columns_of(columns, COLUMN_UPPER_SQUARES) + x, sums->upper_squares, fresh);
  }
  if (variant.measure & NPPSTATS_MEASURE_RANGE) {
    keep_larger(columns_of(columns, COLUMN_MAX) + x, sums->max);
    if (!variant.distances)
      keep_larger(columns_of(columns, COLUMN_INVERSE_MIN) + x, sums->inverse_min);
  }
}

/* Memory is several times slower down a column, so the rows ahead are fetched one after another. */
typedef struct {
  Ahead rows;
  size_t row_bytes, offset;
  ptrdiff_t due;
} RowFetcher;

INLINE void fetch_bytes(RowFetcher *fetcher, size_t bytes) {
  for (fetcher->due += (ptrdiff_t)bytes; fetcher->due > 0; fetcher->due -= LINE_BYTES) {
    prefetch(fetcher->rows.first + fetcher->offset);
    fetcher->offset += LINE_BYTES;
    if (fetcher->offset >= fetcher->row_bytes) {
      fetcher->rows.first += fetcher->rows.stride;
      fetcher->offset = 0;
    }
  }
}

/* The strip is a copy, which stores to the columns cannot be taken to change. */
INLINE void add_strip(Variant variant, const Format *format, Strip strip, Columns columns) {
  Decoding decoding = {(Words){0} + (uint16_t)((1U << format->depth) - 1), format->shift,
                       format->swap_bytes};
  RowFetcher fetcher = {strip.ahead, strip.width << variant.words};
  Words place = (Words)places() >> 1 & 0x7f;
  for (size_t next = 0; next < strip.width; next += WORDS) {
    size_t x = MIN(next, strip.width - WORDS);
    if (strip.ahead.first)
      fetch_bytes(&fetcher, strip.height * WORDS << variant.words);
    Sums sums = {0};
#pragma GCC unroll 2
    for (size_t y = 0; y < strip.height; y++)
      add_row(variant, &decoding, &strip, x, y, &sums);
    add_sums(variant, &sums, (Words)(place >= (uint16_t)(next - x)), columns, x);
  }
}

INLINE void add_by_measure(Variant variant, const Format *format, const Strip *strip,
                           Columns columns) {
  if (variant.measure & NPPSTATS_MEASURE_RANGE) {
    variant.measure = NPPSTATS_MEASURE_VALUES;
    add_strip(variant, format, *strip, columns);
  } else if (variant.measure & NPPSTATS_MEASURE_SQUARES) {
    variant.measure = NPPSTATS_MEASURE_SQUARES;
    add_strip(variant, format, *strip, columns);
  } else {
    variant.measure = NPPSTATS_MEASURE_SUM;
    add_strip(variant, format, *strip, columns);
  }
}

INLINE void add_by_inputs(NppStatsMeasure measure, bool words, const Format *format,
                          const Strip *strip, Columns columns) {
  if (strip->others.first && strip->mask.first)
    add_by_measure((Variant){measure, words, true, true}, format, strip, columns);
  else if (strip->others.first)
    add_by_measure((Variant){measure, words, true, false}, format, strip, columns);
  else if (strip->mask.first)
    add_by_measure((Variant){measure, words, false, true}, format, strip, columns);
  else
    add_by_measure((Variant){measure, words, false, false}, format, strip, columns);
}

void PER_SET(add_columns)(const Format *format, const Strip *strip, NppStatsMeasure measure,
                          Columns columns) {
  if (format->sample_bytes == 2)
    add_by_inputs(measure, true, format, strip, columns);
  else
    add_by_inputs(measure, false, format, strip, columns);
}

INLINE Quads fold_vector(bool is_max, Quads totals, Lanes columns) {
  if (is_max)
    return (Quads)max_words((Words)totals, (Words)columns);
  return totals + ((Quads)columns & UINT32_MAX) + ((Quads)columns >> 32);
}

INLINE void fold_row(bool is_max, const uint32_t *columns, unsigned channels, const Span *spans,
                     size_t n_cells, uint64_t *cells) {
  /* A step is whole pixels. `first_lanes` has the first channel's lanes, for each part of a step.
   */
  size_t step = LANES / channels;
  Lanes first_lanes[LANES + 1];
  first_lanes[0] = (Lanes){0};
  for (size_t pixels = 1; pixels <= step; pixels++) {
    first_lanes[pixels] = first_lanes[pixels - 1];
    first_lanes[pixels][(pixels - 1) * channels] = UINT32_MAX;
  }
  Lanes whole = first_lanes[step];
  for (size_t cell = 0; cell < n_cells; cell++) {
    const uint32_t *from = columns + spans[cell].first * channels;
    size_t left = spans[cell].end - spans[cell].first;
    Quads totals = {0};
    for (; left > step; left -= step, from += step * channels)
      totals = fold_vector(is_max, totals, (Lanes)load(from) & whole);
    totals = fold_vector(is_max, totals, (Lanes)load(from) & first_lanes[left]);
    cells[cell] = is_max ? largest_of((Words)totals) : total_of(totals);
  }
}

void PER_SET(fold_columns)(const uint32_t *columns, unsigned channels, const Span *spans,
                           size_t n_cells, bool is_max, uint64_t *cells) {
  g_assert(channels > 0 && channels <= LANES);
  if (is_max)
    fold_row(true, columns, channels, spans, n_cells, cells);
  else
    fold_row(false, columns, channels, spans, n_cells, cells);
}
