/* The kernels of maps. A strip is summed down its columns, which takes no notice of cells or of
 * channels. Only once for each row of cells are the columns folded into those. */
#include "cpu/vector/vector.h"

#define LANES (VECTOR_BYTES / sizeof(uint32_t))

/* A count then fits a byte, and a sum of bytes a word. */
G_STATIC_ASSERT(MAP_STRIP_ROWS <= 255);

/* The compile-time choices of one copy of the loop. */
typedef struct {
  NppStatsMeasure measure; /* of SUM, SQUARES and RANGE */
  bool words, distances, masked;
} Variant;

/* A sum of words. `wrapped` overflows, and `upper` sums the terms' upper bytes. */
typedef struct {
  Words wrapped, upper;
} Tally;

/* Of one vector of samples. Words have one tally. Bytes have the sums of the even and the odd ones
 * in one tally, and a tally of squares for each. */
typedef struct {
  Bytes count, max, inverse_min;
  Tally sum;
  Tally squares[2]; /* of words, the lower and the upper 16 bits */
} Sums;

typedef struct {
  Words value_bits;
  unsigned shift;
  bool swap_bytes;
} Decoding;

INLINE Bytes load_values(Variant variant, const Decoding *decoding, const uint8_t *from) {
  Words words = (Words)load(from);
  if (!variant.words)
    return (Bytes)words;
  if (G_UNLIKELY(decoding->swap_bytes))
    words = words << 8 | words >> 8;
  /* The bits that cross from one word into the other are above the value's. */
  return (Bytes)((Words)((Lanes)words >> decoding->shift) & decoding->value_bits);
}

INLINE Bytes load_gaps(Variant variant, const uint8_t *mask) {
  return variant.words ? (Bytes)(load_widened(mask) == 0) : (Bytes)(load(mask) == 0);
}

INLINE void add_term(Tally *tally, Words term) {
  tally->wrapped += term;
  tally->upper += term >> 8;
}

/* Adds the first row of `rows`. */
INLINE void add_row(Variant variant, const Decoding *decoding, const Strip *rows, Sums *sums) {
  Bytes values = load_values(variant, decoding, rows->samples.first);
  if (variant.distances)
    values = distances(variant.words, values, load_values(variant, decoding, rows->others.first));
  Bytes gaps = {0};
  if (variant.masked) {
    gaps = load_gaps(variant, rows->mask.first);
    if (variant.distances)
      gaps |= load_gaps(variant, rows->other_mask.first);
    sums->count += gaps + 1;
  }
  if (variant.measure & NPPSTATS_MEASURE_RANGE && !variant.distances)
    sums->inverse_min = larger(variant.words, sums->inverse_min, ~(values | gaps));
  values &= ~gaps;
  if (variant.measure & NPPSTATS_MEASURE_RANGE)
    sums->max = larger(variant.words, sums->max, values);
  Words words = (Words)values;
  add_term(&sums->sum, words);
  if (variant.measure & NPPSTATS_MEASURE_SQUARES) {
    add_term(&sums->squares[0], variant.words ? words * words : (words & 0xff) * (words & 0xff));
    add_term(&sums->squares[1],
             variant.words ? upper_squares_of(words) : (words >> 8) * (words >> 8));
  }
}

INLINE Words lower_of(Tally tally) {
  return tally.wrapped - (tally.upper << 8);
}

/* A total for each of a vector's samples, in their order. Words fill half of it. */
typedef struct {
  Lanes parts[4];
} Totals;

INLINE Totals from_words(Words words) {
  return (Totals){{widen_words(words, false), widen_words(words, true)}};
}

INLINE Totals from_pairs(Words even, Words odd) {
  Totals halves[2];
  for (size_t i = 0; i < 2; i++)
    halves[i] = from_words((Words)(widen_words(even, i) | widen_words(odd, i) << 16));
  return (Totals){{halves[0].parts[0], halves[0].parts[1], halves[1].parts[0], halves[1].parts[1]}};
}

INLINE Totals from_samples(Variant variant, Bytes samples) {
  Words words = (Words)samples;
  return variant.words ? from_words(words) : from_pairs(words & 0xff, words >> 8);
}

INLINE Totals from_halves(Totals lower, Totals upper) {
  for (size_t i = 0; i < G_N_ELEMENTS(lower.parts); i++)
    lower.parts[i] += upper.parts[i] << 8;
  return lower;
}

INLINE Totals from_tally(Tally tally) {
  return from_halves(from_words(lower_of(tally)), from_words(tally.upper));
}

