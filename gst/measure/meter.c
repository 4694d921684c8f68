#include "gst/measure/meter.h"

#include "gst/debug.h"
#include "gst/video/caps.h"
#include "gst/video/coverage.h"
#include "gst/video/detections.h"

/* An image with an interval is due after this many frames too, since timestamps may stand still. */
#define MAX_FRAMES_BETWEEN 256
/* Stands in for a frame rate that neither the buffers nor the caps tell. */
#define USUAL_PERIOD (40 * GST_MSECOND)

/* A frame in flight, with its buffers mapped until its job is done. */
typedef struct {
  GstNppFrame frame;
  GstNppMapping mapping, partner_mapping;
} Slot;

struct GstNppMeter {
  GstNppBackend *backend;
  GstNppWorkspace workspace;
  Slot slots[GST_NPP_MAX_IN_FLIGHT];
  guint oldest, length;
  struct {
    GstClockTime time; /* of the latest frame */
    guint frames;      /* since the last in which every image was measured */
    gboolean has_begun;
  } schedule;

  /* These change only while no frame is in flight. */
  const GstNppMeterSettings *settings;
  GstVideoInfo info;
  GstNppGeometry *geometries[2]; /* of frames or top fields, and of bottom fields */
  GstNppMask mask;
  gboolean geometry_is_stale, mask_is_stale;
  char *coverage_warning; /* the one that holds now, and has been posted */
};

GstNppMeter *gst_npp_meter_new(GstNppBackend *backend) {
  GstNppMeter *meter = g_new0(GstNppMeter, 1);
  meter->backend = backend;
  for (guint i = 0; i < GST_NPP_MAX_IN_FLIGHT; i++)
    meter->slots[i].frame.detections = g_array_new(FALSE, FALSE, sizeof(GstNppRegion));
  return meter;
}

static void clear_geometries(GstNppMeter *meter) {
  g_clear_pointer(&meter->geometries[0], gst_npp_geometry_free);
  g_clear_pointer(&meter->geometries[1], gst_npp_geometry_free);
}

void gst_npp_meter_free(GstNppMeter *meter) {
  gst_npp_meter_discard(meter);
  gst_npp_workspace_clear(&meter->workspace);
  for (guint i = 0; i < GST_NPP_MAX_IN_FLIGHT; i++)
    g_array_unref(meter->slots[i].frame.detections);
  clear_geometries(meter);
  gst_npp_mask_clear(&meter->mask);
  g_free(meter->coverage_warning);
  g_free(meter);
}

/* ---- Settings and geometry ---- */

void gst_npp_meter_configure(GstNppMeter *meter, const GstNppMeterSettings *settings,
                             gboolean has_new_mask) {
  if (meter->settings && meter->settings->reference != settings->reference)
    gst_npp_meter_reset(meter);
  meter->settings = settings;
  meter->geometry_is_stale = TRUE;
  meter->mask_is_stale |= has_new_mask;
}

static gboolean open_engine(GstNppMeter *meter, NppStatsBackend choice, GstObject *context,
                            GError **error) {
  g_autoptr(GstNppEngine) engine = gst_npp_backend_open(meter->backend, choice, context, error);
  return engine && gst_npp_workspace_move(&meter->workspace, engine, error);
}

gboolean gst_npp_meter_start(GstNppMeter *meter, GError **error) {
  if (meter->settings->backend != NPPSTATS_BACKEND_CUDA ||
      open_engine(meter, NPPSTATS_BACKEND_CUDA, NULL, error))
    return TRUE;
  g_prefix_error(error, "backend=cuda needs a usable GPU: ");
  return FALSE;
}

gboolean gst_npp_meter_set_video(GstNppMeter *meter, const GstVideoInfo *info) {
  gboolean is_new = !gst_npp_caps_are_alike(info, &meter->info) ||
                    gst_npp_caps_have_fields(info) != gst_npp_caps_have_fields(&meter->info);
  meter->info = *info;
  meter->geometry_is_stale = TRUE;
  meter->mask_is_stale |= is_new;
  return is_new;
}

const GstVideoInfo *gst_npp_meter_get_video(const GstNppMeter *meter) {
  return &meter->info;
}

void gst_npp_meter_reset(GstNppMeter *meter) {
  meter->schedule.has_begun = FALSE;
  gst_npp_workspace_forget_frame(&meter->workspace);
}

