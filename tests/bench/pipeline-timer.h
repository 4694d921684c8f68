/* Times one element between two bare pads, on 1080p frames that rotate so that none is cached. */
#pragma once

#include "tests/elements/paths.h"

#define BENCH_WIDTH 1920
#define BENCH_HEIGHT 1080

typedef struct {
  const char *element; /* as gst-launch takes it; ours are given the path's backend */
  const char *format;
  int path;
  gboolean has_references; /* frame n is compared with picture n + 1 */
  guint boxes;             /* detector boxes of 128x128 on each frame */
} Work;

typedef struct {
  /* For each frame, in the median round: the thread's CPU time on the CPU, wall time on the GPU. */
  double microseconds;
  double first_result_microseconds; /* from creating the element */
  gint64 device_bytes;
  double psnr; /* of all frames */
} Timing;

/* Smooth shapes with grain. The bytes are the same whatever the format. */
#define BENCH_PICTURES 16
void bench_fill_picture(guint8 *bytes, gsize size, guint picture);
double bench_luma_mean(guint picture);

/* Aborts if a result's backend, memory or luma mean is not what it should be. */
Timing bench_time(Work work);

/* Prints a row, and writes it to the file of --csv. `peer` may be NULL. */
void bench_start(int argc, char **argv, const char *title);
void bench_report(const char *work, const char *peer, double theirs, double ours);

/* The rows that both backends have: messages, meta, logs, regions, masks and formats. */
void bench_features(int path);
