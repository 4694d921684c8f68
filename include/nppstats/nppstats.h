/* libnppstats: sums, norms, histograms and differences of images, on a CUDA GPU or on the CPU.
 *
 * Describe the work (request.h), hand it to an engine (engine.h), and turn the totals that come
 * back into figures (results.h).
 */
#pragma once

#include <nppstats/engine.h>
#include <nppstats/request.h>
#include <nppstats/results.h>
