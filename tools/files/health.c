#include "tools/files/health.h"

#include <math.h>
#include <stdio.h>

#include "tools/common/result.h"

static const struct {
  const char *name;
  const char *setting; /* NULL for a figure that is only logged */
  const char *side;    /* of the setting, on which it raises its event */
  gboolean is_plotted;
} figures[HEALTH_FIGURES] = {
    {"level"},
    {"highlight", "black-threshold", "below"},
    {"shadow", "bright-threshold", "above"},
    {"contrast", "covered-threshold", "below"},
    {"match", "moved-threshold", "below", TRUE},
    {"sharpness", "blur-threshold", "below", TRUE},
    {"change", "freeze-threshold", "up to"},
    {"change-peak"},
    {"level-change"},
    {"scene-change", "cut-threshold", "above"},
};

static const char *const times[] = {"frame", "timestamp", "stream-time"};

void health_clear(Health *health) {
  g_clear_pointer(&health->log, gst_npp_log_close);
}

gboolean health_open_log(Health *health, const char *path, GError **error) {
  const char *columns[G_N_ELEMENTS(times) + HEALTH_FIGURES + 1] = {0};
  memcpy(columns, times, sizeof times);
  for (size_t i = 0; i < HEALTH_FIGURES; i++)
    columns[G_N_ELEMENTS(times) + i] = figures[i].name;
  return !path || ((health->log = gst_npp_log_open(path, TRUE, error)) &&
                   gst_npp_log_expect(health->log, columns, error));
}

static gboolean write_line(Health *health, const GstStructure *result, const double *values,
                           GError **error) {
  g_auto(GstNppRecord) line = {0};
  for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
    gst_npp_record_add(&line, times[i], GST_NPP_WHOLE(result_time(result, times[i])));
  for (size_t i = 0; i < HEALTH_FIGURES; i++)
    gst_npp_record_add(&line, figures[i].name,
                       isnan(values[i]) ? GST_NPP_ABSENT : GST_NPP_REAL(values[i]));
  return gst_npp_log_write_record(health->log, &line, error);
}

gboolean health_add(Health *health, const GstStructure *result, Plot *plot, GError **error) {
  double values[HEALTH_FIGURES];
  for (size_t i = 0; i < HEALTH_FIGURES; i++) {
    double value = values[i] = result_figure(result, 0, figures[i].name);
    if (plot && figures[i].is_plotted)
      plot_add_point(plot, "Camera health", figures[i].name, result_time(result, "stream-time"),
                     value);
    if (isnan(value))
      continue;
    gboolean is_first = health->figures[i].frames++ == 0;
    health->figures[i].lowest = is_first ? value : MIN(health->figures[i].lowest, value);
    health->figures[i].highest = is_first ? value : MAX(health->figures[i].highest, value);
    health->figures[i].sum += value;
  }
  return !health->log || write_line(health, result, values, error);
}

void health_describe(const Health *health, GstStructure *object) {
  g_autoptr(GstStructure) all = gst_structure_new_empty("health");
  for (size_t i = 0; i < HEALTH_FIGURES; i++) {
    if (health->figures[i].frames == 0)
      continue;
    g_autoptr(GstStructure) figure =
        gst_structure_new("figure", "lowest", G_TYPE_DOUBLE, health->figures[i].lowest, "mean",
                          G_TYPE_DOUBLE, health->figures[i].sum / (double)health->figures[i].frames,
                          "highest", G_TYPE_DOUBLE, health->figures[i].highest, NULL);
    gst_structure_set(all, figures[i].name, GST_TYPE_STRUCTURE, figure, NULL);
  }
  gst_structure_set(object, "health", GST_TYPE_STRUCTURE, all, NULL);
}

void health_print(const Health *health, GstElement *watch) {
  printf("\n%-15s%9s%9s%9s  Event\n", "Health", "lowest", "mean", "highest");
  for (size_t i = 0; i < HEALTH_FIGURES; i++) {
    if (!figures[i].setting)
      continue;
    printf("  %-13s", figures[i].name);
    if (health->figures[i].frames == 0)
      printf("%9s%9s%9s", "-", "-", "-");
    else
      printf("%9.5f%9.5f%9.5f", health->figures[i].lowest,
             health->figures[i].sum / (double)health->figures[i].frames,
             health->figures[i].highest);
    double limit = 0;
    g_object_get(watch, figures[i].setting, &limit, NULL);
    printf("  %s --%s %g\n", figures[i].side, figures[i].setting, limit);
  }
}
