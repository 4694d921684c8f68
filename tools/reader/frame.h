/* A decoded picture with its place in the film. */
#pragma once

#include "tools/reader/ffmpeg.h"

/* From the stored picture to the one that a viewer sees. The flips follow the transposition. */
typedef enum {
  TURN_TRANSPOSE = 1 << 0,
  TURN_FLIP_X = 1 << 1,
  TURN_FLIP_Y = 1 << 2,
} Turn;

/* The nearest quarter turn to a display matrix, with any mirroring. */
Turn turn_of(const int32_t *matrix);

typedef enum {
  FIELD_NONE, /* a whole frame */
  FIELD_TOP,
  FIELD_BOTTOM,
} Field;

typedef struct {
  /* In a format that the elements take, with its range always stated. */
  AVFrame *picture;
  GstBuffer *on_gpu; /* if not NULL it has the pixels, and `picture` only describes them */
  Turn turn;
  Field field;
  int repeated_fields; /* by pulldown */
  gint64 stamp;        /* in the stream's time base, or AV_NOPTS_VALUE */
  guint64 index;
  GstClockTime time, duration; /* from the first frame, and until the next */
} Frame;

/* Takes the picture. */
Frame *frame_new(AVFrame *picture);
/* Shares the pixels. */
Frame *frame_copy(const Frame *frame);
void frame_free(Frame *frame);

/* Takes other pixels in ordinary memory for the same frame. Passes on a NULL as FALSE. */
gboolean frame_replace(Frame *frame, AVFrame *picture);

/* With the colours of `like`, and no pixels. */
AVFrame *picture_describe(const AVFrame *like, enum AVPixelFormat format, int width, int height);
/* The same with pixels that are yet to be written. */
AVFrame *picture_new(const AVFrame *like, enum AVPixelFormat format, int width, int height,
                     GError **error);

/* Memory for pictures of one size, kept for the next: faulting in fresh pages takes about as long
 * as scaling does. All zero is empty. Its pictures may outlive it. */
typedef struct {
  AVBufferPool *buffers;
  int size;
} Stock;

AVFrame *stock_new_picture(Stock *stock, const AVFrame *like, enum AVPixelFormat format, int width,
                           int height, GError **error);
void stock_clear(Stock *stock);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Frame, frame_free)
