#include "tools/fleet/service/plan.h"

#include "tools/common/identity.h"
#include "tools/common/text.h"
#include "tools/fleet/address.h"
#include "tools/fleet/pictures/state.h"
#include "tools/fleet/service/descriptors.h"
#include "tools/fleet/service/event-log.h"
#include "tools/fleet/service/server.h"

#define MEGABYTE 1000000
#define DEFAULT_MEGABYTES 500
#define SHORTEST_TOKEN 12

void plan_free(Plan *plan) {
  g_clear_pointer(&plan->cameras, g_ptr_array_unref);
  g_clear_pointer(&plan->everyone, g_ptr_array_unref);
  g_clear_pointer(&plan->broker, g_uri_unref);
  g_clear_pointer(&plan->webhook, g_uri_unref);
  options_clear(&plan->options);
  g_free(plan->identity);
  g_free(plan);
}

static gboolean read_limit(Plan *plan, const char *text, GError **error) {
  char *unit = NULL;
  guint64 megabytes = g_ascii_strtoull(text, &unit, 10);
  plan->state_limit = megabytes * MEGABYTE;
  return (megabytes >= 1 && megabytes <= G_MAXUINT32 &&
          g_regex_match_simple("^\\s*(MB?)?\\s*$", unit, G_REGEX_CASELESS | G_REGEX_RAW, 0)) ||
         fail(error, "Expected a whole number of megabytes, such as %d", DEFAULT_MEGABYTES);
}

static gboolean read_broker(Plan *plan, const char *text, GError **error) {
  plan->broker = address_parse_receiver(text, "mqtt", error);
  return plan->broker &&
         ((strlen(g_uri_get_path(plan->broker)) <= 1 && !g_uri_get_query(plan->broker)) ||
          fail(error, "A broker's address ends after its host and port"));
}

static gboolean check_authority(const Plan *plan, const char *path, GError **error) {
  if (plan->broker && g_str_equal(g_uri_get_scheme(plan->broker), "mqtt"))
    return fail(error, "The broker's address is not encrypted; its scheme must be mqtts");
  return config_check_certificates(path, error);
}

static gboolean check_web(const Plan *plan, const char *text, GError **error) {
  g_autoptr(GSocketAddress) address = server_parse_address(text, error);
  return address &&
         (plan->options.texts[OPTION_WEB_TOKEN] ||
          g_inet_address_get_is_loopback(
              g_inet_socket_address_get_address(G_INET_SOCKET_ADDRESS(address))) ||
          fail(error, "The page shows the cameras, so any address but loopback needs a web-token"));
}

static gboolean check_host(const Plan *plan, const char *name, GError **error) {
  if (!g_regex_match_simple("^[\\w.-]+$", name, G_REGEX_RAW, 0))
    return fail(error, "Expected a host name alone, such as cameras.example");
  return plan->options.texts[OPTION_WEB_TOKEN] ||
         fail(error, "Other machines reach the page by it, so it needs a web-token");
}

static gboolean read_option(Plan *plan, Option option, const char *text, GError **error) {
  switch (option) {
  case OPTION_STATE:
    return state_check(text, error);
  case OPTION_STATE_LIMIT:
    return read_limit(plan, text, error);
  case OPTION_MQTT:
    return read_broker(plan, text, error);
  case OPTION_MQTT_CERTIFICATE:
    return check_authority(plan, text, error);
  case OPTION_WEBHOOK:
    plan->webhook = address_parse_receiver(text, "http", error);
    return plan->webhook != NULL;
  case OPTION_WEB:
    return check_web(plan, text, error);
  case OPTION_WEB_TOKEN:
    return strlen(text) >= SHORTEST_TOKEN ||
           fail(error, "It needs at least %d characters; \"openssl rand -hex 16\" makes one",
                SHORTEST_TOKEN);
  default:
    return check_host(plan, text, error);
  }
}

static gboolean read_options(Plan *plan, const Arguments *arguments, GError **error) {
  options_override(&plan->options, &arguments->options);
  for (Option option = 0; option < OPTIONS; option++) {
    const char *text = plan->options.texts[option];
    if (!text || read_option(plan, option, text, error))
      continue;
    if (arguments->options.texts[option])
      g_prefix_error(error, "--%s: ", option_get_name(option));
    else
      g_prefix_error(error, "%s: [defaults]: key \"%s\": ", arguments->config_path,
                     option_get_name(option));
    return FALSE;
  }
  const char *metrics = arguments->metrics_address;
  g_autoptr(GSocketAddress) address = metrics ? server_parse_address(metrics, error) : NULL;
  if (metrics && !address)
    g_prefix_error(error, "--metrics %s: ", metrics);
  return !metrics || address;
}

static gboolean check_outputs(const Plan *plan, const Arguments *arguments, GError **error) {
  g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GPtrArray) outputs = g_ptr_array_new();
  g_ptr_array_add(inputs, g_strdup(arguments->config_path));
  g_ptr_array_add(inputs, g_strdup(plan->options.texts[OPTION_MQTT_CERTIFICATE]));
  g_ptr_array_add(outputs, arguments->log_path ? arguments->log_path : (char *)"/dev/stdout");
  for (guint i = 0; i < plan->everyone->len; i++) {
    const CameraConfig *config = plan->everyone->pdata[i];
    const char *view = gst_structure_get_string(config->settings, "view-location");
    config_list_inputs(config, inputs);
    if (view)
      g_ptr_array_add(outputs, (char *)view);
  }
  return identity_check((const char *const *)outputs->pdata, outputs->len,
                        (const char *const *)inputs->pdata, inputs->len, error) &&
         event_log_check(arguments->log_path, error);
}

/* Without a file, only its cameras tell one watcher from another on the same machine. */
static char *identify(const Plan *plan, const char *config_path) {
  g_autoptr(GString) identity = g_string_new(g_get_host_name());
  g_autofree char *path = config_path ? g_canonicalize_filename(config_path, NULL) : NULL;
  if (path)
    g_string_append(identity, path);
  for (guint i = 0; !path && i < plan->everyone->len; i++)
    g_string_append_printf(identity, "\n%s", ((CameraConfig *)plan->everyone->pdata[i])->name);
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity->str, -1);
  return g_strdup_printf("%.8s.%u", digest, plan->shard.index);
}

Plan *plan_load(const Arguments *arguments, GError **error) {
  g_autoptr(Plan) plan = g_new(Plan, 1);
  *plan = (Plan){.shard = {1, 1}, .state_limit = (guint64)DEFAULT_MEGABYTES * MEGABYTE};
  if (arguments->shard && !shard_parse(arguments->shard, &plan->shard, error))
    return NULL;
  plan->everyone = config_load(arguments->config_path, arguments->addresses, &arguments->settings,
                               &plan->options, error);
  if (!plan->everyone)
    return NULL;
  plan->identity = identify(plan, arguments->config_path);
  plan->cameras = g_ptr_array_new();
  for (guint i = 0; i < plan->everyone->len; i++)
    if (shard_has(plan->shard, ((CameraConfig *)plan->everyone->pdata[i])->name))
      g_ptr_array_add(plan->cameras, plan->everyone->pdata[i]);
  gboolean ok = descriptors_reserve(plan->cameras, error) && read_options(plan, arguments, error) &&
                check_outputs(plan, arguments, error);
  return ok ? g_steal_pointer(&plan) : NULL;
}
