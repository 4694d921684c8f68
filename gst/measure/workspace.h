/* What a meter keeps in its engine: the mask, and the frame for `previous`, `first` or a
 * still. Apart from gst_npp_workspace_prepare() and _commit(), no job may be in flight. */
#pragma once

#include "gst/memory/engine.h"
#include "gst/video/mask.h"

typedef enum {
  GST_NPP_REFERENCE_PREVIOUS,
  GST_NPP_REFERENCE_FIRST,
} GstNppReferenceMode;

/* A private copy of one view, written by the pass that measures it. Holding upstream's buffer
 * instead would starve its pool, and force writers downstream to copy. */
typedef struct {
  void *buffers[2]; /* the one that `current` names is read, and the other written */
  size_t stride, width, height;
} GstNppKeptView;

typedef struct {
  GstNppKeptView views[GST_NPP_MAX_COMPONENTS];
  guint held_views; /* the set of those that hold a frame */
  guint current;
} GstNppKeptFrame;

typedef struct {
  GstNppEngine *engine;                   /* NULL until the first frame */
  void *mask_planes[GST_NPP_MASK_PLANES]; /* on the device */

  GstNppKeptFrame kept[2]; /* the second is for bottom fields */
  GstBuffer *still;        /* the picture from the ref pad that they hold, if any */
} GstNppWorkspace;

/* Moves to another engine, and takes the kept frame along. On failure nothing has changed. */
gboolean gst_npp_workspace_move(GstNppWorkspace *workspace, GstNppEngine *engine, GError **error);
void gst_npp_workspace_clear(GstNppWorkspace *workspace);

/* A view's mask, which is uploaded the first time; no rows without one. */
gboolean gst_npp_workspace_get_mask(GstNppWorkspace *workspace, const GstNppMask *mask,
                                    const GstNppView *view, NppStatsRows *rows, GError **error);
void gst_npp_workspace_forget_mask(GstNppWorkspace *workspace);

/* Whether a frame of this geometry is kept. Drops one of another size. */
gboolean gst_npp_workspace_has_frame(GstNppWorkspace *workspace, const GstNppGeometry *geometry);

/* Gives the images the kept frame as their reference, if there is one, and has them copied where
 * `mode` needs them later. After a successful submit, call gst_npp_workspace_commit(). */
gboolean gst_npp_workspace_prepare(GstNppWorkspace *workspace, GstNppReferenceMode mode,
                                   const GstNppGeometry *geometry, NppStatsImage *images,
                                   GError **error);
void gst_npp_workspace_commit(GstNppWorkspace *workspace, const GstNppGeometry *geometry,
                              const NppStatsImage *images);
void gst_npp_workspace_forget_frame(GstNppWorkspace *workspace);
