#include "tools/reader/worker.h"

struct Worker {
  const Coding *coding;
  int n_threads;
  Damage *damage; /* only tells that there is some */
  Decoder *decoder;

  /* The decoder gets serial numbers for timestamps. They tell a frame's packet, and tell the part's
   * frames from those that the last part has left inside. */
  const Part *part;
  gint64 first_serial, next_serial;
  gboolean has_run_out;
};

static AVPacket *read_packet(gpointer data) {
  Worker *worker = data;
  gint64 index = worker->next_serial - worker->first_serial;
  worker->has_run_out = index == worker->part->packets->len;
  if (worker->has_run_out)
    return NULL;
  AVPacket *packet = av_packet_clone(worker->part->packets->pdata[index]);
  packet->pts = worker->next_serial++;
  packet->dts = AV_NOPTS_VALUE;
  return packet;
}

Worker *worker_new(const Coding *coding, int n_threads) {
  Worker *worker = g_new(Worker, 1);
  *worker = (Worker){coding, n_threads, damage_new()};
  worker->decoder = decoder_new(coding, n_threads, read_packet, worker, worker->damage, NULL);
  if (!worker->decoder)
    g_clear_pointer(&worker, worker_free);
  return worker;
}

void worker_free(Worker *worker) {
  g_clear_pointer(&worker->decoder, decoder_free);
  damage_free(worker->damage);
  g_free(worker);
}

static gboolean is_last(const Part *part) {
  return part->length == part->packets->len;
}

static gboolean is_regular(const Worker *worker) {
  return !damage_is_found(worker->damage) && !decoder_has_adapted(worker->decoder) &&
         (!worker->has_run_out || is_last(worker->part));
}

/* The memory that a part may take was reckoned from the header's size. */
static gboolean is_as_declared(const Coding *coding, const Frame *frame) {
  return (frame->on_gpu != NULL) == (coding->pool != NULL) &&
         frame->picture->width <= coding->parameters->width &&
         frame->picture->height <= coding->parameters->height;
}

/* The next frame with its true timestamp, and the index of its packet. NULL at the end, or else
 * with `index` negative. */
static Frame *read_frame(Worker *worker, gint64 *index) {
  for (;;) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Frame) frame = decoder_read(worker->decoder, &error);
    gboolean is_known = !frame || (frame->stamp >= 0 && frame->stamp < worker->next_serial &&
                                   is_as_declared(worker->coding, frame));
    *index = !error && is_known && is_regular(worker) ? 0 : -1;
    if (!frame || *index < 0)
      return NULL;
    *index = frame->stamp - worker->first_serial;
    if (*index >= 0) {
      frame->stamp = ((AVPacket *)worker->part->packets->pdata[*index])->pts;
      return g_steal_pointer(&frame);
    }
  }
}

/* The next part's decoder excuses missing references until its first frame, by when its threads
 * have begun on as many more. This one has all the references, so it judges those too. */
static gboolean check_beyond(Worker *worker) {
  gint64 index = 0;
  for (int i = 1; i < worker->n_threads && index >= 0; i++) {
    G_GNUC_UNUSED g_autoptr(Frame) frame = read_frame(worker, &index);
  }
  return index >= 0;
}

gboolean worker_decode(Worker *worker, const Part *part, FrameFunc take, gpointer data,
                       Frame **seam) {
  worker->part = part;
  worker->first_serial = worker->next_serial;
  if (part->start)
    decoder_jump(worker->decoder, part->start == ENTRY_OPEN);
  /* The frames that lead an open group come from the part before, which has their references. */
  gboolean has_begun = !part->start;
  gint64 latest = AV_NOPTS_VALUE;
  gint64 index = 0;
  for (Frame *next; (next = read_frame(worker, &index));) {
    g_autoptr(Frame) frame = next;
    has_begun |= index == 0;
    if (!has_begun)
      continue;
    if (frame->stamp <= latest)
      return FALSE;
    latest = frame->stamp;
    if (index == part->length) {
      *seam = g_steal_pointer(&frame);
      return !part->ends_open || check_beyond(worker);
    }
    if (!take(g_steal_pointer(&frame), data))
      return FALSE;
  }
  return index == 0 && has_begun && is_last(part);
}
