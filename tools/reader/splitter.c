#include "tools/reader/splitter.h"

/* A decoder runs this far into the next part at most: its delay for reordering and for threads,
 * which are up to 16 each, and the frames that lead an open group. */
#define OVERLAP 64
/* The overlap that is really decoded is a few frames, which are then a small share. */
#define SHORTEST_PART 48
/* With no entry in so many packets or bytes, the rest is left to one decoder. */
#define LONGEST_PART 3000
#define LARGEST_PART ((size_t)256 << 20)

struct Splitter {
  Demuxer *demuxer;
  const AVCodecParameters *codec;
  Damage *found, *damage;

  GQueue kept;        /* the packets of the parts that are not released, and then those uncut */
  gboolean is_at_end; /* the demuxer has said so, and splitter_read() has not */
  gboolean has_stopped;

  GArray *uncut; /* an Entry for each of those packets */
  size_t uncut_bytes;
  EntryKind start;
  guint64 foreign_sets;
  gint64 highest_pts, latest_dts;
};

Splitter *splitter_new(Demuxer *demuxer, const AVCodecParameters *codec, Damage *found,
                       Damage *damage) {
  Splitter *splitter = g_new(Splitter, 1);
  *splitter = (Splitter){demuxer,
                         codec,
                         found,
                         damage,
                         .uncut = g_array_new(FALSE, FALSE, sizeof(Entry)),
                         .highest_pts = AV_NOPTS_VALUE,
                         .latest_dts = AV_NOPTS_VALUE};
  return splitter;
}

void splitter_free(Splitter *splitter) {
  g_queue_clear_full(&splitter->kept, (GDestroyNotify)packet_free);
  g_array_unref(splitter->uncut);
  g_free(splitter);
}

/* Otherwise FFmpeg guesses a frame's time from all the frames before it, or changes the header. */
static gboolean is_plain(const Splitter *splitter, const AVPacket *packet) {
  return packet->pts != AV_NOPTS_VALUE &&
         (packet->dts == AV_NOPTS_VALUE || packet->dts > splitter->latest_dts) &&
         !av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, NULL);
}

static void note_packet(Splitter *splitter, const AVPacket *packet) {
  Entry entry = entry_inspect(splitter->codec, packet);
  if (packet->pts <= splitter->highest_pts)
    entry.kind = ENTRY_NONE;
  g_array_append_val(splitter->uncut, entry);
  splitter->uncut_bytes += packet->size;
  splitter->foreign_sets |= entry.foreign_sets;
  splitter->has_stopped |= entry.binds_all || !is_plain(splitter, packet) ||
                           splitter->uncut->len > LONGEST_PART ||
                           splitter->uncut_bytes > LARGEST_PART;
  splitter->highest_pts = MAX(splitter->highest_pts, packet->pts);
  splitter->latest_dts = MAX(splitter->latest_dts, packet->dts);
}

static void read_ahead(Splitter *splitter) {
  AVPacket *packet = demuxer_read(splitter->demuxer);
  splitter->is_at_end = !packet;
  splitter->has_stopped = damage_is_found(splitter->found);
  if (packet) {
    g_queue_push_tail(&splitter->kept, packet);
    note_packet(splitter, packet);
  }
}

static void take_part(Splitter *splitter, guint length, Part *part) {
  *part =
      (Part){g_ptr_array_new_with_free_func((GDestroyNotify)packet_free), length, splitter->start};
  GList *link =
      g_queue_peek_nth_link(&splitter->kept, splitter->kept.length - splitter->uncut->len);
  for (; link; link = link->next) {
    const AVPacket *packet = link->data;
    splitter->uncut_bytes -= part->packets->len < length ? packet->size : 0;
    g_ptr_array_add(part->packets, av_packet_clone(packet));
  }
  g_array_remove_range(splitter->uncut, 0, length);
}

/* An entry is judged only once its overlap has been read, since a decoder may have seen the
 * parameter sets in that before it enters. */
gboolean splitter_cut(Splitter *splitter, guint shortest_before_open, Part *part) {
  GArray *uncut = splitter->uncut;
  while (!splitter->has_stopped && !splitter->is_at_end) {
    read_ahead(splitter);
    if (splitter->has_stopped || splitter->is_at_end || uncut->len < SHORTEST_PART + OVERLAP)
      continue;
    guint length = uncut->len - OVERLAP;
    Entry entry = g_array_index(uncut, Entry, length);
    gboolean is_too_soon = entry.kind == ENTRY_OPEN && length < shortest_before_open;
    if (entry.kind && !is_too_soon && !(splitter->foreign_sets & ~entry.sets)) {
      take_part(splitter, length, part);
      part->ends_open = entry.kind == ENTRY_OPEN;
      splitter->start = entry.kind;
      return TRUE;
    }
  }
  /* A video of one part gains nothing. */
  gboolean has_last_part = !splitter->has_stopped && splitter->start;
  splitter->has_stopped = TRUE;
  if (has_last_part)
    take_part(splitter, uncut->len, part);
  return has_last_part;
}

void splitter_release(Splitter *splitter, guint length) {
  for (guint i = 0; i < length; i++)
    packet_free(g_queue_pop_head(&splitter->kept));
}

AVPacket *splitter_read(Splitter *splitter) {
  AVPacket *packet = g_queue_pop_head(&splitter->kept);
  if (!packet && !splitter->is_at_end)
    packet = demuxer_read(splitter->demuxer);
  splitter->is_at_end &= packet != NULL;
  if (splitter->kept.length == 0 && !splitter->is_at_end)
    damage_move(splitter->found, splitter->damage);
  return packet;
}
