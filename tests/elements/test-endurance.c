/* Many pipelines, many restarts, many frames, and changes at random moments. */
#include "tests/elements/rig.h"

#include <malloc.h>

#define WHITE                                                                                      \
  "videotestsrc pattern=white num-buffers=%d ! video/x-raw,format=NV12,width=%d,height=%d"

static const char *const backends[] = {"cpu", "cuda"};

typedef struct {
  gint64 heap, device, threads, descriptors;
} Usage;

static int count_entries(const char *path) {
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
  int count = 0;
  while (g_dir_read_name(folder))
    count++;
  return count;
}

static Usage usage(void) {
  struct mallinfo2 heap = mallinfo2();
  return (Usage){(gint64)(heap.uordblks + heap.hblkhd), gpu_used_bytes(),
                 count_entries("/proc/self/task"), count_entries("/proc/self/fd")};
}

/* The allowances are for GLib's caches and idle threads, and the driver's granularity. */
static void assert_flat(Usage before) {
  Usage after = usage();
  fail_unless(after.heap - before.heap < 256 << 10, "%" G_GINT64_FORMAT, after.heap - before.heap);
  fail_unless(after.device - before.device < 8 << 20);
  fail_unless(after.threads - before.threads <= 4);
  fail_unless_equals_int(after.descriptors, before.descriptors);
}

GST_START_TEST(sixty_four_pipelines_at_once_are_exact) {
  Rig *rigs[64];
  for (int i = 0; i < 64; i++) {
    rigs[i] = rig_new_stopped(WHITE " ! nppstats backend=%s post-messages=false ! fakesink", 30,
                              64 + i, 48, backends[__i__]);
    gst_element_set_state(rigs[i]->element, GST_STATE_PAUSED);
  }
  for (int i = 0; i < 64; i++)
    gst_element_set_state(rigs[i]->element, GST_STATE_PLAYING);
  for (int i = 0; i < 64; i++) {
    assert_fields(rig_result(rigs[i]), "frames=30, y-sum=%d, y-median=235, u-mean=128, mse=0",
                  30 * (64 + i) * 48 * 235);
    rig_free(rigs[i]);
  }
}
GST_END_TEST

GST_START_TEST(a_thousand_restarts_leave_everything_flat) {
  g_autoptr(Rig) rig = rig_new_stopped(WHITE " ! nppstats backend=%s grid=2x2 exclude=0,0,1,1 "
                                             "attach-meta=true location=/dev/null ! fakesink",
                                       4, 32, 24, backends[__i__]);
  Usage before = {0};
  for (int cycle = -50; cycle < 1000; cycle++) {
    if (cycle == 0)
      before = usage();
    gst_element_set_state(rig->element, GST_STATE_PLAYING);
    assert_fields(cycle % 2 ? rig_next_summary(rig) : rig_result(rig), "y-mean=235");
    gst_element_set_state(rig->element, GST_STATE_NULL);
    g_ptr_array_set_size(rig->results, 0);
  }
  assert_flat(before);
}
GST_END_TEST

static GstBusSyncReply drop_all_but_summaries(GstBus *bus, GstMessage *message, gpointer unused) {
  if (!gst_message_has_name(message, "npperror"))
    return GST_BUS_PASS;
  gst_message_unref(message);
  return GST_BUS_DROP;
}

GST_START_TEST(a_million_frames_leave_everything_flat) {
  int path = __i__ ? MIN(PATH_CUDA_IN_FLIGHT, paths_present() - 1) : PATH_CPU;
  g_autoptr(Rig) rig = rig_new(path, "npperror attach-meta=true");
  gst_bus_set_sync_handler(rig->bus, drop_all_but_summaries, NULL, NULL);
  gst_harness_set_drop_buffers(rig->frames.harness, TRUE);
  feed_set_format(&rig->frames, "GRAY8", 4, 4);
  g_autoptr(GstBuffer) dark =
      path_place(&paths[path], feed_flat_frame(&rig->frames, 1), &rig->frames.info);
  g_autoptr(GstBuffer) light =
      path_place(&paths[path], feed_flat_frame(&rig->frames, 4), &rig->frames.info);
  Usage before = {0};
  for (int n = 0; n < 1000000; n++) {
    if (n == 10000)
      before = usage();
    feed_push_as_is(&rig->frames, gst_buffer_ref(n % 2 ? light : dark));
  }
  assert_flat(before);
  assert_fields(rig_summary(rig), "frames=1000000, y-diff-l1=%d", 999999 * 16 * 3);
}
GST_END_TEST

static void add_tests(TCase *tests) {
  int n_backends = MIN(paths_present(), 2);
  tcase_add_loop_test(tests, sixty_four_pipelines_at_once_are_exact, 0, n_backends);
  tcase_add_loop_test(tests, a_thousand_restarts_leave_everything_flat, 0, n_backends);
  tcase_add_loop_test(tests, a_million_frames_leave_everything_flat, 0, n_backends);
}

RIG_MAIN("endurance", add_tests)
