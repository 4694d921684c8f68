/* Properties as the rows of a table, each kept in a member of a plain struct under the object's
 * lock. A property's id is its row's index plus one. */
#pragma once

#include <gst/gst.h>

typedef struct {
  const char *name, *nick;
  GType type; /* BOOLEAN, INT, UINT, UINT64, ENUM, FLAGS, STRING, or a DOUBLE from 0 to 1 */
  glong offset;
  const char *meaning;
  int minimum;
  guint64 maximum;
  const char *type_name; /* of an enum or flags */
  gconstpointer values;
  gboolean needs_stop; /* others can change while playing */
} GstNppProperty;

/* `defaults` is a struct of the same kind, with no strings. */
void gst_npp_property_install(GObjectClass *klass, const GstNppProperty *table, guint index,
                              gconstpointer defaults);

/* These take the lock. The struct owns its strings. */
void gst_npp_property_set(GObject *object, const GstNppProperty *property, gpointer members,
                          const GValue *value);
void gst_npp_property_get(GObject *object, const GstNppProperty *property, gconstpointer members,
                          GValue *value);
