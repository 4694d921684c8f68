#include "gst/output.h"

#include "gst/locking.h"

gboolean gst_npp_output_configure(GstNppOutput *output, const GstNppSettings *settings,
                                  const char *const *columns, GError **error) {
  GST_NPP_HOLD(&output->lock);
  output->post_messages = settings->post_messages;
  if (g_strcmp0(output->location, settings->location) == 0)
    return TRUE;
  g_autoptr(GstNppLog) log = NULL;
  if (settings->location) {
    log = gst_npp_log_open(settings->location, settings->append, error);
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
}

gboolean gst_npp_output_publish(GstNppOutput *output, GstElement *element, GstStructure *result,
                                GError **error) {
  g_mutex_lock(&output->lock);
  gboolean is_logged = !output->log || gst_npp_log_write(output->log, result, error);
  gboolean post_messages = output->post_messages;
  g_mutex_unlock(&output->lock);
  if (post_messages)
    gst_element_post_message(element, gst_message_new_element(GST_OBJECT(element), result));
  else
    gst_structure_free(result);
  return is_logged;
}
