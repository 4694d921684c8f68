/* What lies upstream of a sink pad. */
#pragma once

#include <gst/gst.h>

/* The outermost bin around the element, or the element itself. */
GstElement *gst_npp_get_pipeline(GstElement *element);

gboolean gst_npp_upstream_has_length(GstPad *pad, GstFormat format);

gboolean gst_npp_upstream_is_live(GstPad *pad);

/* Seekable and not live: a file, whose next frame follows as fast as it can be decoded. */
gboolean gst_npp_upstream_is_file(GstPad *pad);

gboolean gst_npp_upstream_has_tee(GstPad *pad);

/* Whether a converter or scaler of raw video works for this pad alone. */
gboolean gst_npp_upstream_has_converter(GstPad *pad);

/* Has the elements negotiate again, back to a tee or a decoder. A reconfigure event would pass a
 * tee, and the allocation query that answers it would wait behind a queue of references. */
void gst_npp_upstream_renegotiate(GstPad *pad);

/* Whether both pads are fed from one tee or demuxer. */
gboolean gst_npp_upstream_is_shared(GstPad *pad, GstPad *other);

/* Whether that element is now stuck in a push to `pad`'s branch, and so cannot feed `other`. Call
 * it from the thread that is blocking `pad`. */
gboolean gst_npp_upstream_is_held_up(GstPad *pad, GstPad *other);

/* Whether another thread is inside this sink pad's chain or event function. */
gboolean gst_npp_pad_is_busy(GstPad *pad);
