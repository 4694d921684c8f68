#include "gst/measure/workspace.h"

static NppStatsMemory own_memory(const GstNppWorkspace *workspace) {
  return workspace->engine->backend == NPPSTATS_BACKEND_CUDA ? NPPSTATS_MEMORY_DEVICE
                                                             : NPPSTATS_MEMORY_HOST;
}

static gboolean allocate(GstNppWorkspace *workspace, void **data, size_t bytes, GError **error) {
  *data = nppstats_alloc(workspace->engine->library, own_memory(workspace), bytes, error);
  return *data != NULL;
}

static void release(GstNppWorkspace *workspace, void **data) {
  if (*data)
    nppstats_free(workspace->engine->library, own_memory(workspace), g_steal_pointer(data));
}

static gboolean upload(GstNppWorkspace *workspace, void **data, const void *from, size_t bytes,
                       GError **error) {
  if (allocate(workspace, data, bytes, error) &&
      nppstats_copy(workspace->engine->library, *data, from, bytes, error))
    return TRUE;
  release(workspace, data);
  return FALSE;
}

static GstNppKeptFrame *kept_for(GstNppWorkspace *workspace, const GstNppGeometry *geometry) {
  return &workspace->kept[geometry->format.parity == GST_NPP_BOTTOM_FIELD];
}

static void release_view(GstNppWorkspace *workspace, GstNppKeptFrame *frame, guint view) {
  release(workspace, &frame->views[view].buffers[0]);
  release(workspace, &frame->views[view].buffers[1]);
  frame->held_views &= ~(1u << view);
}

/* Through host memory, since neither engine can address the other's. */
static gboolean carry_view(GstNppWorkspace *to, const GstNppWorkspace *from, guint which,
                           guint view, GError **error) {
  const GstNppKeptView *kept = &from->kept[which].views[view];
  GstNppKeptView *copy = &to->kept[which].views[view];
  NppStatsEngine *library = from->engine->library;
  size_t bytes = kept->stride * kept->height;
  *copy = (GstNppKeptView){{NULL}, kept->stride, kept->width, kept->height};
  to->kept[which].held_views |= 1u << view;
  void *bounce = nppstats_alloc(library, NPPSTATS_MEMORY_HOST, bytes, error);
  gboolean carried =
      bounce &&
      nppstats_copy(library, bounce, kept->buffers[from->kept[which].current], bytes, error) &&
      upload(to, &copy->buffers[to->kept[which].current], bounce, bytes, error);
  nppstats_free(library, NPPSTATS_MEMORY_HOST, bounce);
  return carried;
}

gboolean gst_npp_workspace_move(GstNppWorkspace *workspace, GstNppEngine *engine, GError **error) {
  GstNppWorkspace moved = {gst_npp_engine_ref(engine)};
  for (guint which = 0; which < G_N_ELEMENTS(moved.kept); which++) {
    for (guint view = 0; view < GST_NPP_MAX_COMPONENTS; view++) {
      if ((workspace->kept[which].held_views >> view & 1) &&
          !carry_view(&moved, workspace, which, view, error)) {
        gst_npp_workspace_clear(&moved);
        return FALSE;
      }
    }
  }
  moved.still = g_steal_pointer(&workspace->still);
  gst_npp_workspace_clear(workspace);
  *workspace = moved;
  return TRUE;
}

void gst_npp_workspace_clear(GstNppWorkspace *workspace) {
  gst_npp_workspace_forget_mask(workspace);
  gst_npp_workspace_forget_frame(workspace);
  for (guint which = 0; which < G_N_ELEMENTS(workspace->kept); which++) {
    for (guint view = 0; view < GST_NPP_MAX_COMPONENTS; view++)
      release_view(workspace, &workspace->kept[which], view);
  }
  g_clear_pointer(&workspace->engine, gst_npp_engine_unref);
}

gboolean gst_npp_workspace_get_mask(GstNppWorkspace *workspace, const GstNppMask *mask,
                                    const GstNppView *view, NppStatsRows *rows, GError **error) {
  NppStatsMemory memory = own_memory(workspace);
  const GstNppMaskPlane *plane = &mask->planes[gst_npp_mask_plane_of(view)];
  void **uploaded = &workspace->mask_planes[gst_npp_mask_plane_of(view)];
  if (plane->data && memory == NPPSTATS_MEMORY_DEVICE && !*uploaded &&
      !upload(workspace, uploaded, plane->data, plane->stride * plane->height, error))
    return FALSE;
  *rows = (NppStatsRows){*uploaded ? *uploaded : plane->data, (ptrdiff_t)plane->stride, memory};
  return TRUE;
}

void gst_npp_workspace_forget_mask(GstNppWorkspace *workspace) {
  for (guint i = 0; i < G_N_ELEMENTS(workspace->mask_planes); i++)
    release(workspace, &workspace->mask_planes[i]);
}

static guint views_of(const GstNppGeometry *geometry) {
  guint views = 0;
  for (guint i = 0; i < geometry->n_views; i++)
    views |= 1u << geometry->views[i];
  return views;
}

/* Sizes change only with the geometry, and so with no job in flight. */
gboolean gst_npp_workspace_has_frame(GstNppWorkspace *workspace, const GstNppGeometry *geometry) {
  GstNppKeptFrame *frame = kept_for(workspace, geometry);
  for (guint i = 0; i < geometry->n_views; i++) {
    guint view = geometry->views[i];
    const NppStatsImage *image = &geometry->images[i].shape;
    size_t stride = GST_ROUND_UP_16(image->width * geometry->format.views[view].pixel_bytes);
    GstNppKeptView *kept = &frame->views[view];
    if (kept->stride != stride || kept->width != image->width || kept->height != image->height) {
      release_view(workspace, frame, view);
      *kept = (GstNppKeptView){{NULL}, stride, image->width, image->height};
    }
  }
  return !(views_of(geometry) & ~frame->held_views);
}

gboolean gst_npp_workspace_prepare(GstNppWorkspace *workspace, GstNppReferenceMode mode,
                                   const GstNppGeometry *geometry, NppStatsImage *images,
                                   GError **error) {
  GstNppKeptFrame *frame = kept_for(workspace, geometry);
  gboolean has_frame = gst_npp_workspace_has_frame(workspace, geometry);
  for (guint i = 0; i < geometry->n_views; i++) {
    GstNppKeptView *kept = &frame->views[geometry->views[i]];
    if (has_frame)
      images[i].reference = (NppStatsRows){kept->buffers[frame->current], (ptrdiff_t)kept->stride,
                                           own_memory(workspace)};
    if (has_frame && mode == GST_NPP_REFERENCE_FIRST)
      continue;
    void **next = &kept->buffers[!frame->current];
    if (!*next && !allocate(workspace, next, kept->stride * kept->height, error))
      return FALSE;
    images[i].copy = *next;
    images[i].copy_stride = kept->stride;
  }
  return TRUE;
}

void gst_npp_workspace_commit(GstNppWorkspace *workspace, const GstNppGeometry *geometry,
                              const NppStatsImage *images) {
  GstNppKeptFrame *frame = kept_for(workspace, geometry);
  if (images[0].copy) {
    frame->current = !frame->current;
    frame->held_views = views_of(geometry);
  }
}

void gst_npp_workspace_forget_frame(GstNppWorkspace *workspace) {
  workspace->kept[0].held_views = workspace->kept[1].held_views = 0;
  gst_clear_buffer(&workspace->still);
}
