/* What lies upstream of a sink pad. */
#pragma once

#include <gst/gst.h>

/* The outermost bin around the element, or the element itself. */
GstElement *gst_npp_get_pipeline(GstElement *element);

gboolean gst_npp_upstream_has_length(GstPad *pad, GstFormat format);

gboolean gst_npp_upstream_is_live(GstPad *pad, gboolean if_unknown);

/* Seekable and not live: a file, whose next frame follows as fast as it can be decoded. */
gboolean gst_npp_upstream_is_file(GstPad *pad);

/* Whether another thread is inside the chain or event function of the element's own sink pad. */
gboolean gst_npp_pad_is_busy(GstPad *pad);
