/* Launches the frames of each buffer together, whichever meters they are of, and holds the launches
 * in flight. It has no pads, threads or locks, and serves one thread at a time. */
#pragma once

#include "gst/measure/backend.h"
#include "gst/measure/meter.h"

typedef struct GstNppQueue GstNppQueue;

/* Borrows the backend. */
GstNppQueue *gst_npp_queue_new(GstNppBackend *backend);
/* Drops any frames. */
void gst_npp_queue_free(GstNppQueue *queue);

/* These two need it to be empty. The settings are borrowed until the next are given. */
void gst_npp_queue_configure(GstNppQueue *queue, const GstNppMeterSettings *settings);
/* Opens the GPU now if the settings insist on one, so that its absence shows before any frame. */
gboolean gst_npp_queue_start(GstNppQueue *queue, GError **error);

/* Adds a frame to the next launch, as gst_npp_meter_take() says. Fewer than `max_in_flight`
 * launches may be in flight. */
gboolean gst_npp_queue_add(GstNppQueue *queue, GstNppMeter *meter, gpointer owner,
                           const GstNppInput *input, GstNppTimes times,
                           const GstNppPartner *partner, GError **error);
/* Whether the next launch has a frame of this meter, or with NULL of any. */
gboolean gst_npp_queue_has_waiting(const GstNppQueue *queue, const GstNppMeter *meter);
/* Whether it needs another engine. If so, collect all that is in flight before it. */
gboolean gst_npp_queue_changes_engine(const GstNppQueue *queue);
/* `buffer` comes back with the results; NULL if more of its frames are to follow. `in_background`
 * has the CPU measure them on another thread. */
gboolean gst_npp_queue_launch(GstNppQueue *queue, GstBuffer *buffer, gboolean in_background,
                              GError **error);
/* Drops the frames that wait for a launch. */
void gst_npp_queue_cancel(GstNppQueue *queue);

guint gst_npp_queue_count_in_flight(const GstNppQueue *queue);
gboolean gst_npp_queue_is_on_gpu(const GstNppQueue *queue);

/* The frame lasts for the call. */
typedef void (*GstNppFrameFunc)(const GstNppFrame *frame, gpointer owner, gpointer data);

/* Waits for the oldest launch, and visits its frames in order. The caller owns `buffer`, even after
 * a failure. */
gboolean gst_npp_queue_collect(GstNppQueue *queue, GstNppFrameFunc visit, gpointer data,
                               GstBuffer **buffer, GError **error);
/* Only waits for the GPU to let go of those in flight. */
void gst_npp_queue_discard(GstNppQueue *queue);
