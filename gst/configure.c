/* Keeps a stream's settings, geometry and report in step with the properties and the video. Each
 * change first drains the frames in flight, which were submitted under the old ones. */
#include "gst/stream.h"

#include "gst/caps.h"
#include "gst/coverage.h"
#include "gst/meta.h"
#include "gst/upstream.h"

static gboolean take_stale(GstNppStream *stream, GstNppStale part) {
  return (g_atomic_int_get(&stream->stale) & part) &&
         (g_atomic_int_and(&stream->stale, ~(guint)part) & part);
}

static GstNppSettings *read_properties(GstNppStream *stream, GError **error) {
  GstNppProperties properties;
  GST_OBJECT_LOCK(stream->base);
  gst_npp_properties_copy(&properties, &stream->properties);
  g_free(stream->name);
  stream->name = g_strdup(GST_OBJECT_NAME(stream->base));
  GST_OBJECT_UNLOCK(stream->base);
  GstNppSettings *settings = gst_npp_settings_new(&properties, stream->klass->fields, error);
  gst_npp_properties_clear(&properties);
  return settings;
}

static gboolean load_settings(GstNppStream *stream, GError **error) {
  g_autoptr(GstNppSettings) settings = read_properties(stream, error);
  if (!settings ||
      !gst_npp_output_configure(&stream->output, settings, stream->klass->columns, error)) {
    g_atomic_int_or(&stream->stale, GST_NPP_STALE_SETTINGS);
    return FALSE;
  }
  if (stream->settings && stream->settings->reference != settings->reference)
    gst_npp_workspace_forget_frame(&stream->workspace);
  if (stream->pairing)
    gst_npp_pairing_configure(stream->pairing, settings->pairing, settings->ref_timeout);
  gst_npp_flight_set_capacity(&stream->flight, settings->max_in_flight);
  g_clear_pointer(&stream->settings, gst_npp_settings_free);
  stream->settings = g_steal_pointer(&settings);
  stream->geometry_is_stale = TRUE;
  return TRUE;
}

gboolean gst_npp_stream_refresh(GstNppStream *stream, GError **error) {
  if (take_stale(stream, GST_NPP_STALE_NEIGHBOURS)) {
    stream->is_fed_from_file = gst_npp_upstream_is_file(stream->transform->sinkpad);
    stream->meta_is_wanted = gst_npp_meta_is_wanted(stream->transform->srcpad);
  }
  if (!(g_atomic_int_get(&stream->stale) & GST_NPP_STALE_SETTINGS))
    return TRUE;
  gst_npp_stream_drain(stream);
  /* The mask's mark is taken with the settings that it came with. */
  guint stale =
      g_atomic_int_and(&stream->stale, ~(guint)(GST_NPP_STALE_SETTINGS | GST_NPP_STALE_MASK));
  stream->mask_is_stale |= (stale & GST_NPP_STALE_MASK) != 0;
  return load_settings(stream, error);
}

static GstNppChoice choose(GstNppStream *stream, const GstNppFormat *format) {
  NppStatsMeasure measure = gst_npp_figures_need(stream->settings->fields);
  GstNppChoice choice = {measure, measure, format->letters & ~(1u << GST_NPP_A)};
  if (!stream->settings->region_histograms)
    choice.region_measure &= ~NPPSTATS_MEASURE_BINS;
  if (stream->klass->choose)
    stream->klass->choose(stream->base, format, &choice);
  return choice;
}

static gboolean expect_columns(GstNppStream *stream, GError **error) {
  if (stream->klass->columns)
    return TRUE;
  g_autoptr(GPtrArray) columns = gst_npp_report_list_columns(stream->report, stream->geometries[0]);
  return gst_npp_output_expect(&stream->output, (const char *const *)columns->pdata, error);
}

static gboolean build_mask(GstNppStream *stream, GError **error) {
  gst_npp_workspace_forget_mask(&stream->workspace);
  gst_npp_mask_clear(&stream->mask);
  GstNppGeometry *bottom = stream->geometries[1];
  stream->mask_is_stale =
      !gst_npp_mask_build(&stream->mask, stream->settings, stream->geometries[0], error) ||
      (bottom && !gst_npp_mask_add_views(&stream->mask, bottom, error));
  return !stream->mask_is_stale;
}

/* Totals of another depth, or of other statistics, cannot be pooled with those so far. */
static void end_summary_unless_alike(GstNppStream *stream, const GstNppReport *next) {
  const GstNppStyle *style = stream->summary.frames ? &stream->report->style : &next->style;
  if (style->depth != next->style.depth || style->fields != next->style.fields)
    gst_npp_stream_post_summary(stream, stream->summary.pairs || stream->summary.unpaired);
}

static GstNppGeometry *new_geometry(GstNppStream *stream, GstNppRectangle visible,
                                    GstNppParity parity, GError **error) {
  GstNppFormat format = gst_npp_format_describe(stream->info.finfo, parity);
  return gst_npp_geometry_new(stream->settings, &format, visible, choose(stream, &format), error);
}

static void clear_geometry(GstNppStream *stream) {
  g_clear_pointer(&stream->report, gst_npp_report_free);
  g_clear_pointer(&stream->geometries[0], gst_npp_geometry_free);
  g_clear_pointer(&stream->geometries[1], gst_npp_geometry_free);
  stream->geometry = NULL;
}

