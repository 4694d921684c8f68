#include "gst/pairing/pairing.h"

#include "gst/debug.h"
#include "gst/locking.h"
#include "gst/pairing/steering.h"
#include "gst/silence.h"
#include "gst/upstream.h"
#include "gst/video/caps.h"

/* References that wait for their frames. A source that must not be blocked loses its oldest
 * instead, and gets more room for that. */
#define BLOCKING_CAPACITY 4
#define DROPPING_CAPACITY 32
/* Only live frames are in a hurry. Others may be behind a slow encoder, and get this many timeouts.
 */
#define PATIENT_TIMEOUTS 6
#define SHORTEST_TIMEOUT (100 * GST_MSECOND)
/* References in a row that may have passed the converters before the frames changed: more than a
 * default queue holds. */
#define MAX_OUTDATED 256

struct GstNppPairing {
  GstElement *element;
  GstPad *frame_pad;
  GstNppSharedContext *shared;

  /* The reference thread's own. */
  GstSegment segment;
  GstVideoInfo info;

  GMutex lock;
  GCond changed;
  GstNppMatcher matcher;
  GstClockTime timeout;
  GstPad *pad;
  gboolean is_linked, was_linked;
  /* gst-launch requests the pad and releases it, and links it only once a demuxer has its pads.
   * Frames wait for that, so that the first is not compared with `previous`. */
  gboolean is_awaited;
  gboolean is_stopping;
  GstClockTime resumed_at; /* no wait counts from before the last change of state */
  guint seeks;             /* under way: the references may still be from before them */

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
  *pairing = (GstNppPairing){element, frame_pad, shared};
  g_mutex_init(&pairing->lock);
  g_cond_init(&pairing->changed);
  return pairing;
}

void gst_npp_pairing_free(GstNppPairing *pairing) {
  gst_npp_matcher_clear(&pairing->matcher);
  gst_clear_caps(&pairing->frame_caps);
  g_mutex_clear(&pairing->lock);
  g_cond_clear(&pairing->changed);
  g_free(pairing);
}

void gst_npp_pairing_configure(GstNppPairing *pairing, GstNppPairingMode mode,
                               GstClockTime timeout) {
  GST_NPP_HOLD(&pairing->lock);
  pairing->matcher.mode = mode;
  pairing->timeout = timeout;
}

/* Drops the lock meanwhile, since the application may handle the message in this thread. */
static void warn(GstNppPairing *pairing, const char *text) {
  g_mutex_unlock(&pairing->lock);
  GST_ELEMENT_WARNING(pairing->element, STREAM, FAILED, ("%s", text), (NULL));
  g_mutex_lock(&pairing->lock);
}

/* Once prerolled, a paused pipeline is meant to stand still. */
static gboolean pipeline_is_paused(GstElement *element) {
  g_autoptr(GstElement) top = gst_npp_get_pipeline(element);
  GST_OBJECT_LOCK(top);
  gboolean is_paused =
      GST_STATE(top) == GST_STATE_PAUSED && GST_STATE_PENDING(top) == GST_STATE_VOID_PENDING;
  GST_OBJECT_UNLOCK(top);
  return is_paused;
}

typedef struct {
  gboolean is_urgent;  /* one timeout, and not several */
  gboolean is_strict;  /* in all, and not since the other input last got on */
  gboolean is_of_room; /* frames that are held up downstream are ordinary back pressure */
  GstClockTime since;  /* on the monotonic clock; 0 to start afresh */
} Wait;

/* Waits for a change or the deadline, and is FALSE once that has passed. */
static gboolean wait_a_while(GstNppPairing *pairing, Wait *wait) {
  if (!wait->since)
    wait->since = gst_npp_now();
  GstClockTime limit =
      MAX(pairing->timeout * (wait->is_urgent ? 1 : PATIENT_TIMEOUTS), SHORTEST_TIMEOUT);
  GstClockTime deadline = MAX(wait->since, pairing->resumed_at) + limit;
  if (gst_npp_now() < deadline) {
    if (g_cond_wait_until(&pairing->changed, &pairing->lock,
                          (gint64)GST_TIME_AS_USECONDS(deadline)) &&
        !wait->is_strict)
      wait->since = 0;
    return TRUE;
  }
  g_mutex_unlock(&pairing->lock);
  gboolean is_excused = pipeline_is_paused(pairing->element) ||
                        (wait->is_of_room && gst_npp_pad_is_busy(pairing->frame_pad));
  g_mutex_lock(&pairing->lock);
  wait->since = 0;
  return is_excused;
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
  g_mutex_unlock(&pairing->lock);
  gboolean has_tee = gst_npp_steering_has_tee(pad);
  g_mutex_lock(&pairing->lock);
  return has_tee || source_is_shared(pairing) || pairing->frame_group == GST_GROUP_ID_INVALID;
}

