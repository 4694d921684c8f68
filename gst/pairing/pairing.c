#include "gst/pairing/pairing.h"

#include "gst/debug.h"
#include "gst/locking.h"
#include "gst/pairing/references.h"
#include "gst/pairing/steering.h"
#include "gst/pairing/wait.h"
#include "gst/silence.h"
#include "gst/upstream.h"
#include "gst/video/caps.h"

/* A source that must not be blocked loses its oldest references, and gets more room for that. */
#define DROPPING_CAPACITY 32
/* References in a row that may have passed the converters before the frames changed: more than a
 * default queue holds. */
#define MAX_OUTDATED 256

struct GstNppPairing {
  GstNppWaits waits;
  GstNppSharedContext *shared;

  GstNppMatcher matcher;
  GstPad *pad;
  gboolean is_linked, was_linked;
  /* gst-launch requests the pad and releases it, and links it only once a demuxer has its pads.
   * Frames wait for that, so that the first is not compared with `previous`. */
  gboolean is_awaited;
  gboolean is_stopping;
  guint seeks; /* under way: the references may still be from before them */

  guint64 frame_index;
  gboolean frames_flushing, frames_ended, frames_gave_up;
  gboolean references_flushing, references_gave_up;
  gboolean references_are_live;
  GstClockTime reference_at; /* when the latest was queued */
  guint frame_group, reference_group;
  gboolean warned_of_timestamps;

  GstNppMoment frame;          /* the latest */
  gboolean gave_up_while_live; /* of the frames, when they last gave up */
  GstCaps *frame_caps;
  GstVideoInfo frame_info;
  gboolean awaits_frame_caps;
  guint outdated; /* references since the last that matched the frames' caps */
};

GstNppPairing *gst_npp_pairing_new(GstElement *element, GstPad *frame_pad,
                                   GstNppSharedContext *shared) {
  GstNppPairing *pairing = g_new(GstNppPairing, 1);
  *pairing = (GstNppPairing){{element, frame_pad}, shared};
  g_mutex_init(&pairing->waits.lock);
  g_cond_init(&pairing->waits.changed);
  return pairing;
}

void gst_npp_pairing_free(GstNppPairing *pairing) {
  gst_npp_matcher_clear(&pairing->matcher);
  gst_clear_caps(&pairing->frame_caps);
  g_mutex_clear(&pairing->waits.lock);
  g_cond_clear(&pairing->waits.changed);
  g_free(pairing);
}

void gst_npp_pairing_configure(GstNppPairing *pairing, GstNppPairingMode mode,
                               GstClockTime timeout) {
  GST_NPP_HOLD(&pairing->waits.lock);
  pairing->matcher.mode = mode;
  pairing->waits.timeout = timeout;
}

/* Drops the lock meanwhile, since the application may handle the message in this thread. */
static void warn(GstNppPairing *pairing, const char *text) {
  g_mutex_unlock(&pairing->waits.lock);
  GST_ELEMENT_WARNING(pairing->waits.element, STREAM, FAILED, ("%s", text), (NULL));
  g_mutex_lock(&pairing->waits.lock);
}

/* The branches of a tee, and the streams of a demuxer, start in one group. */
static gboolean source_is_shared(const GstNppPairing *pairing) {
  return pairing->frame_group != GST_GROUP_ID_INVALID &&
         pairing->frame_group == pairing->reference_group;
}

static guint group_of(GstEvent *stream_start) {
  guint group;
  return gst_event_parse_group_id(stream_start, &group) ? group : GST_GROUP_ID_INVALID;
}

static gboolean references_may_wait(const GstNppPairing *pairing, const GstPad *pad) {
  return !pairing->is_stopping && !pairing->references_flushing && pairing->pad == pad;
}

static guint dropping_capacity(const GstNppPairing *pairing) {
  if (pairing->frames_ended)
    return 0;
  gboolean must_not_block =
      pairing->references_gave_up || (pairing->references_are_live && !source_is_shared(pairing));
  return must_not_block ? DROPPING_CAPACITY : G_MAXUINT;
}

/* Only references that share their source with the frames can be what stops those. Behind a muxer
 * or a decodebin the frames are of another group, or have not started at all. */
static gboolean may_stop_frames(GstNppPairing *pairing, GstPad *pad) {
  g_mutex_unlock(&pairing->waits.lock);
  gboolean has_tee = gst_npp_steering_has_tee(pad);
  g_mutex_lock(&pairing->waits.lock);
  return has_tee || source_is_shared(pairing) || pairing->frame_group == GST_GROUP_ID_INVALID;
}

