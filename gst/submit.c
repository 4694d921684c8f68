/* From an input buffer to a request in flight. */
#include "gst/stream.h"

#include "gst/caps.h"

/* Timestamps are rounded, so three frames at 30 fps can be a nanosecond short of 100 ms. */
#define INTERVAL_TOLERANCE GST_USECOND

static GstNppFrame note_times(GstNppStream *stream, GstBuffer *buffer) {
  const GstSegment *segment = &stream->transform->segment;
  GstNppFrame frame = {stream->next_index++, GST_BUFFER_PTS(buffer), GST_CLOCK_TIME_NONE,
                       GST_CLOCK_TIME_NONE, GST_BUFFER_DURATION(buffer)};
  if (segment->format == GST_FORMAT_TIME) {
    frame.stream_time = gst_segment_to_stream_time(segment, GST_FORMAT_TIME, frame.timestamp);
    frame.running_time = gst_segment_to_running_time(segment, GST_FORMAT_TIME, frame.timestamp);
  }
  return frame;
}

/* A frame whose time is unknown, or earlier than the last, is not left out by `interval`. */
static gboolean is_due(const GstNppStream *stream, const GstBuffer *buffer, GstClockTime time) {
  if (stream->klass->skips_bottom_fields &&
      gst_npp_caps_get_parity(&stream->info, buffer) == GST_NPP_BOTTOM_FIELD)
    return FALSE;
  return !GST_CLOCK_TIME_IS_VALID(time) || time < stream->last_measured ||
         time - stream->last_measured + INTERVAL_TOLERANCE >= stream->settings->interval;
}

static GstNppPair pair(GstNppStream *stream, const GstNppFrame *frame, GstNppReference *reference) {
  if (!stream->pairing)
    return GST_NPP_PAIR_NO_PAD;
  GstNppMoment moment = gst_npp_moment_new(frame->timestamp, frame->duration,
                                           &stream->transform->segment, &stream->info);
  GstNppPair outcome = gst_npp_pairing_take(stream->pairing, moment, FALSE, reference);
  if (outcome != GST_NPP_PAIR_PENDING)
    return outcome;
  /* The frames in flight hold references, which their decoder may need back first. */
  gst_npp_stream_drain(stream);
  return gst_npp_pairing_take(stream->pairing, moment, TRUE, reference);
}

static gboolean fit_engine(GstNppStream *stream, const GstNppPlace *place, GError **error) {
  NppStatsBackend choice = gst_npp_backend_choose(&stream->backend, stream->settings->backend,
                                                  place->memory, stream->geometry);
  if (gst_npp_backend_suits(stream->workspace.engine, choice, place))
    return TRUE;
  gst_npp_stream_drain(stream);
  g_autoptr(GstNppEngine) engine = gst_npp_backend_open(&stream->backend, choice, place, error);
  return engine && gst_npp_workspace_move(&stream->workspace, engine, error);
}

static gboolean describe_frame(GstNppStream *stream, GstNppSlot *slot, GError **error) {
  GstNppGeometry *geometry = stream->geometry;
  GArray *regions = geometry->regions;
  if (stream->settings->detections) {
    regions = slot->regions;
    gst_npp_geometry_add_detections(geometry, slot->buffer, regions);
  }
  GstNppFrame *frame = &slot->frame;
  frame->info = &stream->info;
  frame->format = &geometry->format;
  frame->width = geometry->visible.width;
  frame->height = geometry->visible.height;
  frame->parity = gst_npp_geometry_get_visible_parity(geometry);
  frame->backend = stream->workspace.engine->backend;
  frame->components = geometry->components;
  frame->n_components = geometry->n_components;
  frame->roi = geometry->roi;
  frame->regions = (GstNppRegion *)(void *)regions->data;
  frame->n_regions = regions->len;
  frame->n_images = geometry->n_images;
  frame->job = gst_npp_workspace_get_job(&stream->workspace, slot - stream->flight.slots);
  return gst_npp_report_check_size(stream->report, regions->len, error);
}

static NppStatsRequest new_request(const GstNppGeometry *geometry, NppStatsMeasure measure,
                                   const NppStatsImage *images) {
  return (NppStatsRequest){
      .type = geometry->format.type,
      .measure = measure,
      .images = images,
      .n_images = geometry->n_images,
      .depth = geometry->format.depth,
      .shift = geometry->format.shift,
      .swap_bytes = geometry->format.swap_bytes,
  };
}