static GstFlowReturn wait_for_room(GstNppPairing *pairing, GstPad *pad) {
  Wait wait = {.is_of_room = TRUE};
  /* References that have dried up by themselves show that it was the source that stood still. */
  if (gst_npp_now() - pairing->reference_at > MAX(pairing->timeout, SHORTEST_TIMEOUT))
    pairing->references_gave_up = FALSE;
  while (references_may_wait(pairing, pad)) {
    if (pairing->matcher.queue.length < BLOCKING_CAPACITY || dropping_capacity(pairing) < G_MAXUINT)
      return GST_FLOW_OK;
    if (!wait_a_while(pairing, &wait) && may_stop_frames(pairing, pad)) {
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
          gst_npp_matcher_get_lag(&pairing->matcher, &pairing->frame) <= pairing->timeout / 2);
}

/* Never returns EOS, which would also stop the other branches of a tee. */
static GstFlowReturn chain(GstPad *pad, GstObject *parent, GstBuffer *buffer) {
  GstNppPairing *pairing = gst_pad_get_element_private(pad);
  GST_NPP_HOLD(&pairing->lock);
  GstFlowReturn flow =
      gst_pad_has_current_caps(pad) ? wait_for_room(pairing, pad) : GST_FLOW_NOT_NEGOTIATED;
  if (flow != GST_FLOW_OK) {
    gst_buffer_unref(buffer);
    return flow;
  }
  GstNppMoment moment = gst_npp_moment_new(GST_BUFFER_PTS(buffer), GST_BUFFER_DURATION(buffer),
                                           &pairing->segment, &pairing->info);
  pairing->reference_at = gst_npp_now();
  gst_npp_matcher_add(&pairing->matcher, (GstNppReference){buffer, pairing->info, moment});
  if (pairing->frames_gave_up && is_worth_waiting_again(pairing))
    pairing->frames_gave_up = FALSE;
  gst_npp_matcher_trim(&pairing->matcher, dropping_capacity(pairing));
  g_cond_broadcast(&pairing->changed);
  return GST_FLOW_OK;
}

static gint64 end_of_gap(GstEvent *gap, const GstSegment *segment) {
  GstClockTime timestamp, duration;
  gst_event_parse_gap(gap, &timestamp, &duration);
  GstNppMoment moment = gst_npp_moment_new(timestamp, duration, segment, &(GstVideoInfo){0});
  return moment.time + (GST_CLOCK_TIME_IS_VALID(moment.duration) ? (gint64)moment.duration : 0);
}

static void note_event(GstNppPairing *pairing, GstEvent *event) {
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
  case GST_EVENT_GAP:
    pairing->matcher.gap_end = end_of_gap(event, &pairing->segment);
    break;
  case GST_EVENT_EOS:
    gst_npp_matcher_end(&pairing->matcher);
    break;
  default:
    break;
  }
}

static gboolean read_caps(GstNppPairing *pairing, GstEvent *event) {
  GstCaps *caps;
  gst_event_parse_caps(event, &caps);
  GstVideoInfo info;
  g_autoptr(GError) error = NULL;
  if (!gst_npp_caps_read(caps, &info, &error)) {
    GST_ELEMENT_ERROR(pairing->element, STREAM, FORMAT, ("%s", error->message), (NULL));
    return FALSE;
  }
  GST_INFO_OBJECT(pairing->element, "references are %" GST_PTR_FORMAT, caps);
  pairing->info = info;
  return TRUE;
}

/* Holds the converters back, so that they know what to make of the first reference. A tee is held
 * only at the segment: its allocation query comes before that, and must not block. */
