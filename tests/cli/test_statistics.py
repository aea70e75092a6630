"""Percentiles, ratios and the time of the run, through files, merges and exports."""

import collections
import csv
import io
import json
import math
import random
import statistics
import unittest

from support import CommandTest, at, kernel, region

PERCENTS = {"p50": 50, "p90": 90, "p99": 99}


def edge_of(record):
    fraction, exponent = math.frexp(record)
    return math.ldexp(math.trunc(fraction * 32) / 32, exponent)


def nearest_rank(records, percent):
    return sorted(records)[-(-len(records) * percent // 100) - 1]


def timed(records, name="step"):
    wall = {
        "count": len(records),
        "sum": sum(records),
        "self": sum(records),
        "min": min(records),
        "max": max(records),
        "stddev": statistics.pstdev(records),
        **{key: nearest_rank(records, percent) for key, percent in PERCENTS.items()},
    }
    if len(records) > 2:
        wall["histogram"] = sorted(collections.Counter(map(edge_of, records)).items())
    return {**region(name, 1, laps=len(records)), "metrics": {"wall_clock": wall}}


class MergeTest(CommandTest):
    def merge(self, *nodes):
        files = [self.write(f"{i}.json", node, rank=i) for i, node in enumerate(nodes)]
        self.tmr("merge", "-o", "all.json", *files)
        return self.read("all.json")["tree"][0]["metrics"]


class Percentiles(MergeTest):
    def assert_close(self, value, records):
        for key, percent in PERCENTS.items():
            true = nearest_rank(records, percent)
            self.assertLessEqual(abs(value[key] - true), 0.032 * abs(true), key)
        self.assertEqual(sum(count for _, count in value["histogram"]), len(records))

    def test_they_merge_over_parts_of_any_size_and_shape(self):
        dice = random.Random(1)
        shapes = (
            lambda: round(dice.lognormvariate(10, 3)),
            lambda: dice.choice([100] * 9 + [10**9]) + dice.randrange(9),
            lambda: dice.randrange(-5, 5),
            lambda: dice.gauss(-1, 1) * 1e-3,
        )
        for shape in shapes * 5:
            sizes = dice.sample([1, 1, 2, 2, 3, 50, 1000], 4)
            parts = [[shape() for _ in range(size)] for size in sizes]
            value = self.merge(*map(timed, parts))["wall_clock"]
            self.assert_close(value, [record for part in parts for record in part])

    def test_merged_files_merge_again(self):
        parts = [[7], [900], [5, 50, 500], list(range(1, 200))]
        whole = self.merge(*map(timed, parts))["wall_clock"]
        self.tmr("merge", "-o", "left", "0.json", "1.json")
        self.tmr("merge", "-o", "right", "2.json", "3.json")
        self.tmr("merge", "-o", "again", "right", "left")
        again = at(self.read("again"), "step")["metrics"]["wall_clock"]
        for key in (*PERCENTS, "histogram"):
            self.assertEqual(again[key], whole[key])

    def test_two_records_are_exact_and_need_no_histogram(self):
        value = self.merge(timed([1001]), timed([77]))["wall_clock"]
        self.assertEqual([value[key] for key in PERCENTS], [77, 1001, 1001])
        self.assertNotIn("histogram", value)

    def test_they_stay_between_the_extremes(self):
        value = self.merge(timed([1025] * 500), timed([1025]))["wall_clock"]
        self.assertEqual([value[key] for key in PERCENTS], [1025] * 3)

    def test_a_part_without_them_leaves_the_whole_without(self):
        new = timed([1, 2, 3])
        stripped = timed([4, 5, 6])
        del stripped["metrics"]["wall_clock"]["histogram"]
        for old in (region("step", 5), region("step", 5, laps=9), stripped):
            for nodes in ((old, new, new), (new, old, new), (new, new, old)):
                value = self.merge(*nodes)["wall_clock"]
                self.assertFalse({*PERCENTS, "histogram"} & set(value))

    def test_a_part_with_no_records_of_its_own_takes_nothing_away(self):
        above = {**region("step", 1), "metrics": {"gpu_time": {"sum": 5}}}
        own = timed([10, 20, 30, 40])
        own["metrics"] = {"gpu_time": own["metrics"]["wall_clock"]}
        for nodes in ((above, own), (own, above)):
            self.assert_close(self.merge(*nodes)["gpu_time"], [10, 20, 30, 40])

    def test_a_bad_histogram_is_refused_with_the_cause(self):
        for histogram, cause in (
            ({"16": 3}, "is not an array"),
            ([16, 3], "not a pair"),
            ([[16, 3, 1]], "not a pair"),
            ([["16", 3]], "not a pair"),
            ([[16, 4], [17, -1]], "not a pair"),
            ([[16, 1.5], [17, 1.5]], "not a pair"),
            ([[33, 3]], "no bucket's edge"),
            ([[16, 2]], "does not add up"),
            ([], "does not add up"),
        ):
            node = timed([16, 16, 16])
            node["metrics"]["wall_clock"]["histogram"] = histogram
            self.assertRegex(
                self.refused("report", self.write("bad.json", node)),
                f'node "step": "histogram" of "wall_clock" .*{cause}',
            )

    def test_the_exports_have_them_and_the_report_does_not(self):
        step = timed([1056] * 95 + [2**20] * 5)
        outputs = []
        for _ in range(2):
            self.write("run.json", step, kernel("k", 1))
            outputs.append(
                [
                    self.tmr(*verb.split(), "run.json").stdout
                    for verb in ("report", "export -f csv", "export -f hatchet")
                ]
            )
            for key in (*PERCENTS, "histogram"):
                step["metrics"]["wall_clock"].pop(key, None)
        (report, table, literal), (plain_report, plain_table, _) = outputs
        self.assertEqual(report, plain_report)
        rows = list(csv.reader(io.StringIO(table)))
        plain_rows = list(csv.reader(io.StringIO(plain_table)))
        self.assertEqual([row[:-3] for row in rows], plain_rows)
        self.assertEqual(rows[0][-3:], [f"wall_clock.{key}" for key in PERCENTS])
        self.assertEqual(rows[1][-3:], ["1056", "1056", "1048576"])
        root = json.loads(literal)[0]
        self.assertEqual(root["children"][0]["metrics"]["time (p50)"], 1056e-9)
        self.assertNotIn("time (p50)", root["metrics"])


def rate(mean, count=1, **weight):
    value = {"count": count, "mean": mean, **weight}
    return {**kernel("k", 1), "metrics": {"hit_rate": value}}


class Ratios(MergeTest):
    def merged(self, *nodes):
        value = self.merge(*nodes)["hit_rate"]
        return value["mean"], value.get("weight")

    def test_a_merge_gives_the_ratio_of_the_sums(self):
        fast, slow = rate(100, count=9, weight=1), rate(20, weight=3)
        self.assertEqual(self.merged(fast, slow), (40, 4))
        again = json.loads(self.tmr("merge", "all.json", "0.json").stdout)
        self.assertEqual(at(again, "k")["metrics"]["hit_rate"]["mean"], 52)

    def test_no_weight_counts_for_nothing(self):
        idle = rate(0, count=5, weight=0)
        self.assertEqual(self.merged(idle, rate(20, weight=3)), (20, 3))
        self.assertEqual(self.merged(idle, idle), (0, 0))

    def test_counts_serve_where_a_part_has_no_weight(self):
        old = rate(100, count=3)
        for nodes in ((old, rate(20)), (old, rate(20, weight=9))):
            self.assertEqual(self.merged(*nodes), (80, None))
            self.assertEqual(self.merged(*reversed(nodes)), (80, None))

    def test_hot_spots_weigh_them_too(self):
        paths = (
            {**region("a", 1), "children": [rate(100, count=9, weight=1)]},
            {**region("b", 1), "children": [rate(20, weight=3)]},
        )
        report = self.tmr("report", "--flat", self.write("run.json", *paths)).stdout
        self.assertRegex(report, r"\nk +2 +40 %")


class TimeOfRun(CommandTest):
    def test_a_merge_keeps_the_earliest_beginning_and_the_latest_end(self):
        spans = (
            {},
            {"began": "2025-03-01T12:00:00.25Z", "ended": "2025-03-02T00:00:01Z"},
            {"began": "2025-03-01T12:00:00Z", "ended": "2025-03-01T23:00:00.999Z"},
            {"began": "2025-03-01T13:00:00.001Z", "ended": "2025-03-02T00:00:01.001Z"},
        )
        files = [self.write(f"{i}", process=span) for i, span in enumerate(spans)]
        for order in (files, files[::-1]):
            process = json.loads(self.tmr("merge", *order).stdout)["process"]
            self.assertEqual(process["began"], spans[2]["began"])
            self.assertEqual(process["ended"], spans[3]["ended"])
        self.assertNotIn("began", json.loads(self.tmr("merge", "0").stdout)["process"])


if __name__ == "__main__":
    unittest.main()
