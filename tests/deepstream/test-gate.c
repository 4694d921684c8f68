/* nppgate on batches: it marks each source's frames, and drops none. */
#include "tests/deepstream/support.h"

#define WIDTH 320
#define HEIGHT 240
#define SIDE 48

/* Gray, with a white square at `x` unless that is 0. */
static GstBuffer *make_frame(int x, int index) {
  GstVideoInfo info;
  gst_video_info_set_format(&info, GST_VIDEO_FORMAT_NV12, WIDTH, HEIGHT);
  guint8 *bytes = memset(g_malloc(info.size), 100, info.size);
  for (gsize y = 100; x && y < 100 + SIDE; y++)
    memset(bytes + y * WIDTH + x, 220, SIDE);
  g_autoptr(GstBuffer) frame = gst_buffer_new_wrapped(bytes, info.size);
  GST_BUFFER_PTS(frame) = index * FRAME_DURATION;
  return mux_upload(frame, &info, NVBUF_MEM_CUDA_DEVICE);
}

static void assert_square(const NvDsFrameMeta *frame, int x) {
  fail_unless_equals_int(g_list_length(frame->obj_meta_list), x != 0);
  if (x == 0)
    return;
  const NvDsObjectMeta *object = frame->obj_meta_list->data;
  fail_unless_equals_string(object->obj_label, "motion");
  fail_unless_equals_int(object->unique_component_id, 7);
  int left = (int)object->rect_params.left, width = (int)object->rect_params.width;
  fail_unless(left <= x && left + width >= x + SIDE && width < 2 * SIDE);
}

/* Source 4 shows a square from the start, which is no motion. Source 9 gets one in the third batch.
 * They swap places in every batch. */
GST_START_TEST(each_source_has_its_own_past_and_its_own_objects) {
  g_autoptr(Rig) rig = nvmm_rig_new(BATCH_CAPS, "nppgate unique-id=7");
  for (int index = 0; index < 4; index++) {
    int x = index >= 2 ? 200 : 0;
    GstBuffer *batch = mux_new_batch(8, index * FRAME_DURATION);
    for (int place = 0; place < 2; place++) {
      gboolean is_nine = place == index % 2;
      mux_add(batch, is_nine ? 9 : 4, make_frame(is_nine ? x : 40, index));
    }
    nvmm_push(&rig->frames, batch);
    g_autoptr(GstBuffer) out = gst_harness_try_pull(rig->frames.harness);
    fail_unless(out != NULL);
    fail_if(GST_BUFFER_FLAG_IS_SET(out, GST_BUFFER_FLAG_DROPPABLE));
    fail_if(gst_buffer_get_meta(out, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));
    for (GList *item = gst_buffer_get_nvds_batch_meta(out)->frame_meta_list; item;
         item = item->next) {
      const NvDsFrameMeta *frame = item->data;
      assert_square(frame, frame->source_id == 9 ? x : 0);
    }
  }
  assert_fields(rig_result(rig), "event=motion, state=start, source-id=9, frame=2");
  assert_fields(rig_summary(rig), "source-id=4, frames=4, passed=1");
  assert_fields(rig_next_summary(rig), "source-id=9, frames=4, passed=3");
}
GST_END_TEST;

GST_START_TEST(a_decoder_s_frames_are_dropped_and_marked_like_any_others) {
  g_autoptr(Rig) rig = nvmm_rig_new(NVMM_CAPS "format=NV12,width=320,height=240", "nppgate");
  for (int index = 0; index < 3; index++) {
    nvmm_push(&rig->frames, make_frame(index == 2 ? 200 : 0, index));
    g_autoptr(GstBuffer) out = gst_harness_try_pull(rig->frames.harness);
    fail_unless_equals_int(out != NULL, index != 1);
    fail_unless_equals_int(out && gst_buffer_get_video_region_of_interest_meta_id(out, 0),
                           index == 2);
  }
}
GST_END_TEST;

GST_START_TEST(empty_batches_pass_untouched) {
  g_autoptr(Rig) rig = nvmm_rig_new(BATCH_CAPS, "nppgate");
  for (int index = 0; index < 3; index++) {
    nvmm_push(&rig->frames, mux_new_batch(8, index * FRAME_DURATION));
    g_autoptr(GstBuffer) out = gst_harness_try_pull(rig->frames.harness);
    fail_unless(out != NULL);
    fail_if(GST_BUFFER_FLAG_IS_SET(out, GST_BUFFER_FLAG_DROPPABLE));
  }
  fail_unless_equals_int(rig_count(rig, GST_MESSAGE_ELEMENT), 0);
}
GST_END_TEST;

static void add_tests(TCase *tests) {
  tcase_add_test(tests, each_source_has_its_own_past_and_its_own_objects);
  tcase_add_test(tests, empty_batches_pass_untouched);
  tcase_add_test(tests, a_decoder_s_frames_are_dropped_and_marked_like_any_others);
}

NVMM_MAIN("deepstream-gate", add_tests)
