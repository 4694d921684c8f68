/* The one argument of a request's kernel. Shared with device code; addresses are the device's. */
#pragma once

#include <assert.h>
#include <nppstats/request.h>

#include "core/similarity.h"

enum {
  /* Up to this many planes and tiles travel in the argument. More planes all go in a table, and of
   * more tiles the small ones. */
  INLINE_PLANES = 4,
  INLINE_TILES = 4,
  TILE_WORDS = NPPSTATS_MAX_CHANNELS * RAW_WORDS,
  BYTE_VALUES = 256,
  WARP_LANES = 32,
  /* Up to BYTE_VALUES bins of a channel reach the host in slots, two in each, which spares the GPU
   * a fence. More go packed, which spares the host their unpacking. */
  BIN_SLOTS = BYTE_VALUES / 2,
  PREFETCH_EVERY_RUN = 256,
  /* Above what the largest image needs. A power of two. */
  MAX_PARTS = 1 << 14,
};

typedef struct {
  uint64_t address; /* 0 where there are none */
  int64_t stride;
} Rows;

enum {
  ROWS_PIXELS,
  ROWS_REFERENCE,
  ROWS_MASK,
  ROWS_COPY,
  PLANE_ROWS
};

typedef struct {
  Rows rows[PLANE_ROWS];
  uint32_t channels;
  uint32_t measured_channels;
} Plane;

enum {
  TILE_ALIGNED = 1 << 0, /* every pack of every input starts on a vector */
  TILE_COPIES = 1 << 1,
  TILE_HAS_BINS = 1 << 2,
  TILE_IS_MAP = 1 << 3, /* then TILE_ALIGNED is about what a lane loads at once (cells.c) */
  /* A map of SSIM with no table. Its windows and scores are an area's count and sums. */
  TILE_IS_ONE_CELL = 1 << 4,
};

/* A map, cut up for the GPU (device/maps.cuh). A window is a run of its cells. */
typedef struct {
  Axis across, down;
  uint32_t window_cells;
  union {
    uint32_t slices;    /* teams that share a cell */
    uint32_t band_rows; /* of SSIM's windows, that a team goes down (device/windows.cuh) */
  };
  uint8_t side_by_side_shift; /* 2^this slices stand side by side */
  uint8_t team_width_shift, team_height_shift;
  uint8_t operation;
  uint16_t words; /* a bit for each of the operation's to gather */
} MapCut;

/* A task, cut up for the GPU. Each row is `head` pixels, then `packs` whole packs, then the rest.
 * The head and the rest are read as `edges` partial packs.
 *
 * The tile takes parts * windows blocks from first_block on. Each part reads a share of the packs.
 * Bins that do not fit in shared memory are counted a window at a time, each by its own parts. */
typedef struct {
  uint64_t x, width;
  uint64_t words; /* bit channel * RAW_WORDS + word for each total to gather; bit 0 is the count */
  uint32_t y, height;
  union {
    struct {
      uint32_t pack_pixels;
      uint32_t head, packs, edges;
      /* Tiles that copy cover their image between them. So each copies the whole of its last pack,
       * this many pixels past its width at most, and leaves its head to its left neighbour. */
      uint32_t overhang;
      uint32_t row_multiplier, row_shift; /* pack n is in row (2n * multiplier) >> (32 + shift) */
      uint32_t part_packs, part_edges;
    };
    MapCut map;
  };
  uint16_t plane;
  uint8_t flags, n_words; /* the bits set in `words` */
  uint32_t first_block, parts, windows;
  /* Its first slot there: a Meeting for each window, then `parts` for each word and later window.
   * A map with several parts then has a table for each window. */
  uint32_t scratch;
  /* Its first slot there: one for each word, then one for each later window. A window's first slot
   * arrives after its packed bins or cells. Bins in slots follow, BIN_SLOTS for each channel. */
  uint32_t results;
  uint32_t bins; /* index of its first bin, or of a map's first cell total */
} Tile;

/* A value that shows whether it has arrived: `check` is the value xor the launch's tag. So slots
 * need no clearing beforehand, no fence, and no promise that 16 bytes move as one. */
typedef struct {
  uint64_t value, check;
} Slot;

#ifndef __CUDACC__
static inline bool take_slot(const Slot *slot, uint64_t tag, uint64_t *value) {
  uint64_t check = __atomic_load_n(&slot->check, __ATOMIC_ACQUIRE);
  *value = __atomic_load_n(&slot->value, __ATOMIC_ACQUIRE);
  return (check ^ *value) == tag;
}
#endif

