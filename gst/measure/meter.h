/* Turns the frames of one source into images for a request. It has no pads, threads or locks, and
 * serves one thread at a time. */
#pragma once

#include "gst/measure/frame.h"
#include "gst/measure/workspace.h"
#include "gst/memory/mapping.h"

#define GST_NPP_MAX_IN_FLIGHT 16

typedef struct {
  NppStatsBackend backend;
  GstNppScope scope;
  GstNppChoice choice;
  GstNppReferenceMode reference;
  guint max_in_flight; /* 1 to GST_NPP_MAX_IN_FLIGHT */
} GstNppMeterSettings;

/* A frame's reference from another stream. */
typedef struct {
  const GstNppInput *input; /* NULL if that stream has none for the frame */
  gboolean is_still;        /* it will serve later frames too */
} GstNppPartner;

/* What a frame would change, from the least to the most. */
typedef enum {
  GST_NPP_CHANGE_NOTHING,
  GST_NPP_CHANGE_GEOMETRY,
  GST_NPP_CHANGE_VIDEO, /* the size or the format */
} GstNppChange;

typedef struct GstNppMeter GstNppMeter;

/* Warnings go to the element. */
GstNppMeter *gst_npp_meter_new(GstElement *element);

/* These four need none of its frames to be in a queue. The settings are borrowed until the next are
 * given. */
void gst_npp_meter_free(GstNppMeter *meter);
void gst_npp_meter_configure(GstNppMeter *meter, const GstNppMeterSettings *settings,
                             gboolean has_new_mask);
/* The next frame does not follow from the last. */
void gst_npp_meter_reset(GstNppMeter *meter);
/* After a change. Returns the new geometry of frames or top fields. */
const GstNppGeometry *gst_npp_meter_fit(GstNppMeter *meter, const GstNppInput *input,
                                        GError **error);

GstNppChange gst_npp_meter_foresee(const GstNppMeter *meter, const GstNppInput *input);

/* A frame on its way through a queue, with its buffers mapped until its job is done. */
typedef struct {
  GstNppFrame frame;
  GstNppMeter *meter;
  gpointer owner;
  GstNppInput input;
  GstNppPartner partner;
  gboolean in_background; /* set before it is mapped; see NppStatsRequest */
  gboolean is_lent;       /* to the next frame as its reference, in place of a copy */
  gboolean has_places;    /* whether these serve each view, and not the geometry's */
  GArray *areas[GST_NPP_MAX_COMPONENTS], *maps[GST_NPP_MAX_COMPONENTS];
  GstNppMapping mapping, partner_mapping;
  NppStatsImage images[GST_NPP_MAX_IMAGES];
} GstNppSlot;

GstNppSlot *gst_npp_slot_new(void);
void gst_npp_slot_free(GstNppSlot *slot);

/* Puts the next frame in a slot. Without a partner, it is compared as the settings say. Its buffer
 * and the partner's input are borrowed until the slot is mapped. */
gboolean gst_npp_meter_take(GstNppMeter *meter, GstNppSlot *slot, const GstNppInput *input,
                            GstNppTimes times, const GstNppPartner *partner, GError **error);

/* Map all slots of a launch in order, then submit their requests, then commit them. Unmap each,
 * also after a failure. One that was not committed can then be mapped again, for another engine. */
gboolean gst_npp_slot_map(GstNppSlot *slot, GstNppEngine *engine, GError **error);
NppStatsRequest gst_npp_slot_get_request(const GstNppSlot *slot);
void gst_npp_slot_commit(GstNppSlot *slot);
void gst_npp_slot_unmap(GstNppSlot *slot);
