/* What a fixed camera sees, drawn from a seed. Values are code values of full-range 8-bit luma. */
#pragma once

#include <glib.h>

#define WALKER_WIDTH 16
#define WALKER_HEIGHT 48

typedef struct {
  int width, height;
  guint8 *view; /* the empty scene, from about 50 to 170 */
  gint8 *grain; /* noise with a deviation of 32, and more of it than a frame has */
  GRand *random;
} Scene;

Scene scene_new(int width, int height, guint32 seed);
void scene_clear(Scene *scene);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scene, scene_clear)

/* One picture of a scene, without padding. */
typedef struct {
  int width, height;
  guint8 *luma;
} Shot;

/* The view times `gain`, with fresh noise of this deviation. The caller frees `luma`. */
Shot scene_shoot(Scene *scene, double gain, double noise);

/* These are clipped to the picture. */
void shot_brighten(Shot shot, int x, int y, int width, int height, int amount);
/* A head, a body, and legs that swing as x grows. */
void shot_draw_walker(Shot shot, double x, int y, int contrast);
/* White digits of seven segments on black. */
void shot_draw_digits(Shot shot, int x, int y, int height, const char *digits);
/* As a key frame at a low bit rate: each block of 16 by 16 is off by a seeded error of its own. */
void shot_quantise(Shot shot, guint32 seed, int most);
