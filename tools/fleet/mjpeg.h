/* Finds the pictures in a stream of JPEGs by their own markers, and dates each by its arrival.
 * What lies between them is ignored, because cameras get every part of multipart wrong: the
 * boundary, the type, the length and the line ends. */
#pragma once

/* Once, before any camera. decodebin then uses it. */
void mjpeg_register(void);
