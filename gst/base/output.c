#include "gst/base/output.h"

#include "gst/failure.h"
#include "gst/locking.h"
#include "gst/results/structure.h"

void gst_npp_output_init(GstNppOutput *output) {
  g_mutex_init(&output->lock);
  output->backlog = gst_npp_backlog_new();
}

void gst_npp_output_clear(GstNppOutput *output) {
  g_mutex_clear(&output->lock);
  gst_npp_backlog_unref(output->backlog);
}

gboolean gst_npp_output_configure(GstNppOutput *output, const GstNppSettings *settings,
                                  const char *const *columns, GError **error) {
  GST_NPP_HOLD(&output->lock);
  output->post_messages = settings->post_messages;
  if (settings->location && settings->meter.scope.mask &&
      gst_npp_log_would_overwrite(settings->location, settings->meter.scope.mask))
    return GST_NPP_BAD_SETTING(error, "Bad location: %s is the same file as the mask %s",
                               settings->location, settings->meter.scope.mask);
  if (output->log && settings->location && gst_npp_log_is_at(output->log, settings->location))
    return TRUE;
  g_autoptr(GstNppLog) log = NULL;
  if (settings->location) {
    /* What has taken a renamed log's place is not the old log that append=false replaces. */
    gboolean is_reopened = g_strcmp0(output->location, settings->location) == 0;
    log = gst_npp_log_open(settings->location, settings->append || is_reopened, error);
    if (!log || (columns && !gst_npp_log_expect(log, columns, error)))
      return FALSE;
  }
  g_clear_pointer(&output->log, gst_npp_log_close);
  g_free(output->location);
  output->log = g_steal_pointer(&log);
  output->location = g_strdup(settings->location);
  return TRUE;
}

gboolean gst_npp_output_expect(GstNppOutput *output, const char *const *columns, GError **error) {
  GST_NPP_HOLD(&output->lock);
  return !output->log || gst_npp_log_expect(output->log, columns, error);
}

void gst_npp_output_close(GstNppOutput *output) {
  GST_NPP_HOLD(&output->lock);
  g_clear_pointer(&output->log, gst_npp_log_close);
  g_clear_pointer(&output->location, g_free);
  gst_npp_backlog_restart(output->backlog);
}

gboolean gst_npp_output_publish(GstNppOutput *output, GstElement *element, GstNppRecord *result,
                                const char *name, GError **error) {
  g_mutex_lock(&output->lock);
  gboolean is_logged = !output->log || gst_npp_log_write_record(output->log, result, error);
  gboolean post_messages = output->post_messages;
  g_mutex_unlock(&output->lock);
  if (post_messages)
    gst_npp_backlog_offer(output->backlog, element, gst_npp_structure_new(result, name),
                          gst_npp_structure_weigh(result));
  return is_logged;
}
