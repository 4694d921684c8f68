/* What analyze shows and logs of nppwatch's figures, from which its thresholds are tuned. */
#pragma once

#include "gst/results/log.h"
#include "tools/files/plot/plot.h"

#define HEALTH_FIGURES 10

/* Starts as zeros. */
typedef struct {
  struct {
    double lowest, highest, sum;
    guint64 frames;
  } figures[HEALTH_FIGURES];
  GstNppLog *log;
} Health;

void health_clear(Health *health);

/* `path` is NULL for no log. */
gboolean health_open_log(Health *health, const char *path, GError **error);

/* `result` is nppwatch's, from a frame's meta. `plot` may be NULL. */
gboolean health_add(Health *health, const GstStructure *result, Plot *plot, GError **error);

/* Adds `health` to an object for JSON. */
void health_describe(const Health *health, GstStructure *object);
/* Each figure beside the setting of `watch` that it is held against. */
void health_print(const Health *health, GstElement *watch);
