#include "tools/fleet/options.h"

static const struct {
  const char *name, *value, *meaning;
} table[OPTIONS] = {
    {"state", "DIR", "Keep the learned views and the pictures of faults in this folder"},
    {"state-limit", "MEGABYTES", "Past this much, the oldest pictures of faults are deleted [500]"},
    {"mqtt", "URI", "Publish states, events and pictures to this mqtt:// or mqtts:// broker"},
    {"mqtt-certificate", "FILE", "Trust the authority in this PEM file for an mqtts:// broker"},
    {"webhook", "URI", "Post each event's JSON to this http:// or https:// address"},
    {"web", "[ADDRESS:]PORT", "Serve the status page, on loopback unless an address is given"},
    {"web-token", "TEXT", "The status page's password, which any address but loopback needs"},
    {"web-host", "NAME", "Another host name by which the status page is reached"},
};

const char *option_get_name(Option option) {
  return table[option].name;
}

Option option_find(const char *name) {
  Option option = 0;
  while (option < OPTIONS && !g_str_equal(table[option].name, name))
    option++;
  return option;
}

gboolean option_is_path(Option option) {
  return option == OPTION_STATE || option == OPTION_MQTT_CERTIFICATE;
}

GOptionEntry option_get_entry(Option option, Options *options) {
  return (GOptionEntry){table[option].name, .arg = G_OPTION_ARG_FILENAME, &options->texts[option],
                        table[option].meaning, table[option].value};
}

void options_set(Options *options, Option option, const char *text) {
  g_free(options->texts[option]);
  options->texts[option] = *text ? g_strdup(text) : NULL;
}

void options_override(Options *options, const Options *with) {
  for (Option option = 0; option < OPTIONS; option++)
    if (with->texts[option])
      options_set(options, option, with->texts[option]);
}

void options_clear(Options *options) {
  for (Option option = 0; option < OPTIONS; option++)
    g_clear_pointer(&options->texts[option], g_free);
}
