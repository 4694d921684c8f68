#include "cpu-read.h"

#define PREFETCH_BYTES 6144
#define LINE_BYTES 64

/* One load brings the whole line, and costs the same with any instruction set. */
static inline uint8_t read_line(const uint8_t *line, size_t ahead) {
  __builtin_prefetch((const void *)((uintptr_t)line + ahead));
  return *line;
}

uint64_t bare_read(const uint8_t *rows, const uint8_t *others, size_t row_bytes, size_t height,
                   size_t stride) {
  if (stride == row_bytes) {
    row_bytes *= height;
    height = 1;
  }
  size_t distance = others ? PREFETCH_BYTES / 2 : PREFETCH_BYTES;
  size_t ahead = height > 1 ? (distance / row_bytes + 1) * stride : distance;
  uint64_t bits = 0;
  for (size_t start = 0, y = 0; y < height; y++, start += stride) {
    for (size_t x = start; x < start + row_bytes; x += LINE_BYTES)
      bits |= read_line(rows + x, ahead) | (others ? read_line(others + x, ahead) : 0);
    /* A row that starts within a line may end in one more. */
    size_t last = start + row_bytes - 1;
    bits |= read_line(rows + last, ahead) | (others ? read_line(others + last, ahead) : 0);
  }
  return bits;
}
