#include "tools/fleet/service/service.h"

#include <malloc.h>
#include <unistd.h>

#include "tools/common/result.h"
#include "tools/common/text.h"
#include "tools/fleet/notices.h"
#include "tools/fleet/pictures/album.h"
#include "tools/fleet/service/event-log.h"
#include "tools/fleet/service/ledger.h"
#include "tools/fleet/service/metrics.h"
#include "tools/fleet/service/mqtt.h"
#include "tools/fleet/service/roster.h"
#include "tools/fleet/service/web.h"
#include "tools/fleet/service/webhook.h"

#define TICK_MILLISECONDS 500
#define TICKS_PER_TOUCH 10
#define TICKS_PER_TRIM 120

struct Service {
  const Arguments *arguments;
  Options options; /* those in force */
  Roster *roster;
  guint timer, ticks;
  EventLog *log;
  Web web;
  /* These may be NULL, as may the history. */
  State *state;
  Ledger *ledger;
  Mqtt *mqtt;
  Webhook *webhook;
  Server *metrics_server, *web_server;
};

/* ---- Events ---- */

static GstStructure *new_line(const CameraEvent *event) {
  g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(event->time / G_USEC_PER_SEC);
  g_autofree char *second = g_date_time_format(date, "%Y-%m-%dT%H:%M:%S");
  g_autofree char *when =
      g_strdup_printf("%s.%03dZ", second, (int)(event->time % G_USEC_PER_SEC / 1000));
  GstStructure *line = gst_structure_new("line", "time", G_TYPE_STRING, when, "camera",
                                         G_TYPE_STRING, event->camera->name, NULL);
  result_override(line, event->fields);
  gst_structure_remove_fields(line, ALBUM_PICTURE, ALBUM_HEALTHY, NULL);
  return line;
}

static void publish(const CameraEvent *event, gpointer data) {
  const Service *service = data;
  g_autoptr(GstStructure) line = new_line(event);
  event_log_write(service->log, line);
  if (service->ledger)
    ledger_note(service->ledger, event);
  if (service->web.history)
    history_add(service->web.history, event);
  if (!service->mqtt && !service->webhook)
    return;
  char *text = g_strchomp(event_to_json(line));
  g_autoptr(GBytes) json = g_bytes_new_take(text, strlen(text));
  g_autoptr(GBytes) picture = NULL;
  gst_structure_get(event->fields, ALBUM_PICTURE, G_TYPE_BYTES, &picture, NULL);
  if (service->mqtt)
    mqtt_publish(service->mqtt, event, json, picture);
  if (service->webhook)
    webhook_post(service->webhook, json);
}

static void answer_metrics(SoupServer *http, SoupServerMessage *message, const char *path,
                           GHashTable *query, gpointer data) {
  const Service *service = data;
  Delivery deliveries[2];
  guint count = 0;
  if (service->mqtt)
    deliveries[count++] = mqtt_get_delivery(service->mqtt);
  if (service->webhook)
    deliveries[count++] = webhook_get_delivery(service->webhook);
  GString *page = metrics_render(roster_get_cameras(service->roster),
                                 event_log_count_unlogged(service->log), deliveries, count);
  server_reply(message, SOUP_STATUS_OK, "text/plain; version=0.0.4; charset=utf-8",
               g_string_free_to_bytes(page));
}

/* It also wakes the main context, for cameras that are slow to leave. */
static gboolean on_tick(gpointer data) {
  Service *service = data;
  /* Each connection has new threads, so in time every arena of malloc would keep its own peak. */
  if (++service->ticks % TICKS_PER_TRIM == 0)
    malloc_trim(0);
  if (service->ledger && service->ticks % TICKS_PER_TOUCH == 0)
    ledger_touch(service->ledger);
  GPtrArray *cameras = roster_get_cameras(service->roster);
  for (guint i = 0; service->mqtt && i < cameras->len; i++)
    mqtt_attend(service->mqtt, cameras->pdata[i]);
  return G_SOURCE_CONTINUE;
}

/* ---- Its life ---- */

static gboolean serve(Server **server, const char *option, const char *address, const char *path,
                      SoupServerCallback answer, gpointer data, GError **error) {
  if (!address || (*server = server_new(address, path, answer, data, error)))
    return TRUE;
  g_prefix_error(error, "--%s %s: ", option, address);
  return FALSE;
}

