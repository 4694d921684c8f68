#include "tools/fleet/service/history.h"

#include "gst/locking.h"
#include "gst/results/text.h"
#include "tools/common/result.h"
#include "tools/fleet/pictures/album.h"

#define MAX_ENDED 100

typedef struct {
  guint64 number;
  char *camera;
  GstStructure *start;
  WatchKind kind;
  gint64 began, ended; /* the second is 0 while it is open */
  char *outcome;       /* the end's reason */
} Incident;

struct History {
  GMutex lock;
  GQueue incidents; /* newest first */
  guint n_ended;
  guint64 next_number;
};

static void incident_free(gpointer data) {
  Incident *incident = data;
  gst_structure_free(incident->start);
  g_free(incident->camera);
  g_free(incident->outcome);
  g_free(incident);
}

History *history_new(void) {
  History *history = g_new0(History, 1);
  g_mutex_init(&history->lock);
  /* A page that outlasts a restart is not shown another event's picture. */
  history->next_number = g_get_real_time();
  return history;
}

void history_free(History *history) {
  g_queue_clear_full(&history->incidents, incident_free);
  g_mutex_clear(&history->lock);
  g_free(history);
}

static void forget_oldest_ended(History *history) {
  GList *link = history->incidents.tail;
  while (!((Incident *)link->data)->ended)
    link = link->prev;
  incident_free(link->data);
  g_queue_delete_link(&history->incidents, link);
  history->n_ended--;
}

static void end_incident(History *history, const CameraEvent *event) {
  for (GList *link = history->incidents.head; link; link = link->next) {
    Incident *incident = link->data;
    if (incident->ended || incident->kind != event->kind ||
        !g_str_equal(incident->camera, event->camera->name))
      continue;
    incident->ended = event->time;
    incident->outcome = g_strdup(gst_structure_get_string(event->fields, "reason"));
    if (++history->n_ended > MAX_ENDED)
      forget_oldest_ended(history);
    return;
  }
}

void history_add(History *history, const CameraEvent *event) {
  if (event->kind == WATCH_CUT || event->kind == WATCH_MOTION)
    return;
  GST_NPP_HOLD(&history->lock);
  if (!result_is_start(event->fields)) {
    end_incident(history, event);
    return;
  }
  Incident *incident = g_new(Incident, 1);
  *incident = (Incident){history->next_number++, g_strdup(event->camera->name),
                         gst_structure_copy(event->fields), event->kind, event->time};
  g_queue_push_head(&history->incidents, incident);
}

static GValue text_or_absent(const char *text) {
  return text ? GST_NPP_TEXT(text) : GST_NPP_ABSENT;
}

void history_append_json(History *history, GString *json) {
  GST_NPP_HOLD(&history->lock);
  g_string_append_c(json, '[');
  for (GList *link = history->incidents.head; link; link = link->next) {
    const Incident *incident = link->data;
    const GstStructure *start = incident->start;
    GstNppRecord record = {0};
    gst_npp_record_add(&record, "number", GST_NPP_WHOLE(incident->number));
    gst_npp_record_add(&record, "camera", GST_NPP_TEXT(incident->camera));
    gst_npp_record_add(&record, "event", GST_NPP_TEXT(watch_kind_name(incident->kind)));
    gst_npp_record_add(&record, "began", GST_NPP_WHOLE(incident->began));
    gst_npp_record_add(&record, "ended", GST_NPP_WHOLE(incident->ended));
    gst_npp_record_add(&record, "reason",
                       text_or_absent(gst_structure_get_string(start, "reason")));
    gst_npp_record_add(&record, "outcome", text_or_absent(incident->outcome));
    gst_npp_record_add(&record, "hasPicture",
                       GST_NPP_INT(gst_structure_has_field(start, ALBUM_PICTURE)));
    gst_npp_record_add(&record, "hasHealthy",
                       GST_NPP_INT(gst_structure_has_field(start, ALBUM_HEALTHY)));
    gst_npp_text_append_object(g_string_append(json, link->prev ? "," : ""), &record);
  }
  g_string_append_c(json, ']');
}

GBytes *history_get_picture(History *history, guint64 number, const char *field) {
  GST_NPP_HOLD(&history->lock);
  GBytes *picture = NULL;
  for (GList *link = history->incidents.head; link; link = link->next) {
    const Incident *incident = link->data;
    if (incident->number == number)
      gst_structure_get(incident->start, field, G_TYPE_BYTES, &picture, NULL);
  }
  return picture;
}
