#include "tools/fleet/service/outbox.h"

#include "tools/fleet/service/delivery.h"

typedef struct {
  Letter letter;
  GList link; /* in `changed` while its data is set */
} Topic;

struct Outbox {
  GHashTable *topics;
  GQueue changed;
  GQueue messages; /* Letters */
};

static Letter *letter_new(const char *topic, GBytes *payload, gboolean is_retained) {
  Letter *letter = g_new(Letter, 1);
  *letter = (Letter){g_strdup(topic), g_bytes_ref(payload), is_retained};
  return letter;
}

/* Or a Topic. */
static void letter_free(gpointer data) {
  Letter *letter = data;
  g_free(letter->topic);
  g_bytes_unref(letter->payload);
  g_free(letter);
}

Outbox *outbox_new(void) {
  Outbox *outbox = g_new0(Outbox, 1);
  outbox->topics = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, letter_free);
  return outbox;
}

void outbox_free(Outbox *outbox) {
  g_hash_table_unref(outbox->topics);
  g_queue_clear_full(&outbox->messages, letter_free);
  g_free(outbox);
}

static void mark_changed(Outbox *outbox, Topic *topic) {
  if (topic->link.data)
    g_queue_unlink(&outbox->changed, &topic->link);
  topic->link.data = topic;
  g_queue_push_tail_link(&outbox->changed, &topic->link);
}

void outbox_retain(Outbox *outbox, const char *topic, GBytes *payload) {
  Topic *known = g_hash_table_lookup(outbox->topics, topic);
  if (known && g_bytes_equal(known->letter.payload, payload))
    return;
  if (!known) {
    known = g_new(Topic, 1);
    *known = (Topic){{g_strdup(topic)}};
    g_hash_table_insert(outbox->topics, known->letter.topic, known);
  }
  g_autoptr(GBytes) old = known->letter.payload;
  known->letter.payload = g_bytes_ref(payload);
  mark_changed(outbox, known);
}

gboolean outbox_push(Outbox *outbox, const char *topic, GBytes *payload) {
  gboolean has_room = outbox->messages.length < DELIVERY_MAX_WAITING;
  if (!has_room)
    letter_free(g_queue_pop_head(&outbox->messages));
  g_queue_push_tail(&outbox->messages, letter_new(topic, payload, FALSE));
  return has_room;
}

void outbox_resend(Outbox *outbox) {
  GHashTableIter each;
  g_hash_table_iter_init(&each, outbox->topics);
  for (Topic *topic; g_hash_table_iter_next(&each, NULL, (gpointer *)&topic);)
    if (!topic->link.data)
      mark_changed(outbox, topic);
}

gboolean outbox_is_mirrored(const Outbox *outbox) {
  return outbox->changed.length == 0;
}

guint outbox_count_messages(const Outbox *outbox) {
  return outbox->messages.length;
}

GPtrArray *outbox_take(Outbox *outbox, guint count) {
  GPtrArray *letters = g_ptr_array_new();
  while (letters->len < count && outbox->changed.length > 0) {
    Topic *topic = g_steal_pointer(&g_queue_pop_head_link(&outbox->changed)->data);
    g_ptr_array_add(letters, letter_new(topic->letter.topic, topic->letter.payload, TRUE));
  }
  while (letters->len < count && outbox->messages.length > 0)
    g_ptr_array_add(letters, g_queue_pop_head(&outbox->messages));
  return letters;
}

/* A retained letter that has not arrived is still in the mirror, for outbox_resend(). */
void outbox_settle(Outbox *outbox, GPtrArray *letters, gboolean have_arrived) {
  for (guint i = letters->len; i-- > 0;) {
    Letter *letter = letters->pdata[i];
    if (!have_arrived && !letter->is_retained) {
      g_queue_push_head(&outbox->messages, letter);
      continue;
    }
    const Topic *topic = g_hash_table_lookup(outbox->topics, letter->topic);
    if (have_arrived && topic && !topic->link.data && g_bytes_get_size(topic->letter.payload) == 0)
      g_hash_table_remove(outbox->topics, letter->topic);
    letter_free(letter);
  }
  g_ptr_array_unref(letters);
}
