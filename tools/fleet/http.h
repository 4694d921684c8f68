/* The command's source element for http:// and https://. GStreamer's own drops the cause of a
 * failure, and cannot be told whom to trust when an HLS demuxer makes it. */
#pragma once

/* Once, before any camera. It then serves only pipelines that have a Remote. */
void http_register(void);
