#include "gst/base/sources.h"

#include "gst/debug.h"
#include "gst/failure.h"
#include "gst/results/origin.h"
#include "gst/results/structure.h"

/* Timestamps are rounded, so three frames at 30 fps can be a nanosecond short of 100 ms. */
#define INTERVAL_TOLERANCE GST_USECOND

struct GstNppSources {
  GstNppBase *base;
  const GstNppBaseClass *klass;
  GstNppOutput *output;
  GstNppPairing *pairing;
  GstNppSettings *settings;
  GTree *sources;       /* by origin */
  GHashTable *segments; /* by source ID; they come before the source's first frame */
  gboolean has_batches;
};

static int compare_origins(gconstpointer first, gconstpointer second) {
  const GstNppOrigin *a = first, *b = second;
  if (a->is_batched != b->is_batched)
    return a->is_batched - b->is_batched;
  if (a->source_id != b->source_id)
    return a->source_id < b->source_id ? -1 : 1;
  return (int)a->surface_index - (int)b->surface_index;
}

/* ---- Opening and closing ---- */

GstNppSources *gst_npp_sources_new(GstNppBase *base, GstNppOutput *output, GstNppPairing *pairing) {
  GstNppSources *self = g_new(GstNppSources, 1);
  *self = (GstNppSources){
      base,
      GST_NPP_BASE_GET_CLASS(base),
      output,
      pairing,
      .sources = g_tree_new(compare_origins),
      .segments = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)gst_segment_free)};
  return self;
}

static void close_source(GstNppSources *self, GstNppVideoSource *source) {
  g_tree_remove(self->sources, &source->origin);
  if (self->klass->close_source)
    self->klass->close_source(self->base, source->state);
  gst_npp_meter_free(source->meter);
  g_clear_pointer(&source->report, gst_npp_report_free);
  gst_npp_summary_clear(&source->summary);
  g_free(source);
}

void gst_npp_sources_free(GstNppSources *self) {
  for (GTreeNode *node; (node = g_tree_node_first(self->sources));)
    close_source(self, g_tree_node_value(node));
  g_tree_unref(self->sources);
  g_hash_table_unref(self->segments);
  g_free(self);
}

static GstNppVideoSource *open_source(GstNppSources *self, GstNppOrigin origin, GError **error) {
  if (g_tree_nnodes(self->sources) > GST_NPP_MAX_SOURCES) {
    (void)GST_NPP_FAIL(error, STREAM, FAILED,
                       "Source %u is past the limit of %d sources that have not been removed",
                       origin.source_id, GST_NPP_MAX_SOURCES);
    return NULL;
  }
  gpointer state = NULL;
  if (self->klass->open_source && !(state = self->klass->open_source(self->base, origin, error)))
    return NULL;
  GstNppVideoSource *source = g_new(GstNppVideoSource, 1);
  *source = (GstNppVideoSource){origin, gst_npp_meter_new(GST_ELEMENT(self->base)),
                                .last_measured = GST_CLOCK_TIME_NONE, .state = state};
  gst_npp_meter_configure(source->meter, &self->settings->meter, TRUE);
  g_tree_insert(self->sources, &source->origin, source);
  self->has_batches |= origin.is_batched;
  if (origin.is_batched)
    GST_INFO_OBJECT(self->base, "source %u has come", origin.source_id);
  return source;
}

GstNppVideoSource *gst_npp_sources_find(GstNppSources *self, GstNppOrigin origin, GError **error) {
  GstNppVideoSource *source = g_tree_lookup(self->sources, &origin);
  return source ? source : open_source(self, origin, error);
}

void gst_npp_sources_configure(GstNppSources *self, GstNppSettings *settings,
                               gboolean has_new_mask) {
  for (GTreeNode *node = g_tree_node_first(self->sources); node; node = g_tree_node_next(node)) {
    GstNppVideoSource *source = g_tree_node_value(node);
    gst_npp_meter_configure(source->meter, &settings->meter, has_new_mask);
  }
  self->settings = settings;
}

/* ---- Breaks and ends ---- */

static void reset(GstNppSources *self, GstNppVideoSource *source) {
  gst_npp_meter_reset(source->meter);
  source->last_measured = GST_CLOCK_TIME_NONE;
  if (self->klass->reset)
    self->klass->reset(self->base, source->state);
}

void gst_npp_sources_reset(GstNppSources *self) {
  for (GTreeNode *node = g_tree_node_first(self->sources); node; node = g_tree_node_next(node)) {
    GstNppVideoSource *source = g_tree_node_value(node);
    /* Only its own events or frames tell that a source of a batch is back. */
    if (!source->has_ended)
      reset(self, source);
  }
}

void gst_npp_sources_reset_single(GstNppSources *self) {
  GstNppVideoSource *source = g_tree_lookup(self->sources, &(GstNppOrigin){0});
  if (source)
    reset(self, source);
}

static gboolean has_pairs(const GstNppVideoSource *source) {
  return source->summary.pairs || source->summary.unpaired;
}

static void post_summary(GstNppSources *self, GstNppVideoSource *source, gboolean with_pairs) {
  GstNppSummary *summary = &source->summary;
  g_auto(GstNppRecord) record = {0};
  gst_npp_record_add_source(&record, source->origin);
  gst_npp_record_add(&record, "frames", GST_NPP_WHOLE(summary->frames));
  if (self->klass->summarize)
    self->klass->summarize(self->base, source->state, &record);
  if (with_pairs) {
    gst_npp_record_add(&record, "pairs", GST_NPP_WHOLE(summary->pairs));
    gst_npp_record_add(&record, "unpaired", GST_NPP_WHOLE(summary->unpaired));
  }
  /* These are counted in whole buffers. */
  if (with_pairs && !source->origin.is_batched)
    gst_npp_record_add(&record, "ref-unpaired",
                       GST_NPP_WHOLE(gst_npp_pairing_take_unpaired(self->pairing)));
  if (summary->frames)
    gst_npp_report_summarize(source->report, summary, &record);
  gst_npp_summary_clear(summary);
  g_autofree char *name = g_strconcat(self->klass->message_name, "-summary", NULL);
  gst_npp_backlog_post(self->output->backlog, GST_ELEMENT(self->base),
                       gst_npp_structure_new(&record, name), gst_npp_structure_weigh(&record));
}

