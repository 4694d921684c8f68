#include "tools/reader/crew.h"

#include <libavutil/imgutils.h>

#include "gst/locking.h"
#include "tools/reader/scaler.h"
#include "tools/reader/worker.h"

GST_DEBUG_CATEGORY_STATIC(parts_debug);
#define GST_CAT_DEFAULT parts_debug

typedef struct {
  Crew *crew;
  Part part;
  guint given; /* frames */
  gboolean is_among_first;

  /* Under the crew's lock. */
  GQueue frames;
  gboolean is_awaited, is_done, is_regular;
  Frame *seam;
} Job;

struct Crew {
  Splitter *splitter;
  const Coding *coding;
  Staffing staffing;
  GThreadPool *threads;

  /* The reading thread's own. */
  GQueue jobs;  /* in order; the first is being read */
  Job *waiting; /* cut, and not yet begun */
  guint64 n_jobs, frames_to_come;
  guint previous_length; /* of the part before the first, which is kept to start over from */
  Frame *seam;           /* what that part took the next frame to be */
  gboolean has_given_all;

  GMutex lock;
  GCond has_frame, has_room;
  GQueue idle_workers;
  gboolean is_stopping;
};

static void job_free(Job *job) {
  g_ptr_array_unref(job->part.packets);
  g_queue_clear_full(&job->frames, (GDestroyNotify)frame_free);
  g_clear_pointer(&job->seam, frame_free);
  g_free(job);
}

/* ---- On the workers' threads ---- */

/* Only a part that is longer than all the room ever waits here. */
static gboolean take_frame(Frame *frame, gpointer data) {
  Job *job = data;
  Crew *crew = job->crew;
  GST_NPP_HOLD(&crew->lock);
  g_queue_push_tail(&job->frames, frame);
  if (job->is_awaited)
    g_cond_signal(&crew->has_frame);
  while (job->frames.length >= crew->staffing.room && !crew->is_stopping)
    g_cond_wait(&crew->has_room, &crew->lock);
  return !crew->is_stopping;
}

/* The first parts get new workers, so that their seams show what only the first has been told. */
static Worker *find_idle_worker(Crew *crew, const Job *job) {
  GST_NPP_HOLD(&crew->lock);
  return job->is_among_first ? NULL : g_queue_pop_head(&crew->idle_workers);
}

static void work(gpointer data, gpointer crew_data) {
  Job *job = data;
  Crew *crew = crew_data;
  Worker *worker = find_idle_worker(crew, job);
  if (!worker)
    worker = worker_new(crew->coding, crew->staffing.n_threads);
  Frame *seam = NULL;
  gboolean is_regular = worker && worker_decode(worker, &job->part, take_frame, job, &seam);
  if (!is_regular)
    g_clear_pointer(&worker, worker_free);
  GST_NPP_HOLD(&crew->lock);
  if (worker)
    g_queue_push_tail(&crew->idle_workers, worker);
  job->seam = seam;
  job->is_regular = is_regular;
  job->is_done = TRUE;
  g_cond_signal(&crew->has_frame);
}

/* ---- On the reading thread ---- */

static gpointer init_debug(gpointer unused) {
  GST_DEBUG_CATEGORY_INIT(parts_debug, "nppstats-parts", 0, "How files are split for decoding");
  return NULL;
}

Crew *crew_new(Splitter *splitter, const Coding *coding, Staffing staffing) {
  static GOnce once = G_ONCE_INIT;
  g_once(&once, init_debug, NULL);
  GST_INFO("%u decoders, with room for %u frames", staffing.n_decoders, staffing.room);
  Crew *crew = g_new(Crew, 1);
  *crew = (Crew){splitter, coding, staffing,
                 g_thread_pool_new(work, crew, (int)staffing.n_decoders, FALSE, NULL)};
  g_mutex_init(&crew->lock);
  g_cond_init(&crew->has_frame);
  g_cond_init(&crew->has_room);
  return crew;
}

static void stop(Crew *crew) {
  GST_NPP_HOLD(&crew->lock);
  crew->is_stopping = TRUE;
  g_cond_broadcast(&crew->has_room);
}

static void drop_work(Crew *crew) {
  GST_NPP_HOLD(&crew->lock);
  g_queue_clear_full(&crew->idle_workers, (GDestroyNotify)worker_free);
  g_queue_clear_full(&crew->jobs, (GDestroyNotify)job_free);
  g_clear_pointer(&crew->waiting, job_free);
  g_clear_pointer(&crew->seam, frame_free);
}

