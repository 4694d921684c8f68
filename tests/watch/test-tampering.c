/* The learned view in a pipeline: other sizes and formats, its file, its signal and its meta. */
#include "tests/watch/film.h"

#include <glib/gstdio.h>
#include <gst/app/app.h>

#define WATCH "nppwatch name=watch cut-threshold=1 "
#define SINK " ! fakesink sync=false async=false"

static char *folder;

/* The same scene at any scale. A cover hides so many eighths of the width. */
static void show(Rig *rig, guint32 scene, int scale, int eighths, int seconds) {
  g_auto(Picture) small = picture_new(192, 108, 0);
  picture_draw_scene(&small, scene, 120, 70);
  g_auto(Picture) picture = picture_new(scale * small.width, scale * small.height, 0);
  for (int frame = 0; frame < seconds * FILM_RATE; frame++) {
    for (int i = 0; i < picture.width * picture.height; i++)
      picture.luma[i] =
          small.luma[i / picture.width / scale * small.width + i % picture.width / scale];
    picture_fill(&picture, 0, 0, picture.width * eighths / 8, picture.height, 200);
    picture_add_noise(&picture, rig->frames, 3);
    rig_show(rig, &picture, 1);
  }
}

static char *new_path(const char *name) {
  return g_build_filename(folder, name, NULL);
}

static void tampering_is_found_in_every_kind_of_format(gconstpointer backend) {
  static const char *const formats[] = {"I420", "P010_10LE", "UYVY",
                                        "xBGR", "GBR",       "I420,width=128,height=96"};
  for (guint i = 0; i < G_N_ELEMENTS(formats); i++) {
    g_autoptr(Rig) rig =
        rig_new("! videoconvert dither=none ! videoscale ! video/x-raw,format=%s ! " WATCH
                "backend=%s %s" SINK,
                formats[i], (const char *)backend, i % 2 ? "exclude=0,0,60,14" : "");
    show(rig, 1, 1, 0, 10);
    show(rig, 1, 1, 4, 3);
    show(rig, 1, 1, 0, 3);
    show(rig, 2, 1, 0, 3);
    rig_expect_story(rig, "+covered@10.0 -covered@13.0 +moved@16.0 -moved@19.0");
  }
}

static void the_view_and_its_event_outlast_another_size_and_stream(gconstpointer backend) {
  g_autoptr(Rig) rig = rig_new("! " WATCH "backend=%s" SINK, (const char *)backend);
  show(rig, 1, 2, 0, 10);
  show(rig, 1, 1, 0, 3);
  show(rig, 2, 3, 0, 3);
  show(rig, 2, 1, 0, 3);
  gst_element_send_event(rig->source, gst_event_new_stream_start("again"));
  show(rig, 2, 1, 0, 3);
  show(rig, 1, 2, 0, 4);
  rig_expect_story(rig, "+moved@13.0 -moved@22.0");
}

static void the_view_outlasts_a_restart_of_the_pipeline(gconstpointer backend) {
  g_autoptr(Rig) rig = rig_new("! " WATCH "backend=%s" SINK, (const char *)backend);
  show(rig, 1, 1, 0, 10);
  rig_expect_story(rig, "");
  gst_element_set_state(rig->pipeline, GST_STATE_NULL);
  gst_element_set_state(rig->pipeline, GST_STATE_PLAYING);
  show(rig, 2, 1, 0, 3);
  rig_expect_story(rig, "+moved@10.0 -moved@13.0");
}

static void accept_view_ends_the_event_as_relearned(gconstpointer backend) {
  g_autoptr(Rig) rig = rig_new("! " WATCH "backend=%s" SINK, (const char *)backend);
  show(rig, 1, 1, 0, 10);
  show(rig, 2, 1, 0, 4);
  g_autoptr(GstStructure) start = rig_next_event(rig);
  g_assert_cmpfloat(figure_of(start, "match"), <, 0.3);
  g_signal_emit_by_name(rig->watch, "accept-view");
  show(rig, 2, 1, 0, 15);
  g_autoptr(GstStructure) end = rig_next_event(rig);
  g_assert_cmpstr(gst_structure_get_string(end, "reason"), ==, "relearned");
  rig_expect_story(rig, "");
}

