#include "tools/files/scorer.h"

#include "gst/locking.h"
#include "tools/common/text.h"
#include "tools/files/converter.h"
#include "tools/reader/staffing.h"

/* Bounds the memory of converted frames on a very large machine. */
#define MOST_CORES 32
/* Enough to even out the threads, beyond the pairs that keep the cores busy. */
#define SPARE_TASKS 3

typedef struct {
  Pair pair;
  GPtrArray *sentences;
  GError *error;
  gboolean is_lent; /* to a converting thread; under the lock */
  gboolean is_converted;
} Task;

struct Scorer {
  Run run;
  GstElement *element;
  Feed frames, references;
  GPtrArray *sentences;
  GThreadPool *converting_threads;
  GThread *thread;
  guint most_tasks;

  GMutex lock;
  GCond is_ready, has_room;
  GQueue tasks, idle_converters;
  gboolean has_all, is_stopping;
  GError *error;
};

static void task_free(Task *task) {
  pair_clear(&task->pair);
  g_ptr_array_unref(task->sentences);
  g_clear_error(&task->error);
  g_free(task);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Task, task_free)

/* ---- Converting ---- */

static Converter *take_converter(Scorer *scorer) {
  GST_NPP_HOLD(&scorer->lock);
  Converter *idle = g_queue_pop_head(&scorer->idle_converters);
  return idle ? idle : converter_new();
}

static void convert(Scorer *scorer, Task *task) {
  Converter *converter = take_converter(scorer);
  converter_match(converter, task->pair.reference, task->pair.distorted, task->sentences,
                  &task->error);
  GST_NPP_HOLD(&scorer->lock);
  g_queue_push_head(&scorer->idle_converters, converter);
  task->is_converted = TRUE;
  task->is_lent = FALSE;
  g_cond_signal(&scorer->is_ready);
}

static void convert_lent(gpointer task, gpointer scorer) {
  convert(scorer, task);
}

/* ---- Measuring ---- */

/* A reference gets the running time of its frame, so the element pairs them as was decided here. */
static GstFlowReturn push_pair(Scorer *scorer, const Pair *pair) {
  feed_announce(&scorer->frames, pair->distorted);
  if (pair->is_paired)
    feed_push(&scorer->references, pair->reference,
              GST_CLOCK_DIFF(pair->reference->time, pair->distorted->time));
  else
    feed_skip(&scorer->references, pair->distorted);
  return feed_push(&scorer->frames, pair->distorted, 0);
}

static gboolean measure(Scorer *scorer, Task *task, GError **error) {
  if (!task->is_converted)
    convert(scorer, task);
  if (task->error)
    return fail(error, "%s", task->error->message);
  converter_merge_sentences(scorer->sentences, task->sentences);
  return run_advance(&scorer->run, task->pair.distorted, push_pair(scorer, &task->pair), error);
}

/* NULL after the last. */
static Task *take_task(Scorer *scorer, gboolean *is_wanted) {
  GST_NPP_HOLD(&scorer->lock);
  for (const Task *first;
       (first = g_queue_peek_head(&scorer->tasks)) ? first->is_lent : !scorer->has_all;)
    g_cond_wait(&scorer->is_ready, &scorer->lock);
  g_cond_signal(&scorer->has_room);
  *is_wanted = !scorer->is_stopping && !scorer->error;
  return g_queue_pop_head(&scorer->tasks);
}

static gpointer run(gpointer data) {
  Scorer *scorer = data;
  gboolean is_wanted = FALSE;
  for (Task *next; (next = take_task(scorer, &is_wanted));) {
    g_autoptr(Task) task = next;
    GError *error = NULL;
    if (is_wanted && !measure(scorer, task, &error)) {
      GST_NPP_HOLD(&scorer->lock);
      scorer->error = error;
    }
  }
  return NULL;
}

/* ---- The caller's side ---- */

Scorer *scorer_new(ResultHandler handler, gpointer data, GPtrArray *sentences, guint n_scorers) {
  guint cores = MIN(staffing_count_cores(), MOST_CORES);
  Scorer *scorer = g_new(Scorer, 1);
  *scorer = (Scorer){.sentences = sentences,
                     .converting_threads =
                         g_thread_pool_new(convert_lent, scorer, (int)cores, FALSE, NULL),
                     .most_tasks = cores * 3 / 2 / n_scorers + SPARE_TASKS};
  g_mutex_init(&scorer->lock);
  g_cond_init(&scorer->is_ready);
  g_cond_init(&scorer->has_room);
  run_init(&scorer->run, handler, data);
  scorer->element = pipeline_add(scorer->run.pipeline, NULL, "npperror");
  return scorer;
}

static void join(Scorer *scorer, gboolean is_stopping) {
  g_mutex_lock(&scorer->lock);
  scorer->has_all = TRUE;
  scorer->is_stopping = is_stopping;
  g_cond_signal(&scorer->is_ready);
  g_mutex_unlock(&scorer->lock);
  g_clear_pointer(&scorer->thread, g_thread_join);
}

void scorer_free(Scorer *scorer) {
  join(scorer, TRUE);
  run_clear(&scorer->run);
  feed_clear(&scorer->frames);
  feed_clear(&scorer->references);
  g_thread_pool_free(scorer->converting_threads, FALSE, TRUE);
  g_queue_clear_full(&scorer->idle_converters, (GDestroyNotify)converter_free);
  g_clear_error(&scorer->error);
  g_mutex_clear(&scorer->lock);
  g_cond_clear(&scorer->is_ready);
  g_cond_clear(&scorer->has_room);
  g_free(scorer);
}

GstElement *scorer_get_element(const Scorer *scorer) {
  return scorer->element;
}

gboolean scorer_start(Scorer *scorer, AVRational rate, GError **error) {
  gst_util_set_object_arg(G_OBJECT(scorer->element), "pairing", "time");
  feed_link(&scorer->frames, gst_element_get_static_pad(scorer->element, "sink"), rate);
  feed_link(&scorer->references, gst_element_request_pad_simple(scorer->element, "ref"), rate);
  if (!run_start(&scorer->run, scorer->element, error))
    return FALSE;
  scorer->thread = g_thread_new("scorer", run, scorer);
  return TRUE;
}

gboolean scorer_add(Scorer *scorer, Pair *pair, GError **error) {
  Task *task = g_new(Task, 1);
  *task = (Task){*pair, g_ptr_array_new_with_free_func(g_free),
                 .is_lent = converter_may_take_time(pair->reference, pair->distorted)};
  *pair = (Pair){0};
  GST_NPP_HOLD(&scorer->lock);
  g_queue_push_tail(&scorer->tasks, task);
  if (task->is_lent)
    g_thread_pool_push(scorer->converting_threads, task, NULL);
  else
    g_cond_signal(&scorer->is_ready);
  while (scorer->tasks.length >= scorer->most_tasks)
    g_cond_wait(&scorer->has_room, &scorer->lock);
  return !scorer->error || fail(error, "%s", scorer->error->message);
}

gboolean scorer_finish(Scorer *scorer, GError **error) {
  join(scorer, FALSE);
  if (scorer->error)
    return fail(error, "%s", scorer->error->message);
  feed_end(&scorer->references);
  feed_end(&scorer->frames);
  return run_check(&scorer->run, error);
}