static void wait_for_frame_caps(GstNppPairing *pairing, GstPad *pad, GstEventType type) {
  gboolean may_hold = type == GST_EVENT_SEGMENT ||
                      (type == GST_EVENT_STREAM_START && !gst_npp_steering_has_tee(pad));
  if (!may_hold || !gst_npp_steering_has_converter(pad) || gst_npp_upstream_is_live(pad, FALSE))
    return;
  GST_NPP_HOLD(&pairing->lock);
  Wait wait = {0};
  while (pairing->awaits_frame_caps && !pairing->frames_ended &&
         references_may_wait(pairing, pad)) {
    if (!wait_a_while(pairing, &wait))
      pairing->awaits_frame_caps = FALSE;
  }
}

/* Nothing from this pad goes downstream. */
static gboolean handle_event(GstPad *pad, GstObject *parent, GstEvent *taken) {
  GstNppPairing *pairing = gst_pad_get_element_private(pad);
  g_autoptr(GstEvent) event = taken;
  wait_for_frame_caps(pairing, pad, GST_EVENT_TYPE(event));
  if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS)
    return read_caps(pairing, event);
  if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT) {
    gst_event_copy_segment(event, &pairing->segment);
    gboolean is_live = gst_npp_upstream_is_live(pad, FALSE);
    GST_NPP_HOLD(&pairing->lock);
    pairing->references_are_live = is_live;
    GST_INFO_OBJECT(pairing->element, "references are %slive, and pair by %s",
                    is_live ? "" : "not ",
                    pairing->matcher.mode == GST_NPP_PAIRING_TIME ? "time" : "index");
    return TRUE;
  }
  GST_NPP_HOLD(&pairing->lock);
  note_event(pairing, event);
  g_cond_broadcast(&pairing->changed);
  return TRUE;
}

static GstCaps *get_frame_caps(GstNppPairing *pairing) {
  GST_NPP_HOLD(&pairing->lock);
  return pairing->frame_caps ? gst_caps_ref(pairing->frame_caps) : NULL;
}

static gboolean answer_caps(GstNppPairing *pairing, GstPad *pad, GstQuery *query) {
  if (!gst_pad_query_default(pad, GST_OBJECT(pairing->element), query))
    return FALSE;
  g_autoptr(GstCaps) frame_caps = get_frame_caps(pairing);
  if (frame_caps && gst_npp_steering_has_converter(pad))
    gst_npp_steering_narrow(query, frame_caps);
  return TRUE;
}

/* It may come before its caps do, as through imagefreeze. */
static gboolean answer_allocation(GstQuery *query) {
  GstCaps *caps;
  GstVideoInfo info;
  gst_query_parse_allocation(query, &caps, NULL);
  if (!caps || !gst_video_info_from_caps(&info, caps))
    return FALSE;
  gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
  gst_query_add_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  gst_query_add_allocation_pool(query, NULL, info.size, BLOCKING_CAPACITY, 0);
  return TRUE;
}

static gboolean handle_query(GstPad *pad, GstObject *parent, GstQuery *query) {
  GstNppPairing *pairing = gst_pad_get_element_private(pad);
  switch (GST_QUERY_TYPE(query)) {
  case GST_QUERY_CAPS:
    return answer_caps(pairing, pad, query);
  case GST_QUERY_CONTEXT:
    return gst_npp_interop_answer(pairing->shared, pairing->element, query);
  case GST_QUERY_ALLOCATION:
    return answer_allocation(query);
  default:
    return gst_pad_query_default(pad, parent, query);
  }
}

static GstIterator *iterate_no_links(GstPad *pad, GstObject *parent) {
  return gst_iterator_new_single(GST_TYPE_PAD, NULL);
}

static void note_link(GstPad *pad, GstPad *peer, gpointer is_linked) {
  GstNppPairing *pairing = gst_pad_get_element_private(pad);
  GST_NPP_HOLD(&pairing->lock);
  pairing->is_linked = is_linked && pairing->pad == pad;
  pairing->was_linked = TRUE;
  pairing->is_awaited = FALSE;
  g_cond_broadcast(&pairing->changed);
}

