/* The totals as a backend produces them. Shared with device code. */
#pragma once

#include <stdint.h>

typedef enum {
  RAW_COUNT,
  RAW_SUM,
  RAW_SQUARES,
  RAW_MIN,
  RAW_MAX,
  RAW_DIFF_SUM,
  RAW_DIFF_SQUARES,
  RAW_DIFF_MAX,
  RAW_WORDS,
} RawWord;

/* The count is always `whole`. The others are `real` for float and complex samples. For integer
 * samples they are `whole`, which for the sum, minimum and maximum of a signed type is two's
 * complement. The limits that core/check.c enforces keep every one within 64 bits. */
typedef union {
  uint64_t whole;
  double real;
} RawValue;

/* One channel of one task. Words that the task does not ask for may hold anything, and so may all
 * the others when the count is 0. */
typedef struct {
  RawValue word[RAW_WORDS];
} RawTotals;

/* The NPPSTATS_MEASURE flag that asks for a word; 0 for the count, which always comes. The flags
 * are in the order of the words, with one for both extremes. That of the bins, which have no word,
 * follows RAW_DIFF_MAX's. */
#define RAW_MEASURE(word) ((1u << ((word) - ((word) >= RAW_MAX) + ((word) > RAW_DIFF_MAX))) >> 1)
