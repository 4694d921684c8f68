/* Answers the requests of the status page, whose files are in page/. */
#pragma once

#include "tools/fleet/options.h"
#include "tools/fleet/service/history.h"
#include "tools/fleet/service/server.h"

/* Read at each request. */
typedef struct {
  const Options *options;
  GPtrArray *cameras; /* Cameras */
  History *history;
} Web;

/* A SoupServerCallback, whose data is a Web. */
void web_answer(SoupServer *http, SoupServerMessage *message, const char *path, GHashTable *query,
                gpointer data);