static gboolean rebuild(GstNppStream *stream, GstNppRectangle visible, GError **error) {
  gboolean has_fields = gst_npp_caps_have_fields(&stream->info);
  g_autoptr(GstNppGeometry) geometry =
      new_geometry(stream, visible, has_fields ? GST_NPP_TOP_FIELD : GST_NPP_ALL_ROWS, error);
  GstNppReport *report = geometry ? gst_npp_report_new(stream->settings, geometry, error) : NULL;
  if (!report)
    return FALSE;
  end_summary_unless_alike(stream, report);
  clear_geometry(stream);
  stream->report = report;
  stream->geometries[0] = g_steal_pointer(&geometry);
  if (has_fields &&
      !(stream->geometries[1] = new_geometry(stream, visible, GST_NPP_BOTTOM_FIELD, error)))
    return FALSE;
  return (!stream->mask_is_stale || build_mask(stream, error)) && expect_columns(stream, error);
}

static void warn_of_coverage(GstNppStream *stream) {
  g_autofree char *previous = stream->coverage_warning;
  char *warning = gst_npp_coverage_check(stream->settings, stream->geometries[0], &stream->mask);
  stream->coverage_warning = warning;
  if (warning && g_strcmp0(warning, previous) != 0)
    GST_ELEMENT_WARNING(stream->base, LIBRARY, SETTINGS, ("%s", warning), (NULL));
}

static gboolean fit_geometries(GstNppStream *stream, GstNppRectangle visible, GError **error) {
  const GstNppGeometry *old = stream->geometries[0];
  gboolean fits = old && gst_npp_geometry_fits(old, visible);
  if (fits && !stream->geometry_is_stale)
    return TRUE;
  gst_npp_stream_drain(stream);
  if (old && (old->visible.width != visible.width || old->visible.height != visible.height))
    gst_npp_stream_reset(stream);
  stream->mask_is_stale |= !fits;
  stream->geometry_is_stale = !rebuild(stream, visible, error);
  if (!stream->geometry_is_stale)
    warn_of_coverage(stream);
  return !stream->geometry_is_stale;
}

gboolean gst_npp_stream_fit_geometry(GstNppStream *stream, GstNppRectangle visible,
                                     GstNppParity parity, GError **error) {
  if (!fit_geometries(stream, visible, error))
    return FALSE;
  stream->geometry = stream->geometries[parity == GST_NPP_BOTTOM_FIELD];
  return TRUE;
}

gboolean gst_npp_stream_set_caps(GstNppStream *stream, GstCaps *caps) {
  GstVideoInfo info;
  g_autoptr(GError) error = NULL;
  gst_npp_stream_drain(stream);
  if (!gst_npp_caps_read(caps, &info, &error)) {
    gst_npp_stream_fail(stream, error);
    return FALSE;
  }
  if (info.finfo != stream->info.finfo || info.width != stream->info.width ||
      info.height != stream->info.height ||
      gst_npp_caps_have_fields(&info) != gst_npp_caps_have_fields(&stream->info)) {
    gst_npp_stream_reset(stream);
    stream->mask_is_stale = TRUE;
  }
  stream->info = info;
  stream->geometry_is_stale = TRUE;
  if (stream->pairing)
    gst_npp_pairing_set_frame_caps(stream->pairing, caps, &info);
  return TRUE;
}

void gst_npp_stream_reset(GstNppStream *stream) {
  gst_npp_workspace_forget_frame(&stream->workspace);
  stream->last_measured = GST_CLOCK_TIME_NONE;
  if (stream->klass->reset)
    stream->klass->reset(stream->base);
}

gboolean gst_npp_stream_start(GstNppStream *stream, GError **error) {
  g_atomic_int_set(&stream->stale, GST_NPP_STALE_NEIGHBOURS);
  g_atomic_int_set(&stream->flow, GST_FLOW_OK);
  g_atomic_int_set(&stream->is_flushing, FALSE);
  stream->info = (GstVideoInfo){0};
  stream->next_index = 0;
  stream->last_measured = GST_CLOCK_TIME_NONE;
  if (!load_settings(stream, error))
    return FALSE;
  if (stream->settings->backend != NPPSTATS_BACKEND_CUDA)
    return TRUE;
  g_autoptr(GstNppEngine) engine =
      gst_npp_backend_open(&stream->backend, NPPSTATS_BACKEND_CUDA, &(GstNppPlace){0}, error);
  if (!engine)
    g_prefix_error(error, "backend=cuda needs a usable GPU: ");
  return engine && gst_npp_workspace_move(&stream->workspace, engine, error);
}

void gst_npp_stream_stop(GstNppStream *stream) {
  gst_npp_flight_stop_watching(&stream->flight);
  gst_npp_stream_discard(stream);
  gst_npp_workspace_clear(&stream->workspace);
  gst_npp_backend_stop(&stream->backend);
  gst_npp_output_close(&stream->output);
  gst_npp_summary_clear(&stream->summary);
  gst_npp_mask_clear(&stream->mask);
  g_clear_pointer(&stream->coverage_warning, g_free);
  clear_geometry(stream);
  g_clear_pointer(&stream->settings, gst_npp_settings_free);
  g_clear_pointer(&stream->name, g_free);
}
