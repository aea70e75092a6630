"""Workers of multiprocessing, by each start method."""

import itertools
import unittest
from collections import Counter

from scripts import ScriptTest, laps

METHODS = ["fork", "forkserver", "spawn"]
IMPORTS = "import asyncio, concurrent.futures, multiprocessing, os, sys\n"
WORK = """
            def work(item):
                import tmr
                with tmr.region("work"):
                    return item
            context = multiprocessing.get_context(sys.argv[1])
            if __name__ == "__main__":"""
POOL = """
                with context.Pool(2) as pool:
                    pool.map(work, range(6), 1)
"""


class Workers(ScriptTest):
    def totals(self, code, method, imports="import tmr\n", **options):
        """The laps of all files, by the last label of each path."""
        for path in self.folder.glob("*.json"):
            path.unlink()
        result = self.script(WORK + code, method, prelude=IMPORTS + imports, **options)
        self.assertEqual(result.stderr, "")
        totals = Counter()
        for path in self.folder.glob("*.json"):
            for labels, count in laps(self.read(path.name)).items():
                totals[labels.rpartition("/")[2]] += count
        return totals

    def test_each_worker_writes_its_own_file_and_an_idle_one_none(self):
        code = """
                with tmr.region("main"):
                    for target in (work, work, abs):
                        worker = context.Process(target=target, args=[1])
                        worker.start(), worker.join()
        """
        for method in METHODS:
            with self.subTest(method):
                self.assertEqual(self.totals(code, method)["work"], 2)
                self.assertEqual(laps(self.read("out.json")), {"main": 1})
                workers = sorted(self.folder.glob("out-*.json"))
                self.assertEqual(len(workers), 2)
                self.tmr("merge", "-o", "all.json", *workers)
                path = "main/work" if method == "fork" else "work"
                self.assertEqual(laps(self.read("all.json"))[path], 2)

    def test_a_pool_that_terminates_its_workers(self):
        for method in METHODS:
            for imports in ("import tmr\n", ""):
                with self.subTest(method, imports=imports):
                    self.assertEqual(self.totals(POOL, method, imports), {"work": 6})

    def test_under_tmr_run(self):
        for method in METHODS:
            with self.subTest(method):
                self.assertEqual(self.totals(POOL, method, run=[])["work"], 6)

    def test_a_worker_that_fails_keeps_its_status(self):
        code = """
                worker = context.Process(target=fail)
                worker.start(), worker.join()
                assert worker.exitcode == 3
        """
        imports = "import tmr\n@tmr.region('fail')\ndef fail(): sys.exit(3)\n"
        for method in METHODS:
            with self.subTest(method):
                self.assertEqual(self.totals(code, method, imports), {"fail": 1})

    def test_an_executor_that_forks_inside_a_coroutine(self):
        code = """
                @tmr.region("request")
                async def request():
                    with concurrent.futures.ProcessPoolExecutor(2, context) as pool:
                        with tmr.region("submit"):
                            future = pool.submit(work, 1)
                        await asyncio.wrap_future(future)
                with tmr.region("main"):
                    asyncio.run(request())
        """
        for run in (None, []):
            with self.subTest(run=run):
                self.assertEqual(self.totals(code, "fork", run=run)["work"], 1)

    def test_an_output_that_the_script_sets_is_not_shared(self):
        imports = "import tmr\ntmr.set('TMR_OUTPUT', 'mine.json')\n"
        for method in METHODS:
            with self.subTest(method):
                self.assertEqual(self.totals(POOL, method, imports), {"work": 6})
                self.assertNotIn("mine.json", self.files())

    def test_an_output_that_a_worker_sets_is_not_shared(self):
        code = """
                with context.Pool(2, tmr.set, ("TMR_OUTPUT", "mine.json")) as pool:
                    pool.map(work, range(6), 1)
        """
        for method in METHODS:
            with self.subTest(method):
                self.assertEqual(self.totals(code, method), {"work": 6})
                self.assertNotIn("mine.json", self.files())

    def test_regions_that_are_open_at_the_fork_are_only_a_path(self):
        code = """
                with tmr.region("outer"), tmr.region("inner"), context.Pool(2) as pool:
                    pool.map(work, range(6), 1)
        """
        for run in (None, []):
            with self.subTest(run=run):
                totals = self.totals(code, "fork", run=run)
                counts = [totals[label] for label in ("outer", "inner", "work")]
                self.assertEqual(counts, [1, 1, 6])
                self.tmr("merge", "-o", "all.json", *self.folder.glob("out*.json"))
                paths = laps(self.read("all.json"))
                self.assertEqual(sum(p.endswith("outer/inner/work") for p in paths), 1)

    def test_a_terminated_worker_is_whole_unless_it_was_in_a_region(self):
        imports = """
import contextlib, time, tmr
def serve(pipe, is_busy):
    work(1)
    with tmr.region("busy") if is_busy else contextlib.nullcontext():
        pipe.send("ready"), time.sleep(100)
"""
        code = """
                ours, theirs = context.Pipe()
                with tmr.region("main"):
                    for is_busy in (False, True):
                        worker = context.Process(None, serve, args=[theirs, is_busy], daemon=True)
                        worker.start(), ours.recv(), worker.terminate(), worker.join()
                        assert worker.exitcode == -15
                        tmr.metadata(f"busy {is_busy}", worker.pid)
        """
        for method, run in itertools.product(METHODS, (None, [])):
            with self.subTest(method, run=run):
                self.assertEqual(self.totals(code, method, imports, run=run)["work"], 2)
                pids = self.read("out.json")["metadata"]
                for is_busy in (False, True):
                    profile = self.read(f"out-{pids[f'busy {is_busy}']}.json")
                    self.assertIs(profile["process"]["complete"], not is_busy)


if __name__ == "__main__":
    unittest.main()
