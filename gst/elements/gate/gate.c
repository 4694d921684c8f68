/* nppgate goes before a detector. It passes the frames in which something moves, with the moving
 * areas as meta, and turns most others into gaps:
 *
 *   gst-launch-1.0 -m videotestsrc pattern=ball num-buffers=90 ! nppgate ! fakesink
 *
 * The start and the end of motion are messages `nppgate`. docs/gate.md lists their fields.
 *
 * The meter sums small cells (grid.c, means.c). Each is compared with its recent level (light.c,
 * levels.c), and the changes that count (changes.c) and are no text (clock.c) become areas
 * (areas.c). source.c decides on the frame, and this file acts on that. */
#include "gst/elements/gate/gate.h"

#include "gst/base/properties.h"
#include "gst/debug.h"
#include "gst/elements/gate/grid.h"
#include "gst/elements/gate/marks.h"
#include "gst/elements/gate/report.h"
#include "gst/results/meta.h"

typedef struct {
  guint batch_index;
  GateFindings findings;
} BatchFindings;

/* Of the buffer that is on its way through. */
typedef struct {
  gboolean is_frame; /* and not a batch, which may have no frames at all */
  gboolean is_measured;
  GstNppTimes times;
  GArray *batch; /* BatchFindings, of its frames that have any */
} Passage;

/* But for the settings, all is under the sink pad's stream lock. */
struct _GstNppGate {
  GstNppBase parent;
  GateSettings settings; /* under the object lock */
  GateSource *stream;    /* the source of buffers that are no batches */
  Passage passage;
  gboolean has_dropped; /* the latest buffer */
  GstNppRecord regions;
};

G_DEFINE_FINAL_TYPE(GstNppGate, gst_npp_gate, GST_TYPE_NPP_BASE)

static const GateSettings default_settings = {
    .motion_threshold = 0.015,
    .motion_hold = MOTION_DEFAULT_HOLD,
    .max_interval = 5 * GST_SECOND,
    .drop = TRUE,
    .unique_id = 15,
};

#define AT(member) G_STRUCT_OFFSET(GateSettings, member)

static const GstNppProperty properties[] = {
    {"motion-threshold", "Motion threshold", G_TYPE_DOUBLE, AT(motion_threshold),
     "Motion: a small cell's mean changes, noise and light aside, by more than this share of the "
     "nominal range (1 = never)"},
    {"motion-hold", "Motion hold", G_TYPE_UINT64, AT(motion_hold),
     "Nanoseconds for which frames still pass after motion", 0, G_MAXUINT64},
    {"max-interval", "Maximum interval", G_TYPE_UINT64, AT(max_interval),
     "Nanoseconds after which a frame passes without motion (0 = never)", 0, G_MAXUINT64},
    {"drop", "Drop", G_TYPE_BOOLEAN, AT(drop),
     "Turn still frames into gaps; otherwise, and for a batch, only mark the frames"},
    {"unique-id", "Unique ID", G_TYPE_INT, AT(unique_id),
     "The unique_component_id of the objects that a DeepStream batch is given", 0, G_MAXINT},
};

static GateSettings get_settings(GstNppGate *self) {
  GST_OBJECT_LOCK(self);
  GateSettings settings = self->settings;
  GST_OBJECT_UNLOCK(self);
  return settings;
}

/* ---- Sources and their frames ---- */

static void publish_event(GstNppBase *base, const GateSource *source) {
  g_auto(GstNppRecord) record = {0};
  gate_report_event(&record, source);
  gst_npp_base_publish(base, &record);
}

static gpointer open_source(GstNppBase *base, GstNppOrigin origin, GError **error) {
  GateSource *source = g_new0(GateSource, 1);
  source->origin = origin;
  if (!origin.is_batched)
    GST_NPP_GATE(base)->stream = source;
  return source;
}

/* Every start gets its end, however the stream stops. */
static void interrupt(GstNppBase *base, gpointer source) {
  if (gate_source_forget(source))
    publish_event(base, source);
}

static void close_source(GstNppBase *base, gpointer source) {
  interrupt(base, source);
  g_free(source);
}

static void summarize(GstNppBase *base, gpointer state, GstNppRecord *summary) {
  GateSource *source = state;
  gst_npp_record_add(summary, "passed", GST_NPP_WHOLE(source->passed));
  source->passed = 0;
}

static void received(GstNppBase *base, gpointer source, const GstNppTimes *times) {
  GstNppGate *self = GST_NPP_GATE(base);
  self->passage.is_frame = source == self->stream;
  self->passage.times = *times;
}

static void describe(GstNppGate *self, const GateSource *source, GstNppRecord *meta) {
  int format = GST_NPP_LIST_ARRAY;
  if (source->findings.length > 0)
    g_object_get(self, "region-format", &format, NULL);
  gate_report_frame(meta, &self->regions, format == GST_NPP_LIST_BYTES, source);
}

