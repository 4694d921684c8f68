#!/usr/bin/env python3
"""test_conformance.py CONFORMANCE: the runner fails wrong answers and names malformed lines."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

# The top byte of splitmix64's first word for seed 0, 0xE220A8397B1DCDAF.
CASE = {
    "function": "nppiSum_8u_C1R",
    "width": 1,
    "height": 1,
    "seed": 0,
    "bits": 8,
    "status": 0,
    "exact": [0xE2],
}


def line(**changes):
    return json.dumps({**CASE, **changes}) + "\n"


def run(text):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "my cases.jsonl"
        path.write_bytes(text.encode())
        return subprocess.run([sys.argv[1], path], capture_output=True, text=True, check=False)


class Runner(unittest.TestCase):
    def assert_ends(self, result, status, last_line):
        self.assertEqual((result.returncode, result.stdout.splitlines()[-1]), (status, last_line))

    def test_wrong_answer_fails_and_is_named(self):
        result = run(line() + line(exact=[0xE3]) + line(exact=[0xE2, 0]))
        self.assert_ends(result, 1, "1 passed, 2 failed")
        self.assertRegex(result.stdout, r"cases.jsonl:2: nppiSum_8u_C1R .* is 226, not 227")

    def test_statuses_are_checked(self):
        result = run(line(width=-1, status=-6) + line(width=0) + line(width=-1, status=-8))
        self.assert_ends(result, 1, "2 passed, 1 failed")

    def test_byte_order_mark_blank_lines_and_crlf_are_read(self):
        text = f"\ufeff{line()}\n  {line()}".replace("\n", "\r\n").rstrip()
        self.assert_ends(run(text), 0, "2 passed, 0 failed")

    def test_malformed_line_is_named_with_its_cause(self):
        causes = {
            line()[:-9]: "not one JSON object",
            "[1]": "not one JSON object",
            line().strip() + line(): "not one JSON object",
            line(function="nppiSum_9u_C1R"): "nppiSum_9u_C1R",
            line(width="1"): '"width"',
            line(bits=9): '"bits"',
            line(seed=None): '"seed"',
            line(exact=["226"]): '"exact"',
            line(width=100000, height=100000): "2 GiB",
            line(function="nppiHistogramRange_8u_C3R", levels=[[0, 9]]): '"levels"',
        }
        for text, cause in causes.items():
            with self.subTest(text):
                result = run(line() + text)
                self.assertEqual(result.returncode, 2)
                self.assertRegex(result.stderr, f"my cases.jsonl:2: .*{cause}")

    def test_empty_file_is_no_success(self):
        self.assertEqual(run("\n").returncode, 2)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1], verbosity=2)
