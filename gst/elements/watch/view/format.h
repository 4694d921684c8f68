/* A scene as bytes: a line that names the format and its version, the scene, and a checksum. */
#pragma once

#include "gst/elements/watch/view/scene.h"

/* Far more than any version takes. */
#define WATCH_FORMAT_MAX_BYTES (16 << 20)

GBytes *watch_format_encode(const WatchScene *scene);

/* Returns NULL, or else what is wrong with the bytes. */
const char *watch_format_decode(GBytes *bytes, WatchScene *scene);
