/* The CPU kernels' tuning constants. */
#pragma once

/* A task is measured a block at a time, so that the passes after the first find it in the L2
 * cache. The two limits also keep the kernels' 32-bit lanes from overflowing. */
#define BLOCK_BYTES 65536
#define BLOCK_ROWS 4096

/* How far ahead of the sums their input is fetched. An image and its reference share this. */
#define PREFETCH_BYTES 6144

/* A row of a grid is measured in strips of at most this much of the image. A strip and the next,
 * with their references and copies, stay in the L2 cache. */
#define STRIP_BYTES 65536

/* The most rows in a strip of a map. A wide one has as few as a quarter, to fit STRIP_BYTES. */
#define MAP_STRIP_ROWS 32
/* Cells from this size are quicker to pool than their pixels are to measure again. */
#define POOLED_CELL_PIXELS 128
/* Maps of an image that share one pass over its rows. Each needs scratch of its own. */
#define MAPS_IN_A_SWEEP 4

/* Blocks up to this many steps wide are walked down their columns, which spares the cost of
 * starting each short row. */
#define NARROW_STEPS 4

/* Vectors of doubles that are summed apart before they join a block's total, which bounds both the
 * rounding error and the data that must stay in the L1 cache. */
#define RUN_VECTORS 64

/* Equal neighbours would wait for each other's increments, so they go to separate copies of a
 * histogram: this many, or fewer where one channel's copies would exceed TABLE_ENTRIES. */
#define TABLE_COPIES 8
#define TABLE_ENTRIES (1 << 16)
/* Entries between the copies, which keeps the same value in different cache sets. */
#define TABLE_GAP 16
/* Tables repay their clearing and merging from this many pixels for each possible value. */
#define TABLE_PIXELS_PER_VALUE 4

/* Rows of a patch, and the windows of eight values that it may span before an increment for each
 * sample is quicker. NEON's limit comes from counting instructions, not from timing. */
#define PATCH_ROWS 16
#define MOST_WINDOWS_AVX2 14
#define MOST_WINDOWS_NEON 4
/* Patches that are loaded at a time. */
#define PATCH_RUN 4

/* Bytes that the AVX-512 histogram sorts at a time, within the L1 cache. */
#define QUEUE_BYTES 8192

/* Cells of the index that leads from a value to its bin, for each bin and at most. */
#define GUIDE_CELLS_PER_BIN 16
#define GUIDE_MOST_CELLS 65536

/* Vectors of blocks by which the scores of SSIM follow their sums. At least one. */
#define SSIM_LAG_VECTORS 3

/* Windows of MS-SSIM that are scored at a time, so that their columns stay in the L1 cache. */
#define GAUSSIAN_RUN 384
