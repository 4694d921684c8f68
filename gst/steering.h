/* Has the converters before the ref pad make references that match the frames. */
#pragma once

#include <gst/video/video.h>

/* Whether the two can be compared, as far as converters can help it. */
gboolean gst_npp_steering_matches(const GstVideoInfo *frames, const GstVideoInfo *references);

/* Narrows an answered caps query to the frames' format, size and colorimetry: to each as far as it
 * is on offer, since a mismatch raises an error that says more than a failed negotiation would. */
void gst_npp_steering_narrow(GstQuery *query, const GstCaps *frame_caps);

/* Whether there are converters, and they can make the frames' format and size. */
gboolean gst_npp_steering_can_match(GstPad *pad, const GstCaps *frame_caps);

/* Asks for a still picture again, so that it passes the converters again. */
gboolean gst_npp_steering_resend(GstPad *pad);
