/* A command's summary as JSON. */
#pragma once

#include <gst/gst.h>

/* These add to the array in `field`, which json_add_array() has made. The first takes the object.
 */
void json_add_array(GstStructure *object, const char *field);
void json_append_object(GstStructure *object, const char *field, GstStructure *entry);
void json_append_text(GstStructure *object, const char *field, const char *entry);

/* One line on standard output. Fields are numbers, texts, booleans, structures or such arrays. */
void json_print(const GstStructure *object);