static void finish(GstNppSources *self, GstNppVideoSource *source, gboolean with_pairs) {
  if (source->has_ended)
    return;
  if (self->klass->finish)
    self->klass->finish(self->base, source->state);
  if (source->origin.is_batched || source->summary.frames || !self->has_batches)
    post_summary(self, source, with_pairs);
  source->has_ended = source->origin.is_batched;
}

void gst_npp_sources_finish(GstNppSources *self, gboolean with_pairs) {
  for (GTreeNode *node = g_tree_node_first(self->sources); node; node = g_tree_node_next(node))
    finish(self, g_tree_node_value(node), with_pairs);
}

/* The first view of a source from this one on, or NULL. */
static GstNppVideoSource *find_view(GstNppSources *self, GstNppOrigin from) {
  GTreeNode *node = g_tree_lower_bound(self->sources, &from);
  GstNppVideoSource *source = node ? g_tree_node_value(node) : NULL;
  return source && source->origin.source_id == from.source_id ? source : NULL;
}

void gst_npp_sources_observe(GstNppSources *self, GstEvent *event) {
  GstNppOrigin origin = {.is_batched = TRUE};
  GstSegment segment;
  GstNppNews news = gst_npp_batch_read_event(event, &origin.source_id, &segment);
  if (news == GST_NPP_NEWS_SEGMENT)
    g_hash_table_insert(self->segments, GUINT_TO_POINTER(origin.source_id),
                        gst_segment_copy(&segment));
  if (news == GST_NPP_NEWS_NONE || news == GST_NPP_NEWS_SEGMENT)
    return;
  if (news == GST_NPP_NEWS_REMOVED)
    g_hash_table_remove(self->segments, GUINT_TO_POINTER(origin.source_id));
  for (GstNppVideoSource *source; (source = find_view(self, origin));) {
    origin.surface_index = source->origin.surface_index + 1;
    if (news == GST_NPP_NEWS_RESTARTED)
      reset(self, source);
    else
      finish(self, source, has_pairs(source));
    if (news == GST_NPP_NEWS_REMOVED)
      close_source(self, source);
  }
}

/* ---- Frames ---- */

GstNppTimes gst_npp_sources_note_times(GstNppSources *self, GstNppVideoSource *source,
                                       const GstNppInput *input, const GstSegment *segment) {
  if (source->has_ended)
    reset(self, source);
  source->has_ended = FALSE;
  GstClockTime time = input->entry.timestamp;
  GstNppTimes times = {source->next_index++, time, GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE,
                       GST_BUFFER_DURATION(input->buffer)};
  if (input->entry.meta) {
    times.duration = GST_CLOCK_TIME_NONE;
    segment = g_hash_table_lookup(self->segments, GUINT_TO_POINTER(source->origin.source_id));
  }
  if (!segment) {
    times.stream_time = times.running_time = time;
  } else if (segment->format == GST_FORMAT_TIME) {
    times.stream_time = gst_segment_to_stream_time(segment, GST_FORMAT_TIME, time);
    times.running_time = gst_segment_to_running_time(segment, GST_FORMAT_TIME, time);
  }
  return times;
}

/* `interval` leaves out no frame of a new size, or whose time is unknown or earlier. */
gboolean gst_npp_sources_is_due(GstNppSources *self, GstNppVideoSource *source,
                                const GstNppInput *input, GstClockTime running_time) {
  if (self->klass->skips_bottom_fields && input->parity == GST_NPP_BOTTOM_FIELD)
    return FALSE;
  return !GST_CLOCK_TIME_IS_VALID(running_time) || running_time < source->last_measured ||
         running_time - source->last_measured + INTERVAL_TOLERANCE >= self->settings->interval ||
         gst_npp_meter_foresee(source->meter, input) == GST_NPP_CHANGE_VIDEO;
}

static gboolean renew_report(GstNppSources *self, GstNppVideoSource *source,
                             const GstNppGeometry *geometry, GError **error) {
  GstNppReport *report = gst_npp_report_new(&self->settings->report, geometry,
                                            self->settings->meter.scope.detections, error);
  if (!report)
    return FALSE;
  if (source->summary.frames && !gst_npp_report_pools_with(source->report, report))
    post_summary(self, source, has_pairs(source));
  g_clear_pointer(&source->report, gst_npp_report_free);
  source->report = report;
  /* A CSV log of version 1 has no column to tell the sources apart. */
  static const char *const source_columns[] = {"source-id", NULL};
  if (self->klass->columns)
    return !source->origin.is_batched || gst_npp_output_expect(self->output, source_columns, error);
  g_autoptr(GPtrArray) columns = gst_npp_report_list_columns(report, geometry, source->origin);
  return gst_npp_output_expect(self->output, (const char *const *)columns->pdata, error);
}

gboolean gst_npp_sources_fit(GstNppSources *self, GstNppVideoSource *source,
                             const GstNppInput *input, GstNppChange change, GError **error) {
  if (change == GST_NPP_CHANGE_VIDEO)
    reset(self, source);
  gst_npp_settings_fit(self->settings, input->visible);
  const GstNppGeometry *geometry = gst_npp_meter_fit(source->meter, input, error);
  return geometry && renew_report(self, source, geometry, error);
}
