#include "cpu/histogram.h"

#include <stdlib.h>
#include <string.h>

void nppstats_histogram_clear(Histogram *self) {
  for (unsigned c = 0; c < NPPSTATS_MAX_CHANNELS; c++)
    free(self->levels[c].memory.data);
  free(self->memory.data);
}

gboolean nppstats_histogram_prepare(Histogram *self, const Plan *plan, GError **error) {
  const NppStatsRequest *request = &plan->request;
  size_t channels = 0;
  for (unsigned c = 0; c < NPPSTATS_MAX_CHANNELS; c++) {
    channels += request->bins[c].count > 0;
    if (!nppstats_levels_prepare(&self->levels[c], request->type, &request->bins[c], error))
      return FALSE;
  }
  if (request->type == NPPSTATS_F32)
    return TRUE;

  size_t values = (size_t)1 << request->depth;
  Table table = {.copies = MIN(TABLE_COPIES, TABLE_ENTRIES / values), .pitch = values + TABLE_GAP};
  size_t entries = table.copies * table.pitch;
  if (!nppstats_buffer_reserve(&self->memory, channels * entries * sizeof(uint32_t), error))
    return FALSE;
  table.counts = self->memory.data;
  for (unsigned c = 0; c < NPPSTATS_MAX_CHANNELS; c++) {
    self->tables[c] = table;
    table.counts += request->bins[c].count ? entries : 0;
  }
  return TRUE;
}

void nppstats_histogram_begin(Histogram *self, const Plan *plan, const Format *format,
                              size_t pixels, uint32_t *bins) {
  self->uses_tables = format->type != NPPSTATS_F32 && pixels >= (size_t)TABLE_PIXELS_PER_VALUE
                                                                    << format->depth;
  for (unsigned c = 0; c < format->channels; c++) {
    const Table *table = &self->tables[c];
    self->bins[c] = bins + plan->bin_offset[c];
    if (self->uses_tables && format->measured >> c & 1)
      memset(table->counts, 0, table->copies * table->pitch * sizeof(uint32_t));
  }
}

/* `bits` are those of an 8-bit or 16-bit value, which may be signed. */
static inline int32_t with_sign(const Format *format, unsigned bits) {
  return (int32_t)(bits ^ format->bias) - (int32_t)format->bias;
}

static inline double read_value(const Format *format, const uint8_t *sample) {
  if (format->type == NPPSTATS_F32) {
    float value;
    memcpy(&value, sample, sizeof value);
    return value;
  }
  if (format->sample_bytes == 1)
    return with_sign(format, *sample);
  uint16_t word;
  memcpy(&word, sample, sizeof word);
  unsigned swapped = format->swap_bytes ? GUINT16_SWAP_LE_BE(word) : word;
  return with_sign(format, swapped >> format->shift & ((1U << format->depth) - 1));
}

/* `restrict` lets the format and the levels stay in registers. */
static void look_up_channel(const Format *format, const Block *block, unsigned channel,
                            const Levels *shared_levels, uint32_t *restrict bins) {
  const Levels levels = *shared_levels;
  for (size_t y = 0; y < block->height; y++) {
    const uint8_t *samples = row_of(block->pixels, y) + channel * format->sample_bytes;
    const uint8_t *mask = block->mask.first ? row_of(block->mask, y) : NULL;
    for (size_t x = 0; x < block->width; x++)
      levels_count(&levels, read_value(format, samples + x * format->pixel_bytes), !mask || mask[x],
                   bins);
  }
}

void nppstats_histogram_add(Histogram *self, const Kernels *kernels, const Format *format,
                            const Block *block) {
  if (self->uses_tables) {
    kernels->count_values(format, block, self->tables);
    return;
  }
  for (unsigned c = 0; c < format->channels; c++) {
    if (format->measured >> c & 1)
      look_up_channel(format, block, c, &self->levels[c], self->bins[c]);
  }
}

static void add_counts(uint32_t *restrict to, const uint32_t *restrict from, size_t count) {
  for (size_t i = 0; i < count; i++)
    to[i] += from[i];
}

static void share_out(const Format *format, const Table *table, const Levels *levels,
                      uint32_t *bins) {
  size_t values = (size_t)1 << format->depth;
  bool is_per_value =
      !levels->levels && !format->bias && levels->lowest == 0 && levels->count == values;
  uint32_t *merged = is_per_value ? bins : table->counts;
  for (size_t i = !is_per_value; i < table->copies; i++)
    add_counts(merged, table->counts + i * table->pitch, values);
  for (size_t value = 0; value < values && !is_per_value; value++)
    levels_count(levels, with_sign(format, value), merged[value], bins);
}

void nppstats_histogram_end(Histogram *self, const Format *format) {
  for (unsigned c = 0; c < format->channels && self->uses_tables; c++) {
    if (format->measured >> c & 1)
      share_out(format, &self->tables[c], &self->levels[c], self->bins[c]);
  }
}
