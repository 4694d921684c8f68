/* Only DeepStream's headers are needed to build this, so the plugin also loads where it is absent.
 */
#include "gst/video/batch.h"

#include "gst/failure.h"
#include "gst/video/detections.h"
#include <dlfcn.h>
#include <gst-nvevent.h>
#include <gstnvdsmeta.h>
#include <math.h>

#define META_API "NvDsMetaAPI"
#define META_LIBRARY "libnvds_meta.so"

static NvDsBatchMeta *find_batch(GstBuffer *buffer) {
  GType api = g_type_from_name(META_API);
  gpointer state = NULL;
  for (GstMeta *meta; api && (meta = gst_buffer_iterate_meta_filtered(buffer, &state, api));) {
    if (((NvDsMeta *)meta)->meta_type == NVDS_BATCH_GST_META)
      return ((NvDsMeta *)meta)->meta_data;
  }
  return NULL;
}

/* The branches after a tee share the meta. */
#define HOLD_META(batch)                                                                           \
  G_GNUC_UNUSED g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&(batch)->meta_mutex)

/* ---- Frames ---- */

/* The views of one moment come one after another. Only the older muxer numbers them. */
static GstNppEntry describe(NvDsFrameMeta *frame, GstNppOrigin before) {
  GstNppOrigin origin = {TRUE, frame->source_id, frame->batch_id,
                         frame->num_surfaces_per_frame > 1};
  if (origin.has_surfaces && before.has_surfaces && before.source_id == origin.source_id)
    origin.surface_index = (before.surface_index + 1) % frame->num_surfaces_per_frame;
  return (GstNppEntry){origin, frame->buf_pts, frame};
}

static gboolean visit_described(NvDsBatchMeta *batch, guint filled, GstNppEntryFunc visit,
                                gpointer data, GError **error) {
  HOLD_META(batch);
  GstNppEntry entry = {0};
  for (const GList *each = batch->frame_meta_list; each; each = each->next) {
    entry = describe(each->data, entry.origin);
    if (entry.origin.batch_index >= filled)
      return GST_NPP_FAIL(error, STREAM, FORMAT,
                          "A batch's meta names frame %u, but only %u of its surfaces are filled",
                          entry.origin.batch_index, filled);
    if (!visit(&entry, data, error))
      return FALSE;
  }
  return TRUE;
}

gboolean gst_npp_batch_visit(GstBuffer *buffer, guint capacity, guint filled, GstNppEntryFunc visit,
                             gpointer data, GError **error) {
  NvDsBatchMeta *batch = find_batch(buffer);
  /* nvmultistreamtiler makes one picture of a batch, and leaves the meta. */
  if (capacity == 1 && (!batch || batch->max_frames_in_batch > 1))
    return visit(&(GstNppEntry){.timestamp = GST_BUFFER_PTS(buffer)}, data, error);
  if (batch)
    return visit_described(batch, filled, visit, data, error);
  for (guint i = 0; i < filled; i++) {
    if (!visit(&(GstNppEntry){{TRUE, i, i}, GST_BUFFER_PTS(buffer)}, data, error))
      return FALSE;
  }
  return TRUE;
}

/* ---- Objects ---- */

/* Also for a NaN. */
static int to_pixels(float place) {
  return (int)fminf(fmaxf(place, -2.0F * GST_NPP_MAX_SIZE), 2.0F * GST_NPP_MAX_SIZE);
}

/* Every pixel that the box touches. */
static GstNppRectangle cover(const NvOSD_RectParams *box) {
  int left = to_pixels(floorf(box->left)), top = to_pixels(floorf(box->top));
  return (GstNppRectangle){left, top, to_pixels(ceilf(box->left + box->width)) - left,
                           to_pixels(ceilf(box->top + box->height)) - top};
}

/* A detector with no file of labels gives only classes. */
static const char *name_of(const NvDsObjectMeta *object) {
  char label[sizeof object->obj_label + 1] = "";
  if (object->obj_label[0])
    memcpy(label, object->obj_label, sizeof object->obj_label);
  else
    g_snprintf(label, sizeof label, "%d", object->class_id);
  return gst_npp_detections_intern(g_quark_from_string(label));
}

static gboolean have_same_name(const NvDsObjectMeta *a, const NvDsObjectMeta *b) {
  return a->class_id == b->class_id && strncmp(a->obj_label, b->obj_label, MAX_LABEL_SIZE) == 0;
}

