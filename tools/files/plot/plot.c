#include <math.h>

#include "gst/locking.h"
#include "tools/common/text.h"
#include "tools/files/plot/model.h"

static void track_free(gpointer data) {
  Track *track = data;
  g_free(track->name);
  g_free(track);
}

static void panel_free(gpointer data) {
  Panel *panel = data;
  g_free(panel->name);
  g_ptr_array_unref(panel->tracks);
  g_free(panel);
}

Plot *plot_new(const char *title) {
  Plot *plot = g_new0(Plot, 1);
  g_mutex_init(&plot->lock);
  plot->title = text_on_one_line(title);
  plot->panels = g_ptr_array_new_with_free_func(panel_free);
  plot->rows = g_ptr_array_new_with_free_func(track_free);
  plot->keys = g_ptr_array_new_with_free_func(g_free);
  plot_empty(plot);
  return plot;
}

void plot_free(Plot *plot) {
  g_ptr_array_unref(plot->panels);
  g_ptr_array_unref(plot->rows);
  g_ptr_array_unref(plot->keys);
  g_free(plot->title);
  g_mutex_clear(&plot->lock);
  g_free(plot);
}

void plot_empty(Plot *plot) {
  GST_NPP_HOLD(&plot->lock);
  g_ptr_array_set_size(plot->panels, 0);
  g_ptr_array_set_size(plot->rows, 0);
  g_ptr_array_set_size(plot->keys, 0);
  plot->slot_duration = 100 * GST_USECOND;
  plot->end = 0;
}

static Panel *find_panel(Plot *plot, const char *name) {
  for (guint i = 0; i < plot->panels->len; i++)
    if (g_str_equal(((Panel *)plot->panels->pdata[i])->name, name))
      return plot->panels->pdata[i];
  Panel *panel = g_new(Panel, 1);
  *panel = (Panel){g_strdup(name), g_ptr_array_new_with_free_func(track_free)};
  g_ptr_array_add(plot->panels, panel);
  return panel;
}

static Track *find_track(GPtrArray *tracks, const char *name) {
  for (guint i = 0; i < tracks->len; i++)
    if (g_str_equal(((Track *)tracks->pdata[i])->name, name))
      return tracks->pdata[i];
  Track *track = g_new0(Track, 1);
  track->name = g_strdup(name);
  track->pooled = track->bit_rate = NAN;
  g_ptr_array_add(tracks, track);
  return track;
}

static Track *find_curve(Plot *plot, const char *panel, const char *curve) {
  return find_track(find_panel(plot, panel)->tracks, curve);
}

/* fmin() and fmax() pass over NaN, so a slot is a gap only if it has no number at all. */
Slot slot_merge(Slot a, Slot b) {
  if (!a.used || !b.used)
    return a.used ? a : b;
  return (Slot){TRUE, fmin(a.low, b.low), fmax(a.high, b.high)};
}

static void halve_slots(Slot *slots) {
  for (size_t i = 0; i < SLOTS; i++)
    slots[i] = i < SLOTS / 2 ? slot_merge(slots[2 * i], slots[2 * i + 1]) : (Slot){0};
}

static void halve_tracks(GPtrArray *tracks) {
  for (guint i = 0; i < tracks->len; i++) {
    halve_slots(((Track *)tracks->pdata[i])->line);
    halve_slots(((Track *)tracks->pdata[i])->band);
  }
}

/* Returns the slot of that time. */
static size_t extend(Plot *plot, GstClockTime time) {
  plot->end = MAX(plot->end, time);
  for (; time / plot->slot_duration >= SLOTS; plot->slot_duration *= 2) {
    halve_tracks(plot->rows);
    for (guint i = 0; i < plot->panels->len; i++)
      halve_tracks(((Panel *)plot->panels->pdata[i])->tracks);
  }
  return time / plot->slot_duration;
}

static double finite_or_nan(double value) {
  return isfinite(value) ? value : NAN;
}

void plot_add_point(Plot *plot, const char *panel, const char *curve, GstClockTime time,
                    double value) {
  if (!GST_CLOCK_TIME_IS_VALID(time))
    return;
  GST_NPP_HOLD(&plot->lock);
  Slot *slot = &find_curve(plot, panel, curve)->line[extend(plot, time)];
  *slot = slot_merge(*slot, (Slot){TRUE, finite_or_nan(value), finite_or_nan(value)});
}

void plot_add_extremes(Plot *plot, const char *panel, const char *curve, GstClockTime time,
                       double low, double high) {
  if (!GST_CLOCK_TIME_IS_VALID(time) || !isfinite(low) || !isfinite(high))
    return;
  GST_NPP_HOLD(&plot->lock);
  Slot *slot = &find_curve(plot, panel, curve)->band[extend(plot, time)];
  *slot = slot_merge(*slot, (Slot){TRUE, low, high});
}

void plot_break(Plot *plot, const char *curve, GstClockTime time) {
  GST_NPP_HOLD(&plot->lock);
  size_t slot = extend(plot, time);
  for (guint i = 0; i < plot->panels->len; i++) {
    const GPtrArray *tracks = ((Panel *)plot->panels->pdata[i])->tracks;
    for (guint j = 0; j < tracks->len; j++) {
      Track *track = tracks->pdata[j];
      if (!curve || g_str_equal(track->name, curve))
        track->line[slot] = slot_merge(track->line[slot], (Slot){TRUE, NAN, NAN});
    }
  }
}

void plot_add_span(Plot *plot, const char *name, GstClockTime start, GstClockTime end) {
  if (!GST_CLOCK_TIME_IS_VALID(start) || !GST_CLOCK_TIME_IS_VALID(end))
    return;
  GST_NPP_HOLD(&plot->lock);
  size_t last = extend(plot, end);
  Track *track = find_track(plot->rows, name);
  for (size_t slot = start / plot->slot_duration; slot <= last; slot++)
    track->line[slot].used = TRUE;
}

void plot_add_limit(Plot *plot, const char *panel, double value) {
  GST_NPP_HOLD(&plot->lock);
  Panel *found = find_panel(plot, panel);
  guint place = 0;
  while (place < found->n_limits && found->limits[place] != value)
    place++;
  if (place == found->n_limits && place < MAX_LIMITS)
    found->limits[found->n_limits++] = value;
}

void plot_set_logarithmic(Plot *plot, const char *panel) {
  GST_NPP_HOLD(&plot->lock);
  find_panel(plot, panel)->is_logarithmic = TRUE;
}

void plot_set_pooled(Plot *plot, const char *panel, const char *curve, double value, int decimals) {
  GST_NPP_HOLD(&plot->lock);
  Track *track = find_curve(plot, panel, curve);
  track->pooled = finite_or_nan(value);
  track->decimals = decimals;
}

void plot_add_rate(Plot *plot, const char *panel, const char *curve, double bit_rate, int family) {
  GST_NPP_HOLD(&plot->lock);
  Track *track = find_curve(plot, panel, curve);
  track->bit_rate = bit_rate > 0 ? bit_rate : NAN;
  track->family = family;
}

void plot_add_key(Plot *plot, const char *curve, const char *text) {
  GST_NPP_HOLD(&plot->lock);
  g_ptr_array_add(plot->keys, g_strdup(curve));
  g_ptr_array_add(plot->keys, text_on_one_line(text));
}
