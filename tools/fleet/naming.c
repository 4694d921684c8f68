#include "tools/fleet/naming.h"

#include "tools/common/text.h"
#include "tools/fleet/config.h"

#define MAX_SHARDS 1024
/* Of a name within an id; and within a file's name, which has a limit of 255 bytes. */
#define LONGEST_ID 1000
#define LONGEST_STEM 64

static char *simplify(const char *name) {
  GString *plain = g_string_new(NULL);
  for (const char *each = name; *each && plain->len < LONGEST_ID; each = g_utf8_next_char(each))
    g_string_append_c(plain, g_ascii_isalnum(*each) || *each == '-' ? *each : '_');
  return g_string_free(plain, FALSE);
}

static guint64 digest(const char *name) {
  g_autofree char *digits = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1);
  digits[16] = '\0';
  return g_ascii_strtoull(digits, NULL, 16);
}

/* A name that needs no change is its own id. Of others that look alike, the first has the plain
 * one.
 */
void naming_identify(GPtrArray *cameras) {
  g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < cameras->len; i++)
    g_hash_table_add(taken, ((CameraConfig *)cameras->pdata[i])->name);
  for (guint i = 0; i < cameras->len; i++) {
    CameraConfig *camera = cameras->pdata[i];
    guint32 mark = digest(camera->name) >> 32;
    camera->id = simplify(camera->name);
    camera->stem = g_strdup_printf("%.*s-%08x", LONGEST_STEM, camera->id, mark);
    while (!g_str_equal(camera->id, camera->name) && g_hash_table_contains(taken, camera->id)) {
      g_autofree char *plain = camera->id;
      camera->id = g_strdup_printf("%s-%08x", plain, mark);
    }
    g_hash_table_add(taken, camera->id);
  }
}

gboolean shard_parse(const char *text, Shard *shard, GError **error) {
  g_auto(GStrv) parts = g_strsplit(text, "/", 2);
  guint64 index = 0, count = 0;
  if (g_strv_length(parts) < 2 ||
      !g_ascii_string_to_unsigned(g_strstrip(parts[1]), 10, 1, MAX_SHARDS, &count, NULL) ||
      !g_ascii_string_to_unsigned(g_strstrip(parts[0]), 10, 1, count, &index, NULL))
    return fail(error,
                "--shard: Expected I/N, where I is from 1 to N and N at most %d, such as 2/3",
                MAX_SHARDS);
  *shard = (Shard){index, count};
  return TRUE;
}

/* Shard n takes one in n of the cameras from those before it. Watchers of different releases must
 * agree, so the generator is spelled out: Knuth's MMIX. */
gboolean shard_has(Shard shard, const char *name) {
  guint64 random = digest(name);
  guint owner = 1;
  for (guint next = 2; next <= shard.count; next++) {
    random =
        random * G_GUINT64_CONSTANT(6364136223846793005) + G_GUINT64_CONSTANT(1442695040888963407);
    if ((random >> 32) * next >> 32 == 0)
      owner = next;
  }
  return owner == shard.index;
}
