/* How long a fault may hold before it is raised, beyond its minimum duration. The command that
 * watches cameras goes by these too. */
#pragma once

/* A lorry fills the view for a while too. So tampering whose picture keeps stirring must last this
 * many times as long. */
#define WATCH_STIRRING_DURATIONS 3
/* Seconds for which a still picture waits for a key frame, while their spacing is unknown. */
#define WATCH_KEY_FRAME_WAIT 30
