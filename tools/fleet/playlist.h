/* What a camera's HLS playlists say: how long its segments are, and whether there are new ones. */
#pragma once

#include <gst/gst.h>

/* A stream has a playlist for each quality and language, and they are fetched in turn. */
#define PLAYLIST_MEMORY 8

/* Starts as zeros. A playlist is known by the number of the segment after its last. */
typedef struct {
  GstClockTime segment_duration;
  guint fetched; /* in this connection */
  guint64 ends[PLAYLIST_MEMORY];
  guint64 played_ends[PLAYLIST_MEMORY];
} Playlists;

typedef enum {
  PLAYLIST_PLAYABLE,
  /* A connection begins with a playlist that an earlier one has played. Its last segments would
   * play again, and a dead camera would seem to be back. */
  PLAYLIST_PLAYED,
  /* Its numbers have started afresh. The demuxer would wait for them to reach the old ones. */
  PLAYLIST_RESTARTED,
} PlaylistVerdict;

PlaylistVerdict playlists_add(Playlists *playlists, const char *text);

void playlists_end_connection(Playlists *playlists, gboolean has_played);