static gboolean open_outputs(Service *service, const Plan *plan, GError **error) {
  const Arguments *arguments = service->arguments;
  const char *folder = plan->options.texts[OPTION_STATE];
  return serve(&service->metrics_server, "metrics", arguments->metrics_address, "/metrics",
               answer_metrics, service, error) &&
         serve(&service->web_server, "web", plan->options.texts[OPTION_WEB], NULL, web_answer,
               &service->web, error) &&
         (!folder || (service->state = state_open(folder, plan->state_limit, error))) &&
         (service->log = event_log_open(arguments->log_path, error));
}

static void service_free(Service *service) {
  g_clear_pointer(&service->metrics_server, server_free);
  g_clear_pointer(&service->web_server, server_free);
  g_clear_pointer(&service->web.history, history_free);
  g_clear_pointer(&service->state, state_free);
  options_clear(&service->options);
  g_free(service);
}

Service *service_start(const Arguments *arguments, const Plan *plan, GError **error) {
  Service *service = g_new(Service, 1);
  *service = (Service){arguments};
  options_override(&service->options, &plan->options);
  if (!open_outputs(service, plan, error)) {
    service_free(service);
    return NULL;
  }
  notices_start();
  service->mqtt = plan->broker ? mqtt_new(plan) : NULL;
  service->webhook = plan->webhook ? webhook_new(plan->webhook) : NULL;
  gboolean is_shown = service->web_server || service->mqtt;
  service->roster = roster_new(&(CameraDuties){{publish, service},
                                               .wants_figures = is_shown || service->metrics_server,
                                               .wants_pictures = is_shown || service->state,
                                               service->state});
  service->web = (Web){&service->options, roster_get_cameras(service->roster),
                       service->web_server ? history_new() : NULL};
  service->ledger = service->state ? ledger_open(plan) : NULL;
  if (service->ledger)
    ledger_settle(service->ledger, (Publisher){publish, service});
  roster_follow(service->roster, plan->cameras);
  if (plan->cameras->len == 0)
    notice("No camera falls to this shard");
  service->timer = g_timeout_add(TICK_MILLISECONDS, on_tick, service);
  return service;
}

/* The page keeps its address, so it keeps a token too. */
static void follow_options(Service *service, const Options *wanted) {
  for (Option option = 0; option < OPTIONS; option++) {
    const char *text = wanted->texts[option];
    if (g_strcmp0(text, service->options.texts[option]) == 0)
      continue;
    if (option == OPTION_WEB_HOST || (option == OPTION_WEB_TOKEN && text))
      options_set(&service->options, option, text ? text : "");
    else
      notice("The change of \"%s\" takes effect at the next start", option_get_name(option));
  }
}

void service_reload(Service *service) {
  event_log_reopen(service->log);
  const char *path = service->arguments->config_path;
  /* A pipe can be read only once. */
  if (!path ||
      (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)))
    return;
  g_autoptr(GError) error = NULL;
  g_autoptr(Plan) plan = plan_load(service->arguments, &error);
  if (!plan) {
    g_autofree char *problem = text_for_display(error->message);
    notice("Not reloaded, so nothing has changed: %s", problem);
    return;
  }
  follow_options(service, &plan->options);
  if (service->mqtt)
    mqtt_follow(service->mqtt, plan);
  roster_follow(service->roster, plan->cameras);
  notice("Reloaded %s: %u camera%s", path, plan->cameras->len, plan->cameras->len == 1 ? "" : "s");
}

gboolean service_step(Service *service) {
  roster_settle(service->roster);
  return !event_log_has_failed(service->log) && !roster_is_finished(service->roster);
}

gboolean service_stop(Service *service) {
  g_source_remove(service->timer);
  if (service->mqtt)
    mqtt_retire(service->mqtt);
  RosterOutcome outcome = roster_close(service->roster);
  gboolean is_logged = event_log_close(service->log);
  g_clear_pointer(&service->ledger, ledger_close);
  g_clear_pointer(&service->mqtt, mqtt_close);
  g_clear_pointer(&service->webhook, webhook_close);
  notices_finish();
  if (outcome == ROSTER_STUCK)
    _exit(EXIT_TROUBLE);
  service_free(service);
  return is_logged && outcome == ROSTER_WHOLE;
}
