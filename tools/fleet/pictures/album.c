#include "tools/fleet/pictures/album.h"

#include "gst/locking.h"
#include "gst/silence.h"
#include "tools/fleet/pictures/jpeg.h"

#define INTERVAL (10 * GST_SECOND)
#define SAVE_INTERVAL (600 * GST_SECOND)
/* A hand is on its way for a moment before it covers the lens. */
#define LEAD GST_SECOND
/* Pictures take turns on these, the later ones ever more seldom, so they reach back for hours. */
#define SHELVES 8

/* Times are of the monotonic clock. */
typedef struct {
  GBytes *jpeg;
  GstClockTime taken;
} Picture;

struct Album {
  const CameraConfig *camera;
  State *state;
  GstClockTime time_to_confirm;
  GstClockTime due, save_due;
  guint count;
  Picture shelves[SHELVES];
  Picture confirmed; /* no fault can turn out to have begun before it */

  GMutex lock;
  GBytes *latest;
  gint64 latest_taken;
};

Album *album_new(const CameraConfig *camera, State *state, GstClockTime time_to_confirm) {
  Album *album = g_new(Album, 1);
  *album = (Album){camera, state, time_to_confirm,
                   .confirmed = {state ? state_load_healthy(state, camera) : NULL}};
  g_mutex_init(&album->lock);
  return album;
}

static void replace(Picture *picture, Picture with) {
  g_autoptr(GBytes) old = picture->jpeg;
  *picture = (Picture){with.jpeg ? g_bytes_ref(with.jpeg) : NULL, with.taken};
}

void album_free(Album *album) {
  for (int i = 0; i < SHELVES; i++)
    replace(&album->shelves[i], (Picture){0});
  replace(&album->confirmed, (Picture){0});
  g_clear_pointer(&album->latest, g_bytes_unref);
  g_mutex_clear(&album->lock);
  g_free(album);
}

gboolean album_wants_frame(const Album *album) {
  return gst_npp_now() >= album->due;
}

void album_refresh(Album *album) {
  album->due = 0;
}

/* Moves on to the newest picture that is at least this old. */
static void confirm(Album *album, GstClockTime age) {
  GstClockTime now = gst_npp_now();
  for (const Picture *each = album->shelves; each < album->shelves + SHELVES; each++)
    if (each->jpeg && each->taken > album->confirmed.taken && now - each->taken >= age)
      replace(&album->confirmed, *each);
}

static void save_confirmed(Album *album) {
  if (!album->state || album->confirmed.taken == 0)
    return;
  state_save_healthy(album->state, album->camera, album->confirmed.jpeg);
  album->save_due = gst_npp_now() + SAVE_INTERVAL;
}

void album_add(Album *album, GstBuffer *frame, const GstCaps *caps, gboolean is_healthy) {
  GstClockTime now = gst_npp_now();
  /* Cameras that start together drift apart. */
  album->due = now + (GstClockTime)(g_random_double_range(0.8, 1) * INTERVAL);
  GBytes *jpeg = jpeg_from_frame(frame, caps);
  if (!jpeg)
    return;
  if (is_healthy) {
    confirm(album, album->time_to_confirm);
    if (now >= album->save_due)
      save_confirmed(album);
    int zeros = g_bit_nth_lsf(album->count++ | 1u << 2 * (SHELVES - 2), -1);
    replace(&album->shelves[zeros ? 1 + zeros / 2 : 0], (Picture){jpeg, now});
  }
  GST_NPP_HOLD(&album->lock);
  g_autoptr(GBytes) old = album->latest;
  album->latest = jpeg;
  album->latest_taken = g_get_real_time();
}

static void attach(Album *album, GstStructure *event, GBytes *jpeg, gboolean is_healthy) {
  if (!jpeg)
    return;
  gst_structure_set(event, is_healthy ? ALBUM_HEALTHY : ALBUM_PICTURE, G_TYPE_BYTES, jpeg, NULL);
  const char *what = is_healthy ? "healthy" : gst_structure_get_string(event, "event");
  g_autofree char *path =
      album->state ? state_save_picture(album->state, album->camera, g_get_real_time(), what, jpeg)
                   : NULL;
  if (path)
    gst_structure_set(event, is_healthy ? "healthy-picture" : "picture", G_TYPE_STRING, path, NULL);
}

void album_illustrate(Album *album, GstStructure *event, GstClockTime age) {
  GstClockTime known = album->confirmed.taken;
  confirm(album, age + LEAD);
  if (album->confirmed.taken != known)
    save_confirmed(album);
  for (int i = 0; i < SHELVES; i++)
    replace(&album->shelves[i], (Picture){0});
  attach(album, event, album->latest, FALSE);
  attach(album, event, album->confirmed.jpeg, TRUE);
}

GBytes *album_get_latest(Album *album, gint64 *taken) {
  GST_NPP_HOLD(&album->lock);
  *taken = album->latest_taken;
  return album->latest ? g_bytes_ref(album->latest) : NULL;
}
