/* A batch's meta, and the events of its sources. */
#include "gst-nvevent.h"
#include "gstnvdsmeta.h"

NvDsBatchMeta *nvds_create_batch_meta(guint capacity) {
  NvDsBatchMeta *batch = g_new0(NvDsBatchMeta, 1);
  g_rec_mutex_init(&batch->meta_mutex);
  return batch;
}

NvDsFrameMeta *nvds_acquire_frame_meta_from_pool(NvDsBatchMeta *batch) {
  return g_new0(NvDsFrameMeta, 1);
}

void nvds_add_frame_meta_to_batch(NvDsBatchMeta *batch, NvDsFrameMeta *frame) {
  frame->base_meta.batch_meta = batch;
  batch->frame_meta_list = g_list_append(batch->frame_meta_list, frame);
}

NvDsObjectMeta *nvds_acquire_obj_meta_from_pool(NvDsBatchMeta *batch) {
  return g_new0(NvDsObjectMeta, 1);
}

/* As in DeepStream, the newest comes first. */
void nvds_add_obj_meta_to_frame(NvDsFrameMeta *frame, NvDsObjectMeta *object,
                                NvDsObjectMeta *parent) {
  frame->obj_meta_list = g_list_prepend(frame->obj_meta_list, object);
}

static gpointer copy_object(gconstpointer object, gpointer unused) {
  return g_memdup2(object, sizeof(NvDsObjectMeta));
}

gpointer nvds_batch_meta_copy_func(gpointer meta, gpointer unused) {
  const NvDsBatchMeta *batch = ((NvDsMeta *)meta)->meta_data;
  NvDsBatchMeta *copy = nvds_create_batch_meta(batch->max_frames_in_batch);
  copy->max_frames_in_batch = batch->max_frames_in_batch;
  for (const GList *each = batch->frame_meta_list; each; each = each->next) {
    NvDsFrameMeta *frame = g_memdup2(each->data, sizeof *frame);
    frame->obj_meta_list = g_list_copy_deep(frame->obj_meta_list, copy_object, NULL);
    nvds_add_frame_meta_to_batch(copy, frame);
  }
  return copy;
}

static void free_frame(gpointer frame) {
  g_list_free_full(((NvDsFrameMeta *)frame)->obj_meta_list, g_free);
  g_free(frame);
}

void nvds_batch_meta_release_func(gpointer meta, gpointer unused) {
  NvDsBatchMeta *batch = ((NvDsMeta *)meta)->meta_data;
  g_list_free_full(batch->frame_meta_list, free_frame);
  g_rec_mutex_clear(&batch->meta_mutex);
  g_free(batch);
}

static gboolean init_meta(GstMeta *meta, gpointer unused, GstBuffer *buffer) {
  return TRUE;
}

static void free_meta(GstMeta *meta, GstBuffer *buffer) {
  ((NvDsMeta *)meta)->freefunc(meta, NULL);
}

static gboolean copy_meta(GstBuffer *to, GstMeta *meta, GstBuffer *from, GQuark type,
                          gpointer data) {
  const NvDsMeta *own = (NvDsMeta *)meta;
  gst_buffer_add_nvds_meta(to, own->copyfunc(meta, NULL), NULL, own->copyfunc, own->freefunc)
      ->meta_type = own->meta_type;
  return TRUE;
}

static gpointer register_meta(gpointer unused) {
  static const char *tags[] = {NULL};
  return (gpointer)gst_meta_register(gst_meta_api_type_register("NvDsMetaAPI", tags), "NvDsMeta",
                                     sizeof(NvDsMeta), init_meta, free_meta, copy_meta);
}

static const GstMetaInfo *get_info(void) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, register_meta, NULL);
}

NvDsMeta *gst_buffer_add_nvds_meta(GstBuffer *buffer, gpointer data, gpointer unused,
                                   NvDsMetaCopyFunc copy, NvDsMetaReleaseFunc release) {
  NvDsMeta *meta = (NvDsMeta *)gst_buffer_add_meta(buffer, get_info(), NULL);
  *meta = (NvDsMeta){meta->meta, copy, release, data};
  return meta;
}

NvDsBatchMeta *gst_buffer_get_nvds_batch_meta(GstBuffer *buffer) {
  const NvDsMeta *meta = (NvDsMeta *)gst_buffer_get_meta(buffer, get_info()->api);
  return meta ? meta->meta_data : NULL;
}

/* A sticky event replaces one of the same name. */
static GstEvent *new_event(int type, guint source_id) {
  g_autofree char *name = g_strdup_printf("of-source-%u", source_id);
  return gst_event_new_custom((GstEventType)type,
                              gst_structure_new(name, "source-id", G_TYPE_UINT, source_id, NULL));
}

GstEvent *gst_nvevent_new_pad_deleted(guint source_id) {
  return new_event(GST_NVEVENT_PAD_DELETED, source_id);
}

GstEvent *gst_nvevent_new_stream_eos(guint source_id) {
  return new_event(GST_NVEVENT_STREAM_EOS, source_id);
}

GstEvent *gst_nvevent_new_stream_reset(guint source_id) {
  return new_event(GST_NVEVENT_STREAM_RESET, source_id);
}

GstEvent *gst_nvevent_new_stream_segment(guint source_id, GstSegment *segment) {
  GstEvent *event = new_event(GST_NVEVENT_STREAM_SEGMENT, source_id);
  gst_structure_set(gst_event_writable_structure(event), "segment", GST_TYPE_SEGMENT, segment,
                    NULL);
  return event;
}
