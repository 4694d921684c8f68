#!/usr/bin/env python3
"""What ./dev installs and builds on each kind of machine:  test_dev.py SOURCE COMMAND

Meson is real. Scripts stand in for the GPU, for apt and for the compiling."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE, COMMAND = (Path(argument).resolve() for argument in sys.argv[1:3])
HEADERS_OF_BAD = "libgstreamer-plugins-bad1.0-dev"
HAS_NVCC = bool(shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc"))


class Dev(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.root = Path(scratch.name, "a checkout")
        shutil.copytree(SOURCE, self.root, ignore=shutil.ignore_patterns("build", "build-*", ".*"))
        self.programs = Path(scratch.name, "bin")
        self.programs.mkdir()
        self.apt_log = Path(scratch.name, "apt.log")
        self.stand_in("dpkg-query", "exit 1")
        self.stand_in("sudo", 'exec "$@"')
        self.stand_in("apt-get", f'echo "$@" >> {self.apt_log}')
        self.stand_in("mosquitto", "")
        self.stand_in("promtool", "")
        self.stand_in(
            "meson",
            f'''case $1 in
              compile) ln -sf "{COMMAND}" "$3/tools/gst-nppstats" ;;
              test) ;;
              *) exec "{shutil.which("meson")}" "$@" ;;
            esac''',
        )
        self.stand_in("nvidia-smi", "echo 'NVIDIA-SMI has failed.'; echo; exit 9")

    def stand_in(self, name, script):
        program = self.programs / name
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)

    def dev(self, *arguments, status=0):
        done = subprocess.run(
            [self.root / "dev", *arguments],
            env={**os.environ, "PATH": f"{self.programs}:{os.environ['PATH']}"},
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def options(self, *names):
        listed = json.loads((self.root / "build/meson-info/intro-buildoptions.json").read_text())
        values = {option["name"]: option["value"] for option in listed}
        return [values[name] for name in names]

    def installed(self):
        return self.apt_log.read_text().split()

    def test_without_a_gpu_run_builds_no_kernels_until_one_appears(self):
        done = self.dev("run")
        # The last frame is half 200 and half 80.
        self.assertIn("y mean 140.00", done.stdout)
        self.assertRegex(done.stderr, "CUDA backend *: no; needs")
        self.assertRegex(done.stderr, "Analytics meta *: (yes|no; needs)")
        self.assertEqual(
            self.options("cuda", "tests", "deepstream"), ["disabled", "disabled", "auto"]
        )
        self.assertIn("libavformat-dev", self.installed())
        self.assertFalse({HEADERS_OF_BAD, "g++", "gstreamer1.0-libav"} & set(self.installed()))

        self.stand_in("nvidia-smi", "echo 12.0; echo 8.6; echo 8.6")
        self.dev("run")
        self.assertEqual(self.options("cuda", "gpu_architectures"), ["auto", ["86", "120"]])
        minor = int(subprocess.getoutput("pkg-config --modversion gstreamer-1.0").split(".")[1])
        self.assertEqual(HEADERS_OF_BAD in self.installed(), minor >= (22 if HAS_NVCC else 24))

    def test_the_tests_get_the_cuda_backend_and_run_does_not_take_it_away(self):
        self.dev("run")
        for command in "test", "run":
            self.dev(command)
            self.assertEqual(
                self.options("cuda", "gpu_architectures", "tests"), ["auto", [], "enabled"]
            )

    def test_the_headers_of_bad_are_installed_where_they_have_cuda_memory_or_analytics_meta(self):
        for minor, wanted in (20, False), (22, HAS_NVCC), (24, True):
            self.stand_in("pkg-config", f'[ "${{1#--atleast-version=1.}}" -le {minor} ]')
            self.dev("packages")
            self.assertEqual(HEADERS_OF_BAD in self.installed(), wanted)

    def test_an_option_that_the_project_lacks_is_an_error(self):
        script = self.root / "dev"
        script.write_text(script.read_text().replace("gpu_architectures", "cuda_architectures"))
        self.assertIn("no option cuda_architectures", self.dev("test", status=1).stderr)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
