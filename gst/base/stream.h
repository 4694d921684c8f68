/* An element's buffers on their way through: each is paired, launched, collected, published and
 * pushed. Whatever changes how frames are measured first drains those in flight. */
#pragma once

#include "gst/base/base.h"
#include "gst/base/settings.h"
#include "gst/measure/backend.h"
#include "gst/pairing/pairing.h"

/* What other threads can make out of date. */
typedef enum {
  GST_NPP_STALE_SETTINGS = 1 << 0,
  GST_NPP_STALE_MASK = 1 << 1,       /* only together with the settings */
  GST_NPP_STALE_NEIGHBOURS = 1 << 2, /* whether upstream is a file, and downstream reads the meta */
} GstNppStale;

typedef struct GstNppStream GstNppStream;

/* Borrows all four. The properties are under the object lock, and `pairing` may be NULL. */
GstNppStream *gst_npp_stream_new(GstNppBase *base, const GstNppSettings *properties,
                                 GstNppBackend *backend, GstNppPairing *pairing);
void gst_npp_stream_free(GstNppStream *self);

/* Any thread may call these three. */
void gst_npp_stream_mark_stale(GstNppStream *self, GstNppStale stale);
/* Frames in flight are dropped from now on, and no longer pushed. */
void gst_npp_stream_interrupt(GstNppStream *self);
void gst_npp_stream_publish(GstNppStream *self, GstNppRecord *result);

/* The work of GstBaseTransform's methods of these names. */
gboolean gst_npp_stream_start(GstNppStream *self);
void gst_npp_stream_stop(GstNppStream *self);
gboolean gst_npp_stream_set_caps(GstNppStream *self, GstCaps *caps);
/* Borrows the buffer. `flow` is what GstBaseTransform made of it. */
GstFlowReturn gst_npp_stream_submit(GstNppStream *self, GstBuffer *buffer, GstFlowReturn flow);
GstFlowReturn gst_npp_stream_generate_output(GstNppStream *self, GstBuffer **output);
/* Returns whether it added anything. */
gboolean gst_npp_stream_propose_allocation(GstNppStream *self, GstQuery *query);

/* Every event of the sink pad, before it goes on. */
void gst_npp_stream_observe(GstNppStream *self, GstEvent *event);
/* Pushes every frame in flight. */
void gst_npp_stream_drain(GstNppStream *self);
