/* The base class of every measuring element. It owns the pads and the common properties, measures
 * each frame on the right backend, and by default publishes the figures of `fields`.
 *
 * A subclass that overrides a method of GstBaseTransform or GstElement chains up. */
#pragma once

#include "gst/frame.h"
#include "gst/properties.h"
#include <gst/base/gstbasetransform.h>

#define GST_NPP_MAX_ADDED_IMAGES 6

/* Groups of result fields. The first four are the flags of the `measure` property. */
typedef enum {
  GST_NPP_FIELDS_SUM = 1 << 0,    /* sum, mean */
  GST_NPP_FIELDS_NORM = 1 << 1,   /* l1, l2, inf, rms */
  GST_NPP_FIELDS_HIST = 1 << 2,   /* histogram, outside, p10, median, p90 */
  GST_NPP_FIELDS_ERROR = 1 << 3,  /* mae, mse, psnr, diff-l1, diff-l2, diff-inf */
  GST_NPP_FIELDS_SPREAD = 1 << 4, /* min, max, stddev */
} GstNppFields;

/* What to gather. A field whose totals are not gathered is left out of the results. */
typedef struct {
  NppStatsMeasure measure;        /* for the roi; DIFF totals are against the previous frame */
  NppStatsMeasure region_measure; /* for each region; a subset of `measure` */
  guint letters;                  /* the components, where the `components` property is not set */
  gboolean needs_pixels;          /* the whole frame stands in for a roi with none of them */
} GstNppChoice;

#define GST_TYPE_NPP_BASE (gst_npp_base_get_type())
G_DECLARE_DERIVABLE_TYPE(GstNppBase, gst_npp_base, GST, NPP_BASE, GstBaseTransform)

/* Every method is optional. They run one at a time, under the sink pad's stream lock. */
struct _GstNppBaseClass {
  GstBaseTransformClass parent_class;

  const char *message_name; /* the summary's is this with "-summary" */
  GstNppFields fields;
  /* For a subclass with `measured`: the CSV columns of what it publishes, ending with NULL. */
  const char *const *columns;
  /* Of alternating fields it gets the top ones, so that each follows from the last. */
  gboolean skips_bottom_fields;

  /* Before the first frame, and after a change of format or of a common property. `choice` arrives
   * filled in with what `fields` needs and with every component but alpha. */
  void (*choose)(GstNppBase *base, const GstNppFormat *format, GstNppChoice *choice);

  /* Adds up to GST_NPP_MAX_ADDED_IMAGES to the frame's request, and returns how many. `images` are
   * the frame's own, with their masks and areas. Each added image needs a reference if the choice
   * has DIFF totals, and no `copy`. Its areas must last until the next call; its totals are those
   * of image frame->n_images and up. Later frames may be added to before this one is measured.
   * The frame's own images may be narrowed to fewer rows or columns, with other areas; their
   * reference and copy then hold the narrowed image. */
  guint (*add_images)(GstNppBase *base, const GstNppFrame *frame, NppStatsImage *images,
                      NppStatsImage *added);

  /* Receives each measured frame, in order, in place of the default message and log line. Returns
   * the structure for the frame's meta if `wants_meta`, otherwise NULL. */
  GstStructure *(*measured)(GstNppBase *base, const GstNppFrame *frame, gboolean wants_meta);

  /* The next frame does not follow from the last: a flush, a new stream, or another size or
   * format. No frame is in flight. */
  void (*reset)(GstNppBase *base);

  /* End of stream, after the last frame and before the summary. */
  void (*finish)(GstNppBase *base);
};

/* Adds properties beyond the common ones, to a subclass that has none of its own. */
void gst_npp_base_class_install(GstNppBaseClass *klass, GstNppProperty first, GstNppProperty last);

/* The default result of a frame. Only for use inside `measured`. */
GstStructure *gst_npp_base_describe(GstNppBase *base, const GstNppFrame *frame);

/* Takes `result`, writes it to the log and posts it, as the properties say. Any thread may call it
 * between start and stop. A log that cannot be written is an element error, and stops the flow. */
void gst_npp_base_publish(GstNppBase *base, GstStructure *result);
