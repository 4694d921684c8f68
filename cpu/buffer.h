/* Memory that a job keeps from one request to the next. */
#pragma once

#include <glib.h>

/* Aligned to 64 bytes, and released with free(). */
void *nppstats_cpu_alloc(size_t bytes, GError **error);

typedef struct {
  void *data;
  size_t bytes;
} Buffer;

/* Growing loses the contents. */
gboolean nppstats_buffer_reserve(Buffer *buffer, size_t bytes, GError **error);
