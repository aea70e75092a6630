"""MPI's calls as nodes, and the times of single ranks."""

import json
import re
import sys
import unittest
from pathlib import Path

from launching import LaunchTest

from support import COMMAND, PROGRAMS, at, names

HERE = PROGRAMS / "tests" / "mpi"
UNDER_TMR = (COMMAND, "run", "--mpi", "-o", "job.json", "--")


def bytes_by_call(node):
    return {
        child["name"].removeprefix("MPI_"): child["metrics"]["mpi_bytes"]["sum"]
        for child in node["children"]
        if "mpi_bytes" in child["metrics"]
    }


class Calls(LaunchTest):
    def job(self, ranks, what):
        self.result = self.start(ranks, *UNDER_TMR, HERE / "traffic", what)
        self.assertEqual(self.files(), ["job.json"])
        profile = self.read("job.json")
        self.assertEqual(profile["process"]["processes"], ranks)
        self.assertEqual(profile["diagnostics"], [])
        return at(profile, "traffic")

    def test_the_wait_for_a_late_rank_is_shown_and_the_rank_is_named(self):
        run = self.job(4, "late")
        call = at({"tree": [run]}, "traffic/MPI_Allreduce")
        self.assertEqual(
            names(run), ["MPI_Init_thread", "MPI_Allreduce", "MPI_Finalize"]
        )
        self.assertEqual(call["laps"], 40)
        self.assertEqual(bytes_by_call(run), {"Allreduce": 40 * 800})
        [[first, *waits]] = call["rank_times"]
        self.assertEqual((first, len(waits)), (0, 4))
        self.assertAlmostEqual(
            waits[0] / 1e9 / float(self.result.stdout), 1, delta=0.02
        )
        for rank in (0, 1, 3):
            self.assertAlmostEqual(waits[rank] / 1.4e9, 1, delta=0.2)
        for report in (self.result.stderr, self.tmr("report", "job.json").stdout):
            self.assertRegex(report, "rank 2 is late.*MPI_Allreduce")

    def test_each_kind_of_call_has_the_bytes_that_it_sends(self):
        run = self.job(3, "everything")
        sent = {
            "Isend": 3 * 5 * 24,
            "Send": 0,
            "Sendrecv": 3 * 28,
            "Startall": 3 * 2 * 11,
            "Bcast": 40,
            "Reduce": 3 * 24,
            "Scatter": 3 * 8,
            "Scatterv": 6 * 4,
            "Gather": 3 * 16,
            "Allgatherv": 6 * 4,
            "Alltoall": 3 * 3 * 16,
            "Alltoallv": 3 * 6 * 4,
            "Reduce_scatter": 3 * 6 * 8,
            "Neighbor_alltoall": 3 * 2 * 12,
            "Put": 3 * 48,
            "File_write_at_all": 3 * 800,
        }
        self.assertEqual(bytes_by_call(run), sent)
        self.assertEqual(run["metrics"]["mpi_bytes"]["sum"], sum(sent.values()))
        self.assertNotIn("flags", run)
        self.assertLessEqual(
            {"MPI_Irecv", "MPI_Waitall", "MPI_Get", "MPI_Win_fence", "MPI_File_open"},
            set(names(run)),
        )
        self.assertEqual([names(call) for call in run["children"] if names(call)], [])

    def test_the_wait_for_a_rank_that_ends_late_is_in_finalize(self):
        self.job(2, "late to end")
        self.assertRegex(self.result.stderr, "rank 1 is late.*MPI_Finalize")

    def test_a_program_that_looks_for_large_counts_works_on_any_mpi(self):
        self.assertEqual(bytes_by_call(self.job(2, "large")), {"Bcast": 4})

    def test_threads_call_at_once(self):
        call = at({"tree": [self.job(2, "threads")]}, "traffic/MPI_Sendrecv")
        self.assertEqual(call["laps"], 600)
        self.assertEqual(call["metrics"]["mpi_bytes"]["sum"], 2400)
        self.assertEqual(call["metrics"]["wall_clock"]["threads"], 6)

    def test_a_call_that_fails_returns_its_error_and_has_no_bytes(self):
        run = self.job(2, "error")
        self.assertIn("MPI_Send", names(run))
        self.assertEqual(bytes_by_call(run), {})

    def test_tmr_does_not_measure_its_own_messages_or_write_twice(self):
        printed = self.launch(2, *UNDER_TMR, HERE / "ranks", "at finalize")
        self.assertEqual((printed.count("wrote"), self.files()), (1, ["job.json"]))
        calls = set(re.findall(r'"(MPI_\w+)"', json.dumps(self.read("job.json"))))
        self.assertEqual(calls, {"MPI_Init", "MPI_Finalize"})

    @unittest.skipUnless((HERE / "traffic_fortran").exists(), "it needs Fortran")
    def test_fortran_links_the_library_and_asks_for_the_reduction(self):
        self.launch(2, HERE / "traffic_fortran")
        self.assertEqual(self.files(), ["out.json"])
        solve = at(self.read("out.json"), "solve")
        self.assertEqual(
            bytes_by_call(solve), {"Allreduce": 64, "Allgather": 24, "Bcast": 80}
        )
        self.assertEqual(
            [(call["laps"], names(call)) for call in solve["children"]], [(2, [])] * 3
        )

    def test_the_workers_of_a_rank_are_not_ranks(self):
        script = Path(__file__).with_name("workers.py")
        for how in ("fork", "spawn"):
            for rank in "01":
                program = (sys.executable, script, PROGRAMS / "src" / "libtmr.so", how)
                self.tmr(
                    "run",
                    "-o",
                    f"{how}.json",
                    "--",
                    *program,
                    RANK=rank,
                    WORLD_SIZE="2",
                )
            job = json.loads(self.tmr("merge", *self.folder.glob(f"{how}*")).stdout)
            self.assertEqual(
                (job["process"]["processes"], job["process"]["workers"]), (2, 4)
            )
            run, workers = job["tree"]
            step = at(job, f"{run['name']}/step")["metrics"]["wall_clock"]
            self.assertEqual((step["processes"], step["slowest_process"]), (2, 1))
            self.assertEqual(workers["children"][0]["children"][0]["laps"], 4)

    def test_a_static_copy_of_tmr_gets_a_message_and_keeps_its_regions(self):
        printed = self.launch(2, *UNDER_TMR, HERE / "ranks_static", "never")
        self.assertIn("has a static copy of tmr", printed)
        self.assertEqual(
            names(at(self.read("job-rank1.json"), "ranks_static")), ["job"]
        )

    def test_an_unknown_mpi_is_timed_and_gets_a_message(self):
        printed = self.tmr(*UNDER_TMR[1:], HERE / "with_other_mpi").stderr
        self.assertIn("neither Open MPI's binary interface nor MPICH's", printed)
        call = at(self.read("job.json"), "with_other_mpi/MPI_Send")
        self.assertEqual((call["laps"], "mpi_bytes" in call["metrics"]), (1, False))

    def test_a_launcher_inside_is_told_what_to_type(self):
        advice = "mpirun -n 4 tmr run --mpi"
        self.assertIn(advice, self.refused(*UNDER_TMR[1:], "/opt/mpirun", "app"))
        self.assertIn(advice, self.tmr("run", "--", "/opt/mpirun", status=127).stderr)


if __name__ == "__main__":
    unittest.main()
