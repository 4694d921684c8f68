/* Seeks, caps, properties and states change at seeded random moments. Every frame is painted with
 * a value that its timestamp gives away, so a result that belongs to another frame is seen. */
#include "tests/elements/rig.h"

#define STEPS 250
#define SOURCE                                                                                     \
  "videotestsrc pattern=black ! capsfilter name=%s caps-change-mode=delayed "                      \
  "caps=video/x-raw,format=GRAY8,framerate=25/1,width=32,height=16"

typedef struct {
  guint frames;
  GstClockTime previous;
} Seen;

static int value_at(GstClockTime timestamp) {
  return (int)(timestamp / FRAME_DURATION * 7 % 251);
}

static GstPadProbeReturn paint(GstPad *pad, GstPadProbeInfo *info, gpointer unused) {
  GstBuffer *frame = info->data = gst_buffer_make_writable(info->data);
  gst_buffer_memset(frame, 0, value_at(GST_BUFFER_PTS(frame)), gst_buffer_get_size(frame));
  return GST_PAD_PROBE_OK;
}

static void check_result(const GstStructure *result, GstClockTime timestamp,
                         GstClockTime previous) {
  g_assert_cmpuint(whole(result, "timestamp"), ==, timestamp);
  g_assert_cmpuint(whole(result, "y-sum"), ==, value_at(timestamp) * whole(result, "y-count"));
  if (!gst_structure_has_field(result, "y-mae"))
    return;
  if (gst_structure_has_field(result, "ref-timestamp")) {
    g_assert_cmpuint(whole(result, "ref-timestamp"), ==, timestamp);
    g_assert_cmpuint(whole(result, "y-diff-inf"), ==, 0);
  } else {
    g_assert_cmpuint(whole(result, "y-diff-inf"), ==,
                     abs(value_at(timestamp) - value_at(previous)));
  }
}

static GstPadProbeReturn check_meta(GstPad *pad, GstPadProbeInfo *info, gpointer data) {
  Seen *seen = data;
  GstBuffer *frame = info->data;
  GstCustomMeta *meta = gst_buffer_get_custom_meta(frame, "GstNppStatsMeta");
  g_assert_nonnull(meta);
  const GValue *result = gst_structure_get_value(gst_custom_meta_get_structure(meta), "stats");
  check_result(gst_value_get_structure(result), GST_BUFFER_PTS(frame), seen->previous);
  *seen = (Seen){seen->frames + 1, GST_BUFFER_PTS(frame)};
  return GST_PAD_PROBE_OK;
}

static void watch(Rig *rig, const char *name, GstPadProbeCallback callback, gpointer data) {
  g_autoptr(GstElement) element = gst_bin_get_by_name(GST_BIN(rig->element), name);
  if (element)
    gst_pad_add_probe(element->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, callback, data, NULL);
}

#define PICK(random, ...)                                                                          \
  (const char *[]){__VA_ARGS__}[g_rand_int_range(                                                  \
      random, 0, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))]

static void set(Rig *rig, const char *name, const char *assignment) {
  g_autoptr(GstElement) element = gst_bin_get_by_name(GST_BIN(rig->element), name);
  g_auto(GStrv) parts = g_strsplit(assignment, "=", 2);
  gst_util_set_object_arg(G_OBJECT(element), parts[0], parts[1]);
}

/* A bin can lose a seek, or a change between PAUSED and PLAYING, that comes while it prerolls. */
static void settle(Rig *rig) {
  g_assert_cmpint(gst_element_get_state(rig->element, NULL, NULL, PATIENCE), ==,
                  GST_STATE_CHANGE_SUCCESS);
}

static void change_state(Rig *rig, GRand *random) {
  static const GstState states[] = {GST_STATE_READY, GST_STATE_PAUSED, GST_STATE_PLAYING,
                                    GST_STATE_PLAYING};
  GstState state = states[g_rand_int_range(random, 0, G_N_ELEMENTS(states))];
  if (state != GST_STATE_READY)
    settle(rig);
  gst_element_set_state(rig->element, state);
}

static void seek(Rig *rig, GRand *random) {
  settle(rig);
  GstClockTime start = g_rand_int_range(random, 0, 1000) * GST_SECOND;
  gst_element_seek(rig->element, g_rand_int_range(random, 0, 4) ? 1 : -1, GST_FORMAT_TIME,
                   GST_SEEK_FLAG_FLUSH, GST_SEEK_TYPE_SET, start, GST_SEEK_TYPE_SET,
                   start + 1000 * GST_SECOND);
}

static void act(Rig *rig, GRand *random, gboolean may_change_caps) {
  switch (g_rand_int_range(random, 0, 6)) {
  case 0:
    seek(rig, random);
    break;
  case 1:
    change_state(rig, random);
    break;
  case 2:
    if (may_change_caps)
      set(rig, "frames",
          PICK(random, "caps=video/x-raw,format=GRAY8,framerate=25/1,width=33,height=17",
               "caps=video/x-raw,format=NV12,framerate=25/1,width=64,height=48",
               "caps=video/x-raw,format=YUY2,framerate=25/1,width=20,height=10"));
    break;
  case 3:
    set(rig, "stats",
        paths_present() > 1 ? PICK(random, "backend=cpu", "backend=auto", "backend=cuda")
                            : PICK(random, "backend=cpu", "backend=auto"));
    break;
  default:
    set(rig, "stats",
        PICK(random, "roi=1,1,9,9", "roi=", "grid=3x2", "grid=", "exclude=2,2,3,3",
             "exclude=", "components=y", "components=", "bins=7", "region-histograms=true",
             "max-in-flight=1", "max-in-flight=8", "measure=sum", "measure=sum+norm+hist+error"));
  }
}

GST_START_TEST(random_changes_never_hang_or_misattribute_a_result) {
  gboolean has_references = __i__ % 2;
  g_autofree char *references =
      has_references ? g_strdup_printf(SOURCE " ! stats.ref", "references") : g_strdup("");
  g_autoptr(Rig) rig = rig_new_stopped(
      SOURCE " ! nppstats name=stats attach-meta=true post-messages=false ! fakesink %s", "frames",
      references);
  Seen seen = {0};
  watch(rig, "frames", paint, NULL);
  watch(rig, "references", paint, NULL);
  watch(rig, "stats", check_meta, &seen);
  g_autoptr(GRand) random = g_rand_new_with_seed(__i__);
  gst_element_set_state(rig->element, GST_STATE_PLAYING);
  for (int step = 0; step < STEPS; step++) {
    g_usleep(g_rand_int_range(random, 0, 3000));
    act(rig, random, !has_references);
  }
  settle(rig);
  gst_element_set_state(rig->element, GST_STATE_READY);
  for (GstMessage *error; (error = gst_bus_pop_filtered(rig->bus, GST_MESSAGE_ERROR));) {
    fail_if(g_str_equal(GST_MESSAGE_SRC_NAME(error), "stats"), "%s",
            gst_structure_to_string(gst_message_get_structure(error)));
    gst_message_unref(error);
  }
  fail_unless(seen.frames > 10);
}
GST_END_TEST

static void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, random_changes_never_hang_or_misattribute_a_result, 0, 6);
}

RIG_MAIN("chaos", add_tests)