static void measured(GstNppBase *base, gpointer state, const GstNppFrame *frame,
                     GstNppRecord *meta) {
  GstNppGate *self = GST_NPP_GATE(base);
  GateSource *source = state;
  GateSettings settings = get_settings(self);
  if (gate_source_judge(source, &settings, frame))
    publish_event(base, source);
  GST_LOG_OBJECT(self, "frame %" G_GUINT64_FORMAT " %s, with motion %g and %u areas",
                 frame->times.index, source->verdict == GATE_STILL ? "is still" : "passes",
                 source->motion, source->findings.length);
  if (meta)
    describe(self, source, meta);
  self->passage.is_measured = TRUE;
  if (frame->origin.is_batched && source->findings.length > 0)
    g_array_append_vals(self->passage.batch,
                        &(BatchFindings){frame->origin.batch_index, source->findings}, 1);
}

/* ---- Buffers ---- */

static GstBuffer *mark_batch(GstNppGate *self, GstBuffer *buffer, int unique_id) {
  GArray *batch = self->passage.batch;
  if (batch->len > 0)
    buffer = gst_npp_meta_make_writable(buffer);
  for (guint i = 0; i < batch->len; i++) {
    const BatchFindings *frame = &g_array_index(batch, BatchFindings, i);
    gate_marks_attach_to_batch(buffer, frame->batch_index, &frame->findings, unique_id);
  }
  g_array_set_size(batch, 0);
  return buffer;
}

static GstBuffer *mark_frame(GstNppGate *self, GstBuffer *buffer) {
  const GateSource *source = self->stream;
  GstBufferFlags flags = (source->verdict == GATE_STILL ? GST_BUFFER_FLAG_DROPPABLE : 0) |
                         (self->has_dropped ? GST_BUFFER_FLAG_DISCONT : 0);
  self->has_dropped = FALSE;
  if (!flags && source->findings.length == 0)
    return buffer;
  buffer = gst_npp_meta_make_writable(buffer);
  GST_BUFFER_FLAG_SET(buffer, flags);
  gate_marks_attach(buffer, &source->findings);
  return buffer;
}

/* The buffer goes back to its pool first, since a sink waits for a gap's time as for a frame's. A
 * gap must have a time. */
static void turn_into_gap(GstNppGate *self, GstBuffer *buffer) {
  GstClockTime timestamp = GST_BUFFER_PTS(buffer);
  GstClockTime duration = GST_BUFFER_DURATION(buffer);
  gst_buffer_unref(buffer);
  self->has_dropped = TRUE;
  if (GST_CLOCK_TIME_IS_VALID(timestamp))
    gst_pad_push_event(GST_BASE_TRANSFORM_SRC_PAD(self), gst_event_new_gap(timestamp, duration));
}

static GstBuffer *pass(GstNppBase *base, GstBuffer *buffer) {
  GstNppGate *self = GST_NPP_GATE(base);
  GateSettings settings = get_settings(self);
  gboolean is_measured = self->passage.is_measured;
  gboolean is_frame = self->passage.is_frame;
  self->passage.is_measured = self->passage.is_frame = FALSE;
  if (!is_frame)
    return mark_batch(self, buffer, settings.unique_id);
  /* A bottom field goes where its top field went. */
  if (!is_measured && !GST_VIDEO_BUFFER_IS_BOTTOM_FIELD(buffer))
    gate_source_skip(self->stream, &settings, &self->passage.times);
  if (self->stream->verdict != GATE_STILL || !settings.drop)
    return mark_frame(self, buffer);
  turn_into_gap(self, buffer);
  return NULL;
}

/* ---- The class ---- */

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec) {
  gst_npp_property_set(object, &properties[id - 1], &GST_NPP_GATE(object)->settings, value);
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec) {
  gst_npp_property_get(object, &properties[id - 1], &GST_NPP_GATE(object)->settings, value);
}

static void finalize(GObject *object) {
  GstNppGate *self = GST_NPP_GATE(object);
  g_array_unref(self->passage.batch);
  gst_npp_record_clear(&self->regions);
  G_OBJECT_CLASS(gst_npp_gate_parent_class)->finalize(object);
}

static void gst_npp_gate_init(GstNppGate *self) {
  self->settings = default_settings;
  self->passage.batch = g_array_new(FALSE, FALSE, sizeof(BatchFindings));
}

static void gst_npp_gate_class_init(GstNppGateClass *class) {
  GObjectClass *object = G_OBJECT_CLASS(class);
  object->set_property = set_property;
  object->get_property = get_property;
  object->finalize = finalize;
  for (guint i = 0; i < G_N_ELEMENTS(properties); i++)
    gst_npp_property_install(object, properties, i, &default_settings);

  gst_element_class_set_static_metadata(
      GST_ELEMENT_CLASS(class), "Motion gate", "Filter/Analyzer/Video",
      "Passes the frames in which something moves, and marks where", "The gst-nppstats project");

  GstNppBaseClass *base = GST_NPP_BASE_CLASS(class);
  base->message_name = "nppgate";
  base->choice = &gate_grid_choice;
  base->columns = gate_report_list_columns();
  base->skips_bottom_fields = TRUE;
  base->adds_no_latency = TRUE;
  base->open_source = open_source;
  base->close_source = close_source;
  base->received = received;
  base->measured = measured;
  base->pass = pass;
  base->reset = interrupt;
  base->finish = interrupt;
  base->summarize = summarize;
}
