/* A bounded queue before an output that may block, with a thread of its own to do the writing, so
 * that nothing else ever waits for a reader. Any thread may call it. */
#pragma once

#include <glib.h>

typedef struct Spool Spool;

/* `write` is called with each item and `data`, in order, on the spool's thread. */
Spool *spool_new(guint capacity, GFunc write, gpointer data, GDestroyNotify free_item);

/* Takes the item. Returns false, and leaves it with the caller, if the spool is full. */
gboolean spool_push(Spool *spool, gpointer item);

/* Takes the item. Returns false if the oldest that is not being written had to make room. */
gboolean spool_push_over(Spool *spool, gpointer item);

/* Waits until all is written, for up to two seconds, and returns whether it is. */
gboolean spool_wait(Spool *spool);

/* Waits until all is written, frees the spool and returns true. If that takes over two seconds, it
 * calls `unwritten`, unless NULL, with each item left, and returns false. The thread is then stuck
 * in `write`, so `data` must stay until the process ends. */
gboolean spool_finish(Spool *spool, GFunc unwritten);

/* For `write`: all of the text, even to a descriptor that does not block. Sets errno. */
gboolean spool_write_text(int descriptor, const char *text);
