/* A frame's way through an element: paired, submitted, waited for, published and pushed. This is
 * the state behind GstNppBase. It runs under the sink pad's stream lock, except where noted. */
#pragma once

#include "gst/backend.h"
#include "gst/flight.h"
#include "gst/output.h"
#include "gst/pairing.h"
#include "gst/report.h"
#include "gst/workspace.h"

/* What other threads have made out of date. */
typedef enum {
  GST_NPP_STALE_SETTINGS = 1 << 0,
  GST_NPP_STALE_MASK = 1 << 1,       /* only together with the settings */
  GST_NPP_STALE_NEIGHBOURS = 1 << 2, /* is_fed_from_file and meta_is_wanted */
} GstNppStale;

typedef struct {
  GstNppBase *base;
  GstBaseTransform *transform;
  const GstNppBaseClass *klass;

  GstNppProperties properties; /* under the object lock */
  guint stale;                 /* GstNppStale; atomic */
  int flow;                    /* atomic: what the next input is told, of a push outside its call */
  int is_flushing;             /* atomic */

  /* These change only while no frame is in flight. */
  GstNppSettings *settings;
  GstVideoInfo info;
  GstNppGeometry *geometries[2]; /* of frames or top fields, and of bottom fields */
  GstNppMask mask;
  char *coverage_warning; /* the one that holds now, and has been posted */
  GstNppReport *report;
  char *name;
  gboolean geometry_is_stale, mask_is_stale;
  gboolean is_fed_from_file, meta_is_wanted;

  GstNppGeometry *geometry; /* the one for the buffer at hand */
  guint64 next_index;
  GstClockTime last_measured; /* running time */
  guint frames_to_hold;       /* in flight after this input */

  GstNppBackend backend;
  GstNppWorkspace workspace;
  GstNppFlight flight;
  GstNppPairing *pairing; /* NULL in elements with no ref pad */
  GstNppOutput output;
  GstNppSummary summary;
} GstNppStream;

/* configure.c: brings what is stale up to date. */
gboolean gst_npp_stream_refresh(GstNppStream *stream, GError **error);
gboolean gst_npp_stream_fit_geometry(GstNppStream *stream, GstNppRectangle visible,
                                     GstNppParity parity, GError **error);
gboolean gst_npp_stream_set_caps(GstNppStream *stream, GstCaps *caps);
/* The next frame does not follow from the last. */
void gst_npp_stream_reset(GstNppStream *stream);
/* Outside streaming. */
gboolean gst_npp_stream_start(GstNppStream *stream, GError **error);
void gst_npp_stream_stop(GstNppStream *stream);

/* submit.c: takes the transform's queued buffer, or leaves it there to pass unmeasured. */
GstFlowReturn gst_npp_stream_submit(GstNppStream *stream);

/* collect.c: waits for the oldest frame and publishes its result. NULL after a failure. */
GstBuffer *gst_npp_stream_collect(GstNppStream *stream);
/* Pushes every frame in flight, or with _discard() only waits for the GPU to let go of them. */
void gst_npp_stream_drain(GstNppStream *stream);
void gst_npp_stream_discard(GstNppStream *stream);
void gst_npp_stream_post_summary(GstNppStream *stream, gboolean with_pairs);
/* Any thread. Posts an element error, and fails all input until the next flush. */
void gst_npp_stream_fail(GstNppStream *stream, const GError *error);
