/* Has what lies before the ref pad make references that match the frames. */
#pragma once

#include <gst/video/video.h>

gboolean gst_npp_steering_has_tee(GstPad *pad);

/* Whether a converter or scaler of raw video works for this pad alone. */
gboolean gst_npp_steering_has_converter(GstPad *pad);

/* Has the elements negotiate again, back to a tee or a decoder. A reconfigure event would pass a
 * tee, and the allocation query that answers it would wait behind a queue of references. */
void gst_npp_steering_renegotiate(GstPad *pad);

/* Narrows an answered caps query to the frames' format, size and colorimetry: to each as far as it
 * is on offer, since a mismatch raises an error that says more than a failed negotiation would. */
void gst_npp_steering_narrow(GstQuery *query, const GstCaps *frame_caps);

/* Whether there are converters, and they can make the frames' format and size. */
gboolean gst_npp_steering_can_match(GstPad *pad, const GstCaps *frame_caps);

/* Asks for a still picture again, so that it passes the converters again. */
gboolean gst_npp_steering_resend(GstPad *pad);

/* Takes a seek. Two files would snap to key frames of their own, and their times then disagree. */
GstEvent *gst_npp_steering_make_exact(GstEvent *taken, gboolean *is_flushing);
