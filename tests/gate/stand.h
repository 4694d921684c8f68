/* An nppgate that is shown a scene, a frame at a time. */
#pragma once

#include "tests/elements/rig.h"
#include "tests/gate/scene.h"

typedef struct {
  Rig *rig;
  Scene scene;
  int rate;       /* frames a second */
  int index;      /* of the next frame */
  GstBuffer *out; /* what came out for the latest frame, or NULL */
} Stand;

/* GRAY8 at a width that is a multiple of 4. `properties` are as gst-launch takes them. */
Stand stand_new(int path, const char *properties, int width, int height, int rate, guint32 seed);
void stand_clear(Stand *stand);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stand, stand_clear)

/* The next frame's time in seconds. */
double stand_now(const Stand *stand);
/* With slight noise. */
Shot stand_shoot(Stand *stand);
/* Takes the shot, and gives it the next frame's times. */
GstBuffer *stand_wrap(Stand *stand, Shot shot);

/* These take what they are given, and return whether it came out before the push returned. */
gboolean stand_push(Stand *stand, GstBuffer *frame);
gboolean stand_show(Stand *stand, Shot shot);
/* The empty scene, or a bright walker in it. */
gboolean stand_show_nobody(Stand *stand);
gboolean stand_show_walker(Stand *stand, double x, int y);

/* The region-of-interest metas of the frame that came out; none if none did. */
guint stand_count_areas(const Stand *stand);
/* The share of a walker's rectangle that they cover. */
double stand_cover(const Stand *stand, double x, int y);
/* The pixels of them all. */
int stand_measure_areas(const Stand *stand);
