#!/usr/bin/env python3
"""test_twins.py LINKED_TO_NPP LINKED_TO_OURS: the two programs give the same answers."""

import math
import re
import subprocess
import sys

SKIP = 77
COMPUTING_FUNCTIONS = 135

# (names, relative error, absolute error). The first match holds. The histograms' bins divide their
# range, since NPP drops samples otherwise.
TOLERANCES = [
    (r"nppiSum_32f", 1e-5, 0.1),  # NPP adds in single precision, and these sums nearly cancel
    (r"NormDiff_L._32fc64f", 3e-6, 0),  # single precision again
    (r"NormDiff_L2_16s32s_Sfs", 0, 1),  # NPP rounds twice
    (r"NormDiff_.*32f$", 4e-7, 0),  # float results, each within 2e-7
    (r"Sum|Histogram|Levels|Sfs", 0, 0),
    (r"", 2e-12, 0),  # double results, each within 1e-12
]


def answers(program):
    run = subprocess.run([program], stdout=subprocess.PIPE, text=True, check=False)
    if run.returncode == SKIP:
        sys.exit(SKIP)
    if run.returncode != 0:
        sys.exit(f"{program} ended with {run.returncode} after: {run.stdout[-200:]}")
    lines = (line.split() for line in run.stdout.splitlines())
    return {(name, size): values for name, size, *values in lines}


def agree(name, theirs, ours):
    relative, absolute = next(limits for names, *limits in TOLERANCES if re.search(names, name))
    if len(theirs) != len(ours) or theirs[0] != "0" or ours[0] != "0":
        return False
    return all(
        math.isclose(float(a), float(b), rel_tol=relative, abs_tol=absolute)
        for a, b in zip(theirs, ours, strict=True)
    )


def main():
    theirs, ours = (answers(program) for program in sys.argv[1:3])
    assert theirs.keys() == ours.keys()
    assert len({name for name, _ in ours}) == COMPUTING_FUNCTIONS
    differing = [case for case in ours if not agree(case[0], theirs[case], ours[case])]
    for case in differing:
        print(*case, "(status, then values)\n  NPP: ", *theirs[case], "\n  ours:", *ours[case])
    print(f"{len(ours) - len(differing)} answers agree, {len(differing)} differ")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
