/* Histograms of values of up to 10 bits in AVX-512, with no increment for each sample.
 *
 * Samples are sorted into queues by all but their low six bits. Each then becomes a 64-bit word
 * with one bit set, and carry-save adders count the words that have each bit. The time hardly
 * depends on the picture. */
#include "cpu/vector/fetcher.h"

#define MOST_DEPTH 10
/* Samples that one turn of the adders takes. */
#define TURN_BYTES 128

/* Four queues, with room for a vector that is stored whole and for the padding of a turn. The
 * extra vector also puts their starts in different cache sets. */
typedef struct {
  _Alignas(VECTOR_BYTES) uint8_t bytes[4][QUEUE_BYTES + TURN_BYTES + VECTOR_BYTES];
} Queues;

INLINE uint64_t low_bits(size_t count) {
  return _bzhi_u64(UINT64_MAX, MIN(count, 64));
}

/* The zeroing form of this instruction waits for its destination on AMD processors. */
INLINE uint8_t *append(uint8_t *end, Native bytes, __mmask64 chosen) {
  _mm512_storeu_si512(end, _mm512_mask_compress_epi8(bytes, chosen, bytes));
  return end + __builtin_popcountll(chosen);
}

/* Appends each chosen byte to the queue that the top two bits of its key name. */
INLINE void sort_by_key(uint8_t *ends[4], Native bytes, Native keys, __mmask64 chosen) {
  Native top = (Native)((Bytes)keys & 0xc0);
  for (unsigned i = 0; i < 4; i++)
    ends[i] = append(ends[i], bytes,
                     _mm512_mask_cmpeq_epi8_mask(chosen, top, _mm512_set1_epi8((char)(i << 6))));
}

/* Adds two vectors to one of running bits, and gives the carries. */
INLINE Native add_bits(Native *bits, Native a, Native b) {
  Native sum = _mm512_ternarylogic_epi64(*bits, a, b, 0x96);
  *bits = sum;
  /* The majority, from two of the terms and the sum, which spares a copy of the third. */
  return _mm512_ternarylogic_epi64(a, b, sum, 0xd4);
}

/* A rotation looks only at the low six bits of its count. */
INLINE Native one_hot(Native bytes, const uint8_t *from, unsigned byte) {
  Native counts = byte % 2 ? _mm512_loadu_si512(from + byte) : (Native)((Quads)bytes >> 8 * byte);
  return _mm512_rolv_epi64(_mm512_set1_epi64(1), counts);
}

/* Adds 64 samples to the bits of weight 1, 2 and 4, and gives the carries of weight 8. */
INLINE Native add_samples(Native bits[3], const uint8_t *from) {
  Native bytes = _mm512_load_si512(from);
  Native twos[4];
  for (unsigned i = 0; i < 4; i++)
    twos[i] = add_bits(&bits[0], one_hot(bytes, from, 2 * i), one_hot(bytes, from, 2 * i + 1));
  Native first = add_bits(&bits[1], twos[0], twos[1]);
  Native second = add_bits(&bits[1], twos[2], twos[3]);
  return add_bits(&bits[2], first, second);
}

/* Byte k is how many of the eight words have bit k: a transposition of bytes, then one of bits. */
INLINE Bytes count_positions(Native words) {
  Quads transposed = (Quads){0, 1, 2, 3, 4, 5, 6, 7} * 0x0101010101010101 + 0x3830282018100800;
  Native columns = _mm512_permutexvar_epi8((Native)transposed, words);
  Native identity = _mm512_set1_epi64((long long)0x8040201008040201);
  return (Bytes)_mm512_popcnt_epi8(_mm512_gf2p8affine_epi64_epi8(identity, columns, 0));
}

INLINE void add_to_counts(uint32_t counts[64], Bytes sixteens, Bytes ones) {
  for (size_t i = 0; i < 4; i++) {
    Lanes sum = (Lanes)load(counts + 16 * i) +
                ((Lanes)_mm512_cvtepu8_epi32(((const __m128i *)&sixteens)[i]) << 4) +
                (Lanes)_mm512_cvtepu8_epi32(((const __m128i *)&ones)[i]);
    memcpy(counts + 16 * i, &sum, sizeof sum);
  }
}

INLINE void count_queue(const uint8_t *queue, size_t length, uint32_t counts[64],
                        Fetcher *fetcher) {
  Native bits[4] = {0};
  for (size_t done = 0; done < length;) {
    /* A turn adds at most 8 to a byte. */
    size_t end = MIN(length, done + 31 * TURN_BYTES);
    Bytes sixteens = {0};
    for (; done < end; done += TURN_BYTES) {
      Native first = add_samples(bits, queue + done);
      Native second = add_samples(bits, queue + done + VECTOR_BYTES);
      sixteens += count_positions(add_bits(&bits[3], first, second));
      fetch_more(fetcher, TURN_BYTES / 2);
    }
    Bytes ones = {0};
    for (size_t i = 4; i-- > 0 && end == length;)
      ones += ones + count_positions(bits[i]);
    add_to_counts(counts, sixteens, ones);
  }
  counts[0] -= -length % TURN_BYTES;
}