/* Copies a still picture to the GPU the first time, instead of uploading it with every frame. */
static gboolean keep_still(GstNppStream *stream, GstNppSlot *slot, GError **error) {
  const GstNppGeometry *geometry = stream->geometry;
  GstNppWorkspace *workspace = &stream->workspace;
  NppStatsImage images[GST_NPP_MAX_COMPONENTS] = {0};
  for (guint i = 0; i < geometry->n_images; i++) {
    images[i] = geometry->images[i];
    images[i].pixels = slot->reference_mapping.rows[i];
    images[i].n_areas = 0;
  }
  if (!gst_npp_workspace_prepare(workspace, GST_NPP_REFERENCE_FIRST, geometry, images, error))
    return FALSE;
  NppStatsRequest request = new_request(geometry, NPPSTATS_MEASURE_SUM, images);
  if (images[0].copy &&
      !(nppstats_submit(slot->frame.job, &request, error) && nppstats_wait(slot->frame.job, error)))
    return FALSE;
  gst_npp_workspace_commit(workspace, geometry, images);
  gst_buffer_replace(&workspace->still, slot->reference);
  return TRUE;
}

static gboolean find_reference(GstNppStream *stream, GstNppSlot *slot,
                               const GstNppReference *reference, NppStatsImage *images,
                               GError **error) {
  const GstNppGeometry *geometry = stream->geometry;
  GstNppWorkspace *workspace = &stream->workspace;
  gboolean is_wanted = (geometry->choice.measure & NPPSTATS_MEASURE_DIFF) != 0;
  gboolean keeps_still = reference->is_still && slot->frame.backend == NPPSTATS_BACKEND_CUDA;
  if (!is_wanted || (slot->had_ref_pad && !keeps_still) || workspace->still != slot->reference)
    gst_npp_workspace_forget_frame(workspace);
  if (is_wanted && !slot->had_ref_pad)
    return gst_npp_workspace_prepare(workspace, stream->settings->reference, geometry, images,
                                     error);
  if (!is_wanted || !slot->reference)
    return TRUE;
  if (!gst_npp_mapping_open(&slot->reference_mapping, slot->reference, &reference->info, geometry,
                            workspace->engine, error))
    return FALSE;
  if (keeps_still)
    return keep_still(stream, slot, error) &&
           gst_npp_workspace_prepare(workspace, GST_NPP_REFERENCE_FIRST, geometry, images, error);
  for (guint i = 0; i < geometry->n_images; i++)
    images[i].reference = slot->reference_mapping.rows[i];
  return TRUE;
}

static gboolean submit_request(GstNppStream *stream, GstNppFrame *frame, NppStatsImage *images,
                               GError **error) {
  const GstNppGeometry *geometry = stream->geometry;
  NppStatsRequest request = new_request(geometry, geometry->choice.measure, images);
  frame->compared = images[0].reference.data != NULL;
  if (stream->klass->add_images)
    request.n_images +=
        stream->klass->add_images(stream->base, frame, images, images + frame->n_images);
  /* Added images may have differences when the frame has none. It then stands in for its own
   * reference, and those totals go unread. */
  if (!frame->compared && request.n_images == frame->n_images)
    request.measure &= ~NPPSTATS_MEASURE_DIFF;
  for (guint i = 0; i < frame->n_images && !frame->compared; i++)
    images[i].reference = images[i].pixels;
  return nppstats_submit(frame->job, &request, error);
}

static gboolean launch(GstNppStream *stream, GstNppSlot *slot, const GstNppReference *reference,
                       GError **error) {
  const GstNppGeometry *geometry = stream->geometry;
  GstNppWorkspace *workspace = &stream->workspace;
  if (!describe_frame(stream, slot, error) ||
      !gst_npp_mapping_open(&slot->mapping, slot->buffer, &stream->info, geometry,
                            workspace->engine, error))
    return FALSE;
  NppStatsImage images[GST_NPP_MAX_COMPONENTS + GST_NPP_MAX_ADDED_IMAGES] = {0};
  for (guint i = 0; i < geometry->n_images; i++) {
    images[i] = geometry->images[i];
    images[i].pixels = slot->mapping.rows[i];
  }
  if (!gst_npp_workspace_apply_mask(workspace, &stream->mask, geometry, images, error) ||
      !find_reference(stream, slot, reference, images, error) ||
      !submit_request(stream, &slot->frame, images, error))
    return FALSE;
  gst_npp_workspace_commit(workspace, geometry, images);
  return TRUE;
}

