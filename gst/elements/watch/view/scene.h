/* What has been learned of a camera's view. It has no pointers, so it is stored as it is. */
#pragma once

#include "gst/elements/watch/view/look.h"

/* Each block remembers this many looks: the first that it had, which it never forgets, and later
 * ones, such as by night or with a car in it. */
#define WATCH_LOOKS 3

typedef enum {
  WATCH_ROLE_NONE,
  WATCH_ROLE_PLAIN,    /* nothing in it stayed put */
  WATCH_ROLE_LANDMARK, /* its shape can be recognised */
} WatchRole;

typedef struct {
  WatchPlace place;
  /* The figures of these names, as they usually are. */
  float sharpness, contrast, level;
  float least_fineness; /* a shape with less fine detail for its power is out of focus */
  float seconds_seen, seconds_lost; /* in all, and since it was last seen */
  WatchLook looks[WATCH_LOOKS];     /* with noise taken out of their blocks */
  float light[WATCH_BLOCKS];        /* each block's level of late, but for what came over it */
  float probation[WATCH_LOOKS][WATCH_BLOCKS]; /* seconds that it must be seen to be missed */
  guint8 roles[WATCH_LOOKS][WATCH_BLOCKS];
  guint8 current[WATCH_BLOCKS]; /* the look that each block had last */
} WatchScene;