static gboolean build_geometries(GstNppMeter *meter, GstNppRectangle visible, GError **error) {
  clear_geometries(meter);
  gboolean has_fields = gst_npp_caps_have_fields(&meter->info);
  for (int i = 0; i <= has_fields; i++) {
    GstNppFormat format = gst_npp_format_describe(
        meter->info.finfo, has_fields ? GST_NPP_TOP_FIELD + i : GST_NPP_ALL_ROWS);
    meter->geometries[i] = gst_npp_geometry_new(&meter->settings->scope, meter->settings->choice,
                                                &format, visible, error);
    if (!meter->geometries[i])
      return FALSE;
  }
  return TRUE;
}

static gboolean build_mask(GstNppMeter *meter, GError **error) {
  gst_npp_workspace_forget_mask(&meter->workspace);
  gst_npp_mask_clear(&meter->mask);
  GstNppGeometry *bottom = meter->geometries[1];
  meter->mask_is_stale =
      !gst_npp_mask_build(&meter->mask, &meter->settings->scope, meter->geometries[0], error) ||
      (bottom && !gst_npp_mask_add_views(&meter->mask, bottom, error));
  return !meter->mask_is_stale;
}

static void warn_of_coverage(GstNppMeter *meter) {
  g_autofree char *previous = meter->coverage_warning;
  char *text = gst_npp_coverage_check(&meter->settings->scope, meter->geometries[0], &meter->mask);
  meter->coverage_warning = text;
  if (text && g_strcmp0(text, previous) != 0)
    GST_ELEMENT_WARNING(meter->backend->element, LIBRARY, SETTINGS, ("%s", text), (NULL));
}

const GstNppGeometry *gst_npp_meter_fit(GstNppMeter *meter, const GstNppInput *input,
                                        GError **error) {
  const GstNppGeometry *old = meter->geometries[0];
  meter->schedule.has_begun = FALSE;
  meter->mask_is_stale |= !old || !gst_npp_geometry_fits(old, input->visible);
  meter->geometry_is_stale = !build_geometries(meter, input->visible, error) ||
                             (meter->mask_is_stale && !build_mask(meter, error));
  if (meter->geometry_is_stale)
    return NULL;
  const GstNppGeometry *geometry = meter->geometries[0];
  GST_INFO_OBJECT(meter->backend->element, "%u components of %dx%d; %u regions, %u of them a map",
                  geometry->n_components, geometry->visible.width, geometry->visible.height,
                  geometry->regions->len, geometry->n_mapped);
  warn_of_coverage(meter);
  return geometry;
}

static NppStatsBackend choose_backend(const GstNppMeter *meter, const GstNppInput *input) {
  return gst_npp_backend_choose(meter->backend, meter->settings->backend,
                                input->place.importer->memory, meter->geometries[0]);
}

static gboolean engine_suits(const GstNppMeter *meter, const GstNppInput *input) {
  return gst_npp_backend_suits(meter->workspace.engine, choose_backend(meter, input),
                               input->place.context);
}

GstNppChange gst_npp_meter_foresee(const GstNppMeter *meter, const GstNppInput *input) {
  const GstNppGeometry *old = meter->geometries[0];
  if (old &&
      (old->visible.width != input->visible.width || old->visible.height != input->visible.height))
    return GST_NPP_CHANGE_SIZE;
  if (!old || meter->geometry_is_stale || !gst_npp_geometry_fits(old, input->visible))
    return GST_NPP_CHANGE_GEOMETRY;
  return engine_suits(meter, input) ? GST_NPP_CHANGE_NOTHING : GST_NPP_CHANGE_ENGINE;
}

/* ---- From a frame to a request ---- */

static NppStatsRows sample(NppStatsRows rows, size_t pixel_bytes, const GstNppSampling *sampling,
                           gboolean at_neighbour) {
  if (!rows.data)
    return rows;
  ptrdiff_t x = sampling->window.x + (at_neighbour ? sampling->step_x : 0);
  ptrdiff_t y = sampling->window.y + (at_neighbour ? sampling->step_y : 0);
  return (NppStatsRows){(const guint8 *)rows.data + y * rows.stride + x * pixel_bytes,
                        rows.stride * sampling->row_step, rows.memory};
}

/* This depends on the frames' times alone, so that every backend measures the same images. */
static guint count_due_images(GstNppMeter *meter, const GstNppGeometry *geometry,
                              GstNppTimes times) {
  GstClockTime time = times.running_time;
  if (!GST_CLOCK_TIME_IS_VALID(time)) {
    GstClockTime period = gst_npp_caps_get_period(&meter->info);
    time = times.index * (GST_CLOCK_TIME_IS_VALID(period) ? period : USUAL_PERIOD);
  }
  guint count = geometry->n_images;
  if (meter->schedule.has_begun && ++meter->schedule.frames < MAX_FRAMES_BETWEEN) {
    for (GstClockTime interval; (interval = geometry->images[count - 1].interval) &&
                                time / interval == meter->schedule.time / interval;)
      count--;
  }
  if (count == geometry->n_images)
    meter->schedule.frames = 0;
  meter->schedule.time = time;
  meter->schedule.has_begun = TRUE;
  return count;
}

