#include "cpu/buffer.h"

#include <nppstats/nppstats.h>

#include <stdlib.h>

void *nppstats_cpu_alloc(size_t bytes, GError **error) {
  void *data = NULL;
  if (posix_memalign(&data, 64, MAX(bytes, 1)) == 0)
    return data;
  g_set_error(error, NPPSTATS_ERROR, NPPSTATS_ERROR_MEMORY, "out of host memory for %zu bytes",
              bytes);
  return NULL;
}

gboolean nppstats_buffer_reserve(Buffer *buffer, size_t bytes, GError **error) {
  if (buffer->data && bytes <= buffer->bytes)
    return TRUE;
  free(buffer->data);
  *buffer = (Buffer){nppstats_cpu_alloc(bytes, error), bytes};
  return buffer->data != NULL;
}
