#include "tools/files/events.h"

#include <stdio.h>

#include "gst/elements/watch/kinds.h"
#include "tools/common/result.h"
#include "tools/common/text.h"
#include "tools/files/json.h"

/* Motion in a fine grid is thousands of events, which would bury the faults. So may holes be. */
#define MOST_LISTED 20
/* A file has no signal to lose, so holes take that place among the kinds. */
#define HOLE WATCH_NO_SIGNAL

typedef struct {
  WatchKind kind;
  const char *region; /* interned */
  GstClockTime start, end;
} Event;

static const char *name_of(WatchKind kind) {
  return kind == HOLE ? "hole" : watch_kind_name(kind);
}

/* WATCH_KINDS if there is none. */
static WatchKind kind_of(const char *name) {
  WatchKind kind = 0;
  while (kind < WATCH_KINDS && g_ascii_strcasecmp(name, name_of(kind)) != 0)
    kind++;
  return kind;
}

static const Event *event_at(const Events *events, guint index) {
  return &g_array_index(events, Event, index);
}

Events *events_new(void) {
  return g_array_new(FALSE, FALSE, sizeof(Event));
}

void events_add_result(Events *events, const GstStructure *result) {
  GstClockTime time = result_time(result, "stream-time");
  Event event = {kind_of(gst_structure_get_string(result, "event")),
                 g_intern_string(result_region(result)), time, time};
  if (event.kind == WATCH_KINDS)
    return;
  if (result_is_start(result)) {
    g_array_append_val(events, event);
    return;
  }
  for (guint i = events->len; i-- > 0;) {
    Event *started = &g_array_index(events, Event, i);
    if (started->kind == event.kind && started->region == event.region) {
      started->end = time;
      return;
    }
  }
}

void events_add_hole(Events *events, GstClockTime start, GstClockTime end) {
  Event event = {HOLE, NULL, start, end};
  g_array_append_val(events, event);
}

/* Holes are found at their own pace, so among events of one time they are put last. */
static int by_start(gconstpointer a, gconstpointer b) {
  const Event *first = a;
  const Event *second = b;
  if (first->start == second->start)
    return (first->kind == HOLE) - (second->kind == HOLE);
  return first->start > second->start ? 1 : -1;
}

void events_sort(Events *events) {
  g_array_sort(events, by_start);
}

static void print_event(const Event *event) {
  printf("  %s", text_from_time(event->start).text);
  if (event->kind == WATCH_CUT) {
    printf("%15s  cut\n", "");
    return;
  }
  g_autofree char *region = text_for_display(event->region ? event->region : "");
  printf(" to %s  %s%s%s for %.*f s\n", text_from_time(event->end).text, name_of(event->kind),
         event->region ? " in " : "", region, event->kind == HOLE ? 3 : 1,
         seconds_of((gint64)(event->end - event->start)));
}

void events_print(const Events *events) {
  puts(events->len ? "\nEvents" : "\nNo events");
  guint counts[WATCH_KINDS] = {0};
  for (guint i = 0; i < events->len; i++) {
    const Event *event = event_at(events, i);
    if (++counts[event->kind] <= MOST_LISTED ||
        (event->kind != WATCH_MOTION && event->kind != HOLE))
      print_event(event);
  }
  if (counts[WATCH_MOTION] > MOST_LISTED)
    printf("  and %u more of motion, which --events writes out\n",
           counts[WATCH_MOTION] - MOST_LISTED);
  if (counts[HOLE] > MOST_LISTED)
    printf("  and %u more holes, which --json lists\n", counts[HOLE] - MOST_LISTED);
}

void events_plot(const Events *events, Plot *plot) {
  for (guint i = 0; i < events->len; i++) {
    const Event *event = event_at(events, i);
    plot_add_span(plot, name_of(event->kind), event->start, event->end);
    if (event->kind == HOLE)
      plot_break(plot, NULL, event->start + (event->end - event->start) / 2);
  }
}

void events_describe(const Events *events, GstStructure *object) {
  json_add_array(object, "events");
  for (guint i = 0; i < events->len; i++) {
    const Event *event = event_at(events, i);
    GstStructure *entry =
        gst_structure_new("event", "event", G_TYPE_STRING, name_of(event->kind), "start",
                          G_TYPE_DOUBLE, seconds_of((gint64)event->start), "end", G_TYPE_DOUBLE,
                          seconds_of((gint64)event->end), NULL);
    if (event->region)
      gst_structure_set(entry, "region", G_TYPE_STRING, event->region, NULL);
    json_append_object(object, "events", entry);
  }
}

gboolean events_parse_names(const char *text, guint *kinds, GError **error) {
  g_auto(GStrv) names = g_strsplit_set(text, ",;+| \t", -1);
  guint named = 0;
  for (char **name = names; *name; name++)
    named |= **name ? 1u << kind_of(*name) : 0;
  *kinds |= named;
  if (named && !(named >> WATCH_KINDS))
    return TRUE;
  g_autoptr(GString) all = g_string_new(NULL);
  for (WatchKind kind = 0; kind < WATCH_KINDS; kind++)
    g_string_append_printf(all, "%s%s", kind ? "," : "", name_of(kind));
  return fail(error, "Expected any of %s, not \"%s\"", all->str, text);
}

gboolean events_include(guint kinds, const char *name) {
  return (kinds >> kind_of(name) & 1) != 0;
}

gboolean events_check_absent(const Events *events, guint kinds, GError **error) {
  const Event *first = NULL;
  guint count = 0;
  for (guint i = 0; i < events->len; i++)
    if (kinds >> event_at(events, i)->kind & 1 && count++ == 0)
      first = event_at(events, i);
  if (!first)
    return TRUE;
  g_autofree char *more = count > 1 ? g_strdup_printf(", and %u more after it", count - 1) : NULL;
  return fail(error, "There is an event that --fail-on names: %s at %s%s", name_of(first->kind),
              text_from_time(first->start).text, more ? more : "");
}
