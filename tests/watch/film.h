/* Pictures for nppwatch, and a pipeline that shows them to it. */
#pragma once

#include <gst/gst.h>

#define FILM_RATE 10
#define FAULTY_FILM_FRAMES 420

/* Limited-range luma. Widths are multiples of 8 and heights are even. */
typedef struct {
  int width, height;
  guint8 *luma;
} Picture;

Picture picture_new(int width, int height, guint8 value);
void picture_clear(Picture *picture);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Picture, picture_clear)

void picture_fill(Picture *picture, int x, int y, int width, int height, guint8 value);
/* Overlapping boxes on a gradient, within `contrast` of `level`. */
void picture_draw_scene(Picture *picture, guint32 seed, int level, int contrast);
void picture_add_noise(Picture *picture, guint32 seed, int amplitude);
/* Close to a Gaussian whose deviation is `radius`. */
void picture_blur(Picture *picture, int radius);

typedef struct {
  int width, height; /* of the picture in their middle */
  int level, noise;
} Bars;

/* Shrinks the picture to make room for them. */
void picture_put_in_bars(Picture *picture, Bars bars, guint32 seed);

typedef struct {
  GstElement *pipeline, *source, *watch;
  guint frames;
  GAsyncQueue *events; /* of GstStructure */
} Rig;

/* `elements` follow an appsrc of I420 and include an nppwatch named "watch". */
Rig *rig_new(const char *elements, ...) G_GNUC_PRINTF(1, 2);
void rig_free(Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rig, rig_free)

/* The next frame's buffer, not yet pushed. */
GstBuffer *rig_make_buffer(Rig *rig, const Picture *picture);
void rig_push(Rig *rig, GstBuffer *buffer);
void rig_show(Rig *rig, const Picture *picture, int frames);
/* Waits for an event. */
GstStructure *rig_next_event(Rig *rig);
/* Ends the stream and waits. */
void rig_finish(Rig *rig);
/* Takes the events so far, as "+black@3.0 -black@6.0 +motion:door@7.1" in stream time. */
char *rig_take_story(Rig *rig);
/* Ends the stream, and checks the whole story. */
void rig_expect_story(Rig *rig, const char *expected);

/* What the element named "watch" has attached. */
const GstStructure *result_of(GstSample *sample);
double figure_of(const GstStructure *structure, const char *field);

typedef void (*FilmFunc)(Picture *picture, int frame, gpointer data);

/* Shows 42 s of a healthy film with one span of each fault put in, and a second freeze that lasts
 * to the end, and checks that exactly those are reported, to 0.3 s. `with_clock` burns a changing
 * caption into the top-left 96x16 pixels. */
void rig_check_faults(Rig *rig, int width, int height, FilmFunc film, gpointer data,
                      gboolean with_clock);

/* The values of `backend` that work here, ending with NULL. */
const char *const *film_backends(void);
void film_add_test(const char *name, GTestDataFunc test, const char *backend);
