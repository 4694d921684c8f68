/* Cuts a video's packets into parts that can be decoded side by side, for as long as that is safe.
 * It keeps the packets of the parts that are not done with, so that one decoder can take over. */
#pragma once

#include "tools/reader/demuxer.h"
#include "tools/reader/entry.h"

typedef struct Splitter Splitter;

typedef struct {
  /* Its own packets and then, unless it is the last, the first few of the next part. */
  GPtrArray *packets;
  guint length;       /* its own */
  EntryKind start;    /* NONE for the video's first part */
  gboolean ends_open; /* the next part starts so */
} Part;

/* Borrows all. What the demuxer adds to `found` is moved to `damage` only as splitter_read() gives
 * the packet that it came with, so that reading ahead does not change its date. */
Splitter *splitter_new(Demuxer *demuxer, const AVCodecParameters *codec, Damage *found,
                       Damage *damage);
void splitter_free(Splitter *splitter);

/* FALSE after the last part, and where the rest cannot be cut. The caller owns `packets`. A part
 * ends at an open entry only if it has this length by then. */
gboolean splitter_cut(Splitter *splitter, guint shortest_before_open, Part *part);
/* Forgets the packets of the oldest part, which has this length. */
void splitter_release(Splitter *splitter, guint length);

/* For one decoder, once nothing more is to be cut: the packets that are kept, and then the rest. */
AVPacket *splitter_read(Splitter *splitter);
