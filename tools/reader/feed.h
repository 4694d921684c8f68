/* Pushes frames into an element from the calling thread, as a file's decoder would. */
#pragma once

#include "tools/reader/scaler.h"

typedef struct {
  GstPad *pad;
  AVRational rate;
  gboolean has_begun;
  /* What the element was last told. */
  Shape shape;
  gboolean is_on_gpu, is_field;
  gint64 shift;
} Feed;

/* Takes the sink pad. Frames may follow once its element is playing. */
void feed_link(Feed *feed, GstPad *sink, AVRational rate);
/* After the element has stopped. */
void feed_clear(Feed *feed);

/* Sends the frame's caps ahead of it. feed_push() does so too. */
void feed_announce(Feed *feed, const Frame *frame);
/* The frame's running time is its own time and `shift`, and is not negative. */
GstFlowReturn feed_push(Feed *feed, const Frame *frame, gint64 shift);
/* Fails, for a frame that was refused with no error on the bus. */
gboolean feed_explain(GstFlowReturn flow, const Frame *frame, GError **error);
/* Says that nothing comes for the time of this frame. */
void feed_skip(Feed *feed, const Frame *frame);
void feed_end(Feed *feed);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Feed, feed_clear)
