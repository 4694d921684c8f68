"""Runs pipelines with gst-launch-1.0, as a user does, and reads their logs."""

import json
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

SECONDS_UNTIL_HUNG = 300


def refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


def has_element(name: str) -> bool:
    return subprocess.run(["gst-inspect-1.0", "--exists", name], check=False).returncode == 0


def summary_of(output: str) -> dict[str, float]:
    """The numbers of the last summary that gst-launch-1.0 -m printed."""
    line = re.findall(r"-summary, (.*)", output)[-1]
    return {name: float(value) for name, value in re.findall(r"([\w-]+)=\(\w+\)([\w.+-]+)", line)}


class PipelineTest(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def run_command(self, command: list[str], **options: Any) -> str:
        """Returns all that it printed."""
        done = subprocess.run(
            command,
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=SECONDS_UNTIL_HUNG,
            check=False,
            **options,
        )
        self.assertEqual(done.returncode, 0, f"{command}\n{done.stdout[-3000:]}")
        return str(done.stdout)

    def launch(self, pipeline: str, **options: Any) -> str:
        return self.run_command(["gst-launch-1.0", "-m", *pipeline.split()], **options)

    def first_error(self, pipeline: str, **options: Any) -> str:
        """Does not wait for the exit: gst-launch-1.0 1.22 can hang after an error in preroll."""
        with subprocess.Popen(
            ["gst-launch-1.0", "-q", *pipeline.split()],
            cwd=self.folder,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            **options,
        ) as process:
            lines = process.stderr or ()
            error = next(
                (line for line in lines if re.match("ERROR:|WARNING: erroneous", line)), ""
            )
            process.kill()
        return str(error)

    def read_log(self, name: str) -> list[dict[str, Any]]:
        text = (self.folder / name).read_text(encoding="utf-8")
        self.assertTrue(text.endswith("\n"))
        return [json.loads(line, parse_constant=refuse_constant) for line in text.splitlines()]
