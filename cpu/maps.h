/* The cells of a map, measured a strip at a time so that other tasks can share its rows. */
#pragma once

#include "cpu/kernels.h"

/* An operation goes over each strip this often. */
#define MAP_PASSES 2

typedef struct MapPass MapPass;

typedef struct {
  const MapPass *pass;
  NppStatsMeasure measure; /* of SUM, SQUARES and RANGE */
  unsigned totals;         /* a bit for each ColumnTotal that the kernel has to give */
  Span *spans;             /* of the columns of cells, as far as they have neighbours */
  Columns columns;
} PassRun;

typedef struct {
  const Kernels *kernels;
  const Format *format;
  const Task *task;
  uint64_t *cell_totals;
  PassRun passes[MAP_PASSES];
  uint64_t *spare_cells; /* a row of them */
  Rows sample_mask;      /* for interleaved channels: a strip and a row, with a byte a sample */

  size_t cell_row;
  Span rows;     /* of that row of cells */
  size_t next_y; /* within the map */

  void *state; /* in place of the passes, for similarity.h */
} MapRun;

/* The scratch that a map's task needs. */
typedef size_t MapScratchBytes(const Task *task);
/* False if the map is too narrow for any vector. `cell_totals` are the plan's. */
typedef bool MapBegin(MapRun *run, const Kernels *kernels, const Format *format, const Task *task,
                      void *scratch, uint64_t *cell_totals);
typedef void MapRunStrip(MapRun *run);
/* Before the first strip. Returns whether the map will have all of an area's totals but for bins,
 * so that the area need not gather them too. */
typedef bool MapTakeOver(MapRun *run, const Task *area);
/* Gives that area its totals, once the map is done. */
typedef void MapPool(const MapRun *run, RawTotals *totals);

/* Those of moments and gradients. */
MapScratchBytes nppstats_map_scratch_bytes;
MapBegin nppstats_map_begin;
MapRunStrip nppstats_map_run_strip;
MapTakeOver nppstats_map_take_over; /* moments only */
MapPool nppstats_map_pool;

static inline bool nppstats_map_is_done(const MapRun *run) {
  return run->cell_row == run->task->map->down.cells;
}

static inline size_t whole_lines(size_t bytes) {
  return (bytes + LINE_BYTES - 1) / LINE_BYTES * LINE_BYTES;
}

/* A map's scratch, while it is shared out. `start` is NULL to learn only its size. */
typedef struct {
  uint8_t *start;
  size_t used;
} Room;

static inline void *take_room(Room *room, size_t bytes) {
  void *part = room->start ? room->start + room->used : NULL;
  room->used += whole_lines(bytes);
  return part;
}
