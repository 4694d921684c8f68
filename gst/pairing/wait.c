#include "gst/pairing/wait.h"

#include "gst/silence.h"
#include "gst/upstream.h"

/* Only live frames are in a hurry. Others may be behind a slow encoder, and get this many timeouts.
 */
#define PATIENT_TIMEOUTS 6

/* Once prerolled, a paused pipeline is meant to stand still. */
static gboolean pipeline_is_paused(GstElement *element) {
  g_autoptr(GstElement) top = gst_npp_get_pipeline(element);
  GST_OBJECT_LOCK(top);
  gboolean is_paused =
      GST_STATE(top) == GST_STATE_PAUSED && GST_STATE_PENDING(top) == GST_STATE_VOID_PENDING;
  GST_OBJECT_UNLOCK(top);
  return is_paused;
}

gboolean gst_npp_wait_a_while(GstNppWaits *waits, GstNppWait *wait) {
  if (!wait->since)
    wait->since = gst_npp_now();
  GstClockTime limit =
      MAX(waits->timeout * (wait->is_urgent ? 1 : PATIENT_TIMEOUTS), GST_NPP_SHORTEST_TIMEOUT);
  GstClockTime deadline = MAX(wait->since, waits->resumed_at) + limit;
  if (gst_npp_now() < deadline) {
    if (g_cond_wait_until(&waits->changed, &waits->lock, (gint64)GST_TIME_AS_USECONDS(deadline)) &&
        !wait->is_strict)
      wait->since = 0;
    return TRUE;
  }
  g_mutex_unlock(&waits->lock);
  gboolean is_excused = pipeline_is_paused(waits->element) ||
                        (wait->is_of_room && gst_npp_pad_is_busy(waits->frame_pad));
  g_mutex_lock(&waits->lock);
  wait->since = 0;
  return is_excused;
}
