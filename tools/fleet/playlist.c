#include "tools/fleet/playlist.h"

#include <string.h>

/* However long a playlist says its segments are, a stall is noticed in the end. */
#define MAX_SEGMENT_SECONDS 120

static void read_tag(const char *line, const char *tag, guint64 *number) {
  if (g_str_has_prefix(line, tag))
    *number = g_ascii_strtoull(line + strlen(tag), NULL, 10);
}

/* By a whole playlist, since a cache may serve one that is a segment old. Each of a stream's
 * playlists has numbers of its own, and the first few fetches bring them all. */
static gboolean has_gone_back(const Playlists *playlists, guint64 end, guint64 count) {
  for (guint i = 0; i < MIN(playlists->fetched, PLAYLIST_MEMORY); i++)
    if (end + count > playlists->ends[i])
      return FALSE;
  return playlists->fetched >= PLAYLIST_MEMORY / 2;
}

PlaylistVerdict playlists_add(Playlists *playlists, const char *text) {
  guint64 first = 0, count = 0, seconds = 0;
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  for (char **line = lines; *line; line++) {
    read_tag(*line, "#EXT-X-MEDIA-SEQUENCE:", &first);
    read_tag(*line, "#EXT-X-TARGETDURATION:", &seconds);
    count += g_str_has_prefix(*line, "#EXTINF:");
  }
  if (count == 0)
    return PLAYLIST_PLAYABLE;
  for (int i = 0; playlists->fetched == 0 && i < PLAYLIST_MEMORY; i++)
    if (playlists->played_ends[i] == first + count)
      return PLAYLIST_PLAYED;
  if (has_gone_back(playlists, first + count, count))
    return PLAYLIST_RESTARTED;
  playlists->ends[playlists->fetched++ % PLAYLIST_MEMORY] = first + count;
  playlists->segment_duration = CLAMP(seconds, 1, MAX_SEGMENT_SECONDS) * GST_SECOND;
  return PLAYLIST_PLAYABLE;
}

void playlists_end_connection(Playlists *playlists, gboolean has_played) {
  if (has_played)
    memcpy(playlists->played_ends, playlists->ends, sizeof playlists->ends);
  memset(playlists->ends, 0, sizeof playlists->ends);
  playlists->fetched = 0;
}
