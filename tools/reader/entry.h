/* Where a decoder can enter a stream, and give the same frames as one that came all the way. */
#pragma once

#include "tools/reader/ffmpeg.h"

typedef enum {
  ENTRY_NONE,
  /* Nothing from here on refers back. */
  ENTRY_CLOSED,
  /* Only the frames that are shown before this one may refer back. */
  ENTRY_OPEN,
} EntryKind;

typedef struct {
  EntryKind kind;
  /* The parameter sets in the packet, as a bit for each, and those that the file's header does not
   * have as they are here. A decoder can enter only where all of the latter so far are repeated. */
  guint64 sets, foreign_sets;
  gboolean binds_all; /* it changes how every later packet is decoded */
} Entry;

/* Whether any packet of this codec can be an entry. */
gboolean entry_is_possible(const AVCodecParameters *codec);

/* A container's mark of a key frame is not enough: some give it to any picture without motion. */
Entry entry_inspect(const AVCodecParameters *codec, const AVPacket *packet);
