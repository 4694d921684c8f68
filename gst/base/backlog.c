/* A bus does not tell what it holds. A message counts as unread until it is freed or, since an
 * application may keep what it has read, until the first one on the bus is a later one. */
#include "gst/base/backlog.h"

#include "gst/locking.h"
#include "gst/upstream.h"

#define LIMIT_MEGABYTES 64
#define LIMIT_BYTES ((gsize)LIMIT_MEGABYTES * 1000 * 1000)
/* Roughly what a message takes on the heap, besides its fields. */
#define MESSAGE_BYTES 400

struct GstNppBacklog {
  GMutex lock;
  GQueue unread; /* Receipt, oldest first */
  gsize bytes;
  guint64 skipped; /* since the last message */
  gboolean has_warned;
  GHashTable *skipped_starts;
};

/* Lives as long as its message. */
typedef struct {
  GList link; /* its data is NULL once the message has been read */
  GstNppBacklog *backlog;
  gsize bytes;
  guint32 seqnum;
} Receipt;

GstNppBacklog *gst_npp_backlog_new(void) {
  GstNppBacklog *backlog = g_atomic_rc_box_new0(GstNppBacklog);
  g_mutex_init(&backlog->lock);
  backlog->skipped_starts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  return backlog;
}

static void clear(gpointer data) {
  GstNppBacklog *backlog = data;
  g_mutex_clear(&backlog->lock);
  g_hash_table_unref(backlog->skipped_starts);
}

void gst_npp_backlog_unref(GstNppBacklog *backlog) {
  g_atomic_rc_box_release_full(backlog, clear);
}

void gst_npp_backlog_restart(GstNppBacklog *backlog) {
  GST_NPP_HOLD(&backlog->lock);
  backlog->skipped = 0;
  backlog->has_warned = FALSE;
  g_hash_table_remove_all(backlog->skipped_starts);
}

static void mark_read(Receipt *receipt) {
  if (!g_steal_pointer(&receipt->link.data))
    return;
  g_queue_unlink(&receipt->backlog->unread, &receipt->link);
  receipt->backlog->bytes -= receipt->bytes;
}

static void free_receipt(gpointer data, GstMiniObject *message) {
  g_autofree Receipt *receipt = data;
  g_mutex_lock(&receipt->backlog->lock);
  mark_read(receipt);
  g_mutex_unlock(&receipt->backlog->lock);
  gst_npp_backlog_unref(receipt->backlog);
}

void gst_npp_backlog_post(GstNppBacklog *backlog, GstElement *element, GstStructure *result,
                          gsize bytes) {
  Receipt *receipt = g_new(Receipt, 1);
  *receipt = (Receipt){{receipt}, g_atomic_rc_box_acquire(backlog), MESSAGE_BYTES + bytes};
  GstMessage *message = gst_message_new_element(GST_OBJECT(element), result);
  receipt->seqnum = gst_message_get_seqnum(message);
  gst_mini_object_weak_ref(GST_MINI_OBJECT(message), free_receipt, receipt);

  g_mutex_lock(&backlog->lock);
  if (backlog->skipped)
    gst_structure_set(result, "skipped", G_TYPE_UINT64, backlog->skipped, NULL);
  backlog->skipped = 0;
  g_queue_push_tail_link(&backlog->unread, &receipt->link);
  backlog->bytes += receipt->bytes;
  g_mutex_unlock(&backlog->lock);
  gst_element_post_message(element, message);
}

/* GST_SEQNUM_INVALID if the application's bus is empty. */
static guint32 first_on_bus(GstElement *element) {
  g_autoptr(GstElement) pipeline = gst_npp_get_pipeline(element);
  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  g_autoptr(GstMessage) first = bus ? gst_bus_peek(bus) : NULL;
  return first ? gst_message_get_seqnum(first) : GST_SEQNUM_INVALID;
}

/* A file ends, and an application may well read its messages only then. */
static gboolean is_fed_from_finite_file(GstElement *element) {
  g_autoptr(GstPad) pad = gst_element_get_static_pad(element, "sink");
  return gst_npp_upstream_is_file(pad) && (gst_npp_upstream_has_length(pad, GST_FORMAT_TIME) ||
                                           gst_npp_upstream_has_length(pad, GST_FORMAT_BYTES));
}

/* Drops the lock meanwhile: a message that is freed takes it. */
static void write_off_read_messages(GstNppBacklog *backlog, GstElement *element) {
  gboolean is_skipping = backlog->skipped > 0;
  g_mutex_unlock(&backlog->lock);
  gboolean is_exempt = !is_skipping && is_fed_from_finite_file(element);
  guint32 first = is_exempt ? GST_SEQNUM_INVALID : first_on_bus(element);
  g_mutex_lock(&backlog->lock);
  for (Receipt *oldest; (oldest = g_queue_peek_head(&backlog->unread)); mark_read(oldest)) {
    if (first != GST_SEQNUM_INVALID && gst_util_seqnum_compare(oldest->seqnum, first) >= 0)
      break;
  }
}

/* What a start and its end have in common. */
static char *name_event(const GstStructure *result) {
  guint source = 0, surface = 0;
  gst_structure_get_uint(result, "source-id", &source);
  gst_structure_get_uint(result, "surface-index", &surface);
  const char *region = gst_structure_get_string(result, "region");
  return g_strdup_printf("%u %u %s %s", source, surface, gst_structure_get_string(result, "event"),
                         region ? region : "");
}

static gboolean admit(GstNppBacklog *backlog, const GstStructure *result) {
  gboolean has_room = backlog->bytes < LIMIT_BYTES;
  if (has_room && g_hash_table_size(backlog->skipped_starts) == 0)
    return TRUE;
  const char *state = gst_structure_get_string(result, "state");
  if (!state)
    return has_room;
  g_autofree char *event = name_event(result);
  gboolean start_was_skipped = g_hash_table_remove(backlog->skipped_starts, event);
  if (g_str_equal(state, "end"))
    return !start_was_skipped;
  if (!has_room)
    g_hash_table_add(backlog->skipped_starts, g_steal_pointer(&event));
  return has_room;
}

void gst_npp_backlog_offer(GstNppBacklog *backlog, GstElement *element, GstStructure *result,
                           gsize bytes) {
  g_mutex_lock(&backlog->lock);
  if (backlog->bytes >= LIMIT_BYTES)
    write_off_read_messages(backlog, element);
  gboolean is_admitted = admit(backlog, result);
  gboolean must_warn = !is_admitted && !backlog->has_warned;
  backlog->skipped += !is_admitted;
  backlog->has_warned |= must_warn;
  g_mutex_unlock(&backlog->lock);

  if (is_admitted)
    gst_npp_backlog_post(backlog, element, result, bytes);
  else
    gst_structure_free(result);
  if (must_warn)
    GST_ELEMENT_WARNING(element, RESOURCE, NO_SPACE_LEFT,
                        ("Messages are skipped, because %d MB of them are unread. Read the bus, "
                         "have its sync handler drop them, or set post-messages=false",
                         LIMIT_MEGABYTES),
                        (NULL));
}
