#include "gst/base/properties.h"

#define MEMBER(type, members) G_STRUCT_MEMBER(type, members, property->offset)

/* Elements may share a type, and have their classes made in different threads. */
static GType register_once(const GstNppProperty *property) {
  static GMutex lock;
  g_mutex_lock(&lock);
  GType type = g_type_from_name(property->type_name);
  if (!type)
    type = property->type == G_TYPE_ENUM
               ? g_enum_register_static(property->type_name, property->values)
               : g_flags_register_static(property->type_name, property->values);
  g_mutex_unlock(&lock);
  return type;
}

static GParamSpec *new_spec(const GstNppProperty *property, gconstpointer defaults) {
  const char *name = property->name, *meaning = property->meaning;
  const char *nick = property->nick ? property->nick : name;
  GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
                      (property->needs_stop ? GST_PARAM_MUTABLE_READY : GST_PARAM_MUTABLE_PLAYING);
  switch (property->type) {
  case G_TYPE_BOOLEAN:
    return g_param_spec_boolean(name, nick, meaning, MEMBER(const gboolean, defaults), flags);
  case G_TYPE_INT:
    return g_param_spec_int(name, nick, meaning, property->minimum, (int)property->maximum,
                            MEMBER(const int, defaults), flags);
  case G_TYPE_UINT:
    return g_param_spec_uint(name, nick, meaning, property->minimum, property->maximum,
                             MEMBER(const guint, defaults), flags);
  case G_TYPE_UINT64:
    return g_param_spec_uint64(name, nick, meaning, property->minimum, property->maximum,
                               MEMBER(const guint64, defaults), flags);
  case G_TYPE_DOUBLE:
    return g_param_spec_double(name, nick, meaning, 0, 1, MEMBER(const double, defaults), flags);
  case G_TYPE_ENUM:
    return g_param_spec_enum(name, nick, meaning, register_once(property),
                             MEMBER(const int, defaults), flags);
  case G_TYPE_FLAGS:
    return g_param_spec_flags(name, nick, meaning, register_once(property),
                              MEMBER(const guint, defaults), flags);
  default:
    return g_param_spec_string(name, nick, meaning, NULL, flags);
  }
}

void gst_npp_property_install(GObjectClass *klass, const GstNppProperty *table, guint index,
                              gconstpointer defaults) {
  g_object_class_install_property(klass, index + 1, new_spec(&table[index], defaults));
}

/* A GValue holds a number in its first bytes on the little-endian machines that this runs on. */
static gsize size_of(const GstNppProperty *property) {
  return property->type == G_TYPE_UINT64 || property->type == G_TYPE_DOUBLE ? sizeof(guint64)
                                                                            : sizeof(int);
}

void gst_npp_property_set(GObject *object, const GstNppProperty *property, gpointer members,
                          const GValue *value) {
  GST_OBJECT_LOCK(object);
  if (property->type == G_TYPE_STRING) {
    g_free(MEMBER(char *, members));
    MEMBER(char *, members) = g_value_dup_string(value);
  } else {
    memcpy(&MEMBER(char, members), value->data, size_of(property));
  }
  GST_OBJECT_UNLOCK(object);
}

void gst_npp_property_get(GObject *object, const GstNppProperty *property, gconstpointer members,
                          GValue *value) {
  GST_OBJECT_LOCK(object);
  if (property->type == G_TYPE_STRING)
    g_value_set_string(value, MEMBER(char *const, members));
  else
    memcpy(value->data, &MEMBER(const char, members), size_of(property));
  GST_OBJECT_UNLOCK(object);
}
