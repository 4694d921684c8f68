#include "tools/fleet/service/mqtt.h"

#include "gst/locking.h"
#include "tools/fleet/notices.h"
#include "tools/fleet/service/discovery.h"

#define SNAPSHOT_INTERVAL (60 * G_TIME_SPAN_SECOND)

typedef struct {
  CameraConfig *config;
  gint64 snapshot_due; /* the first picture that is taken from then on is published */
  gboolean is_accepting, is_contested;
} Entry;

struct Mqtt {
  /* "3fa85f64.2of3". Its family, "3fa85f64.2of", is the same for any number of shards. */
  char *watcher, *family;
  char *client, *status_topic, *certificate;
  GUri *uri;
  Broker *broker;

  GMutex lock;
  GHashTable *entries;    /* this watcher's cameras, by id */
  GHashTable *configured; /* the ids of every shard's cameras */
};

static void entry_free(gpointer entry) {
  camera_config_unref(((Entry *)entry)->config);
  g_free(entry);
}

static void retain(Mqtt *mqtt, const char *id, const char *leaf, GBytes *payload) {
  g_autofree char *topic = g_strconcat(TOPIC_ROOT, id, "/", leaf, NULL);
  broker_retain(mqtt->broker, topic, payload);
}

static void retain_text(Mqtt *mqtt, const char *id, const char *leaf, const char *text) {
  g_autoptr(GBytes) payload = g_bytes_new(text, strlen(text));
  retain(mqtt, id, leaf, payload);
}

static void retain_states(Mqtt *mqtt, const char *id, const char *text) {
  for (WatchKind kind = 0; kind < WATCH_KINDS; kind++)
    if (kind != WATCH_CUT)
      retain_text(mqtt, id, watch_kind_name(kind), text);
}

/* The owner goes last, so that a watcher which is stopped halfway finishes at its next start. */
static void clear_camera(Mqtt *mqtt, const char *id) {
  discovery_withdraw(mqtt->broker, id);
  retain_states(mqtt, id, "");
  retain_text(mqtt, id, "snapshot", "");
  retain_text(mqtt, id, "watcher", "");
}

static void hear_owner(Mqtt *mqtt, const char *id, const char *owner, gboolean is_retained) {
  Entry *entry = g_hash_table_lookup(mqtt->entries, id);
  /* It was ours before a restart, and has left the configuration since. */
  if (is_retained && g_str_has_prefix(owner, mqtt->family) &&
      !g_hash_table_contains(mqtt->configured, id))
    clear_camera(mqtt, id);
  if (!entry || is_retained || g_str_equal(owner, mqtt->watcher))
    return;
  /* Its former watcher has cleared it after we took it over. */
  if (!*owner)
    broker_restore(mqtt->broker);
  else if (!entry->is_contested)
    notice("%s: Another watcher publishes a camera under the same MQTT topics",
           entry->config->name);
  entry->is_contested |= *owner != '\0';
}

static void on_message(const char *topic, const char *text, gboolean is_retained, gpointer data) {
  Mqtt *mqtt = data;
  g_auto(GStrv) levels = g_strsplit(topic, "/", -1);
  if (g_strv_length(levels) != 3)
    return;
  GST_NPP_HOLD(&mqtt->lock);
  Entry *entry = g_hash_table_lookup(mqtt->entries, levels[1]);
  if (g_str_equal(levels[2], "watcher"))
    hear_owner(mqtt, levels[1], text, is_retained);
  /* A retained request would accept whatever the camera shows at each reconnection. */
  else if (entry && *text && !is_retained)
    entry->is_accepting = TRUE;
}

void mqtt_follow(Mqtt *mqtt, const Plan *plan) {
  GST_NPP_HOLD(&mqtt->lock);
  g_hash_table_remove_all(mqtt->configured);
  for (guint i = 0; i < plan->everyone->len; i++)
    g_hash_table_add(mqtt->configured, g_strdup(((CameraConfig *)plan->everyone->pdata[i])->id));

  g_autoptr(GHashTable) former = mqtt->entries;
  mqtt->entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, entry_free);
  for (guint i = 0; i < plan->cameras->len; i++) {
    CameraConfig *config = plan->cameras->pdata[i];
    const Entry *old = g_hash_table_lookup(former, config->id);
    gboolean is_known = old && g_str_equal(old->config->name, config->name);
    Entry entry = is_known ? *old : (Entry){0};
    entry.config = camera_config_ref(config);
    g_hash_table_insert(mqtt->entries, g_strdup(config->id), g_memdup2(&entry, sizeof entry));
    g_hash_table_remove(former, config->id);
    retain_text(mqtt, config->id, "watcher", mqtt->watcher);
    if (!is_known)
      retain_states(mqtt, config->id, "OFF");
    discovery_announce(mqtt->broker, config, mqtt->status_topic);
  }
  GHashTableIter each;
  g_hash_table_iter_init(&each, former);
  for (gpointer id; g_hash_table_iter_next(&each, &id, NULL);)
    clear_camera(mqtt, id);
}

