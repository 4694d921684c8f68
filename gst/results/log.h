/* A file of results. Each is one write to the file's end, so readers see only whole lines. */
#pragma once

#include "gst/results/record.h"

typedef struct GstNppLog GstNppLog;

/* Whether a log at `path` would be CSV; and whether it would be the file `input`, by any name. */
gboolean gst_npp_log_is_csv(const char *path);
gboolean gst_npp_log_would_overwrite(const char *path, const char *input);

GstNppLog *gst_npp_log_open(const char *path, gboolean append, GError **error);
void gst_npp_log_close(GstNppLog *log);

/* Whether the path names the open file, as its own no longer does after a rename. */
gboolean gst_npp_log_is_at(const GstNppLog *log, const char *path);

/* The fields that results will have from now on, ending with NULL. The first call fixes a CSV
 * file's columns, and later ones may name no others. Call it before the first write. */
gboolean gst_npp_log_expect(GstNppLog *log, const char *const *columns, GError **error);

gboolean gst_npp_log_write_record(GstNppLog *log, const GstNppRecord *result, GError **error);
/* The same, for a structure of numbers and texts. */
gboolean gst_npp_log_write(GstNppLog *log, const GstStructure *result, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GstNppLog, gst_npp_log_close)
