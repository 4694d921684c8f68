"""No command destroys an input, and no failure an old output."""

import os
import signal
import subprocess

from test_films import FilmTest
from test_support import COMMAND, PATIENCE, main


class Outputs(FilmTest):
    def snapshot(self):
        files = self.folder.iterdir()
        return {path.name: path.is_file() and path.read_bytes() for path in files}

    def test_no_output_may_be_an_input_or_another_output_under_any_name(self):
        self.write("v", self.contents(self.film("a.mp4", seconds=0.2)))
        self.film("%d.png", "", seconds=0.2)
        os.link(self.folder / "v", self.folder / "hard.csv")
        os.symlink("v", self.folder / "soft.png")
        os.symlink("new.csv", self.folder / "dangling.csv")
        before = self.snapshot()
        for arguments in [
            "analyze v --events v",
            "analyze v -o hard.csv --append true",
            "analyze v -p soft.png",
            f"analyze file://{self.folder}/v -o v",
            "analyze a.mp4 --mask 1.png --plot ./1.png",
            "analyze %d.png --plot 4.png",
            "analyze a.mp4 -o new.csv -e ./new.csv",
            "analyze a.mp4 -o new.csv -e dangling.csv",
            "compare a.mp4 v -o hard.csv",
            "compare %d.png a.mp4 -p 2.png",
        ]:
            with self.subTest(arguments):
                self.refuses(*arguments.split(), saying=["output"])
                self.assertEqual(self.snapshot(), before)
        for script in ['"$0" analyze - -o v < v', '"$0" analyze v >> v']:
            done = subprocess.run(["sh", "-c", script, COMMAND], cwd=self.folder, timeout=PATIENCE)
            self.assertEqual((done.returncode, self.snapshot()), (2, before))

    def test_a_failure_leaves_old_outputs_and_makes_no_new_ones(self):
        self.film("a.mp4", seconds=0.2)
        for name in ["o.csv", "e.jsonl", "p.png"]:
            self.write(name, b"old\n")
        before = self.snapshot()
        for arguments in [
            "analyze a.mp4 -o o.csv -e e.jsonl -p p.png --components r",
            "analyze a.mp4 -o new.csv -e e.jsonl --append true --exclude 0,0,999,999",
            "analyze a.mp4 -o o.csv -e no/e.jsonl",
            "analyze a.mp4 -o o.csv --append true",
            "compare a.mp4 a.mp4 -o o.csv -p p.png --offset 9",
        ]:
            with self.subTest(arguments):
                self.assertNotIn(".gst-nppstats", self.command(*arguments.split(), status=2).stderr)
                self.assertEqual(self.snapshot(), before)

    def test_an_interrupted_run_leaves_nothing_behind(self):
        video = self.contents(self.film("a.y4m", "", seconds=8))
        self.write("o.csv", b"old\n")
        self.write("errors")
        before = self.snapshot()
        process = self.start(COMMAND, "analyze", "-", "-o", "o.csv", stdin=subprocess.PIPE)
        process.stdin.write(video)
        self.wait_for("rows", lambda: [p for p in self.folder.glob(".*/o.csv") if p.stat().st_size])
        process.terminate()
        self.assertEqual((process.wait(PATIENCE), self.snapshot()), (-signal.SIGTERM, before))

    def test_a_replaced_log_keeps_its_link_and_its_mode(self):
        self.film("a.mp4", seconds=0.2)
        (self.folder / self.write("real", b"old\n")).chmod(0o600)
        os.symlink("real", self.folder / "o.csv")
        self.command("analyze", "a.mp4", "-o", "o.csv")
        self.assertRegex(self.read("real"), r"^timestamp,.*\n(\d.*\n){5}$")
        self.assertEqual((self.folder / "real").stat().st_mode & 0o777, 0o600)

    def test_appending_keeps_one_header_and_whole_lines(self):
        self.film("a.mp4", seconds=0.2)
        for name, headers in [("o.csv", 1), ("o.jsonl", 0)]:
            self.command("analyze", "a.mp4", "-o", name, "--append=true")
            lines = self.read(name).splitlines()
            self.write(name, self.contents(name).rstrip())
            self.command("analyze", "a.mp4", "-o", name, "--append=true")
            self.assertEqual(self.read(name).splitlines(), lines + lines[headers:])

    def test_a_log_may_go_to_standard_output(self):
        text = self.command("analyze", self.film("a.mp4", seconds=0.2), "-o", "/dev/stdout").stdout
        self.assertEqual(text.count('"y-sum"'), 5)


if __name__ == "__main__":
    main()
