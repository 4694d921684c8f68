/* Histograms of 8-bit values that use how little a picture varies from one pixel to the next.
 *
 * A patch is PATCH_ROWS vectors, one above the other. Its values span a few windows of eight. For
 * each of those, a sample in the window becomes a byte with one bit set, and carry-save adders
 * count the bytes that have each bit. A patch that spans many windows is counted sample by sample.
 */
#include "cpu/blocks.h"
#include "cpu/vector/count.h"
#include "cpu/vector/fetcher.h"

#define WINDOWS (256 / 8)
#define PATCH_SAMPLES (PATCH_ROWS * VECTOR_BYTES)
#define PLANES 4
G_STATIC_ASSERT(1 << PLANES == PATCH_ROWS);

/* Bit b of plane p, in any byte, stands for 2^p samples of the window's value b. */
typedef struct {
  Bytes planes[PLANES];
} Window;

typedef struct {
  Window windows[WINDOWS];
  uint32_t used; /* a bit for each window */
  const Table *table;
} Counter;

typedef struct {
  Bytes rows[PATCH_ROWS];
  size_t first, last; /* windows */
} Patch;

/* Picks one channel from as many vectors as there are channels. Their order does not matter to a
 * histogram, so each vector is loaded where that channel falls on bytes that the others leave. */
typedef struct {
  size_t offsets[NPPSTATS_MAX_CHANNELS];
  Bytes chosen[NPPSTATS_MAX_CHANNELS];
} Picker;

INLINE Picker picker_of(unsigned channels, unsigned channel) {
  Picker picker;
  for (unsigned k = 0; k < channels; k++) {
    picker.offsets[k] = channels == 3 ? k * VECTOR_BYTES : k * (VECTOR_BYTES - 1) + channel;
    picker.chosen[k] =
        (Bytes)((places() + (uint8_t)picker.offsets[k]) % (uint8_t)channels == (uint8_t)channel);
  }
  return picker;
}

INLINE Bytes pick(unsigned channels, const Picker *picker, const uint8_t *pixels) {
  if (channels == 1)
    return load(pixels);
  Bytes samples = {0};
  for (unsigned k = 0; k < channels; k++)
    samples |= load(pixels + picker->offsets[k]) & picker->chosen[k];
  return samples;
}

INLINE unsigned largest_byte(Bytes bytes) {
  return largest_of((Words)max_bytes(bytes, (Bytes)((Words)bytes << 8))) >> 8;
}

/* Adds two vectors to one of running bits, and gives the carries. */
INLINE Bytes add_bits(Bytes *bits, Bytes a, Bytes b) {
  Bytes differ = a ^ b;
  Bytes carries = (differ & *bits) | (~differ & a);
  *bits ^= differ;
  return carries;
}

INLINE void add_to_counts(uint32_t counts[8], Bytes bits, unsigned weight) {
#pragma GCC unroll 8
  for (int bit = 7; bit >= 0; bit--, bits += bits)
    counts[bit] += weight * count_top_bits(bits);
}

/* Adds four rows to the two lowest planes, and gives the carries of weight 4. */
INLINE Bytes add_four_rows(Window *window, const Bytes *bits, const Bytes *starts, Bytes start) {
  Bytes twos[2];
  for (size_t i = 0; i < 2; i++)
    twos[i] = add_bits(&window->planes[0], bits[2 * i] & (Bytes)(starts[2 * i] == start),
                       bits[2 * i + 1] & (Bytes)(starts[2 * i + 1] == start));
  return add_bits(&window->planes[1], twos[0], twos[1]);
}

INLINE void count_in_windows(Counter *counter, const Patch *patch) {
  size_t first = patch->first;
  size_t last = patch->last;
  Bytes bits[PATCH_ROWS];
  Bytes starts[PATCH_ROWS];
#pragma GCC unroll 16
  for (size_t y = 0; y < PATCH_ROWS; y++) {
    bits[y] = one_bit(patch->rows[y] & 7);
    starts[y] = patch->rows[y] & 0xf8;
  }
  counter->used |= (2U << last) - (1U << first);
  uint32_t *counts = counter->table->counts;
  Bytes start = (Bytes){0} + (uint8_t)(8 * first);
  for (size_t w = first; w <= last; w++, start += 8) {
    Window window = counter->windows[w];
    Bytes eights[2];
#pragma GCC unroll 2
    for (size_t y = 0; y < PATCH_ROWS; y += 8) {
      Bytes upper = add_four_rows(&window, bits + y, starts + y, start);
      Bytes lower = add_four_rows(&window, bits + y + 4, starts + y + 4, start);
      eights[y / 8] = add_bits(&window.planes[2], upper, lower);
    }
    add_to_counts(counts + 8 * w, add_bits(&window.planes[3], eights[0], eights[1]), PATCH_ROWS);
    counter->windows[w] = window;
  }
}

