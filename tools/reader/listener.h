/* FFmpeg tells of most damage only in its log. This routes each line to the demuxer or decoder that
 * it is about, and keeps the log off the terminal. */
#pragma once

#include <glib.h>

/* MPEG-TS has just read a packet whose number does not follow from the last. */
#define LISTENER_BREAK "Continuity check failed for pid "

typedef struct Listener Listener;

/* The `opaque` of an AVFormatContext or AVCodecContext. `hear` runs on FFmpeg's threads too. */
struct Listener {
  void (*hear)(Listener *listener, const char *complaint);
};

/* Before any call into FFmpeg. GST_DEBUG=nppstats-ffmpeg:5 shows the whole log. */
void listener_install(void);

/* Whether the complaint has one of the phrases in it, which end with NULL. */
gboolean listener_mentions(const char *complaint, const char *const *phrases);
