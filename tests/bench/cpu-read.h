/* The least that any statistic must do: load every byte once. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The bitwise or of the rows' bytes, folded to 64 bits. A row has at least 64 bytes. */
uint64_t bare_read(const uint8_t *rows, size_t row_bytes, size_t height, size_t stride);