Mqtt *mqtt_new(const Plan *plan) {
  static const char *const subscriptions[] = {TOPIC_ROOT "+/watcher", TOPIC_ROOT "+/accept-view",
                                              NULL};
  Mqtt *mqtt = g_new0(Mqtt, 1);
  mqtt->family = g_strconcat(plan->identity, "of", NULL);
  mqtt->watcher = g_strdup_printf("%s%u", mqtt->family, plan->shard.count);
  mqtt->client = g_strconcat("nppstats.", mqtt->watcher, NULL);
  /* No camera's id has a dot. */
  mqtt->status_topic = g_strconcat(TOPIC_ROOT "watcher.", mqtt->watcher, "/status", NULL);
  mqtt->certificate = g_strdup(plan->options.texts[OPTION_MQTT_CERTIFICATE]);
  mqtt->uri = g_uri_ref(plan->broker);
  mqtt->broker = broker_new(&(BrokerOptions){mqtt->uri, mqtt->certificate, mqtt->client,
                                             mqtt->status_topic, subscriptions, on_message, mqtt});
  g_mutex_init(&mqtt->lock);
  mqtt->entries = g_hash_table_new(g_str_hash, g_str_equal);
  mqtt->configured = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  mqtt_follow(mqtt, plan);
  broker_start(mqtt->broker);
  return mqtt;
}

void mqtt_retire(Mqtt *mqtt) {
  broker_retire(mqtt->broker);
}

void mqtt_close(Mqtt *mqtt) {
  if (!broker_close(mqtt->broker))
    return;
  g_hash_table_unref(mqtt->entries);
  g_hash_table_unref(mqtt->configured);
  g_mutex_clear(&mqtt->lock);
  g_uri_unref(mqtt->uri);
  g_free(mqtt->watcher);
  g_free(mqtt->family);
  g_free(mqtt->client);
  g_free(mqtt->status_topic);
  g_free(mqtt->certificate);
  g_free(mqtt);
}

/* NULL for a camera that is on its way out. */
static Entry *find(Mqtt *mqtt, const CameraConfig *camera) {
  Entry *entry = g_hash_table_lookup(mqtt->entries, camera->id);
  return entry && g_str_equal(entry->config->name, camera->name) ? entry : NULL;
}

/* The picture goes first, so that whatever the state sets off can show it. */
void mqtt_publish(Mqtt *mqtt, const CameraEvent *event, GBytes *json, GBytes *picture) {
  const char *id = event->camera->id;
  GST_NPP_HOLD(&mqtt->lock);
  Entry *entry = find(mqtt, event->camera);
  if (entry && picture)
    retain(mqtt, id, "snapshot", picture);
  if (entry && event->kind != WATCH_CUT && event->kind != WATCH_MOTION)
    entry->snapshot_due = g_get_real_time() + (picture ? SNAPSHOT_INTERVAL : 0);
  if (entry && event->kind != WATCH_CUT)
    retain_text(mqtt, id, watch_kind_name(event->kind), event->is_open ? "ON" : "OFF");
  g_autofree char *topic = g_strconcat(TOPIC_ROOT, id, "/event", NULL);
  broker_send(mqtt->broker, topic, json);
}

/* Returns whether its view is to be accepted. */
static gboolean attend(Mqtt *mqtt, Camera *camera) {
  GST_NPP_HOLD(&mqtt->lock);
  Entry *entry = find(mqtt, camera_get_config(camera));
  if (!entry)
    return FALSE;
  gint64 taken = 0;
  g_autoptr(GBytes) picture = camera_get_picture(camera, &taken);
  if (picture && taken >= entry->snapshot_due) {
    retain(mqtt, entry->config->id, "snapshot", picture);
    entry->snapshot_due = taken + SNAPSHOT_INTERVAL;
  }
  gboolean is_accepting = entry->is_accepting;
  entry->is_accepting = FALSE;
  return is_accepting;
}

/* A monitor publishes under its own lock, so ours is not held while asking it. */
void mqtt_attend(Mqtt *mqtt, Camera *camera) {
  if (attend(mqtt, camera) && !camera_accept_view(camera))
    notice("%s: It sends no picture, so there is no view to accept",
           camera_get_config(camera)->name);
}

Delivery mqtt_get_delivery(Mqtt *mqtt) {
  return broker_get_delivery(mqtt->broker);
}