void gst_npp_batch_append_objects(const GstNppEntry *entry, GArray *regions) {
  const NvDsFrameMeta *frame = entry->meta;
  if (!frame)
    return;
  HOLD_META(frame->base_meta.batch_meta);
  guint length = regions->len;
  g_array_set_size(regions, length + g_list_length(frame->obj_meta_list));
  const char *name = NULL;
  for (const GList *each = frame->obj_meta_list; each; each = each->next) {
    const NvDsObjectMeta *object = each->data;
    if (!each->prev || !have_same_name(object, each->prev->data))
      name = name_of(object);
    g_array_index(regions, GstNppRegion, length++) =
        (GstNppRegion){name, cover(&object->rect_params)};
  }
}

typedef struct {
  typeof(nvds_acquire_obj_meta_from_pool) *acquire;
  typeof(nvds_add_obj_meta_to_frame) *add;
} ObjectCalls;

/* The library is loaded, since it has made a batch's meta. */
static gpointer find_object_calls(gpointer unused) {
  static ObjectCalls calls;
  void *library = dlopen(META_LIBRARY, RTLD_LAZY | RTLD_NOLOAD);
  g_return_val_if_fail(library, NULL);
  calls = (ObjectCalls){dlsym(library, "nvds_acquire_obj_meta_from_pool"),
                        dlsym(library, "nvds_add_obj_meta_to_frame")};
  return &calls;
}

static NvDsFrameMeta *find_frame(const NvDsBatchMeta *batch, guint batch_index) {
  for (const GList *each = batch->frame_meta_list; each; each = each->next) {
    if (((NvDsFrameMeta *)each->data)->batch_id == batch_index)
      return each->data;
  }
  return NULL;
}

void gst_npp_batch_add_object(GstBuffer *buffer, guint batch_index, GstNppRegion object,
                              int unique_id) {
  static GOnce once = G_ONCE_INIT;
  NvDsBatchMeta *batch = find_batch(buffer);
  if (!batch)
    return;
  const ObjectCalls *calls = g_once(&once, find_object_calls, NULL);
  HOLD_META(batch);
  NvDsFrameMeta *frame = find_frame(batch, batch_index);
  if (!calls || !frame)
    return;
  NvDsObjectMeta *added = calls->acquire(batch);
  GstNppRectangle box = object.rectangle;
  NvBbox_Coords place = {(float)box.x, (float)box.y, (float)box.width, (float)box.height};
  added->unique_component_id = unique_id;
  added->class_id = 0;
  added->object_id = UNTRACKED_OBJECT_ID;
  added->confidence = 1;
  added->detector_bbox_info.org_bbox_coords = place;
  added->rect_params = (NvOSD_RectParams){
      .left = place.left, .top = place.top, .width = place.width, .height = place.height};
  g_strlcpy(added->obj_label, object.name, sizeof added->obj_label);
  calls->add(frame, added, NULL);
}

/* ---- Events ---- */

static GstNppNews news_of(guint type) {
  switch (type) {
  case GST_NVEVENT_STREAM_SEGMENT:
    return GST_NPP_NEWS_SEGMENT;
  case GST_NVEVENT_STREAM_START:
  case GST_NVEVENT_STREAM_RESET:
    return GST_NPP_NEWS_RESTARTED;
  case GST_NVEVENT_STREAM_EOS:
    return GST_NPP_NEWS_ENDED;
  case GST_NVEVENT_PAD_DELETED:
    return GST_NPP_NEWS_REMOVED;
  default:
    return GST_NPP_NEWS_NONE;
  }
}

GstNppNews gst_npp_batch_read_event(GstEvent *event, guint *source_id, GstSegment *segment) {
  GstNppNews news = news_of(GST_EVENT_TYPE(event));
  const GstStructure *fields = news ? gst_event_get_structure(event) : NULL;
  if (!fields || !gst_structure_get_uint(fields, "source-id", source_id))
    return GST_NPP_NEWS_NONE;
  if (news != GST_NPP_NEWS_SEGMENT)
    return news;
  if (!gst_structure_has_field_typed(fields, "segment", GST_TYPE_SEGMENT))
    return GST_NPP_NEWS_NONE;
  gst_segment_copy_into(g_value_get_boxed(gst_structure_get_value(fields, "segment")), segment);
  return news;
}
