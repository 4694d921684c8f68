/* The events of an analysis: those of nppwatch, and holes in the timeline. */
#pragma once

#include "tools/files/plot/plot.h"

/* Faults and cuts are few, and a list of motions or holes grows far more slowly than a log. */
typedef GArray Events;

Events *events_new(void);

/* A message of nppwatch. */
void events_add_result(Events *events, const GstStructure *result);
void events_add_hole(Events *events, GstClockTime start, GstClockTime end);
/* Before any of those below. */
void events_sort(Events *events);

void events_print(const Events *events);
void events_plot(const Events *events, Plot *plot);
/* Adds `events` to an object for JSON. */
void events_describe(const Events *events, GstStructure *object);

/* Reads a list of events' names, however they are separated, into a set. */
gboolean events_parse_names(const char *text, guint *kinds, GError **error);
gboolean events_include(guint kinds, const char *name);
/* Fails with the first event of those kinds. */
gboolean events_check_absent(const Events *events, guint kinds, GError **error);
