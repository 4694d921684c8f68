/* The elements' properties as command-line options and configuration keys. Names, help texts and
 * checks all come from the elements, so a new property needs no change here. */
#pragma once

#include <gst/gst.h>

typedef struct {
  const char *const *elements; /* factory names, ending with NULL */
  const char *const *withheld; /* properties that mean nothing in this command */
  GstStructure *values;
} Settings;

void settings_clear(Settings *settings);

gboolean settings_has(const Settings *settings, const char *name);

/* Times are given in seconds. The error does not repeat the name. */
gboolean settings_parse(Settings *settings, const char *name, const char *text, GError **error);

/* For an error that quotes the value `text`: replaces it if that may hold a password. Returns
 * FALSE. */
gboolean settings_keep_secret(const char *text, GError **error);

/* Reads a subcommand's arguments: its own `entries`, and an option for each property. */
gboolean settings_parse_arguments(Settings *settings, const char *usage, const char *summary,
                                  const GOptionEntry *entries, char ***arguments, GError **error);

/* Sets those values that the element has a property for. */
void settings_apply(const GstStructure *values, GstElement *element);

/* False under backend=cpu, which keeps the decoder off the GPU as well. */
gboolean settings_allow_gpu(const GstStructure *values);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, settings_clear)
