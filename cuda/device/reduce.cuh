// Warp, block and device level: from each thread's totals to the tile's.
//
// Everything combines in an order that depends only on the launch's shape, so floats repeat bit for
// bit. Integer totals stay within 64 bits by the limits of core/check.c. One warp's path through
// this file is a good part of a small launch's time, so it has few branches and no division.
#pragma once

#include "cuda/device/samples.cuh"
#include "cuda/device/slots.cuh"

// In shared memory. A row is channel * RAW_WORDS + word; row 0 is the count.
template <typename Value>
struct Reduction {
  Value of_warp[TILE_WORDS][MAX_BLOCK_THREADS / WARP_LANES];
  Value total[TILE_WORDS];
};

template <typename Operation, typename Value>
__device__ inline Value by_shuffles(Value value) {
#pragma unroll
  for (int distance = WARP_LANES / 2; distance; distance /= 2)
    value = Operation::combine(value, __shfl_xor_sync(ALL_LANES, value, distance));
  return value;
}

// The three ways to combine. across() gives every lane the combination of the warp's values.
struct Add {
  template <typename Value>
  static constexpr Value NEUTRAL = 0;

  template <typename Value>
  static __device__ Value combine(Value a, Value b) {
    return a + b;
  }
  static __device__ double across(double value) {
    return by_shuffles<Add>(value);
  }
  // For values below 2^BITS, in pieces small enough that 32 of them add up in 32 bits.
  template <int BITS = 64>
  static __device__ uint64_t across(uint64_t value) {
#if __CUDA_ARCH__ >= 800
    constexpr int PIECE = 27;
    uint64_t sum = 0;
#pragma unroll
    for (int shift = 0; shift < BITS; shift += PIECE) {
      uint32_t piece = (value >> shift) & ((1u << PIECE) - 1);
      sum += uint64_t{__reduce_add_sync(ALL_LANES, piece)} << shift;
    }
    return sum;
#else
    return by_shuffles<Add>(value);
#endif
  }
};

// Integer extremes are below 2^32.
template <bool HIGHEST>
struct Extreme {
  template <typename Value>
  static constexpr Value NEUTRAL = IS_REAL<Value> ? (HIGHEST ? -HUGE_VAL : HUGE_VAL)
                                                  : (HIGHEST ? 0 : UINT32_MAX);

  static __device__ double combine(double a, double b) {
    return HIGHEST ? higher_of(a, b) : lower_of(a, b);
  }
  static __device__ uint64_t combine(uint64_t a, uint64_t b) {
    return HIGHEST ? max(uint32_t(a), uint32_t(b)) : min(uint32_t(a), uint32_t(b));
  }
  template <typename Value>
  static __device__ Value across(Value value) {
#if __CUDA_ARCH__ >= 800
    if constexpr (!IS_REAL<Value>)
      return HIGHEST ? __reduce_max_sync(ALL_LANES, uint32_t(value))
                     : __reduce_min_sync(ALL_LANES, uint32_t(value));
#endif
    return by_shuffles<Extreme>(value);
  }
};

// Calls use() with the way in which a word combines, out of those that the kernel has.
template <unsigned DOES, typename Use>
__device__ inline void with_operation(uint32_t word, Use use) {
  if ((DOES & NPPSTATS_MEASURE_RANGE) && word == RAW_MIN)
    use(Extreme<false>());
  else if ((DOES & (NPPSTATS_MEASURE_RANGE | NPPSTATS_MEASURE_DIFF_MAX)) &&
           (word == RAW_MAX || word == RAW_DIFF_MAX))
    use(Extreme<true>());
  else
    use(Add());
}

// Called by all threads, for each row that the tile may want. A thread's integers are below 2^48.
template <typename Value>
__device__ inline void hand_in(Reduction<Value> &reduction, uint32_t row, Value value) {
  with_operation<DOES_MOMENTS>(row % RAW_WORDS, [&](auto operation) {
    if constexpr (!IS_REAL<Value> && std::is_same_v<decltype(operation), Add>)
      value = Add::across<48>(value);
    else
      value = operation.across(value);
  });
  if (lane_index() == 0)
    reduction.of_warp[row][warp_index()] = value;
}