GstPad *gst_npp_pairing_request_pad(GstNppPairing *pairing, GstPadTemplate *template) {
  GstPad *pad = gst_pad_new_from_template(template, "ref");
  gst_pad_set_element_private(pad, pairing);
  GST_PAD_SET_ACCEPT_TEMPLATE(pad);
  GST_PAD_SET_ACCEPT_INTERSECT(pad);
  gst_pad_set_chain_function(pad, chain);
  gst_pad_set_event_function(pad, handle_event);
  gst_pad_set_query_function(pad, handle_query);
  gst_pad_set_iterate_internal_links_function(pad, iterate_no_links);
  g_signal_connect(pad, "linked", G_CALLBACK(note_link), GINT_TO_POINTER(TRUE));
  g_signal_connect(pad, "unlinked", G_CALLBACK(note_link), GINT_TO_POINTER(FALSE));

  g_mutex_lock(&pairing->lock);
  gboolean is_first = !pairing->pad;
  if (is_first) {
    pairing->pad = pad;
    pairing->is_awaited = TRUE;
    pairing->was_linked = FALSE;
    pairing->frames_gave_up = FALSE;
    pairing->references_flushing = FALSE;
    pairing->references_gave_up = FALSE;
  }
  g_mutex_unlock(&pairing->lock);
  if (!is_first) {
    gst_object_unref(pad);
    return NULL;
  }
  gst_element_add_pad(pairing->element, pad);
  return pad;
}

void gst_npp_pairing_release_pad(GstNppPairing *pairing, GstPad *pad) {
  g_mutex_lock(&pairing->lock);
  pairing->pad = NULL;
  pairing->is_linked = FALSE;
  g_cond_broadcast(&pairing->changed);
  g_mutex_unlock(&pairing->lock);

  gst_pad_set_active(pad, FALSE);
  gst_element_remove_pad(pairing->element, pad);
  GST_NPP_HOLD(&pairing->lock);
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
  GST_NPP_HOLD(&pairing->lock);
  if (change == GST_STATE_CHANGE_READY_TO_PAUSED)
    start(pairing);
  pairing->is_stopping |= change == GST_STATE_CHANGE_PAUSED_TO_READY;
  pairing->resumed_at = gst_npp_now();
  g_cond_broadcast(&pairing->changed);
}

void gst_npp_pairing_stop(GstNppPairing *pairing) {
  GST_NPP_HOLD(&pairing->lock);
  gst_npp_matcher_clear(&pairing->matcher);
  gst_clear_caps(&pairing->frame_caps);
}

void gst_npp_pairing_set_frame_caps(GstNppPairing *pairing, GstCaps *caps,
                                    const GstVideoInfo *info) {
  g_mutex_lock(&pairing->lock);
  gst_caps_replace(&pairing->frame_caps, caps);
  pairing->frame_info = *info;
  pairing->outdated = 0;
  g_autoptr(GstPad) pad = pairing->pad ? gst_object_ref(pairing->pad) : NULL;
  g_mutex_unlock(&pairing->lock);
  if (pad && gst_npp_steering_has_converter(pad))
    gst_npp_steering_renegotiate(pad);
  GST_NPP_HOLD(&pairing->lock);
  pairing->awaits_frame_caps = FALSE;
  g_cond_broadcast(&pairing->changed);
}

static void resume_frames(GstNppPairing *pairing) {
  /* Those since the last summary belong to no stream. */
  if (pairing->frames_ended)
    pairing->matcher.unpaired = 0;
  pairing->frames_ended = FALSE;
}

void gst_npp_pairing_observe(GstNppPairing *pairing, GstEvent *event, const GstSegment *segment) {
  GST_NPP_HOLD(&pairing->lock);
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
  g_cond_broadcast(&pairing->changed);
}

/* Two files would snap to key frames of their own, and their running times then disagree. */
static GstEvent *make_exact(GstEvent *taken, gboolean *is_flushing) {
  g_autoptr(GstEvent) seek = taken;
  GstSeekFlags flags;
  gst_event_parse_seek(seek, NULL, NULL, &flags, NULL, NULL, NULL, NULL);
  *is_flushing = (flags & GST_SEEK_FLAG_FLUSH) != 0;
  flags &= ~(GST_SEEK_FLAG_KEY_UNIT | GST_SEEK_FLAG_SNAP_NEAREST);
  GstEvent *exact = gst_event_copy(seek);
  if (!(flags & GST_SEEK_FLAG_INSTANT_RATE_CHANGE))
    gst_structure_set(gst_event_writable_structure(exact), "flags", GST_TYPE_SEEK_FLAGS,
                      flags | GST_SEEK_FLAG_ACCURATE, NULL);
  return exact;
}