void crew_free(Crew *crew) {
  stop(crew);
  g_thread_pool_free(crew->threads, TRUE, TRUE);
  drop_work(crew);
  g_mutex_clear(&crew->lock);
  g_cond_clear(&crew->has_frame);
  g_cond_clear(&crew->has_room);
  g_free(crew);
}

static Job *cut_job(Crew *crew) {
  Job job = {crew, .is_among_first = crew->n_jobs++ < crew->staffing.n_decoders};
  return splitter_cut(crew->splitter, crew->staffing.shortest_before_open, &job.part)
             ? g_memdup2(&job, sizeof job)
             : NULL;
}

/* A part is begun once there is room for all of its frames, so none keeps an earlier one waiting.
 * There is a part more than there are decoders, since the one being read is mostly done. */
static void begin_jobs(Crew *crew) {
  while (crew->jobs.length <= crew->staffing.n_decoders &&
         (crew->waiting || (crew->waiting = cut_job(crew)))) {
    guint length = crew->waiting->part.length;
    if (crew->jobs.length > 0 && crew->frames_to_come + length > crew->staffing.room)
      return;
    crew->frames_to_come += length;
    g_queue_push_tail(&crew->jobs, crew->waiting);
    GST_NPP_HOLD(&crew->lock);
    g_thread_pool_push(crew->threads, g_steal_pointer(&crew->waiting), NULL);
  }
}

/* NULL once the job is done and has given all. */
static Frame *wait_for_frame(Crew *crew, Job *job) {
  GST_NPP_HOLD(&crew->lock);
  job->is_awaited = TRUE;
  while (job->frames.length == 0 && !job->is_done)
    g_cond_wait(&crew->has_frame, &crew->lock);
  job->is_awaited = FALSE;
  if (job->frames.length >= crew->staffing.room)
    g_cond_broadcast(&crew->has_room);
  return g_queue_pop_head(&job->frames);
}

static gboolean have_same_pixels(const AVFrame *a, const AVFrame *b) {
  int y_shift = av_pix_fmt_desc_get(a->format)->log2_chroma_h;
  for (int plane = 0; plane < av_pix_fmt_count_planes(a->format); plane++) {
    int bytes = av_image_get_linesize(a->format, a->width, plane);
    int rows = AV_CEIL_RSHIFT(a->height, plane == 1 || plane == 2 ? y_shift : 0);
    for (ptrdiff_t y = 0; y < rows; y++)
      if (memcmp(a->data[plane] + y * a->linesize[plane], b->data[plane] + y * b->linesize[plane],
                 bytes) != 0)
        return FALSE;
  }
  return TRUE;
}

/* A decoder may remember a message from long before, such as a rotation. Software ones also add
 * the film grain that one asks for. */
static gboolean are_same(const Frame *a, const Frame *b) {
  return shape_equal(shape_of(a->picture), shape_of(b->picture)) &&
         a->picture->color_trc == b->picture->color_trc && a->turn == b->turn &&
         a->field == b->field && a->repeated_fields == b->repeated_fields &&
         (a->on_gpu || have_same_pixels(a->picture, b->picture));
}

static gboolean meets_seam(Crew *crew, const Frame *frame) {
  g_autoptr(Frame) seam = g_steal_pointer(&crew->seam);
  return !seam || are_same(seam, frame);
}

static void finish_job(Crew *crew) {
  Job *job = g_queue_pop_head(&crew->jobs);
  GST_INFO("a part of %u packets gave %u frames", job->part.length, job->given);
  crew->frames_to_come -= job->part.length - MIN(job->given, job->part.length);
  crew->seam = g_steal_pointer(&job->seam);
  splitter_release(crew->splitter, crew->previous_length);
  crew->previous_length = job->part.length;
  crew->has_given_all = !crew->seam;
  job_free(job);
}

Frame *crew_read(Crew *crew) {
  begin_jobs(crew);
  for (Job *job; (job = g_queue_peek_head(&crew->jobs)); begin_jobs(crew)) {
    g_autoptr(Frame) frame = wait_for_frame(crew, job);
    if (frame && meets_seam(crew, frame)) {
      crew->frames_to_come -= job->given++ < job->part.length;
      return g_steal_pointer(&frame);
    }
    if (frame || !job->is_regular) {
      GST_INFO("a part is irregular, so one decoder takes over");
      return NULL;
    }
    finish_job(crew);
  }
  if (!crew->has_given_all)
    GST_INFO("the rest cannot be cut, so one decoder takes over");
  return NULL;
}

gboolean crew_has_given_all(const Crew *crew) {
  return crew->has_given_all;
}
