#include "cpu/histogram.h"

#include <stdlib.h>
#include <string.h>

void nppstats_histogram_clear(Histogram *self) {
  for (unsigned c = 0; c < NPPSTATS_MAX_CHANNELS; c++)
    free(self->levels[c].memory.data);
  free(self->memory.data);
}

static size_t entries_of(const Table *table) {
  return table->copies * table->pitch;
}

gboolean nppstats_histogram_prepare(Histogram *self, const Plan *plan, GError **error) {
  const NppStatsRequest *request = &plan->request;
  size_t entries = 0;
  for (unsigned c = 0; c < NPPSTATS_MAX_CHANNELS; c++) {
    const NppStatsBins *bins = &request->bins[c];
    if (!nppstats_levels_prepare(&self->levels[c], request->type, bins, error))
      return FALSE;
    size_t values = request->type == NPPSTATS_F32 ? bins->count : 1U << request->depth;
    Table *table = &self->tables[c];
    *table = (Table){.copies = bins->count ? TABLE_COPIES : 0, .pitch = values + TABLE_GAP};
    while (table->copies > 1 && table->copies * values > TABLE_ENTRIES)
      table->copies /= 2;
    entries += entries_of(table);
  }

  if (!nppstats_buffer_reserve(&self->memory, entries * sizeof(uint32_t), error))
    return FALSE;
  uint32_t *counts = self->memory.data;
  for (unsigned c = 0; c < NPPSTATS_MAX_CHANNELS; c++) {
    self->tables[c].counts = counts;
    counts += entries_of(&self->tables[c]);
  }
  return TRUE;
}

void nppstats_histogram_begin(Histogram *self, const Plan *plan, const Format *format,
                              size_t pixels, uint32_t *bins) {
  self->uses_tables = true;
  for (unsigned c = 0; c < format->channels; c++) {
    self->bins[c] = bins + plan->bin_offset[c];
    self->uses_tables &= pixels >= TABLE_PIXELS_PER_VALUE * self->tables[c].pitch;
  }
  for (unsigned c = 0; c < format->channels && self->uses_tables; c++) {
    if (format->measured >> c & 1)
      memset(self->tables[c].counts, 0, entries_of(&self->tables[c]) * sizeof(uint32_t));
  }
}

/* `bits` are those of an 8-bit or 16-bit value, which may be signed. */
static inline int32_t with_sign(const Format *format, unsigned bits) {
  return (int32_t)(bits ^ format->bias) - (int32_t)format->bias;
}

static inline double read_value(bool is_float, const Format *format, const uint8_t *sample) {
  if (is_float) {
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

/* The structures are copies, which the counting cannot be taken to change. */
static inline void look_up_channel(bool is_float, const Format *shared_format, Block block,
                                   unsigned channel, Levels levels, Table table) {
  const Format format = *shared_format;
  for (size_t y = 0; y < block.height; y++) {
    const uint8_t *samples = row_of(block.pixels, y) + channel * format.sample_bytes;
    const uint8_t *mask = block.mask.first ? row_of(block.mask, y) : NULL;
    for (size_t x = 0; x < block.width; x++)
      levels_count(&levels, read_value(is_float, &format, samples + x * format.pixel_bytes),
                   !mask || mask[x], table.counts + (x & (table.copies - 1)) * table.pitch);
  }
}

void nppstats_histogram_add(Histogram *self, const Kernels *kernels, const Format *format,
                            const Block *block) {
  bool is_float = format->type == NPPSTATS_F32;
  if (self->uses_tables && !is_float) {
    kernels->count_values(format, block, self->tables);
    return;
  }
  for (unsigned c = 0; c < format->channels; c++) {
    if (!(format->measured >> c & 1))
      continue;
    Table table = self->uses_tables ? self->tables[c] : (Table){self->bins[c], 1};
    if (is_float)
      look_up_channel(true, format, *block, c, self->levels[c], table);
    else
      look_up_channel(false, format, *block, c, self->levels[c], table);
  }
}

static void add_counts(uint32_t *restrict to, const uint32_t *restrict from, size_t count) {
  for (size_t i = 0; i < count; i++)
    to[i] += from[i];
}

static void share_out(const Format *format, const Table *table, const Levels *levels,
                      uint32_t *bins) {
  size_t values = table->pitch - TABLE_GAP;
  bool holds_bins =
      format->type == NPPSTATS_F32 ||
      (!levels->levels && !format->bias && levels->lowest == 0 && levels->count == values);
  uint32_t *merged = holds_bins ? bins : table->counts;
  for (size_t i = !holds_bins; i < table->copies; i++)
    add_counts(merged, table->counts + i * table->pitch, values);
  for (size_t value = 0; value < values && !holds_bins; value++)
    levels_count(levels, with_sign(format, value), merged[value], bins);
}

void nppstats_histogram_end(Histogram *self, const Format *format) {
  for (unsigned c = 0; c < format->channels && self->uses_tables; c++) {
    if (format->measured >> c & 1)
      share_out(format, &self->tables[c], &self->levels[c], self->bins[c]);
  }
}
