#include "gst/results/meta.h"

#define QUESTION "GstNppStatsMetaWanted"

/* With no tags, converters, scalers and encoders keep the meta. */
void gst_npp_meta_register(void) {
  static const char *tags[] = {NULL};
  if (!gst_meta_get_info(GST_NPP_META_NAME))
    gst_meta_register_custom(GST_NPP_META_NAME, tags, NULL, NULL, NULL);
}

#if GST_CHECK_VERSION(1, 24, 0)
GstBuffer *gst_npp_meta_make_writable(GstBuffer *buffer) {
  return gst_buffer_make_writable(buffer);
}
#else
/* A pool discards a buffer that comes back while a copy shares its memory, and allocates another.
 * After a tee on 1.22.0, that made 100 allocations in 100 frames. So the copy holds the original,
 * and drops the memory before that hold, as 1.24's copies do. Only `dispose` runs early enough. */
static gboolean release_memory_first(GstMiniObject *object) {
  g_autoptr(GstBuffer) copy = gst_buffer_ref(GST_BUFFER_CAST(object));
  object->dispose = NULL;
  gst_buffer_remove_all_memory(copy);
  return FALSE;
}

GstBuffer *gst_npp_meta_make_writable(GstBuffer *buffer) {
  if (!buffer->pool || gst_buffer_is_writable(buffer))
    return gst_buffer_make_writable(buffer);
  g_autoptr(GstBuffer) original = buffer;
  GstBuffer *copy = gst_buffer_copy(original);
  gst_buffer_add_parent_buffer_meta(copy, original);
  GST_MINI_OBJECT_CAST(copy)->dispose = release_memory_first;
  return copy;
}
#endif

GstBuffer *gst_npp_meta_attach(GstBuffer *buffer, const char *element_name, GstStructure *result) {
  buffer = gst_npp_meta_make_writable(buffer);
  GstCustomMeta *meta = gst_buffer_get_custom_meta(buffer, GST_NPP_META_NAME);
  if (!meta)
    meta = gst_buffer_add_custom_meta(buffer, GST_NPP_META_NAME);
  guint index;
  g_autofree char *key = gst_structure_get_uint(result, "batch-index", &index)
                             ? g_strdup_printf("%s:%u", element_name, index)
                             : NULL;
  GValue value = G_VALUE_INIT;
  g_value_take_boxed(g_value_init(&value, GST_TYPE_STRUCTURE), result);
  gst_structure_take_value(gst_custom_meta_get_structure(meta), key ? key : element_name, &value);
  return buffer;
}

gboolean gst_npp_meta_is_wanted(GstPad *source_pad) {
  g_autoptr(GstQuery) query =
      gst_query_new_custom(GST_QUERY_CUSTOM, gst_structure_new_empty(QUESTION));
  return gst_pad_peer_query(source_pad, query);
}

gboolean gst_npp_meta_is_question(GstQuery *query) {
  const GstStructure *structure = gst_query_get_structure(query);
  return GST_QUERY_TYPE(query) == GST_QUERY_CUSTOM && structure &&
         gst_structure_has_name(structure, QUESTION);
}