static void a_file_keeps_the_view_for_another_process(gconstpointer backend) {
  g_autofree char *path = new_path("kept.view");
  g_autoptr(Rig) first =
      rig_new("! " WATCH "backend=%s view-location=%s" SINK, (const char *)backend, path);
  show(first, 1, 2, 0, 10);
  rig_expect_story(first, "");
  GStatBuf status;
  g_assert_cmpint(g_stat(path, &status), ==, 0);
  g_assert_cmpint(status.st_mode & 077, ==, 0);

  static const char *const cases[][2] = {{"", "+moved@0.0 -moved@3.0"}, {"roi=0,0,100,100", ""}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Rig) later = rig_new("! " WATCH "view-location=%s %s" SINK, path, cases[i][0]);
    show(later, 2, 1, 0, 3);
    rig_expect_story(later, cases[i][1]);
    gst_element_set_state(later->pipeline, GST_STATE_NULL);
  }
  g_remove(path);
}

static GstBusSyncReply count_warnings(GstBus *bus, GstMessage *message, gpointer count) {
  *(int *)count += GST_MESSAGE_TYPE(message) == GST_MESSAGE_WARNING;
  return GST_BUS_PASS;
}

static void a_damaged_file_gets_one_warning_and_is_kept(gconstpointer backend) {
  static const char *const contents[][2] = {{"gst-nppstats view 1\ncut short", "bad.view.damaged"},
                                            {"gst-nppstats view 2\n", "bad.view.damaged-2"},
                                            {"", "bad.view.damaged-3"}};
  g_autofree char *path = new_path("bad.view");
  for (size_t i = 0; i <= G_N_ELEMENTS(contents); i++) {
    gboolean is_damaged = i < G_N_ELEMENTS(contents);
    if (is_damaged)
      g_file_set_contents(path, contents[i][0], -1, NULL);
    int warnings = 0;
    g_autoptr(Rig) rig =
        rig_new("! " WATCH "backend=%s view-location=%s" SINK, (const char *)backend, path);
    gst_bus_set_sync_handler(GST_ELEMENT_BUS(rig->pipeline), NULL, NULL, NULL);
    gst_bus_set_sync_handler(GST_ELEMENT_BUS(rig->pipeline), count_warnings, &warnings, NULL);
    show(rig, 1, 1, 0, 10);
    rig_finish(rig);
    g_assert_cmpint(warnings, ==, is_damaged);
  }
  for (size_t i = 0; i < G_N_ELEMENTS(contents); i++) {
    g_autofree char *aside = new_path(contents[i][1]);
    g_autofree char *kept = NULL;
    g_assert_true(g_file_get_contents(aside, &kept, NULL, NULL));
    g_assert_cmpstr(kept, ==, contents[i][0]);
    g_remove(aside);
  }
  g_assert_cmpint(g_remove(path), ==, 0);
}

static void a_location_that_cannot_hold_a_view_is_refused(gconstpointer backend) {
  g_autofree char *log = new_path("events");
  const char *const cases[][2] = {{"/dev/null", "not a file"},
                                  {folder, "not a file"},
                                  {"/no/such/folder/a.view", "No such file"},
                                  {log, "also the log"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GstElement) watch = gst_element_factory_make_full("nppwatch", "view-location",
                                                                cases[i][0], "location", log, NULL);
    g_autoptr(GstBus) bus = gst_bus_new();
    gst_element_set_bus(watch, bus);
    g_assert_cmpint(gst_element_set_state(watch, GST_STATE_PAUSED), ==, GST_STATE_CHANGE_FAILURE);
    g_autoptr(GstMessage) message = gst_bus_pop_filtered(bus, GST_MESSAGE_ERROR);
    g_autoptr(GError) error = NULL;
    gst_message_parse_error(message, &error, NULL);
    g_assert_nonnull(strstr(error->message, cases[i][1]));
    gst_element_set_state(watch, GST_STATE_NULL);
    gst_bus_set_flushing(bus, TRUE);
  }
}

