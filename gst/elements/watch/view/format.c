#include "gst/elements/watch/view/format.h"

#include <math.h>
#include <string.h>

#define NAME "gst-nppstats view "
#define HEADING NAME "1\n"
#define DIGEST_BYTES 32

/* Version 1 is the scene as it lies in memory. Another layout needs another version, and code that
 * still reads this one. */
G_STATIC_ASSERT(sizeof(WatchScene) == 72040 && G_BYTE_ORDER == G_LITTLE_ENDIAN);

typedef struct {
  char heading[sizeof HEADING - 1];
  guint8 scene[sizeof(WatchScene)];
  guint8 digest[DIGEST_BYTES]; /* SHA-256 of the rest */
} Stored;

static void find_digest(const Stored *stored, guint8 digest[DIGEST_BYTES]) {
  g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
  g_checksum_update(checksum, (const guint8 *)stored, offsetof(Stored, digest));
  g_checksum_get_digest(checksum, digest, &(gsize){DIGEST_BYTES});
}

GBytes *watch_format_encode(const WatchScene *scene) {
  Stored *stored = g_new(Stored, 1);
  memcpy(stored->heading, HEADING, sizeof stored->heading);
  memcpy(stored->scene, scene, sizeof *scene);
  find_digest(stored, stored->digest);
  return g_bytes_new_take(stored, sizeof *stored);
}

/* The scene's floats all come before its roles. */
static gboolean is_sound(const WatchScene *scene) {
  for (size_t offset = 0; offset < offsetof(WatchScene, roles); offset += sizeof(float)) {
    if (!isfinite(G_STRUCT_MEMBER(const float, scene, offset)))
      return FALSE;
  }
  for (int block = 0; block < WATCH_BLOCKS; block++) {
    if (scene->current[block] >= WATCH_LOOKS)
      return FALSE;
  }
  return TRUE;
}

static gboolean starts_with(GBytes *bytes, const char *text) {
  return g_bytes_get_size(bytes) >= strlen(text) &&
         memcmp(g_bytes_get_data(bytes, NULL), text, strlen(text)) == 0;
}

const char *watch_format_decode(GBytes *bytes, WatchScene *scene) {
  if (!starts_with(bytes, NAME))
    return "is damaged, or is no view";
  if (!starts_with(bytes, HEADING))
    return "is of a later version than this one reads";
  const Stored *stored = g_bytes_get_data(bytes, NULL);
  if (g_bytes_get_size(bytes) != sizeof *stored)
    return "is damaged";
  guint8 digest[DIGEST_BYTES];
  find_digest(stored, digest);
  memcpy(scene, stored->scene, sizeof *scene);
  return memcmp(digest, stored->digest, DIGEST_BYTES) == 0 && is_sound(scene) ? NULL : "is damaged";
}
