/* Makes a distorted frame comparable with its reference, and tells what that took. */
#pragma once

#include "tools/reader/scaler.h"

/* For one thread at a time. */
typedef struct Converter Converter;

Converter *converter_new(void);
void converter_free(Converter *converter);

/* Whether matching these may touch their pixels. */
gboolean converter_may_take_time(const Frame *reference, const Frame *distorted);

/* Turns both upright, and gives the distorted frame the reference's size, depth, subsampling, range
 * and matrix. They end in one format, and a reference that needs no change stays on the GPU. Adds a
 * sentence for each conversion. */
gboolean converter_match(Converter *converter, Frame *reference, Frame *distorted,
                         GPtrArray *sentences, GError **error);

/* Adds the sentences that are new, up to a number that people would read. */
void converter_merge_sentences(GPtrArray *all, const GPtrArray *sentences);
