"""A program behaves under tmr run as it does alone, and still leaves a profile."""

import platform
import select
import shutil
import signal
import subprocess
import sys
import unittest

from support import COMMAND, PROGRAMS, CommandTest, at, environment

HABITS = PROGRAMS / "habits"
SLOW = {"LD_PRELOAD": str(PROGRAMS / "libslow_storage.so")}
OTHER_MALLOC = {"LD_PRELOAD": str(PROGRAMS / "libother_malloc.so")}


@unittest.skipUnless(HABITS.exists(), "NVTX's headers were not found")
class HostTest(CommandTest):
    def run_program(self, *program, **options):
        return self.tmr("run", "-o", "out.json", "--", *program, **options)

    def start(self, *program, **settings):
        process = subprocess.Popen(
            [COMMAND, "run", "-o", "out.json", *program],
            cwd=self.folder,
            env=environment(**settings),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def terminate(self, *program, **settings):
        process = self.start(*program, **settings)
        self.assertEqual(process.stdout.readline(), b"ready\n")
        process.terminate()
        out, _ = process.communicate(timeout=120)
        self.assertEqual((process.returncode, out), (-signal.SIGTERM, b""))

    def take_profile(self, path="habits/work"):
        self.assertEqual(at(self.read("out.json"), path)["laps"], 1)
        (self.folder / "out.json").unlink()


class Ending(HostTest):
    def test_each_way_to_skip_exit_leaves_a_profile(self):
        for way in ("_exit", "quick_exit", "daemon"):
            for signals in ("on", "off"):
                with self.subTest(way=way, signals=signals):
                    self.run_program(HABITS, "end", way, TMR_SIGNALS=signals)
                    self.take_profile()
                    self.assertEqual(self.files(), [])

    def test_an_exit_waits_for_slow_storage(self):
        self.run_program(HABITS, "end", "_exit", **SLOW)
        self.take_profile()

    def test_a_signal_may_interrupt_an_immediate_exit(self):
        preload = {"LD_PRELOAD": str(PROGRAMS / "libsignal_in_exit.so")}
        self.run_program(
            HABITS, "end", "_exit", status=-signal.SIGTERM, timeout=30, **preload
        )
        self.take_profile()

    def test_a_terminated_program_does_not_run_on_during_a_slow_write(self):
        self.terminate(HABITS, "sleep", **SLOW)
        self.take_profile()

    def test_a_signal_may_land_anywhere_in_malloc(self):
        for _ in range(10):
            self.terminate(HABITS, "allocate", MALLOC_ARENA_MAX="1")
            self.take_profile()

    @unittest.skipUnless(platform.machine() == "x86_64", "it steps with the trap flag")
    def test_a_handled_signal_at_any_instruction_of_malloc_leaves_the_heap_whole(self):
        result = self.run_program(HABITS, "step through malloc", TMR_REPORT="none")
        self.assertEqual(result.stderr, "")
        self.take_profile()

    def test_a_signal_inside_mallocs_lock_takes_effect_after_it(self):
        self.run_program(HABITS, "signal in malloc", status=-signal.SIGTERM)
        self.take_profile()

    def test_a_postponed_signal_is_not_lost_to_an_exit(self):
        self.run_program(HABITS, "signal in malloc", "leaves", status=-signal.SIGTERM)
        self.take_profile()

    def test_an_exit_inside_mallocs_lock_does_not_hang(self):
        program = (HABITS, "signal in malloc", "exits")
        result = self.run_program(*program, status=7, MALLOC_ARENA_MAX="1")
        self.assertIn("tmr: error: the final profile may be missing", result.stderr)

    @unittest.skipUnless(shutil.which("node"), "Node is not installed")
    def test_node_leaves_a_profile_when_it_is_terminated(self):
        self.terminate("node", "-e", "console.log('ready'); setTimeout(() => {}, 1e5)")
        self.take_profile("node")


class Handlers(HostTest):
    def test_each_way_to_install_one_acts_as_it_does_without_tmr(self):
        for way in ("signal", "bsd_signal", "ssignal", "sysv_signal", "sigset"):
            with self.subTest(way=way):
                program = (HABITS, "handle", way)
                alone = subprocess.run(
                    program, capture_output=True, text=True, check=False
                )
                self.assertIn("handled: 1", alone.stdout)
                result = self.run_program(*program, status=-signal.SIGKILL)
                self.assertEqual(result.stdout, alone.stdout)
                self.take_profile()

    def test_siginterrupt_ends_a_read(self):
        self.assertEqual(self.start(HABITS, "interrupt").wait(timeout=60), 0)
        self.take_profile()


class Threads(HostTest):
    def test_there_is_no_other_thread_before_a_signal_or_after_it(self):
        self.assertEqual(self.run_program(HABITS, "count threads").stdout, "1 1 1\n")

    def test_with_another_malloc_the_thread_stands_ready(self):
        result = self.run_program(HABITS, "count threads", **OTHER_MALLOC)
        self.assertEqual(result.stdout, "2 2 1\n")

    def test_python_is_alone_when_it_forks(self):
        script = "import os\nif os.fork(): print(len(os.listdir('/proc/self/task')))"
        result = self.run_program(sys.executable, "-W", "always", "-c", script)
        self.assertEqual(result.stdout, "1\n")
        self.assertNotIn("Warning", result.stderr)


class Streams(HostTest):
    def text_of_file(self):
        return (self.folder / "file.txt").read_text()

    def test_a_file_that_gets_the_number_of_stderr_is_left_alone(self):
        self.run_program(HABITS, "replace stderr", "reuse")
        self.assertEqual(self.text_of_file(), "data\n")
        self.take_profile()

    def test_so_is_one_in_a_program_that_began_without_stderr(self):
        script = f"exec {HABITS} 'replace stderr' 2>&-"
        self.run_program("sh", "-c", script)
        self.assertEqual(self.text_of_file(), "data\n")

    def test_the_report_follows_a_redirection(self):
        for way in ("dup2", "dup3", "freopen"):
            with self.subTest(way=way):
                result = self.run_program(HABITS, "replace stderr", way)
                self.assertEqual(result.stderr, "")
                self.assertIn("tmr: wrote", self.text_of_file())

    def test_the_report_comes_though_the_program_closes_stderr_at_its_end(self):
        for program in (
            (HABITS, "close and exit", "in handler"),
            (HABITS, "close and exit", "in main"),
            ("sh", "-c", f"{HABITS} 'close and exit' 'in handler'; true"),
            ("ls",),
        ):
            with self.subTest(program=program):
                self.assertIn("tmr: wrote", self.run_program(*program).stderr)

    def run_script_with_stderr_in_file(self, script):
        command = f'exec {COMMAND} run -o out.json bash -c "$0" 2>file.txt'
        subprocess.run(
            ["sh", "-c", command, script],
            cwd=self.folder,
            env=environment(),
            timeout=120,
            check=True,
        )

    def test_a_script_may_redirect_any_number(self):
        each = "exec {0}>>data; echo {0} >&{0};"
        numbers = range(45, 55)
        self.run_script_with_stderr_in_file("".join(map(each.format, numbers)))
        written = (self.folder / "data").read_text().split()
        self.assertEqual(written, [str(number) for number in numbers])

    def test_a_file_gets_the_report_of_a_script_that_has_closed_it(self):
        self.run_script_with_stderr_in_file("exec 2>&-")
        self.assertIn("tmr: wrote", self.text_of_file())

    def test_a_pipe_ends_when_a_program_that_stays_has_closed_it(self):
        for way in ("close", "fclose", "daemon"):
            with self.subTest(way=way):
                pipe = self.start(
                    HABITS, "close and stay", way, TMR_REPORT="none"
                ).stderr
                self.assertTrue(select.select([pipe], [], [], 60)[0])
                self.assertEqual(pipe.read(), b"")


class OlderPrograms(HostTest):
    def test_a_static_copy_of_the_first_release_still_gets_the_run(self):
        self.assertEqual(self.run_program(PROGRAMS / "first_release").stdout, "begun\n")


class Ticket(HostTest):
    def test_no_file_stays_behind_however_the_run_ends(self):
        self.run_program("sh", "-c", "kill -KILL $$", status=-signal.SIGKILL)
        self.run_program("env", "-i", shutil.which("true"))
        self.assertEqual(self.files(), [])

    def test_a_child_that_inherits_no_descriptor_still_gets_the_name(self):
        script = f"import subprocess\nfor _ in 1, 2: subprocess.run('{HABITS}')"
        self.run_program(sys.executable, "-c", script)
        self.take_profile()
        (second,) = self.files()
        self.assertRegex(second, r"out-\d+\.json")

    def test_so_does_the_child_of_a_wrapper_that_has_closed_all_descriptors(self):
        for way in ("close", "closefrom", "close_range"):
            with self.subTest(way=way):
                self.run_program(HABITS, "close all", way)
                self.take_profile("child/work")
                self.assertEqual(self.files(), [])

    def test_a_program_that_closes_until_nothing_is_open_comes_to_an_end(self):
        script = (
            "import contextlib, os\n"
            "while len(listed := os.listdir('/proc/self/fd')) > 4:  # with the folder's own\n"
            "    for number in set(map(int, listed)) - {0, 1, 2}:\n"
            "        with contextlib.suppress(OSError): os.close(number)"
        )
        self.assertIn(
            "tmr: wrote", self.run_program(sys.executable, "-c", script).stderr
        )

    def test_a_wrapper_that_becomes_the_program_hands_the_ticket_on(self):
        self.run_program("sh", "-c", f"{HABITS}; exec {HABITS}")
        self.take_profile()
        self.assertEqual(len(self.files()), 1)


if __name__ == "__main__":
    unittest.main()
