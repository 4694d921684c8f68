#include "gst/measure/meter.h"

#include "gst/debug.h"
#include "gst/video/caps.h"
#include "gst/video/coverage.h"
#include "gst/video/detections.h"

/* An image with an interval is due after this many frames too, since timestamps may stand still. */
#define MAX_FRAMES_BETWEEN 256
/* Stands in for a frame rate that neither the buffers nor the caps tell. */
#define USUAL_PERIOD (40 * GST_MSECOND)

struct GstNppMeter {
  GstElement *element;
  GstNppWorkspace workspace;
  GstNppSlot *keeper; /* the frame of the request being made that is to be kept */
  GstNppSlot *lender; /* the latest frame, if it is lent and still in flight */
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

GstNppMeter *gst_npp_meter_new(GstElement *element) {
  return g_memdup2(&(GstNppMeter){element}, sizeof(GstNppMeter));
}

static void clear_geometries(GstNppMeter *meter) {
  g_clear_pointer(&meter->geometries[0], gst_npp_geometry_free);
  g_clear_pointer(&meter->geometries[1], gst_npp_geometry_free);
}

void gst_npp_meter_free(GstNppMeter *meter) {
  gst_npp_workspace_clear(&meter->workspace);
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

static gboolean has_video_of(const GstNppMeter *meter, const GstNppInput *input) {
  return gst_npp_caps_are_alike(&input->info, &meter->info) &&
         gst_npp_caps_have_fields(&input->info) == gst_npp_caps_have_fields(&meter->info);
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
    GST_ELEMENT_WARNING(meter->element, LIBRARY, SETTINGS, ("%s", text), (NULL));
}

const GstNppGeometry *gst_npp_meter_fit(GstNppMeter *meter, const GstNppInput *input,
                                        GError **error) {
  const GstNppGeometry *old = meter->geometries[0];
  meter->schedule.has_begun = FALSE;
  meter->mask_is_stale |=
      !old || !has_video_of(meter, input) || !gst_npp_geometry_fits(old, input->visible);
  meter->info = input->info;
  meter->geometry_is_stale = !build_geometries(meter, input->visible, error) ||
                             (meter->mask_is_stale && !build_mask(meter, error));
  if (meter->geometry_is_stale)
    return NULL;
  const GstNppGeometry *geometry = meter->geometries[0];
  GST_INFO_OBJECT(meter->element, "%u components of %dx%d; %u regions, %u of them a map",
                  geometry->n_components, geometry->visible.width, geometry->visible.height,
                  geometry->regions->len, geometry->n_mapped);
  warn_of_coverage(meter);
  return geometry;
}

GstNppChange gst_npp_meter_foresee(const GstNppMeter *meter, const GstNppInput *input) {
  const GstNppGeometry *old = meter->geometries[0];
  if (meter->info.finfo && !has_video_of(meter, input))
    return GST_NPP_CHANGE_VIDEO;
  if (old &&
      (old->visible.width != input->visible.width || old->visible.height != input->visible.height))
    return GST_NPP_CHANGE_VIDEO;
  return !old || meter->geometry_is_stale || !gst_npp_geometry_fits(old, input->visible)
             ? GST_NPP_CHANGE_GEOMETRY
             : GST_NPP_CHANGE_NOTHING;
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
static guint count_due_images(GstNppMeter *meter, const GstNppFrame *frame) {
  const GstNppGeometry *geometry = frame->geometry;
  GstNppTimes times = frame->times;
  GstClockTime time = times.running_time;
  if (!GST_CLOCK_TIME_IS_VALID(time)) {
    GstClockTime period = gst_npp_caps_get_period(frame->info);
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

/* A geometry holds the boxes of one frame, and a batch may have the next of the same source. */
static void copy_places(GstNppSlot *slot) {
  const GstNppGeometry *geometry = slot->frame.geometry;
  for (guint view = 0; view < geometry->n_views; view++) {
    const NppStatsImage *shape = &geometry->images[view].shape;
    g_array_append_vals(g_array_set_size(slot->areas[view], 0), shape->areas, shape->n_areas);
    g_array_append_vals(g_array_set_size(slot->maps[view], 0), shape->maps, shape->n_maps);
  }
}

static gboolean find_detections(GstNppGeometry *geometry, GstNppSlot *slot, GError **error) {
  GArray *detections = slot->frame.detections;
  if (slot->frame.origin.is_batched)
    gst_npp_batch_append_objects(&slot->input.entry, detections);
  else
    gst_npp_detections_append(slot->input.buffer, detections);
  if (!gst_npp_geometry_place_detections(geometry, detections, error))
    return FALSE;
  slot->has_places = slot->frame.origin.is_batched;
  if (slot->has_places)
    copy_places(slot);
  return TRUE;
}

gboolean gst_npp_meter_take(GstNppMeter *meter, GstNppSlot *slot, const GstNppInput *input,
                            GstNppTimes times, const GstNppPartner *partner, GError **error) {
  GstNppGeometry *geometry = meter->geometries[input->parity == GST_NPP_BOTTOM_FIELD];
  gboolean paired = partner && partner->input;
  slot->meter = meter;
  slot->input = *input;
  slot->partner = partner ? *partner : (GstNppPartner){0};
  slot->frame = (GstNppFrame){times,
                              input->entry.origin,
                              &slot->input.info,
                              geometry,
                              g_array_set_size(slot->frame.detections, 0),
                              .memory = input->place.importer->name,
                              .has_partner = partner != NULL,
                              .paired = paired,
                              .ref_timestamp = paired ? partner->input->entry.timestamp : 0};
  slot->frame.n_images = count_due_images(meter, &slot->frame);
  slot->has_places = FALSE;
  return !meter->settings->scope.detections || find_detections(geometry, slot, error);
}

/* Each image starts with its neighbours as its reference, which for most are its own pixels. */
static gboolean find_images(GstNppMeter *meter, const GstNppSlot *slot,
                            const GstNppMapping *mapping, NppStatsImage *images, GError **error) {
  const GstNppFrame *frame = &slot->frame;
  const GstNppGeometry *geometry = frame->geometry;
  for (guint i = 0; i < frame->n_images; i++) {
    const GstNppImage *image = &geometry->images[i];
    const GstNppSampling *sampling = &image->sampling;
    const GstNppView *view = gst_npp_geometry_view(geometry, image->view);
    NppStatsRows mask;
    if (!gst_npp_workspace_get_mask(&meter->workspace, &meter->mask, view, &mask, error))
      return FALSE;
    images[i] = image->shape;
    if (slot->has_places && i < geometry->n_views) {
      images[i].areas = (void *)slot->areas[i]->data;
      images[i].n_areas = slot->areas[i]->len;
      images[i].maps = (void *)slot->maps[i]->data;
      images[i].n_maps = slot->maps[i]->len;
    }
    images[i].pixels = sample(mapping->rows[image->view], view->pixel_bytes, sampling, FALSE);
    images[i].reference = sample(mapping->rows[image->view], view->pixel_bytes, sampling, TRUE);
    images[i].mask = sample(mask, 1, sampling, sampling->masks_neighbour);
  }
  return TRUE;
}

static NppStatsRequest request_for(const GstNppFormat *format, NppStatsMeasure measure,
                                   const NppStatsImage *images, guint n_images) {
  return (NppStatsRequest){.type = format->type,
                           .measure = measure,
                           .images = images,
                           .n_images = n_images,
                           .depth = format->depth,
                           .shift = format->shift,
                           .swap_bytes = format->swap_bytes};
}

/* Makes the mapped picture the kept frame, in a job of its own. */
static gboolean keep_now(GstNppMeter *meter, const GstNppSlot *slot, const GstNppMapping *mapping,
                         GError **error) {
  const GstNppGeometry *geometry = slot->frame.geometry;
  GstNppWorkspace *workspace = &meter->workspace;
  NppStatsImage images[GST_NPP_MAX_IMAGES];
  NppStatsRequest request =
      request_for(&geometry->format, NPPSTATS_MEASURE_SUM, images, geometry->n_views);
  g_autoptr(NppStatsJob) job = nppstats_job_new(workspace->engine->library);
  gst_npp_workspace_forget_frame(workspace);
  if (!find_images(meter, slot, mapping, images, error))
    return FALSE;
  for (guint view = 0; view < geometry->n_views; view++)
    images[view].n_areas = images[view].n_maps = 0;
  if (!gst_npp_workspace_prepare(workspace, GST_NPP_REFERENCE_FIRST, geometry, images, error) ||
      !nppstats_submit(job, &request, error) || !nppstats_wait(job, error))
    return FALSE;
  gst_npp_workspace_commit(workspace, geometry, images);
  return TRUE;
}

/* Copies a still picture to the GPU the first time, instead of uploading it with every frame. */
static gboolean keep_still(GstNppMeter *meter, GstNppSlot *slot, GError **error) {
  GstNppWorkspace *workspace = &meter->workspace;
  if (!workspace->still && keep_now(meter, slot, &slot->partner_mapping, error))
    workspace->still = gst_buffer_ref(slot->partner_mapping.buffer);
  return workspace->still != NULL;
}

static gboolean compare_with_input(GstNppMeter *meter, GstNppSlot *slot, const GstNppInput *input,
                                   GError **error) {
  const GstNppGeometry *geometry = slot->frame.geometry;
  if (!gst_npp_mapping_open(&slot->partner_mapping, input, geometry, meter->workspace.engine,
                            error))
    return FALSE;
  for (guint view = 0; view < geometry->n_views; view++)
    slot->images[view].reference =
        sample(slot->partner_mapping.rows[view], gst_npp_geometry_view(geometry, view)->pixel_bytes,
               &geometry->images[view].sampling, FALSE);
  slot->frame.compared = TRUE;
  return TRUE;
}

static gboolean compare_with_partner(GstNppMeter *meter, GstNppSlot *slot, GError **error) {
  const GstNppGeometry *geometry = slot->frame.geometry;
  const GstNppInput *input = slot->partner.input;
  GstNppWorkspace *workspace = &meter->workspace;
  gboolean keeps_still =
      input && slot->partner.is_still && slot->frame.backend == NPPSTATS_BACKEND_CUDA;
  if (!keeps_still || workspace->still != input->buffer ||
      !gst_npp_workspace_has_frame(workspace, geometry))
    gst_npp_workspace_forget_frame(workspace);
  if (!input)
    return TRUE;
  if (!compare_with_input(meter, slot, input, error))
    return FALSE;
  return !keeps_still || (keep_still(meter, slot, error) &&
                          gst_npp_workspace_prepare(workspace, GST_NPP_REFERENCE_FIRST, geometry,
                                                    slot->images, error));
}

/* A batch may hold several frames of one source. The later one is then compared with the earlier
 * where that lies, and only one of them is kept. */
static void compare_with_keeper(GstNppMeter *meter, GstNppSlot *slot) {
  GstNppSlot *earlier = meter->keeper;
  gboolean takes_over = meter->settings->reference == GST_NPP_REFERENCE_PREVIOUS;
  for (guint view = 0; view < slot->frame.geometry->n_views; view++) {
    slot->images[view].reference = earlier->images[view].pixels;
    (takes_over ? earlier : slot)->images[view].copy = NULL;
  }
  slot->frame.compared = TRUE;
}

/* Frames that the CPU measures side by side cannot wait for each other's copies. So each is lent to
 * the next, and copied only if it leaves before that comes. */
static gboolean may_lend(const GstNppMeter *meter, const GstNppSlot *slot) {
  return slot->in_background && slot->frame.backend == NPPSTATS_BACKEND_CPU &&
         meter->settings->reference == GST_NPP_REFERENCE_PREVIOUS &&
         slot->input.place.memory != NPPSTATS_MEMORY_DEVICE && !slot->frame.origin.is_batched &&
         slot->input.parity == GST_NPP_ALL_ROWS;
}

static gboolean find_reference(GstNppMeter *meter, GstNppSlot *slot, GError **error) {
  const GstNppGeometry *geometry = slot->frame.geometry;
  GstNppWorkspace *workspace = &meter->workspace;
  gboolean is_wanted = (geometry->choice.measure & NPPSTATS_MEASURE_DIFF) != 0;
  if (is_wanted && slot->frame.has_partner)
    return compare_with_partner(meter, slot, error);
  if (!is_wanted || workspace->still)
    gst_npp_workspace_forget_frame(workspace);
  if (!is_wanted)
    return TRUE;
  slot->frame.compared = gst_npp_workspace_has_frame(workspace, geometry);
  if (!gst_npp_workspace_prepare(workspace, meter->settings->reference, geometry, slot->images,
                                 error))
    return FALSE;
  if (meter->lender && !compare_with_input(meter, slot, &meter->lender->input, error))
    return FALSE;
  if (meter->keeper)
    compare_with_keeper(meter, slot);
  slot->is_lent = may_lend(meter, slot);
  for (guint view = 0; slot->is_lent && view < geometry->n_views; view++)
    slot->images[view].copy = NULL;
  if (slot->images[0].copy)
    meter->keeper = slot;
  return TRUE;
}

gboolean gst_npp_slot_map(GstNppSlot *slot, GstNppEngine *engine, GError **error) {
  GstNppMeter *meter = slot->meter;
  slot->frame.backend = engine->backend;
  slot->frame.compared = slot->is_lent = FALSE;
  return (meter->workspace.engine == engine ||
          gst_npp_workspace_move(&meter->workspace, engine, error)) &&
         gst_npp_mapping_open(&slot->mapping, &slot->input, slot->frame.geometry, engine, error) &&
         find_images(meter, slot, &slot->mapping, slot->images, error) &&
         find_reference(meter, slot, error);
}

NppStatsRequest gst_npp_slot_get_request(const GstNppSlot *slot) {
  const GstNppFrame *frame = &slot->frame;
  const GstNppGeometry *geometry = frame->geometry;
  /* Images of neighbours have differences even when the frame has none, and its own go unread. */
  gboolean has_differences = frame->compared || frame->n_images > geometry->n_views;
  NppStatsMeasure measure =
      geometry->choice.measure & ~(has_differences ? 0 : NPPSTATS_MEASURE_DIFF);
  NppStatsRequest request = request_for(&geometry->format, measure, slot->images, frame->n_images);
  request.in_background = slot->in_background;
  return request;
}

void gst_npp_slot_commit(GstNppSlot *slot) {
  slot->meter->keeper = NULL;
  slot->meter->lender = slot->is_lent ? slot : NULL;
  gst_npp_workspace_commit(&slot->meter->workspace, slot->frame.geometry, slot->images);
}

void gst_npp_slot_unmap(GstNppSlot *slot) {
  GstNppMeter *meter = slot->meter;
  if (meter->keeper == slot)
    meter->keeper = NULL;
  /* The memory for its copy was allocated when it was mapped. */
  if (meter->lender == slot)
    keep_now(meter, g_steal_pointer(&meter->lender), &slot->mapping, NULL);
  gst_npp_mapping_close(&slot->mapping);
  gst_npp_mapping_close(&slot->partner_mapping);
}

GstNppSlot *gst_npp_slot_new(void) {
  GstNppSlot *slot = g_new0(GstNppSlot, 1);
  slot->frame.detections = g_array_new(FALSE, FALSE, sizeof(GstNppRegion));
  for (guint view = 0; view < GST_NPP_MAX_COMPONENTS; view++) {
    slot->areas[view] = g_array_new(FALSE, FALSE, sizeof(NppStatsArea));
    slot->maps[view] = g_array_new(FALSE, FALSE, sizeof(NppStatsMap));
  }
  return slot;
}

void gst_npp_slot_free(GstNppSlot *slot) {
  g_array_unref(slot->frame.detections);
  for (guint view = 0; view < GST_NPP_MAX_COMPONENTS; view++) {
    g_array_unref(slot->areas[view]);
    g_array_unref(slot->maps[view]);
  }
  g_free(slot);
}
