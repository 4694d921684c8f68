#include "tools/fleet/playlist.h"

#include <string.h>

/* However long a playlist says its segments are, a stall is noticed in the end. */
#define MAX_SEGMENT_SECONDS 120

static void read_tag(const char *line, const char *tag, guint64 *number) {
  if (g_str_has_prefix(line, tag))
    *number = g_ascii_strtoull(line + strlen(tag), NULL, 10);
}

gboolean playlists_add(Playlists *playlists, const char *text) {
  guint64 first = 0, count = 0, seconds = 0;
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  for (char **line = lines; *line; line++) {
    read_tag(*line, "#EXT-X-MEDIA-SEQUENCE:", &first);
    read_tag(*line, "#EXT-X-TARGETDURATION:", &seconds);
    count += g_str_has_prefix(*line, "#EXTINF:");
  }
  if (count == 0)
    return TRUE;
  for (int i = 0; playlists->fetched == 0 && i < PLAYLIST_MEMORY; i++)
    if (playlists->played_ends[i] == first + count)
      return FALSE;
  playlists->ends[playlists->fetched++ % PLAYLIST_MEMORY] = first + count;
  playlists->segment_duration = CLAMP(seconds, 1, MAX_SEGMENT_SECONDS) * GST_SECOND;
  return TRUE;
}

void playlists_end_connection(Playlists *playlists, gboolean has_played) {
  if (has_played)
    memcpy(playlists->played_ends, playlists->ends, sizeof playlists->ends);
  memset(playlists->ends, 0, sizeof playlists->ends);
  playlists->fetched = 0;
}
