#include "gst/measure/queue.h"

/* Slots and jobs are used again, so there may be more of them than the counts say. */
typedef struct {
  GPtrArray *slots, *jobs;
  guint n_slots, n_jobs;
  GstBuffer *buffer;
} Launch;

struct GstNppQueue {
  GstNppBackend *backend;
  const GstNppMeterSettings *settings;
  GstNppEngine *engine; /* NULL until the first frame */
  GArray *images;       /* NppStatsImage, of the request being made */
  Launch launches[GST_NPP_MAX_IN_FLIGHT];
  guint oldest, length;
  Launch *next; /* NULL while no frame waits */
};

#define SLOTS(launch) ((GstNppSlot **)(launch)->slots->pdata)

GstNppQueue *gst_npp_queue_new(GstNppBackend *backend) {
  GstNppQueue *queue = g_new0(GstNppQueue, 1);
  queue->backend = backend;
  queue->images = g_array_new(FALSE, FALSE, sizeof(NppStatsImage));
  for (guint i = 0; i < GST_NPP_MAX_IN_FLIGHT; i++)
    queue->launches[i] =
        (Launch){g_ptr_array_new_with_free_func((GDestroyNotify)gst_npp_slot_free),
                 g_ptr_array_new_with_free_func((GDestroyNotify)nppstats_job_free)};
  return queue;
}

void gst_npp_queue_free(GstNppQueue *queue) {
  gst_npp_queue_discard(queue);
  for (guint i = 0; i < GST_NPP_MAX_IN_FLIGHT; i++) {
    g_ptr_array_unref(queue->launches[i].slots);
    g_ptr_array_unref(queue->launches[i].jobs);
  }
  g_clear_pointer(&queue->engine, gst_npp_engine_unref);
  g_array_unref(queue->images);
  g_free(queue);
}

void gst_npp_queue_configure(GstNppQueue *queue, const GstNppMeterSettings *settings) {
  queue->settings = settings;
}

/* ---- The engine ---- */

static gboolean open_engine(GstNppQueue *queue, NppStatsBackend choice, const GstNppPlace *place,
                            GError **error) {
  GstNppEngine *engine = gst_npp_backend_open(queue->backend, choice, place, error);
  if (!engine)
    return FALSE;
  for (guint i = 0; i < GST_NPP_MAX_IN_FLIGHT; i++)
    g_ptr_array_set_size(queue->launches[i].jobs, 0);
  g_clear_pointer(&queue->engine, gst_npp_engine_unref);
  queue->engine = engine;
  return TRUE;
}

gboolean gst_npp_queue_start(GstNppQueue *queue, GError **error) {
  if (queue->settings->backend != NPPSTATS_BACKEND_CUDA ||
      open_engine(queue, NPPSTATS_BACKEND_CUDA, NULL, error))
    return TRUE;
  g_prefix_error(error, "backend=cuda needs a usable GPU: ");
  return FALSE;
}

/* The frames of a buffer are all in one kind of memory, so the first speaks for them. */
static NppStatsBackend choose_backend(const GstNppQueue *queue) {
  const GstNppSlot *first = SLOTS(queue->next)[0];
  return gst_npp_backend_choose(queue->backend, queue->settings->backend, first->input.place.memory,
                                first->frame.geometry);
}

gboolean gst_npp_queue_changes_engine(const GstNppQueue *queue) {
  return !gst_npp_backend_suits(queue->engine, choose_backend(queue),
                                &SLOTS(queue->next)[0]->input.place);
}

gboolean gst_npp_queue_is_on_gpu(const GstNppQueue *queue) {
  return queue->engine && queue->engine->backend == NPPSTATS_BACKEND_CUDA;
}

/* ---- Frames that wait ---- */

gboolean gst_npp_queue_add(GstNppQueue *queue, GstNppMeter *meter, gpointer owner,
                           const GstNppInput *input, GstNppTimes times,
                           const GstNppPartner *partner, GError **error) {
  if (!queue->next) {
    /* Frames that are waited for one by one then share a single job. */
    if (queue->length == 0)
      queue->oldest = 0;
    queue->next =
        &queue->launches[(queue->oldest + queue->length) % queue->settings->max_in_flight];
    queue->next->n_slots = 0;
  }
  Launch *launch = queue->next;
  if (launch->n_slots == launch->slots->len)
    g_ptr_array_add(launch->slots, gst_npp_slot_new());
  GstNppSlot *slot = SLOTS(launch)[launch->n_slots++];
  slot->owner = owner;
  return gst_npp_meter_take(meter, slot, input, times, partner, error);
}

gboolean gst_npp_queue_has_waiting(const GstNppQueue *queue, const GstNppMeter *meter) {
  for (guint i = 0; queue->next && i < queue->next->n_slots; i++) {
    if (!meter || SLOTS(queue->next)[i]->meter == meter)
      return TRUE;
  }
  return FALSE;
}

void gst_npp_queue_cancel(GstNppQueue *queue) {
  queue->next = NULL;
}

/* ---- Launching ---- */

static gboolean have_same_samples(const NppStatsRequest *a, const NppStatsRequest *b) {
  return a->type == b->type && a->depth == b->depth && a->shift == b->shift &&
         a->swap_bytes == b->swap_bytes;
}

/* Makes one request of as many of these frames as have the same samples, and returns how many. One
 * with no reference is compared with itself if others have one. */
