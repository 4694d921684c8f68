/* `black` and `bright`: there is too little light or too much to see anything. */
#include "gst/elements/watch/faults/fault.h"

gboolean watch_is_black(const WatchCase *frame) {
  return frame->evidence->highlight < frame->thresholds->black_threshold;
}

gboolean watch_is_bright(const WatchCase *frame) {
  return frame->evidence->shadow > frame->thresholds->bright_threshold;
}
