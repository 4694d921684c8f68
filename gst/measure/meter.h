/* Measures one stream of frames: a buffer in, a request out; a job in, a GstNppFrame out. It has no
 * pads, threads or locks, and serves one thread at a time. */
#pragma once

#include "gst/measure/backend.h"
#include "gst/measure/frame.h"
#include "gst/measure/workspace.h"
#include "gst/memory/mapping.h"

typedef struct {
  NppStatsBackend backend;
  GstNppScope scope;
  GstNppChoice choice;
  GstNppReferenceMode reference;
  guint max_in_flight; /* 1 to GST_NPP_MAX_IN_FLIGHT */
} GstNppMeterSettings;

/* A frame's reference from another stream. */
typedef struct {
  GstBuffer *buffer; /* NULL if that stream has none for the frame */
  const GstVideoInfo *info;
  gboolean is_still; /* it will serve later frames too */
} GstNppPartner;

/* What a frame would change, from the least to the most. */
typedef enum {
  GST_NPP_CHANGE_NOTHING,
  GST_NPP_CHANGE_ENGINE,
  GST_NPP_CHANGE_GEOMETRY,
  GST_NPP_CHANGE_SIZE,
} GstNppChange;

typedef struct GstNppMeter GstNppMeter;

/* Several meters may borrow one backend. Warnings go to its element. */
GstNppMeter *gst_npp_meter_new(GstNppBackend *backend);
/* Drops any frames in flight. */
void gst_npp_meter_free(GstNppMeter *meter);

/* These five need no frame to be in flight. The settings are borrowed until the next are given. */
void gst_npp_meter_configure(GstNppMeter *meter, const GstNppMeterSettings *settings,
                             gboolean has_new_mask);
/* Opens the GPU now if the settings insist on one, so that its absence shows before any frame. */
gboolean gst_npp_meter_start(GstNppMeter *meter, GError **error);
/* Returns whether the size or format is new. */
gboolean gst_npp_meter_set_video(GstNppMeter *meter, const GstVideoInfo *info);
/* The next frame does not follow from the last. */
void gst_npp_meter_reset(GstNppMeter *meter);
/* After a change of geometry or size. Returns the new geometry of frames or top fields. */
const GstNppGeometry *gst_npp_meter_fit(GstNppMeter *meter, const GstNppInput *input,
                                        GError **error);

/* `finfo` is NULL until the video is set. */
const GstVideoInfo *gst_npp_meter_get_video(const GstNppMeter *meter);

/* Before any change, collect every frame in flight. */
GstNppChange gst_npp_meter_foresee(const GstNppMeter *meter, const GstNppInput *input);

/* Puts a frame in flight, and returns it as yet without totals. Without a partner, it is compared
 * as the settings say. Fewer than `max_in_flight` may be in flight before. */
const GstNppFrame *gst_npp_meter_submit(GstNppMeter *meter, const GstNppInput *input,
                                        GstNppTimes times, const GstNppPartner *partner,
                                        GError **error);
guint gst_npp_meter_count_in_flight(const GstNppMeter *meter);

/* Waits for the oldest frame, which lasts until the next call that is given the meter to change.
 * The caller owns `buffer`, even after a failure. */
const GstNppFrame *gst_npp_meter_collect(GstNppMeter *meter, GstBuffer **buffer, GError **error);
/* Only waits for the GPU to let go of them. */
void gst_npp_meter_discard(GstNppMeter *meter);