/* Adds references of its own to the buffers. */
static gboolean put_in_flight(GstNppStream *stream, const GstNppFrame *times, GstBuffer *buffer,
                              GstNppPair outcome, const GstNppReference *reference,
                              GError **error) {
  GstNppPlace place = gst_npp_place_of(buffer);
  if (!fit_engine(stream, &place, error))
    return FALSE;
  GstNppSlot *slot = gst_npp_flight_next(&stream->flight);
  slot->frame = *times;
  slot->frame.memory = place.memory;
  slot->frame.paired = outcome == GST_NPP_PAIR_FOUND;
  slot->had_ref_pad = outcome != GST_NPP_PAIR_NO_PAD;
  slot->buffer = gst_buffer_ref(buffer);
  if (slot->frame.paired) {
    slot->reference = gst_buffer_ref(reference->buffer);
    slot->frame.ref_timestamp = GST_BUFFER_PTS(reference->buffer);
  }
  if (!launch(stream, slot, reference, error)) {
    gst_buffer_unref(gst_npp_slot_release(slot));
    return FALSE;
  }
  gst_npp_flight_add(&stream->flight);
  return TRUE;
}

static gboolean measure(GstNppStream *stream, const GstNppFrame *times, GstBuffer *buffer,
                        GstNppPair outcome, const GstNppReference *reference, GError **error) {
  GstNppRectangle visible;
  if (!gst_npp_visible_rectangle(buffer, &stream->info, &visible, error) ||
      !gst_npp_stream_fit_geometry(stream, visible, gst_npp_caps_get_parity(&stream->info, buffer),
                                   error))
    return FALSE;
  while (!put_in_flight(stream, times, buffer, outcome, reference, error)) {
    if (!gst_npp_backend_fall_back(&stream->backend, stream->settings->backend, error))
      return FALSE;
  }
  if (GST_CLOCK_TIME_IS_VALID(times->running_time))
    stream->last_measured = times->running_time;
  if (stream->workspace.engine->backend == NPPSTATS_BACKEND_CUDA) {
    stream->backend.has_worked = TRUE;
    /* GstBaseTransform marks its next output as the discontinuity, so that must be this frame. */
    if (stream->is_fed_from_file && !GST_BUFFER_IS_DISCONT(buffer))
      stream->frames_to_hold = stream->settings->max_in_flight - 1;
  }
  return TRUE;
}

static GstFlowReturn refuse(GstNppStream *stream, const GError *error) {
  gst_npp_stream_drain(stream);
  gst_npp_stream_fail(stream, error);
  return GST_FLOW_ERROR;
}

GstFlowReturn gst_npp_stream_submit(GstNppStream *stream) {
  g_autoptr(GstBuffer) buffer = g_steal_pointer(&stream->transform->queued_buf);
  g_autoptr(GError) error = NULL;
  stream->frames_to_hold = 0;
  if (!stream->info.finfo)
    return GST_FLOW_NOT_NEGOTIATED;
  if (!gst_npp_stream_refresh(stream, &error))
    return refuse(stream, error);
  /* It is full only if downstream refused a frame when several were due. */
  if (GST_BUFFER_IS_DISCONT(buffer) || stream->flight.length == stream->flight.capacity)
    gst_npp_stream_drain(stream);

  GstNppFrame times = note_times(stream, buffer);
  GstNppReference reference = {0};
  GstNppPair outcome = pair(stream, &times, &reference);
  G_GNUC_UNUSED g_autoptr(GstBuffer) reference_buffer = reference.buffer;
  if (outcome == GST_NPP_PAIR_FLUSHING)
    return GST_FLOW_FLUSHING;
  if (!is_due(stream, buffer, times.running_time)) {
    gst_npp_stream_drain(stream);
    stream->transform->queued_buf = g_steal_pointer(&buffer);
    return GST_FLOW_OK;
  }
  if (!measure(stream, &times, buffer, outcome, &reference, &error))
    return refuse(stream, error);
  if (stream->frames_to_hold)
    gst_npp_flight_watch(&stream->flight);
  return GST_FLOW_OK;
}
