/* The ref pad, and the waiting between its thread and the frames' thread. Every wait ends: on a
 * flush, end of stream, release or stop, or else after a timeout with a warning. */
#pragma once

#include "gst/memory/interop.h"
#include "gst/pairing/matcher.h"

typedef struct GstNppPairing GstNppPairing;

typedef enum {
  GST_NPP_PAIR_NO_PAD, /* the ref pad is not linked */
  GST_NPP_PAIR_FOUND,
  GST_NPP_PAIR_NONE,
  GST_NPP_PAIR_PENDING, /* only if told not to wait */
  GST_NPP_PAIR_FLUSHING,
} GstNppPair;

/* Borrows all three for its whole life. */
GstNppPairing *gst_npp_pairing_new(GstElement *element, GstPad *frame_pad,
                                   GstNppSharedContext *shared);
void gst_npp_pairing_free(GstNppPairing *pairing);
void gst_npp_pairing_configure(GstNppPairing *pairing, GstNppPairingMode mode,
                               GstClockTime timeout);

/* NULL if there is one already. */
GstPad *gst_npp_pairing_request_pad(GstNppPairing *pairing, GstPadTemplate *template);
void gst_npp_pairing_release_pad(GstNppPairing *pairing, GstPad *pad);

/* Before each change of the element's state, and after the one that deactivates its pads. */
void gst_npp_pairing_prepare_state(GstNppPairing *pairing, GstStateChange change);
void gst_npp_pairing_stop(GstNppPairing *pairing);

/* Converters before the ref pad are asked to match these. */
void gst_npp_pairing_set_frame_caps(GstNppPairing *pairing, GstCaps *caps,
                                    const GstVideoInfo *info);

/* Every event of the frames' pad but end of stream. */
void gst_npp_pairing_observe(GstNppPairing *pairing, GstEvent *event, const GstSegment *segment);

/* Takes a seek from downstream, and sends it up both pads. */
gboolean gst_npp_pairing_seek(GstNppPairing *pairing, GstEvent *seek);

/* Call it for every frame, and again if the answer was PENDING. */
GstNppPair gst_npp_pairing_take(GstNppPairing *pairing, GstNppMoment frame, gboolean may_wait,
                                GstNppReference *reference);

/* After the last frame: counts the references that are left, and with `may_wait` those still to
 * come. FALSE if the pad was not in use. */
gboolean gst_npp_pairing_finish(GstNppPairing *pairing, gboolean may_wait);

/* The references that went unpaired since the last call. */
guint64 gst_npp_pairing_take_unpaired(GstNppPairing *pairing);
