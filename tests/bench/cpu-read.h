/* The least that any statistic must do: bring every cache line of its input to the core. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The bitwise or of a byte from each line. `others` may be NULL; it is read side by side with
 * `rows`, which is quicker than one after the other. */
uint64_t bare_read(const uint8_t *rows, const uint8_t *others, size_t row_bytes, size_t height,
                   size_t stride);
