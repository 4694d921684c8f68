#include "tools/fleet/playback.h"

#include "tools/common/text.h"
#include "tools/reader/feed.h"
#include "tools/reader/reader.h"

struct Playback {
  GstElement *pipeline;
  Reader *reader;
  Feed feed;
  GstClockTime end; /* of the latest frame */
};

Playback *playback_open(const char *uri, gboolean use_nvdec, GstElement *pipeline, GstPad *target,
                        GError **error) {
  Reader *reader = reader_open(uri, use_nvdec, error);
  if (!reader)
    return NULL;
  Playback *playback = g_new(Playback, 1);
  *playback = (Playback){pipeline, reader};
  feed_link(&playback->feed, gst_object_ref(target), reader_get_film(reader)->rate);
  return playback;
}

void playback_free(Playback *playback) {
  reader_free(playback->reader);
  feed_clear(&playback->feed);
  g_free(playback);
}

/* The pipeline's clock starts with the first frame. */
static GstClockTime now(const Playback *playback) {
  GstClockTime time = gst_element_get_current_running_time(playback->pipeline);
  return GST_CLOCK_TIME_IS_VALID(time) ? time : 0;
}

gboolean playback_play(Playback *playback, GstClockTime duration, GError **error) {
  for (GstClockTime deadline = now(playback) + duration; now(playback) < deadline;) {
    const Frame *next = reader_peek(playback->reader);
    GstClockTime due = next ? next->time : playback->end;
    g_usleep(MAX(GST_CLOCK_DIFF(now(playback), MIN(due, deadline)), 0) / GST_USECOND);
    if (due > deadline)
      break;
    g_autoptr(Frame) frame = reader_read(playback->reader, error);
    if (!frame) {
      feed_end(&playback->feed);
      return !*error;
    }
    playback->end = frame->time + frame->duration;
    GstFlowReturn flow = feed_push(&playback->feed, frame, 0);
    if (flow != GST_FLOW_OK)
      return flow == GST_FLOW_ERROR || feed_explain(flow, frame, error);
  }
  return TRUE;
}

const char *playback_get_decoder(const Playback *playback) {
  return reader_get_film(playback->reader)->decoder;
}

gboolean playback_check_whole(Playback *playback, GError **error) {
  g_autofree char *damage = reader_describe_damage(playback->reader);
  return !damage || fail(error, "It %s", damage);
}
