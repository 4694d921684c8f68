/* What the watcher is to do, from its command line and its configuration file. Loading one checks
 * all of it and changes nothing, so it also serves --check and a reload. */
#pragma once

#include "tools/fleet/config.h"
#include "tools/fleet/naming.h"

typedef struct {
  Settings settings;
  Options options;
  GStrv addresses;
  char *config_path, *log_path, *metrics_address, *shard;
} Arguments;

typedef struct {
  GPtrArray *everyone; /* the CameraConfigs of every shard */
  GPtrArray *cameras;  /* those of this one */
  Shard shard;
  char *identity; /* as in "3fa85f64.2": the same after a restart, with any number of shards */
  Options options;
  guint64 state_limit;    /* bytes */
  GUri *broker, *webhook; /* may be NULL */
} Plan;

Plan *plan_load(const Arguments *arguments, GError **error);
void plan_free(Plan *plan);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)
