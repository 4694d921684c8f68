#include "cpu/vector/vector.h"

const Kernels PER_SET(kernels) = {
    .vector_bytes = VECTOR_BYTES,
    .add_narrow = PER_SET(add_narrow),
    .add_wide = PER_SET(add_wide),
    .add_columns = PER_SET(add_columns),
    .fold_columns = PER_SET(fold_columns),
    .score_windows = PER_SET(score_windows),
    .read_floats = PER_SET(read_floats),
    .halve_rows = PER_SET(halve_rows),
    .score_gaussians = PER_SET(score_gaussians),
    .apply_formula = PER_SET(apply_formula),
    .make_psnrs = PER_SET(make_psnrs),
#if VECTOR_BYTES == 64
    .count_values = PER_SET(count_sliced),
#elif defined MOST_WINDOWS
    .count_values = PER_SET(count_patches),
    .counts_patches = true,
#else
    .count_values = PER_SET(count_singly),
#endif
};
