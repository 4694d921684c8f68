#include "tools/reader/listener.h"

#include "tools/reader/ffmpeg.h"

GST_DEBUG_CATEGORY_STATIC(ffmpeg_debug);

/* Complaints that FFmpeg logs below the level of an error. */
static const char *const understated[] = {"concealing",
                                          "Error parsing NAL unit",
                                          "Skipping invalid undecodable NALU",
                                          "Failed to open segment",
                                          LISTENER_BREAK,
                                          NULL};

gboolean listener_mentions(const char *complaint, const char *const *phrases) {
  for (; *phrases; phrases++)
    if (strstr(complaint, *phrases))
      return TRUE;
  return FALSE;
}

static Listener *listener_of(void *context) {
  const AVClass *class = *(const AVClass **)context;
  if (class == avcodec_get_class())
    return ((AVCodecContext *)context)->opaque;
  return class == avformat_get_class() ? ((AVFormatContext *)context)->opaque : NULL;
}

static void G_GNUC_PRINTF(3, 0)
    on_log(void *context, int tinted_level, const char *format, va_list arguments) {
  int level = tinted_level & 0xff;
  if (level > AV_LOG_INFO && !g_str_has_prefix(format, LISTENER_BREAK))
    return;
  g_autofree char *line = g_strchomp(g_strdup_vprintf(format, arguments));
  GST_CAT_DEBUG(ffmpeg_debug, "%s", line);
  Listener *listener = context ? listener_of(context) : NULL;
  if (listener && *line && (level <= AV_LOG_ERROR || listener_mentions(line, understated)))
    listener->hear(listener, line);
}

static gpointer install(gpointer unused) {
  GST_DEBUG_CATEGORY_INIT(ffmpeg_debug, "nppstats-ffmpeg", 0, "What FFmpeg's libraries log");
  av_log_set_callback(on_log);
  return NULL;
}

void listener_install(void) {
  static GOnce once = G_ONCE_INIT;
  g_once(&once, install, NULL);
}
