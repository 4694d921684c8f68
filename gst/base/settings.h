/* The properties of the measuring elements. An element holds them as they were set, and its stream
 * works from a parsed copy. */
#pragma once

#include "gst/base/properties.h"
#include "gst/measure/meter.h"
#include "gst/pairing/matcher.h"
#include "gst/results/report.h"

typedef struct {
  GstNppMeterSettings meter;
  GstNppReportSettings report;
  int device;
  guint similarity;
  gboolean is_in_flight_automatic; /* once parsed */
  gboolean post_messages, attach_meta, append, region_histograms;
  GstClockTime interval, ref_timeout;
  GstNppPairingMode pairing;
  char *location;
  struct {
    char *components, *roi, *exclude, *regions, *grid, *levels;
  } typed;
  GStringChunk *region_names;
} GstNppSettings;

extern const GstNppSettings gst_npp_default_settings;
extern const GstNppProperty gst_npp_settings_table[];

/* Installs the properties that come with these figures; with none, those of every element. */
void gst_npp_settings_install(GObjectClass *klass, GstNppFields fields);

/* Call it under the object's lock. A blank text becomes NULL. */
GstNppSettings *gst_npp_settings_copy(const GstNppSettings *settings);

/* Completes a copy. `fields` are all that the element has, among which `measure` picks. Without a
 * `choice`, it is what they need. */
gboolean gst_npp_settings_parse(GstNppSettings *settings, GstNppFields fields,
                                const GstNppChoice *choice, GError **error);
/* Gives the percentages in parsed settings their pixels. */
void gst_npp_settings_fit(GstNppSettings *settings, GstNppRectangle frame);
void gst_npp_settings_free(GstNppSettings *settings);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GstNppSettings, gst_npp_settings_free)
