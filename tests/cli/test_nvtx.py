"""NVTX as libraries really use it, under tmr run."""

import unittest

from support import PROGRAMS, CommandTest, at, names


def needs(program):
    return unittest.skipUnless(
        (PROGRAMS / program).exists(), "NVTX's headers were not found"
    )


def all_laps(node):
    return node["laps"] + sum(map(all_laps, node.get("children", [])))


class Nvtx(CommandTest):
    def profile_of(self, program, *arguments):
        self.tmr("run", "-q", "-o", "out.json", "--", PROGRAMS / program, *arguments)
        return self.read("out.json")

    @needs("steps")
    def test_folded_ranges_are_laps_and_take_no_memory(self):
        program = self.folder / "steps-1.0"
        program.symlink_to(PROGRAMS / "steps")
        run = self.tmr("run", "--fold", "-o", "out.json", "--", program, 500000)
        inner = at(self.read("out.json"), "steps-1.0/step */app: step *")
        self.assertEqual(inner["laps"], 500000)
        self.assertLess(int(run.stdout), 2000)

    @needs("payloads")
    def test_ranges_begin_and_end_with_payloads_and_take_their_names(self):
        profile = self.profile_of("payloads")
        children = at(profile, "payloads")["children"]
        self.assertCountEqual(
            [(node["name"], node["kind"], all_laps(node)) for node in children],
            [
                ("net: init", "region", 1),
                ("net: init", "span", 1),
                ("net: send", "region", 1),
                ("net: send", "span", 1),
                ("net: (unnamed)", "region", 1),
                ("net: pack", "region", 1),
            ],
        )
        self.assertEqual(profile["diagnostics"], [])

    @needs("ranges")
    def test_only_the_autograd_thread_works_under_the_main_threads_range(self):
        profile = self.profile_of("ranges", "threads")
        self.assertEqual(names(at(profile, "ranges/backward")), ["pt_autograd_0"])
        self.assertCountEqual(
            names(at(profile, "ranges")), ["step", "backward", "loader"]
        )

    @needs("ranges")
    def test_leaked_ranges_lose_no_lap_and_are_named(self):
        profile = self.profile_of("ranges", "leak")
        self.assertEqual(all_laps(at(profile, "ranges/request")), 3000)
        messages = {each["code"]: each["message"] for each in profile["diagnostics"]}
        self.assertIn('likely of "request"', messages["nvtx_ranges_leak"])


if __name__ == "__main__":
    unittest.main()
