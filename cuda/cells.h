/* Shares the cells of a map out among blocks and their threads (device/maps.cuh). */
#pragma once

#include "core/plan.h"
#include "cuda/launch.h"

/* The tile of a map's task, before it has any blocks. */
Tile nppstats_map_tile(const Task *task, const Plane *plane, unsigned sample_bytes);

/* About how many packs of an area take as long as the tile. */
uint64_t nppstats_map_items(const Tile *tile, const Plane *plane, unsigned sample_bytes);

/* Sets the tile's windows, parts and teams, for about `blocks` blocks of `threads`. */
void nppstats_share_cells(Tile *tile, const Plane *plane, unsigned sample_bytes, uint64_t blocks,
                          uint32_t threads);
