/* What each feature of the elements adds to a frame's cost. */
#include "tests/bench/pipeline-timer.h"

#include <glib/gstdio.h>
#include <unistd.h>

static void report(int path, const char *element, const char *format) {
  double microseconds = bench_time((Work){element, format, path}).microseconds;
  g_autofree char *work = g_strdup_printf("%s %s", format, element);
  bench_report(work, NULL, 0, microseconds);
}

static void time_regions(int path, const char *label, const char *properties) {
  static const struct {
    const char *name, *property;
    guint boxes;
  } rows[] = {
      {"whole frame", ""}, {"16x9 grid", "grid=16x9"}, {"100 boxes", "detections=true", 100}};
  double whole = 0;
  for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
    g_autofree char *element =
        g_strdup_printf("nppstats measure=sum+error %s %s", properties, rows[i].property);
    g_autofree char *work = g_strdup_printf("Means and differences: %s %s", rows[i].name, label);
    double microseconds =
        bench_time((Work){element, "NV12", path, .boxes = rows[i].boxes}).microseconds;
    bench_report(work, i ? "whole frame" : NULL, whole, microseconds);
    whole = i ? whole : microseconds;
  }
}

/* The time of appending one line of the log again, with nothing measured. */
static double time_bare_write(const char *path) {
  enum {
    WRITES = 5000
  };
  char line[8192];
  FILE *file = fopen(path, "a+e");
  for (int i = 0; i < 3; i++)
    g_assert_true(file && fgets(line, sizeof line, file));
  gint64 start = g_get_monotonic_time();
  for (int i = 0; i < WRITES; i++)
    g_assert_true(write(fileno(file), line, strlen(line)) > 0);
  double microseconds = (double)(g_get_monotonic_time() - start) / WRITES;
  fclose(file);
  return microseconds;
}

static void time_log(int path, const char *extension) {
  g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
  g_autofree char *file = g_strdup_printf("%s/log.%s", folder, extension);
  g_autofree char *element =
      g_strdup_printf("nppstats histogram-format=none post-messages=false location=\"%s\"", file);
  g_autofree char *work =
      g_strdup_printf("NV12 nppstats with no histogram to a .%s log", extension);
  double microseconds = bench_time((Work){element, "NV12", path}).microseconds;
  bench_report(work, "bare write", time_bare_write(file), microseconds);
  g_unlink(file);
  g_rmdir(folder);
}

/* With its messages, beside the same work with none. */
static void time_messages(const char *label, Work work) {
  double microseconds = bench_time(work).microseconds;
  g_autofree char *unread = g_strconcat(work.element, " post-messages=false", NULL);
  work.element = unread;
  bench_report(label, "no message", bench_time(work).microseconds, microseconds);
}

void bench_features(int path) {
  static const char *const elements[] = {
      "nppstats histogram-format=none",
      "nppstats histogram-format=bytes",
      "nppstats attach-meta=true post-messages=false",
      "nppstats attach-meta=true",
      "nppstats exclude=0,0,400,100",
      "nppwatch",
      "nppwatch attach-meta=true",
  };
  static const char *const formats[] = {"P010_10LE", "YUY2", "RGB", "BGRx"};
  time_messages("NV12 nppstats", (Work){"nppstats", "NV12", path});
  for (size_t i = 0; i < G_N_ELEMENTS(elements); i++)
    report(path, elements[i], "NV12");
  time_log(path, "jsonl");
  time_log(path, "csv");
  time_regions(path, "unread", "post-messages=false");
  time_regions(path, "as arrays", "");
  time_regions(path, "as bytes", "region-format=bytes");
  time_messages("Luma sums: 120x68 grid as bytes",
                (Work){"nppsum components=y grid=120x68 region-format=bytes", "NV12", path});
  time_messages("P016_LE nppstats", (Work){"nppstats", "P016_LE", path});
  for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
    report(path, "nppsum", formats[i]);
    report(path, "nppstats histogram-format=none", formats[i]);
  }
}