/* Where the parts of a window find each other (device/meeting.cuh). It takes the place of a slot,
 * and may start with any contents: 50 random bits tell those from what the parts write. */
typedef struct {
  uint64_t arrivals; /* the stamp, plus the parts that have come while more are to come */
  uint64_t gate;     /* the tag, plus the parts that may still pass */
} Meeting;

typedef struct {
  uint64_t levels;  /* 0 for even levels */
  uint64_t counts;  /* where the bins of a tile whose `bins` is 0 are added up */
  uint64_t results; /* where the host finds them */
  uint32_t count;
  int32_t lower;
  uint32_t width, wider_bins;
  uint32_t reciprocal; /* (2^32 - 1) / width */
} BinMap;

/* Applied to each 32-bit word of integer samples. Unsigned 16-bit ones may need the next three, in
 * this order, and signed ones are flipped. */
typedef struct {
  uint32_t extracts;
  uint32_t byte_order, shift, keep;
  uint32_t flip;
} Decoding;

/* One figure for each measured channel, left on the device. */
typedef struct {
  uint64_t figures; /* 0 for none */
  Formula formula;
  uint32_t bits, is_integer;
  int32_t scale;
} Output;

typedef struct {
  uint32_t first, count;
} BlockRun;

/* What a kernel needs late comes first, in the line that it reads first anyway. */
typedef struct {
  uint64_t tag;   /* never 0, and far from that of any other launch */
  uint64_t stamp; /* the same for all launches of a process */
  uint64_t scratch;
  uint64_t results; /* the host's slots; 0 where results stay on the device */
  uint64_t cells;   /* the host's cell totals */
  Decoding decoding;
  uint32_t bias; /* what `flip` adds to a signed sample */

  uint32_t window_bins;   /* of each channel; even where there are several windows */
  uint32_t channel_words; /* of shared memory */
  uint32_t searches;      /* whether bins are found by search, or else by division */

  uint32_t prefetch_spacing; /* PREFETCH_EVERY_RUN and up; 0 for none */
  uint16_t has_one_plane;
  uint16_t is_reversed; /* for tests: blocks take the work from last to first */
  uint64_t plane_table; /* 0 where the planes are inline */
  uint64_t tile_table;  /* an entry for each block; those of the inline tiles are not filled in */
  BlockRun tile_blocks[INLINE_TILES];

  Output output;
  BinMap bins[NPPSTATS_MAX_CHANNELS];
  Tile tiles[INLINE_TILES];
  Plane planes[INLINE_PLANES];
  SsimConstants ssim;
} Launch;

static_assert(TILE_WORDS <= 8 * sizeof(((Tile *)0)->words), "each total of a tile has a bit");
static_assert(NPPSTATS_MAX_AREAS - 1 <= UINT16_MAX, "Tile.plane numbers a request's images");
static_assert(CELL_WORDS <= 8 * sizeof(((MapCut *)0)->words), "each total of a cell has a bit");
static_assert(sizeof(Meeting) == sizeof(Slot), "scratch is counted in slots");
static_assert(sizeof(Launch) <= 4096, "the most that a kernel's arguments may take");

SHARED uint64_t divide_up(uint64_t amount, uint64_t unit) {
  return (amount + unit - 1) / unit;
}

/* The row of Launch.tiles that a block works on, or INLINE_TILES if its tile is in the table. */
SHARED uint32_t find_inline_tile(const Launch *launch, uint32_t block) {
  uint32_t row = INLINE_TILES;
  for (uint32_t i = 0; i < INLINE_TILES; i++)
    row = block - launch->tile_blocks[i].first < launch->tile_blocks[i].count ? i : row;
  return row;
}

SHARED bool sends_bins_in_slots(const Launch *launch, const Tile *tile) {
  return (tile->flags & TILE_HAS_BINS) && launch->window_bins <= 2 * BIN_SLOTS;
}

/* The parts of a channel's shared memory, for samples wider than 8 bits (device/histogram.cuh). */
#define COUNT_WORDS(bins) ((bins) / 4 * 4 + 4)
#define SEARCH_CELLS(bins) (2 * (bins) + 4)
#define SEARCH_WORDS(bins) ((bins) + 2 + SEARCH_CELLS(bins))