static GstFlowReturn wait_for_room(GstNppPairing *pairing, GstPad *pad) {
  GstNppWait wait = {.is_of_room = TRUE};
  /* References that have dried up by themselves show that it was the source that stood still. */
  if (gst_npp_now() - pairing->reference_at > MAX(pairing->waits.timeout, GST_NPP_SHORTEST_TIMEOUT))
    pairing->references_gave_up = FALSE;
  while (references_may_wait(pairing, pad)) {
    if (pairing->matcher.queue.length < GST_NPP_BLOCKING_CAPACITY ||
        dropping_capacity(pairing) < G_MAXUINT)
      return GST_FLOW_OK;
    if (!gst_npp_wait_a_while(&pairing->waits, &wait) && may_stop_frames(pairing, pad)) {
      pairing->references_gave_up = TRUE;
      warn(pairing, "References are dropped, because holding them stops the frames from arriving. "
                    "Put a queue before the ref pad that is deeper than the other branch's delay");
    }
  }
  return pairing->pad == pad ? GST_FLOW_FLUSHING : GST_FLOW_NOT_LINKED;
}

/* A reference has just arrived. The margin keeps a lag near the timeout from ending every wait. */
static gboolean is_worth_waiting_again(GstNppPairing *pairing) {
  return !source_is_shared(pairing) &&
         (!pairing->gave_up_while_live ||
          gst_npp_matcher_get_lag(&pairing->matcher, &pairing->frame) <=
              pairing->waits.timeout / 2);
}

GstFlowReturn gst_npp_pairing_add(GstNppPairing *pairing, GstPad *pad, GstNppReference reference) {
  GST_NPP_HOLD(&pairing->waits.lock);
  GstFlowReturn flow = wait_for_room(pairing, pad);
  if (flow != GST_FLOW_OK)
    return flow;
  pairing->reference_at = gst_npp_now();
  gst_buffer_ref(reference.buffer);
  gst_npp_matcher_add(&pairing->matcher, reference);
  if (pairing->frames_gave_up && is_worth_waiting_again(pairing))
    pairing->frames_gave_up = FALSE;
  gst_npp_matcher_trim(&pairing->matcher, dropping_capacity(pairing));
  g_cond_broadcast(&pairing->waits.changed);
  return GST_FLOW_OK;
}

static gint64 end_of_gap(GstEvent *gap, const GstSegment *segment) {
  GstClockTime timestamp, duration;
  gst_event_parse_gap(gap, &timestamp, &duration);
  GstNppMoment moment = gst_npp_moment_new(timestamp, duration, segment, &(GstVideoInfo){0});
  return moment.time + (GST_CLOCK_TIME_IS_VALID(moment.duration) ? (gint64)moment.duration : 0);
}

void gst_npp_pairing_observe_reference(GstNppPairing *pairing, GstEvent *event,
                                       const GstSegment *segment, gboolean is_live) {
  GST_NPP_HOLD(&pairing->waits.lock);
  switch (GST_EVENT_TYPE(event)) {
  case GST_EVENT_FLUSH_START:
    pairing->references_flushing = TRUE;
    break;
  case GST_EVENT_FLUSH_STOP:
    pairing->references_flushing = FALSE;
    pairing->references_gave_up = FALSE;
    gst_npp_matcher_flush(&pairing->matcher);
    break;
  case GST_EVENT_STREAM_START:
    pairing->reference_group = group_of(event);
    pairing->matcher.has_ended = FALSE;
    pairing->matcher.received = 0;
    break;
  case GST_EVENT_SEGMENT:
    pairing->references_are_live = is_live;
    GST_INFO_OBJECT(pairing->waits.element, "references are %slive, and pair by %s",
                    is_live ? "" : "not ",
                    pairing->matcher.mode == GST_NPP_PAIRING_TIME ? "time" : "index");
    return;
  case GST_EVENT_GAP:
    pairing->matcher.gap_end = end_of_gap(event, segment);
    break;
  case GST_EVENT_EOS:
    gst_npp_matcher_end(&pairing->matcher);
    break;
  default:
    break;
  }
  g_cond_broadcast(&pairing->waits.changed);
}

void gst_npp_pairing_await_frame_caps(GstNppPairing *pairing, GstPad *pad) {
  GST_NPP_HOLD(&pairing->waits.lock);
  GstNppWait wait = {0};
  while (pairing->awaits_frame_caps && !pairing->frames_ended &&
         references_may_wait(pairing, pad)) {
    if (!gst_npp_wait_a_while(&pairing->waits, &wait))
      pairing->awaits_frame_caps = FALSE;
  }
}

