/* How much of the machine the decoding of one video gets. */
#pragma once

#include "tools/reader/coding.h"

typedef struct {
  guint n_decoders;
  int n_threads; /* of each */
  guint room;    /* for decoded frames that wait for their turn */
  /* Packets that should lie before an open entry, where entering one takes a new decoder. */
  guint shortest_before_open;
} Staffing;

typedef struct {
  guint n_decoders; /* 0 to choose that too */
  guint n_videos;   /* that share the machine */
  double frames;    /* roughly; infinite if that is unknown */
} Demand;

/* Those that the process may use. GLib, and some builds of FFmpeg, count the machine's. */
guint staffing_count_cores(void);

/* Fewer than two decoders mean one pass. */
Staffing staffing_choose(const Coding *coding, Demand demand);