/* Each image starts with its neighbours as its reference, which for most are its own pixels. */
static gboolean find_images(GstNppMeter *meter, const GstNppFrame *frame,
                            const GstNppMapping *mapping, NppStatsImage *images, GError **error) {
  const GstNppGeometry *geometry = frame->geometry;
  for (guint i = 0; i < frame->n_images; i++) {
    const GstNppImage *image = &geometry->images[i];
    const GstNppSampling *sampling = &image->sampling;
    const GstNppView *view = gst_npp_geometry_view(geometry, image->view);
    NppStatsRows mask;
    if (!gst_npp_workspace_get_mask(&meter->workspace, &meter->mask, view, &mask, error))
      return FALSE;
    images[i] = image->shape;
    images[i].pixels = sample(mapping->rows[image->view], view->pixel_bytes, sampling, FALSE);
    images[i].reference = sample(mapping->rows[image->view], view->pixel_bytes, sampling, TRUE);
    images[i].mask = sample(mask, 1, sampling, sampling->masks_neighbour);
  }
  return TRUE;
}

static gboolean submit_images(const GstNppFrame *frame, NppStatsMeasure measure,
                              const NppStatsImage *images, guint n_images, GError **error) {
  const GstNppFormat *format = &frame->geometry->format;
  NppStatsRequest request = {.type = format->type,
                             .measure = measure,
                             .images = images,
                             .n_images = n_images,
                             .depth = format->depth,
                             .shift = format->shift,
                             .swap_bytes = format->swap_bytes};
  return nppstats_submit(frame->job, &request, error);
}

/* Copies a still picture to the GPU the first time, instead of uploading it with every frame. */
static gboolean keep_still(GstNppMeter *meter, Slot *slot, GError **error) {
  const GstNppFrame *frame = &slot->frame;
  GstNppWorkspace *workspace = &meter->workspace;
  if (workspace->still)
    return TRUE;
  NppStatsImage images[GST_NPP_MAX_IMAGES];
  if (!find_images(meter, frame, &slot->partner_mapping, images, error) ||
      !gst_npp_workspace_prepare(workspace, GST_NPP_REFERENCE_FIRST, frame->geometry, images,
                                 error) ||
      !submit_images(frame, NPPSTATS_MEASURE_SUM, images, frame->geometry->n_views, error) ||
      !nppstats_wait(frame->job, error))
    return FALSE;
  gst_npp_workspace_commit(workspace, frame->geometry, images);
  workspace->still = gst_buffer_ref(slot->partner_mapping.buffer);
  return TRUE;
}

static gboolean compare_with_partner(GstNppMeter *meter, Slot *slot, const GstNppPartner *partner,
                                     NppStatsImage *images, GError **error) {
  const GstNppGeometry *geometry = slot->frame.geometry;
  GstNppWorkspace *workspace = &meter->workspace;
  gboolean keeps_still = partner->is_still && slot->frame.backend == NPPSTATS_BACKEND_CUDA;
  if (!keeps_still || workspace->still != partner->buffer ||
      !gst_npp_workspace_has_frame(workspace, geometry))
    gst_npp_workspace_forget_frame(workspace);
  if (!partner->buffer)
    return TRUE;
  GstNppInput input;
  if (!gst_npp_input_inspect(&input, partner->buffer, partner->info, error) ||
      !gst_npp_mapping_open(&slot->partner_mapping, &input, geometry, workspace->engine, error))
    return FALSE;
  slot->frame.compared = TRUE;
  if (keeps_still)
    return keep_still(meter, slot, error) &&
           gst_npp_workspace_prepare(workspace, GST_NPP_REFERENCE_FIRST, geometry, images, error);
  for (guint view = 0; view < geometry->n_views; view++)
    images[view].reference =
        sample(slot->partner_mapping.rows[view], gst_npp_geometry_view(geometry, view)->pixel_bytes,
               &geometry->images[view].sampling, FALSE);
  return TRUE;
}

static gboolean find_reference(GstNppMeter *meter, Slot *slot, const GstNppPartner *partner,
                               NppStatsImage *images, GError **error) {
  const GstNppGeometry *geometry = slot->frame.geometry;
  GstNppWorkspace *workspace = &meter->workspace;
  gboolean is_wanted = (geometry->choice.measure & NPPSTATS_MEASURE_DIFF) != 0;
  if (is_wanted && partner)
    return compare_with_partner(meter, slot, partner, images, error);
  if (!is_wanted || workspace->still)
    gst_npp_workspace_forget_frame(workspace);
  slot->frame.compared = is_wanted && gst_npp_workspace_has_frame(workspace, geometry);
  return !is_wanted ||
         gst_npp_workspace_prepare(workspace, meter->settings->reference, geometry, images, error);
}

