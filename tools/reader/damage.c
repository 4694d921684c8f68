#include "tools/reader/damage.h"

#include "gst/locking.h"
#include "tools/common/text.h"

#define SAME_PLACE GST_SECOND
#define LISTED_PLACES 3

typedef struct {
  GstClockTime time;
  char *cause;
} Place;

struct Damage {
  GMutex lock;
  GstClockTime now, latest;
  guint64 n_places;
  Place first[LISTED_PLACES];
  char *truncation;
};

Damage *damage_new(void) {
  Damage *damage = g_new0(Damage, 1);
  g_mutex_init(&damage->lock);
  return damage;
}

void damage_free(Damage *damage) {
  for (size_t i = 0; i < LISTED_PLACES; i++)
    g_free(damage->first[i].cause);
  g_free(damage->truncation);
  g_mutex_clear(&damage->lock);
  g_free(damage);
}

void damage_set_time(Damage *damage, GstClockTime time) {
  GST_NPP_HOLD(&damage->lock);
  damage->now = time;
}

void damage_add(Damage *damage, const char *cause) {
  GST_NPP_HOLD(&damage->lock);
  /* The frame that a truncation cuts in two fails to decode, which is no further damage. */
  if (damage->truncation)
    return;
  if (damage->n_places == 0 || damage->now > damage->latest + SAME_PLACE) {
    if (damage->n_places < LISTED_PLACES)
      damage->first[damage->n_places] = (Place){damage->now, g_strstrip(g_strdup(cause))};
    damage->n_places++;
  }
  damage->latest = damage->now;
}

void damage_add_truncation(Damage *damage, const char *cause) {
  GST_NPP_HOLD(&damage->lock);
  if (damage->truncation)
    return;
  damage->truncation = g_strdup(cause);
  guint64 last = damage->n_places - 1;
  if (last < LISTED_PLACES && damage->now <= damage->first[last].time + SAME_PLACE)
    g_clear_pointer(&damage->first[--damage->n_places].cause, g_free);
}

gboolean damage_is_found(Damage *damage) {
  GST_NPP_HOLD(&damage->lock);
  return damage->n_places > 0 || damage->truncation;
}

void damage_move(Damage *from, Damage *to) {
  GST_NPP_HOLD(&from->lock);
  g_autofree char *cause = g_steal_pointer(&from->first[0].cause);
  g_autofree char *truncation = g_steal_pointer(&from->truncation);
  from->n_places = 0;
  if (cause)
    damage_add(to, cause);
  if (truncation)
    damage_add_truncation(to, truncation);
}

char *damage_describe(Damage *damage) {
  GST_NPP_HOLD(&damage->lock);
  if (damage->n_places == 0 && !damage->truncation)
    return NULL;
  GString *text = g_string_new(NULL);
  if (damage->n_places > 0)
    g_string_printf(text, "is damaged in %" G_GUINT64_FORMAT " place%s:", damage->n_places,
                    damage->n_places > 1 ? "s" : "");
  for (size_t i = 0; i < MIN(damage->n_places, LISTED_PLACES); i++)
    g_string_append_printf(text, "%s after %s (%s)", i ? "," : "",
                           text_from_time(damage->first[i].time).text, damage->first[i].cause);
  if (damage->n_places > LISTED_PLACES)
    g_string_append(text, " and later");
  if (damage->truncation)
    g_string_append_printf(text, "%sis truncated: %s", text->len ? ", and " : "",
                           damage->truncation);
  return g_string_free(text, FALSE);
}