static void a_version_1_log_is_appended_to_in_its_own_columns(gconstpointer backend) {
  static const char header[] =
      "event,state,region,timestamp,stream-time,running-time,frame,duration,level,highlight,shadow,"
      "contrast,sharpness,change,change-peak,level-change,scene-change,motion\n";
  g_autofree char *path = new_path("events.csv");
  g_file_set_contents(path, header, -1, NULL);
  g_autoptr(Rig) rig =
      rig_new("! " WATCH "backend=%s location=%s" SINK, (const char *)backend, path);
  show(rig, 1, 1, 0, 10);
  show(rig, 2, 1, 0, 3);
  rig_finish(rig);
  g_autofree char *text = NULL;
  g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
  g_assert_true(g_regex_match_simple(
      "^event,.*,motion\nmoved,start(,[^,\n]*){16}\nmoved,end(,[^,\n]*){16}\n$", text, 0, 0));
  g_remove(path);
}

static void the_meta_tells_what_is_excluded_and_lost(gconstpointer backend) {
  g_autoptr(Rig) rig = rig_new("! " WATCH "backend=%s attach-meta=true exclude=300,20,40,60 ! "
                               "appsink name=sink sync=false max-buffers=1 drop=true",
                               (const char *)backend);
  show(rig, 1, 2, 0, 10);
  show(rig, 1, 2, 4, 1);
  gst_app_src_end_of_stream(GST_APP_SRC(rig->source));
  g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(rig->pipeline), "sink");
  g_autoptr(GstSample) last = NULL;
  for (GstSample *sample; (sample = gst_app_sink_pull_sample(GST_APP_SINK(sink))); last = sample)
    g_clear_pointer(&last, gst_sample_unref);
  const GstStructure *result = result_of(last);
  g_assert_cmpfloat_with_epsilon(figure_of(result, "match"), 0.5, 0.15);

  gsize size = 0;
  const int *box =
      g_bytes_get_data(g_value_get_boxed(gst_structure_get_value(result, "excluded")), &size);
  g_assert_cmpmem(box, size, ((int[]){300, 20, 40, 60}), 4 * sizeof(int));
  box = g_bytes_get_data(g_value_get_boxed(gst_structure_get_value(result, "lost")), &size);
  int lost = 0;
  for (const int *end = box + size / sizeof(int); box < end; box += 4) {
    g_assert_cmpint(box[0] + box[2], <=, 192 + 24);
    lost += box[2] * box[3];
  }
  g_assert_cmpint(lost, >, 192 * 216 * 3 / 4);
}

#define ADD(name) film_add_test(#name, name, *backend)

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  gst_init(NULL, NULL);
  folder = g_dir_make_tmp("nppwatch-XXXXXX", NULL);
  for (const char *const *backend = film_backends(); *backend; backend++) {
    ADD(tampering_is_found_in_every_kind_of_format);
    ADD(the_view_and_its_event_outlast_another_size_and_stream);
    ADD(the_view_outlasts_a_restart_of_the_pipeline);
    ADD(accept_view_ends_the_event_as_relearned);
    ADD(a_file_keeps_the_view_for_another_process);
    ADD(a_damaged_file_gets_one_warning_and_is_kept);
    ADD(a_location_that_cannot_hold_a_view_is_refused);
    ADD(a_version_1_log_is_appended_to_in_its_own_columns);
    ADD(the_meta_tells_what_is_excluded_and_lost);
  }
  int status = g_test_run();
  g_rmdir(folder);
  return status;
}
