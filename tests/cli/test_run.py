"""tmr run, on programs that know nothing of it."""

import shutil
import signal
import socket
import subprocess
import sys
import unittest
from pathlib import Path

from support import COMMAND, PROGRAMS, CommandTest, at, environment, names

RANGES = PROGRAMS / "ranges"
needs_nvtx = unittest.skipUnless(RANGES.exists(), "NVTX's headers were not found")


class Run(CommandTest):
    def run_program(self, *program, **options):
        return self.tmr("run", "-o", "out.json", "--", *program, **options)

    def interrupted(self, number, *program):
        with subprocess.Popen(
            [COMMAND, "run", "-o", "out.json", *program],
            cwd=self.folder,
            env=environment(),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        ) as process:
            self.assertEqual(process.stdout.readline(), "ready\n")
            process.send_signal(number)
            out, _ = process.communicate(timeout=60)
        return process.returncode, out

    def test_a_sweep_is_refused_beside_what_would_measure_its_trials(self):
        for other in ["--lines"], ["--metrics", "memory"]:
            self.assertIn(other[0], self.refused("run", "--sweep", *other, "true"))

    def test_arguments_streams_and_status_pass_through(self):
        result = self.run_program(
            "sh", "-c", 'cat; echo "$1"; exit 5', "sh", "-o  x", stdin="in\n", status=5
        )
        self.assertEqual(result.stdout, "in\n-o  x\n")
        profile = self.read("out.json")
        self.assertEqual(
            (at(profile, "sh")["laps"], "flags" in at(profile, "sh")), (1, False)
        )
        self.assertEqual((profile["diagnostics"], self.files()), ([], ["out.json"]))

    def test_the_report_is_written_at_once_so_that_no_other_gets_between(self):
        reader, writer = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with reader, writer:
            command = [COMMAND, "run", "-o", "none", "true"]
            subprocess.run(command, env=environment(), stderr=writer, check=True)
            writer.close()
            writes = iter(lambda: reader.recv(1 << 16), b"")
            (report,) = [text for text in writes if b"region" in text]
        self.assertRegex(report, rb"(?s)tmr: true.*\nregion.*\ntrue +1 ")

    def test_a_colon_in_the_installations_path_is_refused(self):
        folder = self.folder / "a:b"
        folder.mkdir()
        for name in "tmr", "libtmr-run.so":
            shutil.copy(Path(COMMAND).with_name(name), folder)
        self.assertIn("colon", self.execute("a:b/tmr", "run", "true", status=2).stderr)

    def test_a_missing_program_fails_as_in_a_shell(self):
        self.assertIn(
            "cannot run nothing-here",
            self.run_program("nothing-here", status=127).stderr,
        )
        self.assertEqual(self.files(), [])

    def test_python_still_gets_its_keyboard_interrupt(self):
        script = "import time\ntry:\n print('ready', flush=True); time.sleep(60)\nfinally:\n print('cleaned up')"
        self.assertEqual(
            self.interrupted(signal.SIGINT, sys.executable, "-c", script),
            (-signal.SIGINT, "cleaned up\n"),
        )
        self.assertEqual(len(self.read("out.json")["tree"]), 1)

    @needs_nvtx
    def test_a_terminated_run_leaves_a_profile(self):
        for number in (signal.SIGTERM, signal.SIGHUP):
            self.assertEqual(self.interrupted(number, RANGES, "wait")[0], -number)
            self.assertEqual(at(self.read("out.json"), "ranges/step/inner")["laps"], 3)
            (self.folder / "out.json").unlink()
        self.run_program(RANGES, "_exit", status=7)
        self.assertTrue(self.read("out.json")["process"]["complete"])

    @needs_nvtx
    def test_every_kind_of_range_becomes_a_node(self):
        self.run_program(RANGES, "kinds")
        profile = self.read("out.json")
        expected = [
            "step",
            "wide \u00e9\U0001f600",
            "(unnamed)",
            "first",
            "net: send",
            "net: wait",
            "handed over",
            "worker",
        ]
        self.assertEqual(names(at(profile, "ranges")), expected)
        self.assertEqual(names(at(profile, "ranges/first")), ["net: send"])
        self.assertEqual(
            at(profile, "ranges/handed over")["metrics"]["wall_clock"]["count"], 1
        )
        self.assertEqual(profile["diagnostics"], [])

    @needs_nvtx
    def test_a_program_that_links_tmr_gets_one_tree(self):
        for program in ("ranges_tmr", "ranges_tmr_static"):
            self.assertEqual(
                self.run_program(PROGRAMS / program).stderr.count("wrote"), 1
            )
            self.assertEqual(
                at(self.read("out.json"), f"{program}/step/own/inner")["laps"], 3
            )
            self.assertEqual(self.files(), ["out.json"])

    @needs_nvtx
    def test_children_write_their_own_files_and_shells_stay_quiet(self):
        script = f"cd /; ls >/dev/null; {RANGES}; ({RANGES} kinds); true"
        for shell in ("sh", "bash"):
            self.assertEqual(
                self.run_program(shell, "-c", script).stderr.count("wrote"), 2
            )
            second, first = self.files()
            self.assertEqual(
                (first, names(at(self.read(first), "ranges"))), ("out.json", ["step"])
            )
            self.assertIn("worker", names(at(self.read(second), "ranges")))
            (self.folder / second).unlink()

    @needs_nvtx
    def test_a_run_inside_a_run_keeps_its_profile(self):
        self.run_program("sh", "-c", f"{COMMAND} run {RANGES}; true")
        self.assertEqual(names(at(self.read("out.json"), "ranges")), ["step"])

    def test_a_run_that_becomes_another_run_still_writes(self):
        self.run_program(COMMAND, "run", "true")
        self.assertEqual(
            (at(self.read("out.json"), "true")["laps"], self.files()), (1, ["out.json"])
        )

    def test_a_run_that_is_turned_off_leaves_nothing(self):
        for program in (["true"], ["sh", "-c", "exit"]):
            self.assertEqual(self.run_program(*program, TMR_ENABLED="off").stderr, "")
            self.assertEqual(self.files(), [])

    @needs_nvtx
    def test_the_timeline_stays_out_of_a_file_that_gets_its_descriptor(self):
        self.tmr("run", "--trace", "trace.json", "-o", "none", RANGES, "reopen")
        self.assertEqual((self.folder / "data.txt").read_text(), "")
        self.assertEqual(
            sum(event["name"] == "many" for event in self.read("trace.json")), 4000
        )

    @needs_nvtx
    def test_the_timeline_has_nested_slices_for_each_thread(self):
        self.tmr(
            "run",
            "--trace",
            "trace.json",
            "-o",
            "none",
            "-q",
            "sh",
            "-c",
            f"{RANGES} kinds; true",
        )
        self.assertEqual(self.files(), ["trace.json"])
        slices = {
            event["name"]: event
            for event in self.read("trace.json")
            if event["ph"] == "X"
        }
        for outer, inner in (("ranges", "step"), ("step", "inner")):
            self.assertLessEqual(slices[outer]["ts"], slices[inner]["ts"])
            self.assertLessEqual(
                slices[inner]["ts"] + slices[inner]["dur"],
                slices[outer]["ts"] + slices[outer]["dur"] + 0.002,
            )
        self.assertNotEqual(slices["worker"]["tid"], slices["step"]["tid"])


if __name__ == "__main__":
    unittest.main()