INLINE void load_patch(unsigned channels, const Picker *picker, Rows pixels, Patch *patch) {
  Bytes lowest[2] = {~(Bytes){0}, ~(Bytes){0}};
  Bytes highest[2] = {0};
#pragma GCC unroll 16
  for (size_t y = 0; y < PATCH_ROWS; y++) {
    Bytes row = patch->rows[y] = pick(channels, picker, row_of(pixels, y));
    lowest[y % 2] = min_bytes(lowest[y % 2], row);
    highest[y % 2] = max_bytes(highest[y % 2], row);
  }
  patch->first = (255 - largest_byte(~min_bytes(lowest[0], lowest[1]))) / 8;
  patch->last = largest_byte(max_bytes(highest[0], highest[1])) / 8;
}

/* Not inline, so that the loops for each number of channels share it. */
static void count_patch_run(const Format *format, const Patch *patches, size_t count,
                            Counter *counter, Fetcher *shared_fetcher) {
  Fetcher fetcher = *shared_fetcher;
  for (const Patch *patch = patches; patch < patches + count; patch++) {
    fetch_more(&fetcher, PATCH_SAMPLES);
    if (patch->last - patch->first < MOST_WINDOWS)
      count_in_windows(counter, patch);
    else
      count_row((Counting){.pixel_bytes = 1}, format, (const uint8_t *)patch->rows, NULL,
                PATCH_SAMPLES, counter->table);
  }
  *shared_fetcher = fetcher;
}

/* Counts a patch that the mask covers in part. True if it covers none of it, which is left to do.
 */
INLINE bool count_at_mask(const Format *format, Rows samples, Rows mask, const Table *table) {
  Bytes any = {0};
  Bytes lowest = ~(Bytes){0};
  for (size_t y = 0; y < PATCH_ROWS; y++) {
    any |= load(row_of(mask, y));
    lowest = min_bytes(lowest, load(row_of(mask, y)));
  }
  if (!count_top_bits((Bytes)(lowest == 0)))
    return true;
  size_t rows = count_top_bits((Bytes)(any != 0)) ? PATCH_ROWS : 0;
  for (size_t y = 0; y < rows; y++)
    count_row((Counting){.masked = true}, format, row_of(samples, y), row_of(mask, y), VECTOR_BYTES,
              table);
  return false;
}

/* The block is whole patches. Several are loaded before any is counted, so that their windows are
 * known by the time that the processor has to guess how the counting branches. */
INLINE void count_channel(unsigned channels, const Format *format, Block block, unsigned channel,
                          Counter *counter, Fetcher *fetcher) {
  Picker picker = picker_of(channels, channel);
  Patch patches[PATCH_RUN];
  size_t count = 0;
  for (size_t y = 0; y < block.height; y += PATCH_ROWS) {
    for (size_t x = 0; x < block.width; x += VECTOR_BYTES) {
      Rows pixels = {row_of(block.pixels, y) + x * channels, block.pixels.stride};
      if (!block.mask.first || count_at_mask(format, rows_at(pixels, channel, 0),
                                             rows_at(block.mask, x, y), counter->table))
        load_patch(channels, &picker, pixels, &patches[count++]);
      else
        fetch_more(fetcher, PATCH_SAMPLES);
      if (count == PATCH_RUN) {
        count_patch_run(format, patches, count, counter, fetcher);
        count = 0;
      }
    }
  }
  count_patch_run(format, patches, count, counter, fetcher);
}

static void count_whole_patches(const Format *format, const Block *block, unsigned channel,
                                const Table *table, Fetcher *fetcher) {
  Counter counter = {.table = table};
  if (format->channels == 1)
    count_channel(1, format, *block, channel, &counter, fetcher);
  else if (format->channels == 2)
    count_channel(2, format, *block, channel, &counter, fetcher);
  else if (format->channels == 3)
    count_channel(3, format, *block, channel, &counter, fetcher);
  else
    count_channel(4, format, *block, channel, &counter, fetcher);
  for (uint32_t used = counter.used; used; used &= used - 1) {
    size_t w = __builtin_ctz(used);
    for (unsigned plane = 0; plane < PLANES; plane++)
      add_to_counts(table->counts + 8 * w, counter.windows[w].planes[plane], 1 << plane);
  }
}

void PER_SET(count_patches)(const Format *format, const Block *block, const Table *tables) {
  size_t width = block->width / VECTOR_BYTES * VECTOR_BYTES;
  size_t height = block->height / PATCH_ROWS * PATCH_ROWS;
  if (format->sample_bytes != 1 || width == 0 || height == 0) {
    PER_SET(count_singly)(format, block, tables);
    return;
  }
  Fetcher fetcher = fetcher_after(format, block);
  Block whole = block_within(block, format->pixel_bytes, 0, 0, width, height);
  for (unsigned c = 0; c < format->channels; c++) {
    if (format->measured >> c & 1)
      count_whole_patches(format, &whole, c, &tables[c], &fetcher);
  }
  if (width < block->width) {
    Block right = block_within(block, format->pixel_bytes, width, 0, block->width - width, height);
    PER_SET(count_singly)(format, &right, tables);
  }
  if (height < block->height) {
    Block below =
        block_within(block, format->pixel_bytes, 0, height, block->width, block->height - height);
    PER_SET(count_singly)(format, &below, tables);
  }
}
