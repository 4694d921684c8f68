#include "tools/fleet/service/discovery.h"

#include "gst/elements/watch/kinds.h"
#include "gst/results/text.h"

typedef struct {
  const char *platform;
  const char *leaf; /* of its topic, which the field `topic_key` names */
  const char *name, *topic_key;
  const char *key, *value; /* one more field */
} Entity;

enum {
  SNAPSHOT = WATCH_KINDS,
  BUTTON,
  ENTITIES
};

static Entity describe(int entity) {
  static const char *const names[WATCH_KINDS] = {
      "Black", "Bright", "Covered", "Moved", "Blurred", "Frozen", NULL, "Motion", "No signal"};
  if (entity == SNAPSHOT)
    return (Entity){"image", "snapshot", "Picture", "image_topic", "content_type", "image/jpeg"};
  if (entity == BUTTON)
    return (Entity){"button",        "accept-view", "Accept view",
                    "command_topic", "icon",        "mdi:eye-check"};
  return (Entity){"binary_sensor", watch_kind_name(entity),
                  names[entity],   "state_topic",
                  "device_class",  entity == WATCH_MOTION ? "motion" : "problem"};
}

static void add(GstNppRecord *record, const char *key, const char *text) {
  gst_npp_record_add(record, key, GST_NPP_TEXT(text));
}

static GBytes *configure(const Entity *entity, const CameraConfig *camera,
                         const char *status_topic) {
  g_autofree char *device_id = g_strconcat("nppstats.", camera->id, NULL);
  g_autofree char *entity_id = g_strconcat(device_id, ".", entity->leaf, NULL);
  g_autofree char *topic = g_strconcat(TOPIC_ROOT, camera->id, "/", entity->leaf, NULL);
  GstNppRecord device = {0}, origin = {0}, config = {0};
  add(&device, "identifiers", device_id);
  add(&device, "name", camera->name);
  add(&device, "manufacturer", "gst-nppstats");
  add(&device, "model", "Watched camera");
  add(&origin, "name", "gst-nppstats");
  add(&origin, "sw_version", VERSION);
  add(&config, "name", entity->name);
  add(&config, "unique_id", entity_id);
  add(&config, entity->topic_key, topic);
  add(&config, entity->key, entity->value);
  add(&config, "availability_topic", status_topic);
  gst_npp_record_add(&config, "device", GST_NPP_TABLE(&device));
  gst_npp_record_add(&config, "origin", GST_NPP_TABLE(&origin));
  GString *json = g_string_new(NULL);
  gst_npp_text_append_object(json, &config);
  return g_string_free_to_bytes(json);
}

/* `wanted` has a bit for each entity. The others are withdrawn. */
static void publish(Broker *broker, const char *id, guint wanted, const CameraConfig *camera,
                    const char *status_topic) {
  for (int i = 0; i < ENTITIES; i++) {
    if (i == WATCH_CUT)
      continue;
    Entity entity = describe(i);
    g_autofree char *topic =
        g_strdup_printf("homeassistant/%s/nppstats_%s/%s/config", entity.platform, id, entity.leaf);
    g_autoptr(GBytes) payload =
        wanted >> i & 1 ? configure(&entity, camera, status_topic) : g_bytes_new(NULL, 0);
    broker_retain(broker, topic, payload);
  }
}

void discovery_announce(Broker *broker, const CameraConfig *camera, const char *status_topic) {
  g_autoptr(GstElement) watch = camera_config_make_element(camera);
  guint unwanted = 0;
  g_object_get(watch, "ignore", &unwanted, NULL);
  if (!gst_structure_get_string(camera->settings, "regions") &&
      !gst_structure_get_string(camera->settings, "grid"))
    unwanted |= 1 << WATCH_MOTION;
  publish(broker, camera->id, ~unwanted, camera, status_topic);
}

void discovery_withdraw(Broker *broker, const char *id) {
  publish(broker, id, 0, NULL, NULL);
}
