"""Drives the web page in headless Chromium. TMR_COMMAND names the tmr binary."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SKIPPED = 77
try:
    from selenium import webdriver
    from selenium.webdriver import ActionChains
    from selenium.webdriver.chrome.service import Service
except ImportError:
    webdriver = None

if not (webdriver and shutil.which("chromium") and shutil.which("chromedriver")):
    print("skipped: this needs chromium, chromium-driver and python3-selenium")
    sys.exit(SKIPPED)

MS = 1_000_000
LEVEL_HEIGHT = 24
METRICS = {
    "wall_clock": {"unit": "ns", "kind": "inclusive"},
    "gpu_time": {"unit": "ns", "kind": "exclusive"},
    "constructor": {"unit": "bytes", "kind": "exclusive"},
    "hit_rate": {"unit": "%", "kind": "gauge"},
    "arithmetic_intensity": {"unit": "flops/byte", "kind": "gauge"},
    "flop_rate": {"unit": "flops/s", "kind": "gauge"},
    "trial_time": {"unit": "ns", "kind": "gauge"},
}


def node(name, *children, kind="region", laps=1, flags=(), attributes=None, **values):
    """A value is its statistics, or a number for the sum or the gauge's mean."""
    for metric, value in values.items():
        if not isinstance(value, dict):
            statistic = "mean" if METRICS[metric]["kind"] == "gauge" else "sum"
            values[metric] = {"count": laps, statistic: value}
    made = {"name": name, "kind": kind, "laps": laps, "metrics": values}
    optional = {"children": children, "flags": flags, "attributes": attributes}
    return made | {key: value for key, value in optional.items() if value}


def kernel(name, grid="8x1x1", **rest):
    return node(name, kind="kernel", attributes={"grid": grid}, **rest)


def solver():
    axpy = kernel("axpy", laps=3, gpu_time=3 * MS, hit_rate=40, constructor=1024)
    wide_axpy = kernel("axpy", "16x1x1", gpu_time=5 * MS, hit_rate=50)
    dot = kernel("dot", laps=8, gpu_time=2 * MS, flags=["distorted"])
    threaded = {"sum": 160 * MS, "threads": 4, "thread_max": 45 * MS, "partial": True}
    worker = node("worker", wall_clock=threaded, flags=["partial"])
    return node(
        "main",
        node("setup", axpy, wall_clock=40 * MS, gpu_time=3 * MS),
        node("untimed", worker),
        node("solve", wide_axpy, dot, wall_clock=50 * MS, gpu_time=7 * MS),
        wall_clock=100 * MS,
        gpu_time=10 * MS,
    )


class PageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        # Containers have no sandbox to offer, and little shared memory.
        for option in ("headless=new", "no-sandbox", "disable-dev-shm-usage"):
            options.add_argument(f"--{option}")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        service = Service(shutil.which("chromedriver"))
        cls.browser = webdriver.Chrome(service=service, options=options)
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self):
        self.emulate_width(1280)

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])

    def emulate_width(self, width, height=2000):
        size = {
            "width": width,
            "height": height,
            "deviceScaleFactor": 1,
            "mobile": False,
        }
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def show(self, *tree, **rest):
        process = {"command": ["./app"], "pid": 1, "host": "n1", "complete": True}
        profile = {"format": "tmr", "version": 1, "process": process, "hardware": {}}
        profile |= {"metrics": METRICS, "tree": tree, "threads": [], "diagnostics": []}
        source, page = self.folder / "profile.json", self.folder / f"{self.id()}.html"
        source.write_text(json.dumps(profile | rest))
        export = [os.environ["TMR_COMMAND"], "export", "--format", "html"]
        subprocess.run([*export, source, "-o", page], check=True)
        self.browser.get(page.as_uri())

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.browser.execute_script(script, selector)

    def column(self, table, title):
        position = self.texts(f"{table} .head button").index(title) + 1
        return self.texts(f"{table} .extent .row > :nth-child({position})")

    def names(self):
        return self.texts("#tree .name")

    def sort(self, table, title):
        self.find(f'{table} .head [title="{title}"] button').click()

    def click_frame(self, level, across):
        canvas = self.find("#flame canvas")
        x = (across - 0.5) * canvas.size["width"]
        y = (level + 0.5) * LEVEL_HEIGHT - canvas.size["height"] / 2
        ActionChains(self.browser, 0).move_to_element_with_offset(
            canvas, x, y
        ).click().perform()
        return self.texts("#crumbs button")