/* Everything before the submit is this meter's own, so several could share that. */
static gboolean launch(GstNppMeter *meter, Slot *slot, const GstNppInput *input,
                       const GstNppPartner *partner, GError **error) {
  GstNppFrame *frame = &slot->frame;
  const GstNppGeometry *geometry = frame->geometry;
  NppStatsImage images[GST_NPP_MAX_IMAGES];
  if (!gst_npp_mapping_open(&slot->mapping, input, geometry, meter->workspace.engine, error) ||
      !find_images(meter, frame, &slot->mapping, images, error) ||
      !find_reference(meter, slot, partner, images, error))
    return FALSE;
  /* Images of neighbours have differences even when the frame has none, and its own go unread. */
  gboolean has_differences = frame->compared || frame->n_images > geometry->n_views;
  NppStatsMeasure measure =
      geometry->choice.measure & ~(has_differences ? 0 : NPPSTATS_MEASURE_DIFF);
  if (!submit_images(frame, measure, images, frame->n_images, error))
    return FALSE;
  gst_npp_workspace_commit(&meter->workspace, geometry, images);
  return TRUE;
}

/* ---- Frames in flight ---- */

static void release(Slot *slot) {
  gst_npp_mapping_close(&slot->mapping);
  gst_npp_mapping_close(&slot->partner_mapping);
}

static gboolean try_engine(GstNppMeter *meter, Slot *slot, const GstNppInput *input,
                           const GstNppPartner *partner, GError **error) {
  if (!engine_suits(meter, input) &&
      !open_engine(meter, choose_backend(meter, input), input->place.context, error))
    return FALSE;
  slot->frame.backend = meter->workspace.engine->backend;
  slot->frame.job = gst_npp_workspace_get_job(&meter->workspace, slot - meter->slots);
  if (launch(meter, slot, input, partner, error))
    return TRUE;
  release(slot);
  return FALSE;
}

const GstNppFrame *gst_npp_meter_submit(GstNppMeter *meter, const GstNppInput *input,
                                        GstNppTimes times, const GstNppPartner *partner,
                                        GError **error) {
  /* Frames that are waited for one by one then share a single job. */
  if (meter->length == 0)
    meter->oldest = 0;
  Slot *slot = &meter->slots[(meter->oldest + meter->length) % meter->settings->max_in_flight];
  GstNppGeometry *geometry = meter->geometries[input->parity == GST_NPP_BOTTOM_FIELD];
  GArray *detections = g_array_set_size(slot->frame.detections, 0);
  gboolean paired = partner && partner->buffer;
  slot->frame = (GstNppFrame){times,
                              {0},
                              &meter->info,
                              geometry,
                              detections,
                              count_due_images(meter, geometry, times),
                              .memory = input->place.importer->name,
                              .has_partner = partner != NULL,
                              .paired = paired,
                              .ref_timestamp = paired ? GST_BUFFER_PTS(partner->buffer) : 0};
  if (meter->settings->scope.detections) {
    gst_npp_detections_append(input->buffer, detections);
    if (!gst_npp_geometry_place_detections(geometry, detections, error))
      return NULL;
  }
  while (!try_engine(meter, slot, input, partner, error)) {
    if (!gst_npp_backend_fall_back(meter->backend, meter->settings->backend, error))
      return NULL;
  }
  meter->backend->has_worked |= slot->frame.backend == NPPSTATS_BACKEND_CUDA;
  meter->length++;
  return &slot->frame;
}

guint gst_npp_meter_count_in_flight(const GstNppMeter *meter) {
  return meter->length;
}

const GstNppFrame *gst_npp_meter_collect(GstNppMeter *meter, GstBuffer **buffer, GError **error) {
  Slot *slot = &meter->slots[meter->oldest];
  meter->oldest = (meter->oldest + 1) % meter->settings->max_in_flight;
  meter->length--;
  gboolean is_measured = nppstats_wait(slot->frame.job, error);
  *buffer = gst_buffer_ref(slot->mapping.buffer);
  release(slot);
  return is_measured ? &slot->frame : NULL;
}

void gst_npp_meter_discard(GstNppMeter *meter) {
  while (meter->length) {
    g_autoptr(GstBuffer) buffer = NULL;
    gst_npp_meter_collect(meter, &buffer, NULL);
  }
}
