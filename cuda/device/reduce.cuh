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

// Calls visit(row, operation, value, slots) for the rows that this warp looks after. The lanes'
// values combine to the block's, and there is a slot for each part.
template <unsigned DOES, typename Value, typename Visit>
__device__ inline void for_own_rows(const Reduction<Value> &reduction, const Block &block,
                                    Visit visit) {
  for (uint32_t rank = warp_index(); rank < block.n_rows; rank += block_warps()) {
    uint32_t row = block.rows[rank];
    with_operation<DOES>(row % RAW_WORDS, [&](auto operation) {
      Value value = lane_index() < block_warps() ? reduction.of_warp[row][lane_index()]
                                                 : decltype(operation)::template NEUTRAL<Value>;
      visit(row, operation, value, block.part_slots + rank * block.tile.parts);
    });
  }
}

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

// For every part but the last to come, after a barrier behind hand_in(). The count, which warp 0
// looks after, can vouch for what the block wrote to device memory before that barrier.
template <unsigned DOES, typename Value>
__device__ inline void publish_part(const Reduction<Value> &reduction, const Block &block,
                                    const Launch &launch, bool vouches) {
  if (vouches && warp_index() == 0)
    fence_in_device();
  for_own_rows<DOES>(reduction, block, [&](uint32_t, auto operation, Value value, Slot *slots) {
    value = operation.across(value);
    if (lane_index() == 0)
      publish(slots + block.part, bits_of(value), launch);
  });
}

// For the last part to come: waits for the others and fills in `total`. Its own value takes the
// place of its slot, so the order is the same whichever part it is. Ends with a barrier, after
// which the block may read what the others vouched for.
template <unsigned DOES, typename Value>
__device__ inline void gather_parts(Reduction<Value> &reduction, const Block &block,
                                    const Launch &launch, bool vouched) {
  for_own_rows<DOES>(reduction, block, [&](uint32_t row, auto operation, Value value, Slot *slots) {
    const Value nothing = decltype(operation)::template NEUTRAL<Value>;
    const Value own = operation.across(value);
    const uint32_t parts = block.tile.parts;
    const uint32_t own_part = block.part;
    value = nothing;
#pragma unroll 1
    for (uint32_t round = 0; round < parts; round += GATHER_DEPTH * WARP_LANES) {
      auto part = [&](int i) { return round + i * WARP_LANES + lane_index(); };
      auto is_other = [&](int i) { return part(i) < parts && part(i) != own_part; };
      Slot loaded[GATHER_DEPTH];
      uint64_t mismatch;
      do {
        mismatch = 0;
#pragma unroll
        for (int i = 0; i < GATHER_DEPTH; i++)
          loaded[i] = is_other(i) ? load_slot(slots + part(i))
                                  : Slot{bits_of(nothing), bits_of(nothing) ^ launch.tag};
#pragma unroll
        for (int i = 0; i < GATHER_DEPTH; i++)
          mismatch |= loaded[i].value ^ loaded[i].check ^ launch.tag;
      } while (__any_sync(ALL_LANES, mismatch != 0));
#pragma unroll
      for (int i = 0; i < GATHER_DEPTH; i++) {
        value =
            operation.combine(value, part(i) == own_part ? own : from_bits<Value>(loaded[i].value));
        if (is_other(i))
          withdraw(slots + part(i));
      }
    }
    value = operation.across(value);
    if (lane_index() == 0)
      reduction.total[row] = value;
  });
  if (vouched && warp_index() == 0)
    fence_in_device();
  __syncthreads();
}
