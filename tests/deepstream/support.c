#include "tests/deepstream/support.h"

#include <dlfcn.h>

Rig *nvmm_rig_new(const char *caps, const char *description, ...) {
  va_list arguments;
  va_start(arguments, description);
  g_autofree char *text = g_strdup_vprintf(description, arguments);
  va_end(arguments);
  const char *named = strstr(text, "backend=");
  Rig *rig = rig_new(PATH_CUDA, "%s backend=%s", text, named ? strchr(named, '=') + 1 : "auto");
  gst_harness_set_src_caps_str(rig->frames.harness, caps);
  return rig;
}

GstBuffer *nvmm_flat_frame(int width, int height, guint value, GstClockTime timestamp) {
  Feed feed = {0};
  gst_video_info_set_format(&feed.info, GST_VIDEO_FORMAT_NV12, width, height);
  g_autoptr(GstBuffer) frame = feed_flat_frame(&feed, value);
  GST_BUFFER_PTS(frame) = timestamp;
  return mux_upload(frame, &feed.info, NVBUF_MEM_CUDA_DEVICE);
}

void nvmm_push(Feed *feed, GstBuffer *buffer) {
  fail_unless_equals_int(feed_push_as_is(feed, buffer), GST_FLOW_OK);
}

void assert_same_figures(const GstStructure *result, const GstStructure *expected) {
  g_autoptr(GstStructure) own = gst_structure_copy(result);
  g_autoptr(GstStructure) other = gst_structure_copy(expected);
  gst_structure_remove_fields(own, "backend", "memory", "source-id", "batch-index", NULL);
  gst_structure_remove_fields(other, "backend", "memory", NULL);
  /* As text, in which a NaN equals itself. */
  g_autofree char *own_text = gst_structure_to_string(own);
  g_autofree char *other_text = gst_structure_to_string(other);
  g_assert_cmpstr(own_text, ==, other_text);
}

void *find_fake_control(const char *name) {
  return dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
}
