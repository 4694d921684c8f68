#include "tests/gate/stand.h"

Stand stand_new(int path, const char *properties, int width, int height, int rate, guint32 seed) {
  Stand stand = {rig_new(path, "nppgate %s", properties), scene_new(width, height, seed), rate};
  feed_set_format(&stand.rig->frames, "GRAY8", width, height);
  return stand;
}

void stand_clear(Stand *stand) {
  gst_clear_buffer(&stand->out);
  rig_free(stand->rig);
  scene_clear(&stand->scene);
}

double stand_now(const Stand *stand) {
  return (double)stand->index / stand->rate;
}

Shot stand_shoot(Stand *stand) {
  return scene_shoot(&stand->scene, 1, 2);
}

GstBuffer *stand_wrap(Stand *stand, Shot shot) {
  GstBuffer *frame = gst_buffer_new_wrapped(shot.luma, (gsize)shot.width * shot.height);
  GST_BUFFER_PTS(frame) = stand->index * GST_SECOND / stand->rate;
  stand->index++;
  GST_BUFFER_DURATION(frame) = stand->index * GST_SECOND / stand->rate - GST_BUFFER_PTS(frame);
  return frame;
}

gboolean stand_push(Stand *stand, GstBuffer *frame) {
  Feed *feed = &stand->rig->frames;
  GstClockTime timestamp = GST_BUFFER_PTS(frame);
  gst_clear_buffer(&stand->out);
  fail_unless_equals_int(feed_push_as_is(feed, path_place(feed->path, frame, &feed->info)),
                         GST_FLOW_OK);
  stand->out = gst_harness_try_pull(feed->harness);
  fail_if(stand->out && GST_BUFFER_PTS(stand->out) != timestamp, "An earlier frame came out");
  return stand->out != NULL;
}

gboolean stand_show(Stand *stand, Shot shot) {
  return stand_push(stand, stand_wrap(stand, shot));
}

gboolean stand_show_nobody(Stand *stand) {
  return stand_show(stand, stand_shoot(stand));
}

gboolean stand_show_walker(Stand *stand, double x, int y) {
  Shot shot = stand_shoot(stand);
  shot_draw_walker(shot, x, y, 90);
  return stand_show(stand, shot);
}

static const GstVideoRegionOfInterestMeta *next_area(const Stand *stand, gpointer *state) {
  return stand->out ? (GstVideoRegionOfInterestMeta *)gst_buffer_iterate_meta_filtered(
                          stand->out, state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
                    : NULL;
}

guint stand_count_areas(const Stand *stand) {
  guint count = 0;
  for (gpointer state = NULL; next_area(stand, &state);)
    count++;
  return count;
}

static int overlap(int first, int length, guint other_first, guint other_length) {
  int end = MIN(first + length, (int)(other_first + other_length));
  return MAX(end - MAX(first, (int)other_first), 0);
}

double stand_cover(const Stand *stand, double x, int y) {
  int pixels = 0;
  gpointer state = NULL;
  for (const GstVideoRegionOfInterestMeta *area; (area = next_area(stand, &state));)
    pixels += overlap((int)x, WALKER_WIDTH, area->x, area->w) *
              overlap(y, WALKER_HEIGHT, area->y, area->h);
  return (double)pixels / (WALKER_WIDTH * WALKER_HEIGHT);
}

int stand_measure_areas(const Stand *stand) {
  guint pixels = 0;
  gpointer state = NULL;
  for (const GstVideoRegionOfInterestMeta *area; (area = next_area(stand, &state));)
    pixels += area->w * area->h;
  return (int)pixels;
}
