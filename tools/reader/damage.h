/* What is wrong with a file, as a list of places. Any thread may add to it. */
#pragma once

#include <gst/gst.h>

typedef struct Damage Damage;

Damage *damage_new(void);
void damage_free(Damage *damage);

/* The time of the latest frame. Damage is dated from it, and lies at it or a little later. */
void damage_set_time(Damage *damage, GstClockTime time);

/* Damage within a second of the last is the same place, and keeps the first cause. */
void damage_add(Damage *damage, const char *cause);
/* The file stops short. This takes the place of any damage that began in its last second. */
void damage_add_truncation(Damage *damage, const char *cause);

gboolean damage_is_found(Damage *damage);
/* Adds what `from` has, whose time has never been set, to `to` at its time. Leaves `from` empty. */
void damage_move(Damage *from, Damage *to);

/* In the words of a sentence about the file, such as "is damaged in 2 places: ...". NULL if there
 * is no damage. */
char *damage_describe(Damage *damage);
