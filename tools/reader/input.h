/* From what people type for a video file to an open container. */
#pragma once

#include "tools/reader/ffmpeg.h"

#define INPUT_NO_VIDEO "This is not a video in any format that FFmpeg knows"

/* The local file that `name` stands for, which may be /dev/stdin or the pattern of an image
 * sequence. NULL for an address on the network. */
char *input_get_path(const char *name);

/* The name without its secrets, also if it is an address that was mistyped. */
char *input_show(const char *name);

/* Whether opening `name` again gives the same video, which a pipe does not. */
gboolean input_is_repeatable(const char *name);

/* Whether `name` is a sequence with more pictures after the file `last`, beyond a missing one. */
gboolean input_goes_on_after(const char *name, const char *last);

/* Opens `*container`, which the caller has allocated, and reads its header. A failure may free it
 * and leave NULL. */
gboolean input_open(AVFormatContext **container, const char *name, GError **error);
