/* The settings of the whole watcher, which are options and also keys of [defaults]. */
#pragma once

#include <glib.h>

typedef enum {
  OPTION_STATE,
  OPTION_STATE_LIMIT,
  OPTION_MQTT,
  OPTION_MQTT_CERTIFICATE,
  OPTION_WEBHOOK,
  OPTION_WEB,
  OPTION_WEB_TOKEN,
  OPTION_WEB_HOST,
  OPTIONS,
} Option;

typedef struct {
  char *texts[OPTIONS]; /* NULL where not given */
} Options;

const char *option_get_name(Option option);
/* OPTIONS if there is none of that name. */
Option option_find(const char *name);
gboolean option_is_path(Option option);
/* The entry that reads it from the command line into `options`. */
GOptionEntry option_get_entry(Option option, Options *options);

/* An empty text unsets it. */
void options_set(Options *options, Option option, const char *text);
void options_override(Options *options, const Options *with);
void options_clear(Options *options);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)