// The rows that this warp looks after. Made before the barrier behind hand_in(), so that little is
// left to look up after it.
struct OwnRows {
  const Block &block;
  const uint32_t n_rows, first_row, part, parts;
  Slot *const part_slots;

  __device__ explicit OwnRows(const Block &block)
      : block(block), n_rows(block.n_rows), first_row(block.rows[warp_index()]), part(block.part),
        parts(block.tile.parts), part_slots(block.part_slots) {}

  // Calls visit(row, operation, slots). Each part has a slot.
  template <unsigned DOES, typename Visit>
  __device__ void for_each(Visit visit) const {
    uint32_t rank = warp_index();
    for (uint32_t row = first_row; rank < n_rows; row = block.rows[rank % TILE_WORDS]) {
      with_operation<DOES>(row % RAW_WORDS, [&](auto operation) {
        visit(row, operation, part_slots + rank * parts);
      });
      rank += block_warps();
    }
  }
};

__device__ inline uint64_t bits_of(uint64_t value) {
  return value;
}

__device__ inline uint64_t bits_of(double value) {
  return __double_as_longlong(value);
}

template <typename Value>
__device__ inline Value from_bits(uint64_t bits) {
  if constexpr (IS_REAL<Value>)
    return __longlong_as_double(bits);
  else
    return bits;
}

// After a barrier behind hand_in(). A part that is alone fills in `total`. The count, which warp 0
// looks after, can vouch for what the block wrote to device memory before that barrier.
template <unsigned DOES, typename Value>
__device__ inline void publish_part(Reduction<Value> &reduction, const OwnRows &rows,
                                    const Launch &launch, bool vouches) {
  if (vouches && rows.parts > 1 && warp_index() == 0)
    fence_in_device();
  rows.for_each<DOES>([&](uint32_t row, auto operation, Slot *slots) {
    Value value = operation.across(lane_index() < block_warps()
                                       ? reduction.of_warp[row][lane_index()]
                                       : decltype(operation)::template NEUTRAL<Value>);
    if (lane_index() == 0 && rows.parts > 1)
      publish(slots + rows.part, bits_of(value), launch);
    else if (lane_index() == 0)
      reduction.total[row] = value;
  });
}

// For the last part to come: waits for all their slots, its own too, and fills in
// `total`. After a barrier, the block may read what the others vouched for.
template <unsigned DOES, typename Value>
__device__ inline void gather_parts(Reduction<Value> &reduction, const OwnRows &rows,
                                    const Launch &launch, bool vouched) {
  if (rows.parts == 1)
    return;
  rows.for_each<DOES>([&](uint32_t row, auto operation, Slot *slots) {
    Value value = decltype(operation)::template NEUTRAL<Value>;
    const uint64_t nothing = bits_of(value);
    const int parts = rows.parts;
#pragma unroll 1
    for (int first = 0; first < parts; first += GATHER_DEPTH * WARP_LANES) {
      Slot *own = slots + first + lane_index();
      int remaining = parts - first - lane_index();
      Slot loaded[GATHER_DEPTH];
      uint64_t mismatch;
      do {
        mismatch = 0;
#pragma unroll
        for (int i = 0; i < GATHER_DEPTH; i++)
          loaded[i] = i * WARP_LANES < remaining ? load_slot(own + i * WARP_LANES)
                                                 : Slot{nothing, nothing ^ launch.tag};
#pragma unroll
        for (int i = 0; i < GATHER_DEPTH; i++)
          mismatch |= loaded[i].value ^ loaded[i].check ^ launch.tag;
      } while (__any_sync(ALL_LANES, mismatch != 0));
#pragma unroll
      for (int i = 0; i < GATHER_DEPTH; i++) {
        value = operation.combine(value, from_bits<Value>(loaded[i].value));
        if (i * WARP_LANES < remaining)
          withdraw(own + i * WARP_LANES);
      }
    }
    value = operation.across(value);
    if (lane_index() == 0)
      reduction.total[row] = value;
  });
  if (vouched && warp_index() == 0)
    fence_in_device();
}
