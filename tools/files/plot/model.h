/* What a plot holds, for the files that draw it. */
#pragma once

#include "tools/files/plot/plot.h"

/* A track has between half of these and all in use: at least one for each pixel. */
#define SLOTS 4096
#define MAX_LIMITS 8

/* The extremes of a stretch of time, so that one odd frame in a day of video still shows. */
typedef struct {
  gboolean used;
  double low, high;
} Slot;

/* A curve, or a row of events. */
typedef struct {
  char *name;
  Slot line[SLOTS], band[SLOTS];
  double pooled, bit_rate; /* NaN where there is none */
  int decimals, family;
} Track;

typedef struct {
  char *name;
  GPtrArray *tracks;
  double limits[MAX_LIMITS];
  guint n_limits;
  gboolean is_logarithmic;
} Panel;

struct Plot {
  GMutex lock;
  char *title;
  GPtrArray *panels; /* some have no tracks */
  GPtrArray *rows;
  GPtrArray *keys; /* a curve's name and its text, in turn */
  GstClockTime slot_duration;
  GstClockTime end;
};

Slot slot_merge(Slot a, Slot b);