GstCaps *gst_npp_pairing_get_frame_caps(GstNppPairing *pairing) {
  GST_NPP_HOLD(&pairing->waits.lock);
  return pairing->frame_caps ? gst_caps_ref(pairing->frame_caps) : NULL;
}

gboolean gst_npp_pairing_answer_context(GstNppPairing *pairing, GstQuery *query) {
  return gst_npp_interop_answer(pairing->shared, pairing->waits.element, query);
}

void gst_npp_pairing_set_linked(GstNppPairing *pairing, GstPad *pad, gboolean is_linked) {
  GST_NPP_HOLD(&pairing->waits.lock);
  pairing->is_linked = is_linked && pairing->pad == pad;
  pairing->was_linked = TRUE;
  pairing->is_awaited = FALSE;
  g_cond_broadcast(&pairing->waits.changed);
}

GstPad *gst_npp_pairing_add_pad(GstNppPairing *pairing, GstPad *pad) {
  g_mutex_lock(&pairing->waits.lock);
  gboolean is_first = !pairing->pad;
  if (is_first) {
    pairing->pad = pad;
    pairing->is_awaited = TRUE;
    pairing->was_linked = FALSE;
    pairing->frames_gave_up = FALSE;
    pairing->references_flushing = FALSE;
    pairing->references_gave_up = FALSE;
  }
  g_mutex_unlock(&pairing->waits.lock);
  if (!is_first) {
    gst_object_unref(pad);
    return NULL;
  }
  gst_element_add_pad(pairing->waits.element, pad);
  return pad;
}

void gst_npp_pairing_release_pad(GstNppPairing *pairing, GstPad *pad) {
  g_mutex_lock(&pairing->waits.lock);
  pairing->pad = NULL;
  pairing->is_linked = FALSE;
  g_cond_broadcast(&pairing->waits.changed);
  g_mutex_unlock(&pairing->waits.lock);

  gst_pad_set_active(pad, FALSE);
  gst_element_remove_pad(pairing->waits.element, pad);
  GST_NPP_HOLD(&pairing->waits.lock);
  gst_npp_matcher_clear(&pairing->matcher);
}

static void start(GstNppPairing *pairing) {
  pairing->is_awaited |= pairing->pad && !pairing->is_linked;
  pairing->was_linked = pairing->is_linked;
  pairing->is_stopping = FALSE;
  pairing->frame_index = 0;
  pairing->frame_group = GST_GROUP_ID_INVALID;
  pairing->frames_flushing = pairing->frames_ended = pairing->frames_gave_up = FALSE;
  pairing->references_flushing = pairing->references_gave_up = FALSE;
  pairing->warned_of_timestamps = FALSE;
  pairing->awaits_frame_caps = TRUE;
}

void gst_npp_pairing_prepare_state(GstNppPairing *pairing, GstStateChange change) {
  GST_NPP_HOLD(&pairing->waits.lock);
  if (change == GST_STATE_CHANGE_READY_TO_PAUSED)
    start(pairing);
  pairing->is_stopping |= change == GST_STATE_CHANGE_PAUSED_TO_READY;
  pairing->waits.resumed_at = gst_npp_now();
  g_cond_broadcast(&pairing->waits.changed);
}

void gst_npp_pairing_stop(GstNppPairing *pairing) {
  GST_NPP_HOLD(&pairing->waits.lock);
  gst_npp_matcher_clear(&pairing->matcher);
  gst_clear_caps(&pairing->frame_caps);
}

void gst_npp_pairing_set_frame_caps(GstNppPairing *pairing, GstCaps *caps,
                                    const GstVideoInfo *info) {
  g_mutex_lock(&pairing->waits.lock);
  gst_caps_replace(&pairing->frame_caps, caps);
  pairing->frame_info = *info;
  pairing->outdated = 0;
  g_autoptr(GstPad) pad = pairing->pad ? gst_object_ref(pairing->pad) : NULL;
  g_mutex_unlock(&pairing->waits.lock);
  if (pad && gst_npp_steering_has_converter(pad))
    gst_npp_steering_renegotiate(pad);
  GST_NPP_HOLD(&pairing->waits.lock);
  pairing->awaits_frame_caps = FALSE;
  g_cond_broadcast(&pairing->waits.changed);
}

static void resume_frames(GstNppPairing *pairing) {
  /* Those since the last summary belong to no stream. */
  if (pairing->frames_ended)
    pairing->matcher.unpaired = 0;
  pairing->frames_ended = FALSE;
}