INLINE void add_totals(Variant variant, Columns columns, ColumnTotal total, Totals totals) {
  uint32_t *to = columns_of(columns, total);
  for (size_t i = 0; i < (variant.words ? 2 : 4); i++, to += LANES) {
    Lanes before = (Lanes)load(to);
    Lanes after = is_largest(total) ? (Lanes)max_words((Words)before, (Words)totals.parts[i])
                                    : before + totals.parts[i];
    memcpy(to, &after, sizeof after);
  }
}

INLINE void add_sums(Variant variant, const Sums *sums, Columns columns) {
  const Tally *squares = sums->squares;
  if (variant.masked)
    add_totals(
        variant, columns, COLUMN_COUNT,
        from_samples(variant, variant.words ? (Bytes)((Words)sums->count >> 8) : sums->count));
  add_totals(variant, columns, COLUMN_SUM,
             variant.words ? from_tally(sums->sum)
                           : from_pairs(lower_of(sums->sum), sums->sum.upper));
  if (variant.measure & NPPSTATS_MEASURE_SQUARES && variant.words) {
    add_totals(variant, columns, COLUMN_SQUARES, from_tally(squares[0]));
    add_totals(variant, columns, COLUMN_UPPER_SQUARES, from_tally(squares[1]));
  } else if (variant.measure & NPPSTATS_MEASURE_SQUARES) {
    add_totals(variant, columns, COLUMN_SQUARES,
               from_halves(from_pairs(lower_of(squares[0]), lower_of(squares[1])),
                           from_pairs(squares[0].upper, squares[1].upper)));
  }
  if (variant.measure & NPPSTATS_MEASURE_RANGE)
    add_totals(variant, columns, COLUMN_MAX, from_samples(variant, sums->max));
  if (variant.measure & NPPSTATS_MEASURE_RANGE && !variant.distances)
    add_totals(variant, columns, COLUMN_INVERSE_MIN, from_samples(variant, sums->inverse_min));
}

/* Leaves out the first bytes of a vector. Taking an extreme twice does no harm. */
INLINE void drop_bytes(Sums *sums, uint8_t bytes) {
  Words kept = (Words)(places() >= bytes);
  Words even = (kept & 0xff) * 0x101;
  Words odd = (kept >> 8) * 0x101;
  sums->count &= (Bytes)kept;
  Words upper = sums->sum.upper & odd;
  sums->sum = (Tally){(lower_of(sums->sum) & even) + (upper << 8), upper};
  sums->squares[0] = (Tally){sums->squares[0].wrapped & even, sums->squares[0].upper & even};
  sums->squares[1] = (Tally){sums->squares[1].wrapped & odd, sums->squares[1].upper & odd};
}

INLINE Rows moved_rows(bool are_used, Rows rows, size_t bytes, size_t y) {
  return (Rows){are_used ? row_of(rows, y) + bytes : NULL, rows.stride};
}

INLINE Strip moved(Variant variant, Strip strip, size_t x, size_t y) {
  return (Strip){moved_rows(true, strip.samples, x << variant.words, y),
                 moved_rows(variant.distances, strip.others, x << variant.words, y),
                 moved_rows(variant.masked, strip.mask, x, y),
                 moved_rows(variant.masked && variant.distances, strip.other_mask, x, y)};
}

/* The strip is a copy, which stores to the columns cannot be taken to change. */
INLINE void add_strip(Variant variant, const Format *format, Strip strip, Columns columns) {
  Decoding decoding = {(Words){0} + (uint16_t)((1U << format->depth) - 1), format->shift,
                       format->swap_bytes};
  size_t step = VECTOR_BYTES >> variant.words;
  for (size_t next = 0; next < strip.width; next += step) {
    /* The last vector overlaps the one before. */
    size_t x = MIN(next, strip.width - step);
    uintptr_t ahead = strip.ahead.first + next / step * strip.ahead.column_step;
    Sums sums = {0};
    Strip rows = moved(variant, strip, x, 0);
    for (size_t y = 1;; y++, rows = moved(variant, rows, 0, 1)) {
      prefetch(ahead);
      ahead += strip.ahead.row_step;
      add_row(variant, &decoding, &rows, &sums);
      if (y == strip.height)
        break;
    }
    if (G_UNLIKELY(x < next))
      drop_bytes(&sums, (next - x) << variant.words);
    add_sums(variant, &sums, (Columns){columns.first + x, columns.pitch});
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