static guint join(GstNppQueue *queue, GstNppSlot **slots, guint count, NppStatsRequest *request) {
  *request = gst_npp_slot_get_request(slots[0]);
  slots[0]->frame.first_image = 0;
  if (count == 1)
    return 1;
  g_array_set_size(queue->images, 0);
  guint joined = 0;
  for (; joined < count; joined++) {
    NppStatsRequest own = gst_npp_slot_get_request(slots[joined]);
    if (!have_same_samples(request, &own))
      break;
    request->measure |= own.measure;
    slots[joined]->frame.first_image = queue->images->len;
    g_array_append_vals(queue->images, own.images, own.n_images);
  }
  request->images = (void *)queue->images->data;
  request->n_images = queue->images->len;
  request->in_order = true;
  return joined;
}

static gboolean is_too_large(const GError *error) {
  return g_error_matches(error, NPPSTATS_ERROR, NPPSTATS_ERROR_SIZE) ||
         g_error_matches(error, NPPSTATS_ERROR, NPPSTATS_ERROR_BIN_COUNT);
}

/* Submits as many of these frames as one request holds, and returns how many; 0 after a failure. */
static guint submit(GstNppQueue *queue, NppStatsJob *job, GstNppSlot **slots, guint count,
                    GError **error) {
  for (;; count /= 2) {
    NppStatsRequest request;
    count = join(queue, slots, count, &request);
    if (nppstats_submit(job, &request, error))
      return count;
    if (count == 1 || !is_too_large(*error))
      return 0;
    g_clear_error(error);
  }
}

static gboolean submit_all(GstNppQueue *queue, Launch *launch, GError **error) {
  for (guint first = 0; first < launch->n_slots;) {
    if (launch->n_jobs == launch->jobs->len)
      g_ptr_array_add(launch->jobs, nppstats_job_new(queue->engine->library));
    NppStatsJob *job = launch->jobs->pdata[launch->n_jobs];
    guint count = submit(queue, job, SLOTS(launch) + first, launch->n_slots - first, error);
    if (count == 0)
      return FALSE;
    launch->n_jobs++;
    for (guint end = first + count; first < end; first++)
      SLOTS(launch)[first]->frame.job = job;
  }
  return TRUE;
}

static gboolean map_all(GstNppQueue *queue, Launch *launch, GError **error) {
  gboolean has_batch = FALSE;
  for (guint i = 0; i < launch->n_slots; i++) {
    const GstNppSlot *slot = SLOTS(launch)[i];
    has_batch |= slot->frame.origin.is_batched ||
                 (slot->partner.input && slot->partner.input->entry.origin.is_batched);
  }
  gboolean is_mapped = !has_batch || nppstats_engine_follow(queue->engine->library, NULL, error);
  for (guint i = 0; is_mapped && i < launch->n_slots; i++)
    is_mapped = gst_npp_slot_map(SLOTS(launch)[i], queue->engine, error);
  return is_mapped;
}

/* Waits for every job, whatever becomes of it, and then lets go of the pixels. */
static void finish(Launch *launch) {
  for (guint i = 0; i < launch->n_jobs; i++)
    nppstats_wait(launch->jobs->pdata[i], NULL);
  launch->n_jobs = 0;
  for (guint i = 0; i < launch->n_slots; i++)
    gst_npp_slot_unmap(SLOTS(launch)[i]);
}

static gboolean try_engine(GstNppQueue *queue, Launch *launch, GError **error) {
  if (gst_npp_queue_changes_engine(queue) &&
      !open_engine(queue, choose_backend(queue), &SLOTS(launch)[0]->input.place, error))
    return FALSE;
  if (map_all(queue, launch, error) && submit_all(queue, launch, error))
    return TRUE;
  finish(launch);
  return FALSE;
}

gboolean gst_npp_queue_launch(GstNppQueue *queue, GstBuffer *buffer, gboolean in_background,
                              GError **error) {
  Launch *launch = queue->next;
  for (guint i = 0; i < launch->n_slots; i++)
    SLOTS(launch)[i]->in_background = in_background;
  while (!try_engine(queue, launch, error)) {
    if (!gst_npp_backend_fall_back(queue->backend, queue->settings->backend, error))
      return FALSE;
  }
  for (guint i = 0; i < launch->n_slots; i++)
    gst_npp_slot_commit(SLOTS(launch)[i]);
  queue->backend->has_worked |= gst_npp_queue_is_on_gpu(queue);
  launch->buffer = buffer ? gst_buffer_ref(buffer) : NULL;
  queue->next = NULL;
  queue->length++;
  return TRUE;
}

/* ---- Launches in flight ---- */

guint gst_npp_queue_count_in_flight(const GstNppQueue *queue) {
  return queue->length;
}

gboolean gst_npp_queue_collect(GstNppQueue *queue, GstNppFrameFunc visit, gpointer data,
                               GstBuffer **buffer, GError **error) {
  Launch *launch = &queue->launches[queue->oldest];
  queue->oldest = (queue->oldest + 1) % queue->settings->max_in_flight;
  queue->length--;
  *buffer = g_steal_pointer(&launch->buffer);
  /* The host reports the first frames of a batch while the GPU measures the rest. */
  gboolean is_measured = TRUE;
  for (guint i = 0; visit && is_measured && i < launch->n_slots; i++) {
    const GstNppFrame *frame = &SLOTS(launch)[i]->frame;
    is_measured = nppstats_wait_for_images(frame->job, frame->first_image + frame->n_images, error);
    if (is_measured)
      visit(frame, SLOTS(launch)[i]->owner, data);
  }
  finish(launch);
  return is_measured;
}

void gst_npp_queue_discard(GstNppQueue *queue) {
  while (queue->length) {
    g_autoptr(GstBuffer) buffer = NULL;
    gst_npp_queue_collect(queue, NULL, NULL, &buffer, NULL);
  }
}
