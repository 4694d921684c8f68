/* A file that stands in for a camera: its frames, at the pace of their times. */
#pragma once

#include <gst/gst.h>

typedef struct Playback Playback;

/* Feeds `target`, a sink pad in `pipeline`. */
Playback *playback_open(const char *uri, gboolean use_nvdec, GstElement *pipeline, GstPad *target,
                        GError **error);
/* After its pipeline has stopped. */
void playback_free(Playback *playback);

/* Plays for this long in the calling thread, or until the stream ends or an element fails, which
 * the bus then tells. */
gboolean playback_play(Playback *playback, GstClockTime duration, GError **error);

const char *playback_get_decoder(const Playback *playback);
/* At the end of the stream: fails if the file is damaged. */
gboolean playback_check_whole(Playback *playback, GError **error);
