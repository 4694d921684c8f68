/* Decodes the parts of a video side by side, and gives their frames in order. They are the frames
 * of one pass: where that is in doubt, the crew gives up and leaves the rest to one decoder. */
#pragma once

#include "tools/reader/splitter.h"
#include "tools/reader/staffing.h"

typedef struct Crew Crew;

/* Borrows the first two. */
Crew *crew_new(Splitter *splitter, const Coding *coding, Staffing staffing);
void crew_free(Crew *crew);

/* As decoder_read(). After a NULL the crew has given all, or else splitter_read() has the rest.
 * That starts at an entry some way back, so its first frames are those that were given last. */
Frame *crew_read(Crew *crew);
gboolean crew_has_given_all(const Crew *crew);