/* Takes at most QUEUE_BYTES. */
static void count_bytes(const uint8_t *bytes, size_t length, uint32_t counts[256],
                        Fetcher *shared_fetcher) {
  Queues queues;
  uint8_t *ends[4] = {queues.bytes[0], queues.bytes[1], queues.bytes[2], queues.bytes[3]};
  Fetcher fetcher = *shared_fetcher;
  for (; length >= VECTOR_BYTES; length -= VECTOR_BYTES, bytes += VECTOR_BYTES) {
    Native values = _mm512_loadu_si512(bytes);
    sort_by_key(ends, values, values, UINT64_MAX);
    /* Every sample comes by twice, when it is sorted and when it is added. */
    fetch_more(&fetcher, VECTOR_BYTES / 2);
  }
  Native rest = _mm512_maskz_loadu_epi8(low_bits(length), bytes);
  sort_by_key(ends, rest, rest, low_bits(length));

  for (size_t i = 0; i < 4; i++)
    memset(ends[i], 0, TURN_BYTES + sizeof(uint64_t));
  for (size_t i = 0; i < 4; i++)
    count_queue(queues.bytes[i], ends[i] - queues.bytes[i], counts + 64 * i, &fetcher);
  *shared_fetcher = fetcher;
}

/* Picks one channel out of two vectors of pixels. */
typedef struct {
  Native low_bytes;
  Words value_bits;
  unsigned shift;
  size_t pixel_bytes;
} Picker;

INLINE void pick_samples(bool words, const Picker *picker, const uint8_t *pixels,
                         const uint8_t *mask, size_t count, uint8_t *ends[4]) {
  size_t bytes = count * picker->pixel_bytes;
  Native first = _mm512_maskz_loadu_epi8(low_bits(bytes), pixels);
  Native second =
      _mm512_maskz_loadu_epi8(low_bits(bytes - MIN(bytes, 64)), pixels + MIN(bytes, 64));
  __mmask64 chosen = low_bits(count);
  if (mask) {
    Native marks = _mm512_maskz_loadu_epi8(chosen, mask);
    chosen = _mm512_test_epi8_mask(marks, marks);
  }
  if (!words) {
    ends[0] = append(ends[0], _mm512_permutex2var_epi8(first, picker->low_bytes, second), chosen);
    return;
  }
  first = (Native)((Words)((Lanes)first >> picker->shift) & picker->value_bits);
  second = (Native)((Words)((Lanes)second >> picker->shift) & picker->value_bits);
  Native high = _mm512_permutex2var_epi8(first, (Native)((Bytes)picker->low_bytes + 1), second);
  sort_by_key(ends, _mm512_permutex2var_epi8(first, picker->low_bytes, second),
              (Native)((Words)high << 6), chosen);
}

/* Gathers the low bytes of a channel's values, in a queue for each value of the bits above. */
INLINE void count_channel(bool words, const Format *format, const Block *block, unsigned channel,
                          uint32_t *counts, Fetcher *fetcher) {
  Picker picker = {
      (Native)(places() * (uint8_t)format->pixel_bytes + (uint8_t)(channel * format->sample_bytes)),
      (Words){0} + (uint16_t)((1U << format->depth) - 1), format->shift, format->pixel_bytes};
  size_t step = MIN(2 * VECTOR_BYTES / format->pixel_bytes, VECTOR_BYTES);
  size_t n_queues = words ? 1 << (format->depth - 8) : 1;
  Queues queues;

  for (size_t y = 0, x = 0; y < block->height;) {
    uint8_t *ends[4] = {queues.bytes[0], queues.bytes[1], queues.bytes[2], queues.bytes[3]};
    for (size_t space = QUEUE_BYTES; space > 0 && y < block->height;) {
      const uint8_t *pixels = row_of(block->pixels, y);
      const uint8_t *mask = block->mask.first ? row_of(block->mask, y) : NULL;
      size_t end = MIN(block->width, x + space);
      space -= end - x;
      for (; x + step <= end; x += step)
        pick_samples(words, &picker, pixels + x * picker.pixel_bytes, mask ? mask + x : NULL, step,
                     ends);
      if (x < end)
        pick_samples(words, &picker, pixels + x * picker.pixel_bytes, mask ? mask + x : NULL,
                     end - x, ends);
      y += end == block->width;
      x = end == block->width ? 0 : end;
    }
    size_t lengths[4];
    for (size_t i = 0; i < 4; i++)
      lengths[i] = ends[i] - queues.bytes[i];
    for (size_t i = 0; i < n_queues; i++) {
      if (lengths[i] > 0)
        count_bytes(queues.bytes[i], lengths[i], counts + 256 * i, fetcher);
    }
  }
}

void PER_SET(count_sliced)(const Format *format, const Block *block, const Table *tables) {
  if (format->depth < 8 || format->depth > MOST_DEPTH || format->swap_bytes) {
    PER_SET(count_singly)(format, block, tables);
    return;
  }
  Fetcher fetcher = fetcher_after(format, block);
  if (format->pixel_bytes == 1 && block->height == 1 && !block->mask.first) {
    for (size_t x = 0; x < block->width; x += QUEUE_BYTES)
      count_bytes(block->pixels.first + x, MIN(block->width - x, QUEUE_BYTES), tables->counts,
                  &fetcher);
    return;
  }
  for (unsigned c = 0; c < format->channels; c++) {
    if (!(format->measured >> c & 1))
      continue;
    if (format->sample_bytes == 2)
      count_channel(true, format, block, c, tables[c].counts, &fetcher);
    else
      count_channel(false, format, block, c, tables[c].counts, &fetcher);
  }
}
