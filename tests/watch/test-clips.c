/* nppwatch on real recordings: every file in NPPSTATS_TEST_CLIPS that ends in .mp4, each a healthy
 * fixed camera. */
#include "tests/watch/film.h"

#include <gst/app/app.h>
#include <gst/video/video.h>

#define WIDTH 768
#define HEIGHT 432
#define WATCH "nppwatch name=watch ! fakesink sync=false"

static GPtrArray *clips;

/* Shows every frame of a clip to `take`, at its own size and rate unless `caps` says otherwise. */
static void decode(const char *path, const char *caps, void (*take)(GstSample *, gpointer),
                   gpointer data) {
  g_autofree char *description =
      g_strdup_printf("filesrc name=file ! decodebin ! videoconvert ! videoscale ! videorate ! "
                      "video/x-raw,format=I420%s ! appsink name=sink sync=false max-buffers=2",
                      caps);
  g_autoptr(GstElement) pipeline = gst_parse_launch(description, NULL);
  g_autoptr(GstElement) file = gst_bin_get_by_name(GST_BIN(pipeline), "file");
  g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
  g_object_set(file, "location", path, NULL);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  for (GstSample *sample; (sample = gst_app_sink_pull_sample(GST_APP_SINK(sink)));) {
    take(sample, data);
    gst_sample_unref(sample);
  }
  gst_element_set_state(pipeline, GST_STATE_NULL);
}

static void keep_luma(GstSample *sample, gpointer data) {
  GPtrArray *frames = data;
  if (frames->len == FAULTY_FILM_FRAMES)
    return;
  guint8 *luma = g_malloc(WIDTH * HEIGHT);
  gst_buffer_extract(gst_sample_get_buffer(sample), 0, luma, WIDTH * HEIGHT);
  g_ptr_array_add(frames, luma);
}

static GPtrArray *load(const char *path) {
  GPtrArray *frames = g_ptr_array_new_with_free_func(g_free);
  decode(path, ",width=768,height=432,framerate=10/1", keep_luma, frames);
  g_assert_cmpuint(frames->len, >=, FAULTY_FILM_FRAMES / 2);
  return frames;
}

/* A short clip runs backwards from its end. */
static void replay(Picture *picture, int frame, gpointer data) {
  GPtrArray *frames = data;
  int index = frame < (int)frames->len ? frame : 2 * (int)frames->len - 1 - frame;
  memcpy(picture->luma, frames->pdata[index], WIDTH * HEIGHT);
}

static void forward(GstSample *sample, gpointer rig) {
  gst_app_src_push_sample(GST_APP_SRC(((Rig *)rig)->source), sample);
}

static void a_healthy_clip_raises_nothing(gconstpointer path) {
  g_autoptr(Rig) rig = rig_new("! nppwatch name=watch ! nppwatch interval=500000000 ! "
                               "videoconvert ! video/x-raw,format=BGRx ! nppwatch ! "
                               "fakesink sync=false");
  decode(path, "", forward, rig);
  rig_expect_story(rig, "");
}

static void every_fault_is_found(gconstpointer path) {
  static const char *const ways[] = {
      "! " WATCH,
      "! x264enc speed-preset=veryfast pass=qual quantizer=26 bitrate=20000 key-int-max=10 "
      "threads=1 ! decodebin ! " WATCH,
      "! videoconvert dither=none ! video/x-raw,format=I420_10LE ! " WATCH,
      "! videoconvert ! video/x-raw,format=RGB ! " WATCH,
  };
  g_autoptr(GPtrArray) frames = load(path);
  for (guint i = 0; i < G_N_ELEMENTS(ways); i++) {
    g_autoptr(Rig) rig = rig_new("%s", ways[i]);
    rig_check_faults(rig, WIDTH, HEIGHT, replay, frames, FALSE);
  }
  g_autoptr(Rig) rig = rig_new("! nppwatch name=watch exclude=0,0,96,16 ! fakesink sync=false");
  rig_check_faults(rig, WIDTH, HEIGHT, replay, frames, TRUE);
}

/* In limited range, a third of the way to white. */
static void flash(Picture *picture) {
  for (int i = 0; i < WIDTH * HEIGHT; i++)
    picture->luma[i] = MIN(picture->luma[i] + 73, 255);
}

/* Every shot has a flash in its middle. */
static void check_splice(GPtrArray *films, Bars bars) {
  g_autoptr(Rig) rig = rig_new("! " WATCH);
  g_auto(Picture) picture = picture_new(WIDTH, HEIGHT, 0);
  g_autoptr(GString) expected = g_string_new("");
  const int shot = 25;
  for (int frame = 0; frame < 16 * shot; frame++) {
    replay(&picture, frame, films->pdata[frame / shot % films->len]);
    if (frame % shot == shot / 2)
      flash(&picture);
    picture_put_in_bars(&picture, bars, frame);
    rig_show(rig, &picture, 1);
    if (frame > 0 && frame % shot == 0)
      g_string_append_printf(expected, " +cut@%.1f", (double)frame / FILM_RATE);
  }
  rig_expect_story(rig, expected->str + 1);
}

static void a_splice_has_a_cut_at_each_joint(void) {
  g_autoptr(GPtrArray) films = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  for (guint i = 0; i < clips->len; i++)
    g_ptr_array_add(films, load(clips->pdata[i]));
  static const Bars bars[] = {
      {WIDTH, HEIGHT}, {WIDTH, 137, 16}, {243, HEIGHT, 24, 4}, {400, 225, 16}};
  for (size_t i = 0; i < G_N_ELEMENTS(bars); i++)
    check_splice(films, bars[i]);
}

static void skip(void) {
  g_test_skip("NPPSTATS_TEST_CLIPS names no folder of clips");
}

static void add_for_clip(const char *behaviour, const char *path, GTestDataFunc test) {
  g_autofree char *name = g_path_get_basename(path);
  g_autofree char *test_path = g_strdup_printf("/clips/%s/%s", behaviour, name);
  g_test_add_data_func(test_path, path, test);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  gst_init(NULL, NULL);
  const char *folder = g_getenv("NPPSTATS_TEST_CLIPS");
  g_autoptr(GDir) listing = folder ? g_dir_open(folder, 0, NULL) : NULL;
  clips = g_ptr_array_new_with_free_func(g_free);
  for (const char *name; listing && (name = g_dir_read_name(listing));) {
    if (!g_str_has_suffix(name, ".mp4"))
      continue;
    char *path = g_build_filename(folder, name, NULL);
    g_ptr_array_add(clips, path);
    add_for_clip("a_healthy_clip_raises_nothing", path, a_healthy_clip_raises_nothing);
    add_for_clip("every_fault_is_found", path, every_fault_is_found);
  }
  g_test_add_func("/clips/a_splice_has_a_cut_at_each_joint",
                  clips->len > 1 ? a_splice_has_a_cut_at_each_joint : skip);
  return g_test_run();
}
