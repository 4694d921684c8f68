/* Reading the elements' result structures. */
#pragma once

#include <gst/gst.h>

/* Every component's letter, in the order in which they are shown. */
#define COMPONENT_LETTERS "yuvrgba"

/* The field `letter`-`figure`, or plain `figure` if the letter is 0. NaN where it is absent. */
double result_figure(const GstStructure *result, char letter, const char *figure);

/* GST_CLOCK_TIME_NONE where the field is absent. */
GstClockTime result_time(const GstStructure *result, const char *field);

/* An event's region, or NULL. */
const char *result_region(const GstStructure *event);
gboolean result_is_start(const GstStructure *event);

/* Sets every field of `with` in `structure`. */
void result_override(GstStructure *structure, const GstStructure *with);

/* What the element has attached to the buffer, or NULL. */
const GstStructure *result_find_attached(GstBuffer *buffer, GstElement *element);
