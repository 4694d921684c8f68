/* From a request in flight to published results and a buffer downstream. */
#include "gst/stream.h"

#include "gst/meta.h"

void gst_npp_stream_fail(GstNppStream *stream, const GError *error) {
  /* The first error is the cause. */
  if (g_atomic_int_get(&stream->flow) == GST_FLOW_ERROR)
    return;
  g_atomic_int_set(&stream->flow, GST_FLOW_ERROR);
  gboolean is_library = error->domain == NPPSTATS_ERROR;
  gst_element_message_full(
      GST_ELEMENT(stream->base), GST_MESSAGE_ERROR, is_library ? GST_LIBRARY_ERROR : error->domain,
      is_library ? GST_LIBRARY_ERROR_FAILED : error->code, g_utf8_make_valid(error->message, -1),
      NULL, __FILE__, G_STRFUNC, __LINE__);
}

static void pool(GstNppStream *stream, const GstNppSlot *slot) {
  gst_npp_report_read(stream->report, &slot->frame);
  gst_npp_summary_add(&stream->summary, stream->report->sources, slot->frame.n_components,
                      slot->frame.format->depth);
  stream->summary.pairs += slot->frame.paired;
  stream->summary.unpaired += slot->had_ref_pad && !slot->frame.paired;
}

/* Returns the structure for the meta, if that is wanted. */
static GstStructure *publish(GstNppStream *stream, const GstNppFrame *frame) {
  const GstNppSettings *settings = stream->settings;
  gboolean wants_meta = settings->attach_meta || stream->meta_is_wanted;
  if (stream->klass->measured)
    return stream->klass->measured(stream->base, frame, wants_meta);
  if (!settings->post_messages && !settings->location)
    return wants_meta ? gst_npp_base_describe(stream->base, frame) : NULL;
  GstStructure *result = gst_npp_base_describe(stream->base, frame);
  GstStructure *copy = wants_meta ? gst_structure_copy(result) : NULL;
  gst_npp_base_publish(stream->base, result);
  return copy;
}

GstBuffer *gst_npp_stream_collect(GstNppStream *stream) {
  GstNppSlot *slot = gst_npp_flight_take_oldest(&stream->flight);
  g_autoptr(GError) error = NULL;
  gboolean is_measured = nppstats_wait(slot->frame.job, &error);
  GstBuffer *buffer = gst_npp_slot_release(slot);
  if (!is_measured) {
    gst_buffer_unref(buffer);
    gst_npp_stream_discard(stream);
    gst_npp_stream_fail(stream, error);
    return NULL;
  }
  pool(stream, slot);
  GstStructure *meta = publish(stream, &slot->frame);
  return meta ? gst_npp_meta_attach(buffer, stream->name, meta) : buffer;
}

void gst_npp_stream_discard(GstNppStream *stream) {
  while (stream->flight.length) {
    GstNppSlot *slot = gst_npp_flight_take_oldest(&stream->flight);
    nppstats_wait(slot->frame.job, NULL);
    gst_buffer_unref(gst_npp_slot_release(slot));
  }
}

void gst_npp_stream_drain(GstNppStream *stream) {
  while (stream->flight.length && !g_atomic_int_get(&stream->is_flushing) &&
         g_atomic_int_get(&stream->flow) != GST_FLOW_ERROR) {
    GstBuffer *buffer = gst_npp_stream_collect(stream);
    if (buffer)
      g_atomic_int_compare_and_exchange(&stream->flow, GST_FLOW_OK,
                                        gst_pad_push(stream->transform->srcpad, buffer));
  }
  gst_npp_stream_discard(stream);
}

void gst_npp_stream_post_summary(GstNppStream *stream, gboolean with_pairs) {
  GstNppSummary *summary = &stream->summary;
  g_autofree GstNppBuilder *builder = g_new0(GstNppBuilder, 1);
  gst_npp_builder_add(builder, "frames", GST_NPP_WHOLE(summary->frames));
  if (with_pairs) {
    gst_npp_builder_add(builder, "pairs", GST_NPP_WHOLE(summary->pairs));
    gst_npp_builder_add(builder, "unpaired", GST_NPP_WHOLE(summary->unpaired));
    gst_npp_builder_add(builder, "ref-unpaired",
                        GST_NPP_WHOLE(gst_npp_pairing_take_unpaired(stream->pairing)));
  }
  if (summary->frames)
    gst_npp_report_summarize(stream->report, summary, builder);
  g_autofree char *name = g_strconcat(stream->klass->message_name, "-summary", NULL);
  GstStructure *structure = gst_npp_builder_finish(builder, name);
  gst_npp_builder_clear(builder);
  gst_npp_summary_clear(summary);
  gst_npp_backlog_post(stream->output.backlog, GST_ELEMENT(stream->base), structure);
}
