/* What an element keeps for each source of video: the pad's one stream, or each camera of a batch.
 * All of it is under the sink pad's stream lock. Whatever changes or ends a source needs none of
 * its frames to be in a queue. */
#pragma once

#include "gst/base/base.h"
#include "gst/base/output.h"
#include "gst/pairing/pairing.h"

/* Four times the largest batch that DeepStream makes. */
#define GST_NPP_MAX_SOURCES 4096

typedef struct {
  GstNppOrigin origin;
  GstNppMeter *meter;
  GstNppReport *report;
  GstNppSummary summary;
  guint64 next_index;
  GstClockTime last_measured; /* running time */
  gboolean has_ended;
  gpointer state; /* the subclass's */
} GstNppVideoSource;

typedef struct GstNppSources GstNppSources;

/* Borrows all three. `pairing` may be NULL. */
GstNppSources *gst_npp_sources_new(GstNppBase *base, GstNppOutput *output, GstNppPairing *pairing);
void gst_npp_sources_free(GstNppSources *self);

/* The settings are borrowed until the next are given. */
void gst_npp_sources_configure(GstNppSources *self, GstNppSettings *settings,
                               gboolean has_new_mask);

/* Opens one that is new. */
GstNppVideoSource *gst_npp_sources_find(GstNppSources *self, GstNppOrigin origin, GError **error);

/* Counts a frame as the source's next. `segment` is the pad's. */
GstNppTimes gst_npp_sources_note_times(GstNppSources *self, GstNppVideoSource *source,
                                       const GstNppInput *input, const GstSegment *segment);
/* Whether to measure it. */
gboolean gst_npp_sources_is_due(GstNppSources *self, GstNppVideoSource *source,
                                const GstNppInput *input, GstClockTime running_time);
/* After the source's meter has foreseen a change. */
gboolean gst_npp_sources_fit(GstNppSources *self, GstNppVideoSource *source,
                             const GstNppInput *input, GstNppChange change, GError **error);

/* No next frame follows from the last. */
void gst_npp_sources_reset(GstNppSources *self);
/* The same for only the pad's one stream. */
void gst_npp_sources_reset_single(GstNppSources *self);
/* End of stream: posts the summaries. */
void gst_npp_sources_finish(GstNppSources *self, gboolean with_pairs);
/* Acts on what nvstreammux tells of one source, and ignores other events. */
void gst_npp_sources_observe(GstNppSources *self, GstEvent *event);
