/* Where results go besides the meta: the bus and the log. Any thread may publish. */
#pragma once

#include "gst/base/backlog.h"
#include "gst/base/settings.h"
#include "gst/results/log.h"

typedef struct {
  GMutex lock;
  gboolean post_messages;
  char *location;
  GstNppLog *log;
  GstNppBacklog *backlog;
} GstNppOutput;

void gst_npp_output_init(GstNppOutput *output);
void gst_npp_output_clear(GstNppOutput *output);

/* Opens the log unless its location names the open file. `columns` are NULL while they depend on
 * the video, and then come through gst_npp_output_expect(). */
gboolean gst_npp_output_configure(GstNppOutput *output, const GstNppSettings *settings,
                                  const char *const *columns, GError **error);
gboolean gst_npp_output_expect(GstNppOutput *output, const char *const *columns, GError **error);
void gst_npp_output_close(GstNppOutput *output);

/* The result goes to the bus even if the log fails. */
gboolean gst_npp_output_publish(GstNppOutput *output, GstElement *element, GstNppRecord *result,
                                const char *name, GError **error);
