#include "tests/gate/scene.h"

#include <math.h>

#define SPARE_GRAIN 65536
#define BLOCK 16

static void brighten_at_random(Shot shot, GRand *random) {
  int x = g_rand_int_range(random, -100, shot.width);
  int y = g_rand_int_range(random, -100, shot.height);
  int width = g_rand_int_range(random, 20, 200);
  int height = g_rand_int_range(random, 20, 200);
  shot_brighten(shot, x, y, width, height, g_rand_int_range(random, -20, 21));
}

Scene scene_new(int width, int height, guint32 seed) {
  gsize size = (gsize)width * height;
  Scene scene = {width, height, g_malloc(size), g_malloc0(size + SPARE_GRAIN),
                 g_rand_new_with_seed(seed)};
  guint32 bits = seed | 1;
  for (gsize i = 0; i < size + SPARE_GRAIN; i++) {
    bits ^= bits << 13;
    bits ^= bits >> 17;
    bits ^= bits << 5;
    int sum = (int)((bits & 63) + (bits >> 8 & 63) + (bits >> 16 & 63));
    scene.grain[i] = (gint8)(sum - 95);
  }
  for (int y = 0; y < height; y++) {
    for (int x = 0; x < width; x++) {
      gsize i = (gsize)y * width + x;
      scene.view[i] =
          (guint8)(80 + 30 * x / width + 30 * y / height + scene.grain[i + SPARE_GRAIN] / 8);
    }
  }
  for (gsize i = 0; i < 4 + size / 8000; i++)
    brighten_at_random((Shot){width, height, scene.view}, scene.random);
  return scene;
}

void scene_clear(Scene *scene) {
  g_free(scene->view);
  g_free(scene->grain);
  g_rand_free(scene->random);
}

static void expose(gsize size, const guint8 *view, const gint8 *grain, int gain, int noise,
                   guint8 *restrict luma) {
  for (gsize i = 0; i < size; i++) {
    int value = (view[i] * gain + grain[i] * noise + 128) >> 8;
    luma[i] = (guint8)CLAMP(value, 0, 255);
  }
}

Shot scene_shoot(Scene *scene, double gain, double noise) {
  gsize size = (gsize)scene->width * scene->height;
  Shot shot = {scene->width, scene->height, g_malloc(size)};
  expose(size, scene->view, scene->grain + g_rand_int_range(scene->random, 0, SPARE_GRAIN),
         (int)(256 * gain), (int)(8 * noise), shot.luma);
  return shot;
}

void shot_brighten(Shot shot, int x, int y, int width, int height, int amount) {
  for (int row = MAX(y, 0); row < MIN(y + height, shot.height); row++) {
    guint8 *luma = shot.luma + (gsize)row * shot.width;
    for (int column = MAX(x, 0); column < MIN(x + width, shot.width); column++)
      luma[column] = (guint8)CLAMP(luma[column] + amount, 0, 255);
  }
}

void shot_draw_walker(Shot shot, double x, int y, int contrast) {
  int left = (int)floor(x);
  int stride = (int)lround(1.5 + 1.5 * sin(x / 3));
  shot_brighten(shot, left + 4, y, 8, 8, contrast);
  shot_brighten(shot, left, y + 8, WALKER_WIDTH, 19, contrast);
  shot_brighten(shot, left + 3 - stride, y + 27, 5, 21, contrast);
  shot_brighten(shot, left + 8 + stride, y + 27, 5, 21, contrast);
}

void shot_draw_digits(Shot shot, int x, int y, int height, const char *digits) {
  static const guint8 lit[10] = {0x3f, 0x06, 0x5b, 0x4f, 0x66, 0x6d, 0x7d, 0x07, 0x7f, 0x6f};
  /* In ninths of the height. */
  static const int segments[7][4] = {{0, 0, 5, 1}, {4, 0, 1, 5}, {4, 4, 1, 5}, {0, 8, 5, 1},
                                     {0, 4, 1, 5}, {0, 0, 1, 5}, {0, 4, 5, 1}};
  int unit = height / 9;
  for (; *digits; digits++, x += 6 * unit) {
    shot_brighten(shot, x, y, 6 * unit, height, -255);
    for (int i = 0; i < 7; i++) {
      const int *segment = segments[i];
      if (lit[*digits - '0'] >> i & 1)
        shot_brighten(shot, x + segment[0] * unit, y + segment[1] * unit, segment[2] * unit,
                      segment[3] * unit, 255);
    }
  }
}

void shot_quantise(Shot shot, guint32 seed, int most) {
  g_autoptr(GRand) random = g_rand_new_with_seed(seed);
  for (int y = 0; y < shot.height; y += BLOCK) {
    for (int x = 0; x < shot.width; x += BLOCK)
      shot_brighten(shot, x, y, BLOCK, BLOCK, g_rand_int_range(random, -most, most + 1));
  }
}
