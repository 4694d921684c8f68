#include "tools/fleet/service/web.h"

#include "gst/results/text.h"
#include "tools/common/result.h"
#include "tools/fleet/camera.h"
#include "tools/fleet/pictures/album.h"
#include "tools/fleet/service/guard.h"

typedef struct {
  const Web *web;
  SoupServerMessage *message;
  GHashTable *query; /* may be NULL */
} Request;

static void reply_text(SoupServerMessage *message, guint status, const char *text) {
  server_reply(message, status, "text/plain; charset=utf-8",
               g_bytes_new_static(text, strlen(text)));
}

static const char *get_parameter(const Request *request, const char *name) {
  const char *value = request->query ? g_hash_table_lookup(request->query, name) : NULL;
  return value ? value : "";
}

static Camera *find_camera(const Request *request) {
  GPtrArray *cameras = request->web->cameras;
  for (guint i = 0; i < cameras->len; i++)
    if (g_str_equal(camera_get_config(cameras->pdata[i])->id, get_parameter(request, "camera")))
      return cameras->pdata[i];
  return NULL;
}

/* The gravest event that is open, or how far a healthy camera has come. */
static const char *tell_state(Camera *camera, const CameraStatus *status, gint64 *since) {
  WatchKind kind = status->events[WATCH_NO_SIGNAL].open ? WATCH_NO_SIGNAL : WATCH_BLACK;
  while (kind < WATCH_FAULTS && !status->events[kind].open)
    kind++;
  if (kind != WATCH_FAULTS) {
    *since = status->events[kind].since;
    return watch_kind_name(kind);
  }
  if (camera_is_finished(camera))
    return "finished";
  return status->figures ? "healthy" : "connecting";
}

static void append_camera(GString *json, Camera *camera) {
  const CameraConfig *config = camera_get_config(camera);
  CameraStatus status = monitor_get_status(camera_get_monitor(camera));
  g_autoptr(GstStructure) figures = status.figures;
  gint64 since = 0, taken = 0;
  g_autoptr(GBytes) picture = camera_get_picture(camera, &taken);
  GstNppRecord record = {0};
  gst_npp_record_add(&record, "id", GST_NPP_TEXT(config->id));
  gst_npp_record_add(&record, "name", GST_NPP_TEXT(config->name));
  gst_npp_record_add(&record, "state", GST_NPP_TEXT(tell_state(camera, &status, &since)));
  gst_npp_record_add(&record, "since", GST_NPP_WHOLE(since));
  gst_npp_record_add(&record, "taken", GST_NPP_WHOLE(taken));
  gst_npp_record_add(&record, "rate", GST_NPP_REAL(status.frame_rate));
  for (const char *const *name = (const char *const[]){"width", "height", "match", NULL};
       figures && *name; name++)
    gst_npp_record_add(&record, *name, GST_NPP_REAL(result_figure(figures, 0, *name)));
  for (const char *const *name = (const char *const[]){"exclude", "regions", NULL}; *name; name++) {
    const char *rectangles = gst_structure_get_string(config->settings, *name);
    gst_npp_record_add(&record, *name, GST_NPP_TEXT(rectangles ? rectangles : ""));
  }
  gst_npp_text_append_object(json, &record);
}

static void answer_status(const Request *request) {
  GPtrArray *cameras = request->web->cameras;
  GString *json = g_string_new(NULL);
  g_string_printf(json, "{\"now\":%" G_GINT64_FORMAT ",\"cameras\":[", g_get_real_time());
  for (guint i = 0; i < cameras->len; i++)
    append_camera(g_string_append(json, i ? "," : ""), cameras->pdata[i]);
  history_append_json(request->web->history, g_string_append(json, "],\"events\":"));
  server_reply(request->message, SOUP_STATUS_OK, "application/json",
               g_string_free_to_bytes(g_string_append(json, "}\n")));
}

static void answer_picture(const Request *request) {
  Camera *camera = find_camera(request);
  guint64 number = g_ascii_strtoull(get_parameter(request, "event"), NULL, 10);
  const char *field = *get_parameter(request, "healthy") ? ALBUM_HEALTHY : ALBUM_PICTURE;
  GBytes *jpeg = camera ? camera_get_picture(camera, &(gint64){0})
                        : history_get_picture(request->web->history, number, field);
  if (jpeg)
    server_reply(request->message, SOUP_STATUS_OK, "image/jpeg", jpeg);
  else
    reply_text(request->message, SOUP_STATUS_NOT_FOUND, "There is no such picture.");
}

static void answer_accept(const Request *request) {
  Camera *camera = find_camera(request);
  if (!camera)
    reply_text(request->message, SOUP_STATUS_NOT_FOUND, "There is no such camera.");
  else if (!camera_accept_view(camera))
    reply_text(request->message, SOUP_STATUS_CONFLICT, "The camera sends no picture to accept.");
  else
    reply_text(request->message, SOUP_STATUS_ACCEPTED,
               "The picture becomes the view once it is steady, unless it is blank.");
}

static const struct {
  const char *method, *path;
  void (*answer)(const Request *request);
  const char *resource, *type; /* in place of a function */
} routes[] = {
    {"GET", "/", NULL, "/page/index.html", "text/html; charset=utf-8"},
    {"GET", "/page.css", NULL, "/page/page.css", "text/css; charset=utf-8"},
    {"GET", "/page.js", NULL, "/page/page.js", "text/javascript; charset=utf-8"},
    {"GET", "/inspector.js", NULL, "/page/inspector.js", "text/javascript; charset=utf-8"},
    {"GET", "/status.json", answer_status},
    {"GET", "/picture.jpg", answer_picture},
    {"POST", "/accept-view", answer_accept},
};

static void forbid_other_sites(SoupMessageHeaders *headers) {
  soup_message_headers_replace(headers, "Content-Security-Policy",
                               "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
                               "form-action 'none'; frame-ancestors 'none'");
  soup_message_headers_replace(headers, "Cross-Origin-Resource-Policy", "same-origin");
  soup_message_headers_replace(headers, "X-Content-Type-Options", "nosniff");
  soup_message_headers_replace(headers, "Cache-Control", "no-store");
}

void web_answer(SoupServer *http, SoupServerMessage *message, const char *path, GHashTable *query,
                gpointer data) {
  const Request request = {data, message, query};
  forbid_other_sites(soup_server_message_get_response_headers(message));
  const char *reason = NULL;
  guint status = guard_check(request.web->options, message, &reason);
  size_t i = 0;
  while (i < G_N_ELEMENTS(routes) && !g_str_equal(routes[i].path, path))
    i++;
  const char *method = soup_server_message_get_method(message);
  if (status != SOUP_STATUS_OK)
    reply_text(message, status, reason);
  else if (i == G_N_ELEMENTS(routes))
    reply_text(message, SOUP_STATUS_NOT_FOUND, "There is no such page.");
  else if (!g_str_equal(routes[i].method, g_str_equal(method, "HEAD") ? "GET" : method))
    reply_text(message, SOUP_STATUS_METHOD_NOT_ALLOWED, "That method is not for this page.");
  else if (routes[i].answer)
    routes[i].answer(&request);
  else
    server_reply(message, SOUP_STATUS_OK, routes[i].type,
                 g_resources_lookup_data(routes[i].resource, 0, NULL));
}
