"""Profiles with any of tmr's metrics, for the tests of the report. Times are in milliseconds."""

from support import MS, CommandTest

TIMES = [
    "gpu_time",
    "gpu_idle",
    "gpu_wait",
    "gpu_allocation_time",
    "sampled_time",
    "blocked_time",
]
COUNTS = ["gpu_samples", "stall_none", "stall_memory", "stall_pipeline"]
GAUGES = {"gpu_latency": "ns", "dram_peak_share": "%", "flop_peak_share": "%"}
METRICS = {
    "wall_clock": {"unit": "ns", "kind": "inclusive"},
    **{name: {"unit": "ns", "kind": "exclusive"} for name in TIMES},
    **{name: {"unit": "", "kind": "exclusive"} for name in COUNTS},
    **{name: {"unit": unit, "kind": "gauge"} for name, unit in GAUGES.items()},
}


def sum_of(nodes, metric):
    return sum(node["metrics"].get(metric, {}).get("sum", 0) for node in nodes)


def node(kind, name, *children, laps=0, flags=(), attributes=None, **own):
    """`own` has the node's own amounts, to which its children's are added."""
    metrics = {}
    for metric in TIMES + COUNTS:
        amount = own.get(metric, 0) * (MS if metric in TIMES else 1)
        if amount:
            metrics[metric] = {"count": laps or 1, "self": amount}
        if total := amount + sum_of(children, metric):
            metrics.setdefault(metric, {})["sum"] = total
    for metric in GAUGES.keys() & own.keys():
        mean = own[metric] * (MS if GAUGES[metric] == "ns" else 1)
        metrics[metric] = {"count": laps or 1, "mean": mean}
    return {
        "name": name,
        "kind": kind,
        "laps": laps,
        "flags": list(flags),
        "attributes": attributes or {},
        "metrics": metrics,
        "children": list(children),
    }


def region(name, total, *children, laps=1, wall=None, **more):
    """`wall` has further statistics of its time."""
    made = node("region", name, *children, laps=laps, **more)
    made["metrics"]["wall_clock"] = {
        "count": laps,
        "sum": total * MS,
        "self": max(0, total * MS - sum_of(children, "wall_clock")),
        **{
            key: number if key == "threads" else number * MS
            for key, number in (wall or {}).items()
        },
    }
    return made


def kernel(name, total, *children, laps=1, **more):
    return node("kernel", name, *children, laps=laps, gpu_time=total, **more)


def function(name, *children, **more):
    return node("function", name, *children, **more)


class TreeTest(CommandTest):
    def save(self, *tree, name="run.json", **more):
        return self.write(name, *tree, metrics=METRICS, **more)