static GstPad *get_pad_to_seek(GstNppPairing *pairing, gboolean *is_shared) {
  GST_NPP_HOLD(&pairing->lock);
  *is_shared = source_is_shared(pairing);
  return pairing->is_linked && !pairing->matcher.is_still ? gst_object_ref(pairing->pad) : NULL;
}

gboolean gst_npp_pairing_seek(GstNppPairing *pairing, GstEvent *seek) {
  gboolean is_shared;
  g_autoptr(GstPad) pad = get_pad_to_seek(pairing, &is_shared);
  if (!pad || is_shared)
    return gst_pad_push_event(pairing->frame_pad, seek);

  gboolean is_flushing;
  g_autoptr(GstEvent) exact = make_exact(seek, &is_flushing);
  g_mutex_lock(&pairing->lock);
  pairing->seeks += is_flushing;
  g_mutex_unlock(&pairing->lock);
  gboolean frames_moved = gst_pad_push_event(pairing->frame_pad, gst_event_ref(exact));
  gboolean is_astray = frames_moved && !gst_pad_push_event(pad, gst_event_ref(exact));

  GST_NPP_HOLD(&pairing->lock);
  pairing->seeks -= is_flushing;
  pairing->matcher.is_astray |= is_astray;
  g_cond_broadcast(&pairing->changed);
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
  g_mutex_unlock(&pairing->lock);
  gboolean will_come =
      gst_npp_steering_can_match(pad, frame_caps) && (!is_still || gst_npp_steering_resend(pad));
  g_mutex_lock(&pairing->lock);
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
  g_cond_broadcast(&pairing->changed);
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

static void give_up_on_references(GstNppPairing *pairing, const Wait *wait, gboolean some_came) {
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
  Wait wait = {.is_strict = may_wait && gst_npp_upstream_is_live(pairing->frame_pad, FALSE)};
  GST_NPP_HOLD(&pairing->lock);
  frame.index = pairing->frame_index;
  pairing->frame = frame;
  guint64 received = pairing->matcher.received;
  GstNppPair pair;
  while ((pair = look(pairing, &frame, reference)) == GST_NPP_PAIR_PENDING && may_wait) {
    wait.is_urgent = wait.is_strict || !pairing->is_linked;
    if (!wait_a_while(pairing, &wait))
      give_up_on_references(pairing, &wait, pairing->matcher.received > received);
  }
  pairing->frame_index += pair != GST_NPP_PAIR_PENDING && pair != GST_NPP_PAIR_NO_PAD;
  return pair;
}

gboolean gst_npp_pairing_finish(GstNppPairing *pairing, gboolean may_wait) {
  gboolean is_shared;
  g_autoptr(GstPad) pad = get_pad_to_seek(pairing, &is_shared);
  /* References of no stated length may never end, and a tee may send their end only after this. */
  Wait wait = {.is_strict = !pad || !gst_npp_upstream_has_length(pad, GST_FORMAT_TIME)};
  wait.is_urgent =
      wait.is_strict || is_shared || gst_npp_upstream_is_live(pairing->frame_pad, FALSE);
  GST_NPP_HOLD(&pairing->lock);
  pairing->frames_ended = TRUE;
  gst_npp_matcher_trim(&pairing->matcher, 0);
  g_cond_broadcast(&pairing->changed);
  while (may_wait && pairing->is_linked && !pairing->matcher.has_ended && !pairing->is_stopping &&
         !pairing->frames_flushing && !pairing->frames_gave_up && !pairing->references_are_live &&
         wait_a_while(pairing, &wait))
    ;
  return pairing->was_linked;
}

guint64 gst_npp_pairing_take_unpaired(GstNppPairing *pairing) {
  GST_NPP_HOLD(&pairing->lock);
  guint64 unpaired = pairing->matcher.unpaired;
  pairing->matcher.unpaired = 0;
  return unpaired;
}