void gst_npp_pairing_observe(GstNppPairing *pairing, GstEvent *event, const GstSegment *segment) {
  GST_NPP_HOLD(&pairing->waits.lock);
  switch (GST_EVENT_TYPE(event)) {
  case GST_EVENT_FLUSH_START:
    pairing->frames_flushing = TRUE;
    break;
  case GST_EVENT_FLUSH_STOP:
    pairing->frames_flushing = FALSE;
    pairing->frames_gave_up = FALSE;
    pairing->frame_index = 0;
    pairing->matcher.frame_gap_end = 0;
    resume_frames(pairing);
    break;
  case GST_EVENT_STREAM_START:
    pairing->frame_group = group_of(event);
    resume_frames(pairing);
    break;
  case GST_EVENT_GAP:
    pairing->matcher.frame_gap_end = end_of_gap(event, segment);
    gst_npp_matcher_trim(&pairing->matcher, G_MAXUINT);
    break;
  default:
    return;
  }
  g_cond_broadcast(&pairing->waits.changed);
}

static GstPad *get_pad_to_seek(GstNppPairing *pairing, gboolean *is_shared) {
  GST_NPP_HOLD(&pairing->waits.lock);
  *is_shared = source_is_shared(pairing);
  return pairing->is_linked && !pairing->matcher.is_still ? gst_object_ref(pairing->pad) : NULL;
}

gboolean gst_npp_pairing_seek(GstNppPairing *pairing, GstEvent *seek) {
  gboolean is_shared;
  g_autoptr(GstPad) pad = get_pad_to_seek(pairing, &is_shared);
  if (!pad || is_shared)
    return gst_pad_push_event(pairing->waits.frame_pad, seek);

  gboolean is_flushing;
  g_autoptr(GstEvent) exact = gst_npp_steering_make_exact(seek, &is_flushing);
  g_mutex_lock(&pairing->waits.lock);
  pairing->seeks += is_flushing;
  g_mutex_unlock(&pairing->waits.lock);
  gboolean frames_moved = gst_pad_push_event(pairing->waits.frame_pad, gst_event_ref(exact));
  gboolean is_astray = frames_moved && !gst_pad_push_event(pad, gst_event_ref(exact));

  GST_NPP_HOLD(&pairing->waits.lock);
  pairing->seeks -= is_flushing;
  pairing->matcher.is_astray |= is_astray;
  g_cond_broadcast(&pairing->waits.changed);
  if (is_astray && !pairing->matcher.lone.buffer)
    warn(pairing, "Frames go unpaired from here, because the references could not follow a seek. "
                  "Give the ref pad a seekable source");
  return frames_moved;
}

/* Drops the lock meanwhile. */
static gboolean ask_for_matching(GstNppPairing *pairing, gboolean is_still) {
  g_autoptr(GstPad) pad = gst_object_ref(pairing->pad);
  g_autoptr(GstCaps) frame_caps = gst_caps_ref(pairing->frame_caps);
  if (is_still)
    gst_npp_matcher_forget_still(&pairing->matcher);
  g_mutex_unlock(&pairing->waits.lock);
  gboolean will_come =
      gst_npp_steering_can_match(pad, frame_caps) && (!is_still || gst_npp_steering_resend(pad));
  g_mutex_lock(&pairing->waits.lock);
  return will_come;
}

/* Sets aside a reference that was converted for the frames' earlier caps. Any other that does not
 * match stays FOUND, and so ends in an error that names both. */
static GstNppPair vet(GstNppPairing *pairing, GstNppReference *reference) {
  if (gst_npp_caps_are_alike(&pairing->frame_info, &reference->info)) {
    pairing->outdated = 0;
    return GST_NPP_PAIR_FOUND;
  }
  if (pairing->outdated == MAX_OUTDATED || !ask_for_matching(pairing, reference->is_still))
    return GST_NPP_PAIR_FOUND;
  gboolean is_still = reference->is_still;
  gst_buffer_unref(reference->buffer);
  *reference = (GstNppReference){0};
  if (is_still) {
    pairing->outdated = MAX_OUTDATED;
    return GST_NPP_PAIR_PENDING;
  }
  pairing->matcher.unpaired++;
  if (pairing->outdated++ == 0)
    warn(pairing, "Some frames go unpaired, because their references were converted before the "
                  "frames' size or format was known or changed");
  return GST_NPP_PAIR_NONE;
}

