#!/usr/bin/env python3
"""The `location` property, read back with Python's own JSON and CSV readers."""

import csv
import os
import resource
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from launching import SECONDS_UNTIL_HUNG, PipelineTest

VIDEO = "video/x-raw,format=I420,width=33,height=17"


def pipeline(element, frames=3, pattern="smpte"):
    return f"videotestsrc num-buffers={frames} pattern={pattern} ! {VIDEO} ! {element} ! fakesink"


class Logs(PipelineTest):
    def read_table(self, name):
        with (self.folder / name).open(newline="", encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file, strict=True))
        for row in rows:
            self.assertNotIn(None, [*row, *row.values()])
        return rows

    def test_json_has_a_line_for_each_result_and_null_only_for_no_number(self):
        element = "nppstats location=log.jsonl regions=in=0,0,2,2;out=99,0,2,2 bins=2"
        self.launch(pipeline(element, pattern="white"))
        first, second, _ = self.read_log("log.jsonl")
        self.assertNotIn("psnr", first)
        self.assertEqual([name for name in first if first[name] is None], [])
        self.assertEqual((second["frame"], second["mse"], second["psnr"]), (1, 0, None))
        self.assertEqual(second["y-histogram"], [0, 561])
        self.assertEqual(second["regions"]["name"], ["in", "out"])
        self.assertEqual(second["regions"]["y-mean"], [235, None])

    def test_a_log_is_the_same_whatever_the_region_format(self):
        element = "nppstats grid=3x2 regions=out=99,0,2,2"
        for name in ("log.jsonl", "log.csv"):
            self.launch(
                pipeline(
                    f"{element} location=array-{name} ! "
                    f"{element} region-format=bytes location=bytes-{name}"
                )
            )
            arrays, packed = (self.folder / f"{form}-{name}" for form in ("array", "bytes"))
            self.assertIn("r1c2", arrays.read_text())
            self.assertEqual(arrays.read_bytes(), packed.read_bytes())

    def test_the_debug_log_tells_the_caps_and_the_backend(self):
        output = self.launch(
            pipeline("nppsum backend=cpu"), env=os.environ | {"GST_DEBUG": "nppstats:4"}
        )
        self.assertRegex(output, r"negotiated video/x-raw.*I420")
        self.assertIn("backend: the CPU", output)

    def test_csv_has_the_same_numbers_in_fixed_columns_and_a_row_for_each_region(self):
        element = "nppstats grid=2x1 bins=3 region-histograms=true"
        self.launch(
            pipeline(
                f"{element} location=log.jsonl ! {element} histogram-format=bytes location=L.CSV"
            )
        )
        rows = iter(self.read_table("L.CSV"))
        for result in self.read_log("log.jsonl"):
            regions = result.pop("regions")
            row = next(rows)
            self.assertEqual({name for name in row if row[name]}, set(result))
            self.assertEqual(float(row["y-mean"]), result["y-sum"] / result["y-count"])
            for name, value in result.items():
                if isinstance(value, list):
                    self.assertEqual([int(entry) for entry in row[name].split()], value)
                elif value is not None:
                    self.assertEqual(type(value)(row[name]), value, name)
            for index, name in enumerate(regions["name"]):
                row = next(rows)
                self.assertEqual((row["region"], int(row["frame"])), (name, result["frame"]))
                self.assertEqual(int(row["left"]), regions["left"][index])
                self.assertEqual(float(row["v-stddev"]), regions["v-stddev"][index])
                counts = [int(entry) for entry in row["u-histogram"].split()]
                self.assertEqual(counts, regions["u-histogram"][3 * index : 3 * index + 3])
        self.assertIsNone(next(rows, None))

    def test_numbers_do_not_follow_the_locale(self):
        if not shutil.which("localedef"):
            self.skipTest("localedef is not installed")
        definition = (
            'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
        )
        (self.folder / "comma.txt").write_text(definition)
        command = ["localedef", "-c", "-i", "./comma.txt", "./comma"]
        subprocess.run(command, cwd=self.folder, capture_output=True, check=False)
        env = {**os.environ, "LOCPATH": str(self.folder), "LC_ALL": "comma"}
        if "0,5" not in self.run_command(["env", "printf", "%.1f", "0.5"], env=env):
            self.skipTest("no locale with a decimal comma could be made")
        self.launch(pipeline("nppsum location=log.jsonl ! nppsum location=log.csv"), env=env)
        result = self.read_log("log.jsonl")[0]
        self.assertEqual(result["y-mean"], result["y-sum"] / result["y-count"])
        self.assertEqual(float(self.read_table("log.csv")[0]["y-mean"]), result["y-mean"])

    def test_a_restart_appends_unless_told_not_to(self):
        for name, read in (("log.csv", self.read_table), ("log.jsonl", self.read_log)):
            for _ in range(2):
                self.launch(pipeline(f"nppsum location={name}"))
            self.assertEqual([int(row["frame"]) for row in read(name)], [0, 1, 2] * 2)
            self.launch(pipeline(f"nppsum location={name} append=false", frames=1))
            self.assertEqual(len(read(name)), 1)

    def test_a_csv_that_a_spreadsheet_saved_is_continued(self):
        self.launch(pipeline("nppsum location=log.csv"))
        log = self.folder / "log.csv"
        header, *rows = log.read_text().splitlines()
        quoted = ",".join(f'"{name}"' for name in header.split(","))
        log.write_bytes("\r\n".join([quoted, *rows]).encode("utf-8-sig"))
        self.launch(pipeline("nppsum location=log.csv"))
        self.assertEqual([row["frame"] for row in self.read_table("log.csv")], list("012012"))

    def test_a_csv_with_other_columns_is_refused_and_kept(self):
        self.launch(pipeline("nppsum location=log.csv"))
        before = (self.folder / "log.csv").read_bytes()
        output = self.first_error(pipeline("nppnorm location=log.csv"))
        self.assertIn("The log log.csv has other columns", output)
        self.assertEqual((self.folder / "log.csv").read_bytes(), before)

    @unittest.skipUnless(Path("/dev/full").exists(), "there is no /dev/full")
    def test_a_full_disk_is_an_error(self):
        output = self.first_error(pipeline("nppsum location=/dev/full"))
        self.assertIn("Could not write to the log /dev/full", output)

    def test_a_line_that_does_not_fit_is_taken_back(self):
        def limit_file_size():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        self.launch(pipeline("nppsum"))  # writes the registry, which is larger
        error = self.first_error(
            pipeline("nppsum location=log.jsonl", frames=9), preexec_fn=limit_file_size
        )
        self.assertIn("Could not write to the log", error)
        self.assertIn(len(self.read_log("log.jsonl")), (2, 3))

    def test_a_live_log_can_be_followed_and_survives_a_kill(self):
        words = pipeline("nppsum location=log.jsonl", -1, "smpte is-live=true").split()
        log = self.folder / "log.jsonl"
        deadline = time.monotonic() + SECONDS_UNTIL_HUNG
        with subprocess.Popen(["gst-launch-1.0", "-q", *words], cwd=self.folder) as process:
            while time.monotonic() < deadline and not (log.exists() and log.stat().st_size > 900):
                time.sleep(0.01)
            process.send_signal(signal.SIGSTOP)
            os.waitid(os.P_PID, process.pid, os.WSTOPPED)
            process.kill()
        frames = [result["frame"] for result in self.read_log("log.jsonl")]
        self.assertEqual(frames, list(range(max(len(frames), 3))))


if __name__ == "__main__":
    unittest.main()
