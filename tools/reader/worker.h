/* A decoder that is given one part of a video after another, and checks that each decodes as it
 * would in one pass. Making an NVDEC decoder takes as long as many frames do, so it is kept. */
#pragma once

#include "tools/reader/decoder.h"
#include "tools/reader/splitter.h"

typedef struct Worker Worker;

/* Takes the frame. FALSE stops the work. */
typedef gboolean (*FrameFunc)(Frame *frame, gpointer data);

/* Borrows the coding. NULL if there is no decoder for it. */
Worker *worker_new(const Coding *coding, int n_threads);
void worker_free(Worker *worker);

/* Gives `take` the part's frames in the order of display, from its key frame up to the next part's.
 * That one, as this decoder sees it, becomes `seam`. FALSE as soon as anything is irregular, such
 * as damage or time that runs backwards; the frames before then are right. */
gboolean worker_decode(Worker *worker, const Part *part, FrameFunc take, gpointer data,
                       Frame **seam);
