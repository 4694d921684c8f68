#!/usr/bin/env python3
"""The manual's example of region-format=bytes."""

import subprocess
import sys
import unittest
from pathlib import Path

from launching import PipelineTest

PYTHON = "/usr/bin/python3"
EXAMPLE = Path(__file__).parents[2] / "docs/examples/grid-numpy.py"
SKIPPED = 77


class Example(PipelineTest):
    def test_numpy_reads_a_column_of_each_type(self):
        # Each cell is a square of 8x8: red, of luma 81, or green, of luma 145.
        self.assertEqual(
            self.run_command([PYTHON, str(EXAMPLE)]).splitlines()[-3:],
            [
                "left [[0, 8, 16, 24], [0, 8, 16, 24]]",
                "y-sum [[5184, 9280, 5184, 9280], [9280, 5184, 9280, 5184]]",
                "y-mean [[81.0, 145.0, 81.0, 145.0], [145.0, 81.0, 145.0, 81.0]]",
            ],
        )


if __name__ == "__main__":
    probe = "import gi, numpy; gi.require_version('Gst', '1.0')"
    if subprocess.run([PYTHON, "-c", probe], check=False).returncode != 0:
        sys.exit(SKIPPED)
    unittest.main()
