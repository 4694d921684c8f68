#include "cpu-read.h"

#include <string.h>

#define PREFETCH_BYTES 6144

typedef uint64_t Line __attribute__((vector_size(64)));

#ifdef __x86_64__
__attribute__((target_clones("avx512f", "avx2", "default")))
#endif
static uint64_t
read_rows(const uint8_t *rows, size_t row_bytes, size_t height, size_t stride) {
  Line bits = {0};
  size_t ahead = height > 1 ? (PREFETCH_BYTES / row_bytes + 1) * stride : PREFETCH_BYTES;
  for (const uint8_t *row = rows; row < rows + height * stride; row += stride) {
    /* The last load of a row overlaps the one before. */
    for (size_t x = 0; x < row_bytes; x += sizeof bits) {
      Line line;
      memcpy(&line, row + (x + sizeof line < row_bytes ? x : row_bytes - sizeof line), sizeof line);
      bits |= line;
      __builtin_prefetch((const void *)((uintptr_t)row + x + ahead));
    }
  }
  return bits[0] | bits[1] | bits[2] | bits[3] | bits[4] | bits[5] | bits[6] | bits[7];
}

uint64_t bare_read(const uint8_t *rows, size_t row_bytes, size_t height, size_t stride) {
  if (stride == row_bytes)
    return read_rows(rows, row_bytes * height, 1, row_bytes * height);
  return read_rows(rows, row_bytes, height, stride);
}
