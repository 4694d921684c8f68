/* The rows of a GPU benchmark: printed as they come, summarised, and saved for chart.py. */
#pragma once

#include "tests/bench/gpu-timer.h"

/* The strings outlive the report. */
typedef struct {
  const char *work, *family; /* means are taken over a family */
  const char *size, *content, *peer;
  GpuTiming theirs, ours;
  size_t bytes; /* that one call has to read */
} GpuRow;

/* A report is an array of GpuRow. */
GArray *gpu_report_new(const char *title);
void gpu_report_add(GArray *report, const GpuRow *row);
/* Geometric means by size and family, and the worst ratios. */
void gpu_report_summarise(const GArray *report);
gboolean gpu_report_save(const GArray *report, const char *path, GError **error);
