/* Converters before the ref pad, which no caps filter tells what to make. */
#include "tests/elements/rig.h"

#include <glib/gstdio.h>

#define CONVERT "videoconvert ! videoscale"
#define WHITE(frames, caps)                                                                        \
  "videotestsrc pattern=white num-buffers=" #frames " ! video/x-raw,framerate=25/1," caps
#define SMALL "format=I420,width=64,height=48"
#define OTHER "format=Y444,width=32,height=32"
#define LARGE "format=RGB,width=160,height=90"
/* Conversion may round to the next code value. */
#define assert_alike(summary, ...)                                                                 \
  G_STMT_START {                                                                                   \
    const GstStructure *pooled = summary;                                                          \
    assert_fields(pooled, __VA_ARGS__);                                                            \
    fail_unless(whole(pooled, "y-diff-inf") <= 1);                                                 \
  }                                                                                                \
  G_STMT_END

static GstPadProbeReturn delay(GstPad *pad, GstPadProbeInfo *info, gpointer unused) {
  g_usleep(200000);
  return GST_PAD_PROBE_REMOVE;
}

/* The frames start late, so the references are ready before their caps. */
static Rig *run(const char *frames, const char *references) {
  Rig *rig = rig_new_stopped(
      "npperror name=e backend=cpu post-messages=false ! fakesink %s ! e.sink %s ! e.ref", frames,
      references);
  g_autoptr(GstElement) element = gst_bin_get_by_name(GST_BIN(rig->element), "e");
  g_autoptr(GstPad) pad = gst_element_get_static_pad(element, "sink");
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, delay, NULL, NULL);
  gst_element_set_state(rig->element, GST_STATE_PLAYING);
  return rig;
}

static Rig *run_with_picture(const char *frames, const char *decoder) {
  g_autofree char *path = NULL;
  g_close(g_file_open_tmp("XXXXXX.png", &path, NULL), NULL);
  g_autoptr(Rig) writer = rig_new_stopped(WHITE(1, LARGE) " ! pngenc ! filesink location=%s", path);
  gst_element_set_state(writer->element, GST_STATE_PLAYING);
  gst_message_unref(gst_bus_timed_pop_filtered(writer->bus, PATIENCE, GST_MESSAGE_EOS));
  g_autofree char *references = g_strdup_printf("filesrc location=%s ! %s", path, decoder);
  Rig *rig = run(frames, references);
  g_unlink(path);
  return rig;
}

GST_START_TEST(converters_match_frames_whose_caps_come_later) {
  static const char *const branches[] = {
      WHITE(20, LARGE) " ! " CONVERT,
      WHITE(20, LARGE) " ! videoscale ! videoconvert",
      WHITE(20, LARGE) " ! " CONVERT " ! queue",
  };
  g_autoptr(Rig) rig = run(WHITE(20, SMALL), branches[__i__]);
  assert_alike(rig_next_summary(rig), "pairs=20, unpaired=0, ref-unpaired=0");
}
GST_END_TEST

/* Left alone, videoconvert gives so small a frame BT.601, whose red is 81 instead of 63. */
GST_START_TEST(converters_take_the_frames_colorimetry) {
  g_autoptr(Rig) rig =
      run("videotestsrc pattern=red num-buffers=3 ! video/x-raw,colorimetry=bt709," SMALL,
          "videotestsrc pattern=red num-buffers=3 ! video/x-raw," LARGE " ! " CONVERT);
  assert_alike(rig_next_summary(rig), "pairs=3");
}
GST_END_TEST

GST_START_TEST(converters_after_a_tee_wait_for_a_branch_that_holds_frames) {
  g_autoptr(Rig) rig =
      run(WHITE(20, LARGE) " ! tee name=t ! queue ! " CONVERT
                           " ! video/x-raw,format=GRAY8,width=64,height=48 ! pngenc ! decodebin",
          "t. ! queue ! " CONVERT);
  assert_alike(rig_next_summary(rig), "pairs=20, unpaired=0, ref-unpaired=0");
}
GST_END_TEST

GST_START_TEST(a_picture_is_converted_for_every_frame) {
  static const char *const branches[] = {
      "pngdec ! " CONVERT,
      "decodebin ! " CONVERT,
      "pngdec ! imagefreeze num-buffers=20 ! " CONVERT,
      "pngdec ! " CONVERT " ! imagefreeze num-buffers=20",
  };
  g_autoptr(Rig) rig = run_with_picture(WHITE(20, SMALL), branches[__i__]);
  assert_alike(rig_next_summary(rig), "pairs=20, unpaired=0");
}
GST_END_TEST

#define CHANGING WHITE(20, SMALL) " ! c. " WHITE(20, OTHER) " ! c. concat name=c"

GST_START_TEST(a_picture_is_converted_again_when_the_frames_change) {
  g_autoptr(Rig) rig =
      run_with_picture(CHANGING, __i__ ? "decodebin ! " CONVERT : "pngdec ! " CONVERT);
  assert_alike(rig_next_summary(rig), "pairs=40, unpaired=0");
}
GST_END_TEST

GST_START_TEST(converters_follow_frames_that_change) {
  g_autoptr(Rig) rig = run(CHANGING, WHITE(40, LARGE) " ! " CONVERT);
  const GstStructure *summary = rig_next_summary(rig);
  /* Four references may be queued, and one on its way. */
  guint unpaired = whole(summary, "unpaired");
  fail_unless(unpaired <= 5);
  assert_alike(summary, "pairs=%u, ref-unpaired=%u", 40 - unpaired, unpaired);
}
GST_END_TEST

GST_START_TEST(what_the_converters_cannot_match_is_an_error_that_names_both) {
  static const char *const branches[] = {
      WHITE(20, LARGE) " ! videoconvert",
      WHITE(20, LARGE) " ! " CONVERT " ! video/x-raw,width=160,height=90",
  };
  g_autoptr(Rig) rig = run(WHITE(20, SMALL), branches[__i__]);
  rig_expect(rig, GST_MESSAGE_ERROR, "*frame is I420 64x48*reference is I420 160x90*");
}
GST_END_TEST

GST_START_TEST(references_that_wait_for_caps_let_the_pipeline_stop) {
  g_autoptr(Rig) rig = run("appsrc", WHITE(20, LARGE) " ! " CONVERT);
  g_usleep(50000);
  fail_unless_equals_int(gst_element_set_state(rig->element, GST_STATE_READY),
                         GST_STATE_CHANGE_SUCCESS);
  fail_unless_equals_int(rig_count(rig, GST_MESSAGE_ERROR | GST_MESSAGE_WARNING), 0);
}
GST_END_TEST

static void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, converters_match_frames_whose_caps_come_later, 0, 3);
  tcase_add_test(tests, converters_take_the_frames_colorimetry);
  tcase_add_test(tests, converters_after_a_tee_wait_for_a_branch_that_holds_frames);
  tcase_add_loop_test(tests, a_picture_is_converted_for_every_frame, 0, 4);
  tcase_add_loop_test(tests, a_picture_is_converted_again_when_the_frames_change, 0, 2);
  tcase_add_test(tests, converters_follow_frames_that_change);
  tcase_add_loop_test(tests, what_the_converters_cannot_match_is_an_error_that_names_both, 0, 2);
  tcase_add_test(tests, references_that_wait_for_caps_let_the_pipeline_stop);
}

RIG_MAIN("steering", add_tests)