static GstNppPair look(GstNppPairing *pairing, const GstNppMoment *frame,
                       GstNppReference *reference) {
  if (pairing->is_stopping || pairing->frames_flushing)
    return GST_NPP_PAIR_FLUSHING;
  if (!pairing->is_linked)
    return pairing->is_awaited ? GST_NPP_PAIR_PENDING : GST_NPP_PAIR_NO_PAD;
  GstNppMatch match = pairing->seeks ? GST_NPP_MATCH_PENDING
                                     : gst_npp_matcher_find(&pairing->matcher, frame, reference);
  g_cond_broadcast(&pairing->waits.changed);
  if (match == GST_NPP_MATCH_FOUND) {
    pairing->frames_gave_up = FALSE;
    return vet(pairing, reference);
  }
  if (match == GST_NPP_MATCH_UNTIMED && !pairing->warned_of_timestamps) {
    pairing->warned_of_timestamps = TRUE;
    warn(pairing, "Frames go unpaired, because they or their references have no timestamps. Set "
                  "pairing=index");
  }
  return match == GST_NPP_MATCH_PENDING && !pairing->frames_gave_up ? GST_NPP_PAIR_PENDING
                                                                    : GST_NPP_PAIR_NONE;
}

static void give_up_on_references(GstNppPairing *pairing, const GstNppWait *wait,
                                  gboolean some_came) {
  pairing->frames_gave_up = pairing->is_linked;
  pairing->gave_up_while_live = wait->is_strict;
  pairing->is_awaited = FALSE;
  if (!pairing->is_linked)
    warn(pairing, "Frames are compared as the reference property says, because the ref pad was "
                  "requested but not linked. Link it, or raise ref-timeout");
  else if (some_came && wait->is_strict)
    warn(pairing, "Frames go unpaired, because their references are more than ref-timeout behind. "
                  "Give both inputs the same running time, or raise ref-timeout");
  else
    warn(pairing, "Frames go unpaired, because no reference arrives. After a tee, put a queue "
                  "before the sink pad that is deeper than the other branch's delay; for a slow "
                  "source, raise ref-timeout");
}

GstNppPair gst_npp_pairing_take(GstNppPairing *pairing, GstNppMoment frame, gboolean may_wait,
                                GstNppReference *reference) {
  /* References may keep coming and never catch up with live frames. */
  GstNppWait wait = {.is_strict =
                         may_wait && gst_npp_upstream_is_live(pairing->waits.frame_pad, FALSE)};
  GST_NPP_HOLD(&pairing->waits.lock);
  frame.index = pairing->frame_index;
  pairing->frame = frame;
  guint64 received = pairing->matcher.received;
  GstNppPair pair;
  while ((pair = look(pairing, &frame, reference)) == GST_NPP_PAIR_PENDING && may_wait) {
    wait.is_urgent = wait.is_strict || !pairing->is_linked;
    if (!gst_npp_wait_a_while(&pairing->waits, &wait))
      give_up_on_references(pairing, &wait, pairing->matcher.received > received);
  }
  pairing->frame_index += pair != GST_NPP_PAIR_PENDING && pair != GST_NPP_PAIR_NO_PAD;
  return pair;
}

gboolean gst_npp_pairing_finish(GstNppPairing *pairing, gboolean may_wait) {
  gboolean is_shared;
  g_autoptr(GstPad) pad = get_pad_to_seek(pairing, &is_shared);
  /* References of no stated length may never end, and a tee may send their end only after this. */
  GstNppWait wait = {.is_strict = !pad || !gst_npp_upstream_has_length(pad, GST_FORMAT_TIME)};
  wait.is_urgent =
      wait.is_strict || is_shared || gst_npp_upstream_is_live(pairing->waits.frame_pad, FALSE);
  GST_NPP_HOLD(&pairing->waits.lock);
  pairing->frames_ended = TRUE;
  gst_npp_matcher_trim(&pairing->matcher, 0);
  g_cond_broadcast(&pairing->waits.changed);
  while (may_wait && pairing->is_linked && !pairing->matcher.has_ended && !pairing->is_stopping &&
         !pairing->frames_flushing && !pairing->frames_gave_up && !pairing->references_are_live &&
         gst_npp_wait_a_while(&pairing->waits, &wait))
    ;
  return pairing->was_linked;
}

guint64 gst_npp_pairing_take_unpaired(GstNppPairing *pairing) {
  GST_NPP_HOLD(&pairing->waits.lock);
  guint64 unpaired = pairing->matcher.unpaired;
  pairing->matcher.unpaired = 0;
  return unpaired;
}
