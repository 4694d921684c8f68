/* The base class of every measuring element. It owns the pads and the common properties, feeds a
 * meter for each source of video, and by default publishes the figures of `fields`.
 *
 * A subclass that overrides a method of GstBaseTransform or GstElement chains up. */
#pragma once

#include "gst/measure/frame.h"
#include "gst/results/figures.h"
#include <gst/base/gstbasetransform.h>

#define GST_TYPE_NPP_BASE (gst_npp_base_get_type())
G_DECLARE_DERIVABLE_TYPE(GstNppBase, gst_npp_base, GST, NPP_BASE, GstBaseTransform)

/* Every method is optional. They run one at a time, under the sink pad's stream lock. */
struct _GstNppBaseClass {
  GstBaseTransformClass parent_class;

  const char *message_name; /* the summary's is this with "-summary" */
  GstNppFields fields;
  const GstNppChoice *choice; /* NULL for what `fields` need */
  /* For a subclass with `measured`: the CSV columns of what it publishes, ending with NULL. */
  const char *const *columns;
  /* Of alternating fields it gets the top ones, so that each follows from the last. */
  gboolean skips_bottom_fields;

  /* Each buffer leaves in the call that brought it. */
  gboolean adds_no_latency;

  /* A subclass's state for one source of video, which the methods below get as `source`. The pad's
   * one stream is open from start to stop. A batch's source is opened at its first frame, and
   * closed at stop or when the muxer removes it. */
  gpointer (*open_source)(GstNppBase *base, GstNppOrigin origin, GError **error);
  void (*close_source)(GstNppBase *base, gpointer source);

  /* A frame has been taken in, to be measured or not. */
  void (*received)(GstNppBase *base, gpointer source, const GstNppTimes *times);
  /* TRUE before each buffer, and FALSE once downstream has accepted all that was due; not if it
   * refuses. */
  void (*set_busy)(GstNppBase *base, gboolean is_busy);

  /* Receives each measured frame, in order, in place of the default message and log line. `meta`,
   * if that is wanted, has the common fields and takes more. */
  void (*measured)(GstNppBase *base, gpointer source, const GstNppFrame *frame, GstNppRecord *meta);
  /* Takes each buffer as it leaves, after `measured` has had those of its frames that were due.
   * Returns it, or a writable copy, or NULL to push nothing. */
  GstBuffer *(*pass)(GstNppBase *base, GstBuffer *buffer);

  /* The next frame does not follow from the last: a flush, a new stream, or another size or
   * format. No frame is in flight. */
  void (*reset)(GstNppBase *base, gpointer source);

  /* End of the source's stream, after its last frame and before its summary. */
  void (*finish)(GstNppBase *base, gpointer source);
  /* Adds fields to a summary, which is of the frames since the last. */
  void (*summarize)(GstNppBase *base, gpointer source, GstNppRecord *summary);
};

/* Sets the figures of a subclass that has no properties of its own, and adds those of the figures.
 * Differences bring the ref pad. */
void gst_npp_base_class_set_fields(GstNppBaseClass *klass, GstNppFields fields);

void gst_npp_base_post_error(GstNppBase *base, const GError *error);

/* Writes a result to the log and posts it, as the properties say. Any thread may call it between
 * start and stop. A log that cannot be written is an element error, and stops the flow. */
void gst_npp_base_publish(GstNppBase *base, GstNppRecord *result);
