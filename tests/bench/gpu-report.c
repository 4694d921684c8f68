#include "tests/bench/gpu-report.h"

#include <math.h>
#include <stdio.h>

#define N_WORST 15

static void print_heading(const char *title) {
  printf("\n%-50s %-24s %-17s %-17s\n", title, "   GPU us", "  host us", "  latency us");
  printf("%-32s %-9s %-7s %8s %8s %6s %8s %8s %8s %8s %6s\n", "", "", "", "peer", "ours", "ratio",
         "peer", "ours", "peer", "ours", "GB/s");
}

static double ratio(const GpuRow *row) {
  return row->theirs.gpu_us / row->ours.gpu_us;
}

static void print_row(const GpuRow *row) {
  printf("%-32s %-9s %-7s %8.1f %8.1f %6.2f %8.1f %8.1f %8.1f %8.1f %6.0f\n", row->work, row->size,
         row->content, row->theirs.gpu_us, row->ours.gpu_us, ratio(row), row->theirs.host_us,
         row->ours.host_us, row->theirs.latency_us, row->ours.latency_us,
         (double)row->bytes / row->ours.gpu_us / 1e3);
}

GArray *gpu_report_new(const char *title) {
  print_heading(title);
  return g_array_new(FALSE, FALSE, sizeof(GpuRow));
}

void gpu_report_add(GArray *report, const GpuRow *row) {
  g_array_append_vals(report, row, 1);
  print_row(row);
  fflush(stdout);
}

static void multiply_by_root(GpuTiming *product, const GpuTiming *factor, double power) {
  product->gpu_us *= pow(factor->gpu_us, power);
  product->host_us *= pow(factor->host_us, power);
  product->latency_us *= pow(factor->latency_us, power);
}

/* A NULL family is all of them. */
static void print_mean(const GArray *report, const char *size, const char *family) {
  g_autoptr(GPtrArray) members = g_ptr_array_new();
  for (unsigned i = 0; i < report->len; i++) {
    GpuRow *row = &g_array_index(report, GpuRow, i);
    if (g_str_equal(row->size, size) && (!family || g_str_equal(row->family, family)))
      g_ptr_array_add(members, row);
  }
  if (members->len == 0)
    return;
  g_autofree char *work = g_strdup_printf("%s (%u)", family ? family : "ALL", members->len);
  GpuRow mean = {work, family, size, "", .theirs = {1, 1, 1}, .ours = {1, 1, 1}};
  double log_bytes = 0;
  for (unsigned i = 0; i < members->len; i++) {
    const GpuRow *row = members->pdata[i];
    multiply_by_root(&mean.theirs, &row->theirs, 1.0 / members->len);
    multiply_by_root(&mean.ours, &row->ours, 1.0 / members->len);
    log_bytes += log((double)row->bytes) / members->len;
  }
  mean.bytes = (size_t)exp(log_bytes);
  print_row(&mean);
}

static void add_once(GPtrArray *names, const char *name) {
  if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
    g_ptr_array_add(names, (char *)name);
}

static int by_ratio(const void *a, const void *b) {
  return (ratio(a) > ratio(b)) - (ratio(a) < ratio(b));
}

void gpu_report_summarise(const GArray *report) {
  g_autoptr(GPtrArray) sizes = g_ptr_array_new();
  g_autoptr(GPtrArray) families = g_ptr_array_new();
  for (unsigned i = 0; i < report->len; i++) {
    add_once(sizes, g_array_index(report, GpuRow, i).size);
    add_once(families, g_array_index(report, GpuRow, i).family);
  }
  print_heading("Geometric means");
  for (unsigned i = 0; i < sizes->len; i++) {
    for (unsigned k = 0; k < families->len; k++)
      print_mean(report, sizes->pdata[i], families->pdata[k]);
    print_mean(report, sizes->pdata[i], NULL);
  }

  g_autoptr(GArray) sorted = g_array_copy((GArray *)report);
  g_array_sort(sorted, by_ratio);
  print_heading("The worst ratios");
  unsigned slower = 0;
  for (unsigned i = 0; i < sorted->len; i++) {
    const GpuRow *row = &g_array_index(sorted, GpuRow, i);
    slower += ratio(row) < 1;
    if (i < N_WORST)
      print_row(row);
  }
  printf("%u of %u rows are slower than the peer\n", slower, sorted->len);
}

gboolean gpu_report_save(const GArray *report, const char *path, GError **error) {
  g_autoptr(GString) text = g_string_new("work,size,content,peer,peer_us,ours_us,bytes\n");
  for (unsigned i = 0; i < report->len; i++) {
    const GpuRow *row = &g_array_index(report, GpuRow, i);
    g_string_append_printf(text, "%s,%s,%s,%s,%.3f,%.3f,%zu\n", row->work, row->size, row->content,
                           row->peer, row->theirs.gpu_us, row->ours.gpu_us, row->bytes);
  }
  return g_file_set_contents(path, text->str, (gssize)text->len, error);
}
