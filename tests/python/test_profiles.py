"""Walking a profile, and showing it as a table, as text and as a page."""

import importlib.util
import pickle
import sys
import unittest
from html.parser import HTMLParser
from unittest import mock

import tmr
from scripts import ScriptTest

from support import MS, WARNING, kernel, region

HOSTILE = '"></iframe><script>alert(1)</script>&amp;'


class Tags(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.found = []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))


class Profiles(ScriptTest):
    def load(self, *tree, **more):
        return tmr.load(self.folder / self.write("in.json", *tree, **more))

    def example(self):
        solve = region("solve", 6, kernel("axpy", 2), laps=3)
        solve |= {"flags": ["open"], "attributes": {"file": "a.c"}}
        tree = region("main", 10, solve), region("end", 1)
        return self.load(*tree, metadata={"mesh": "wing"}, diagnostics=WARNING)

    def test_walking(self):
        profile = self.example()
        labels = [node.label for node in profile.walk()]
        self.assertEqual(labels, ["main", "solve", "axpy", "end"])
        solve = profile["main"]["solve"]
        self.assertEqual((solve.path, solve.laps), (("main", "solve"), 3))
        self.assertEqual((solve.flags, solve.attributes), (("open",), {"file": "a.c"}))
        self.assertEqual([node.kind for node in solve.children], ["kernel"])
        self.assertEqual(solve.metrics["wall_clock"]["sum"], 6 * MS)
        self.assertEqual(profile.units["wall_clock"], "ns")
        self.assertEqual(profile.metadata, {"mesh": "wing"})
        self.assertEqual(profile.diagnostics, WARNING)
        self.assertRaises(TypeError, iter, profile)
        self.assertRaises(TypeError, lambda: "axpy" in solve)
        self.assertRaises(KeyError, lambda: profile["solve"])
        self.assertRegex(str(profile), r"solve +3")

    def test_a_pickled_profile_is_the_same(self):
        profile = self.example()
        copy = pickle.loads(pickle.dumps(profile))
        self.assertEqual(str(copy), str(profile))
        self.assertEqual(
            copy["main"]["solve"].metrics, profile["main"]["solve"].metrics
        )

    def test_a_snapshot_stays_as_it_was_and_keeps_any_label(self):
        code = """
            assert tmr.snapshot().children == ()
            label = "caf\\xe9 \\udcff"
            with tmr.region(label):
                during = tmr.snapshot()
            with tmr.region(label): pass
            print(during[label].flags, during[label].laps, tmr.snapshot()[label].laps)
        """
        self.assertEqual(self.script(code).stdout, "('open',) 1 2\n")

    def test_a_tree_that_is_deeper_than_the_recursion_limit(self):
        depth, limit = 900, sys.getrecursionlimit()
        node = '{"name": "a", "kind": "region", "laps": 1, "metrics": {}, "children": ['
        path = self.folder / self.write("in.json", "HERE")
        path.write_text(path.read_text().replace('"HERE"', node * depth + "]}" * depth))
        self.assertEqual(len(list(tmr.load(path).walk())), depth)
        self.assertEqual(sys.getrecursionlimit(), limit)

    def test_bad_files_are_refused(self):
        self.assertRaises(FileNotFoundError, tmr.load, self.folder / "missing.json")
        self.assertRaises(OSError, tmr.load, self.folder)
        self.assertRaises(TypeError, tmr.load, 0)
        self.assertRaisesRegex(TypeError, r"tmr\.load\('a", tmr.Profile, "a.json")
        for text in ("", "{}", '{"format": "tmr", "version": 1, "tree": ['):
            (self.folder / "bad.json").write_text(text)
            with self.assertRaisesRegex(ValueError, "bad.json"):
                tmr.load(self.folder / "bad.json")

    @unittest.skipUnless(importlib.util.find_spec("pandas"), "needs pandas")
    def test_to_pandas(self):
        table = self.example().to_pandas().set_index("label")
        self.assertEqual(list(table["laps"]), [1, 3, 1, 1])
        self.assertEqual(table["path"]["axpy"], ("main", "solve", "axpy"))
        self.assertEqual(table["wall_clock.self"]["main"], 4 * MS)
        self.assertTrue(table["wall_clock.sum"].isna()["axpy"])
        self.assertEqual(list(self.load().to_pandas()["label"]), [])

    def test_to_pandas_says_what_it_needs(self):
        refusal = self.assertRaisesRegex(ImportError, "pip install pandas")
        with mock.patch.dict(sys.modules, pandas=None), refusal:
            self.example().to_pandas()

    def test_a_notebook_gets_the_page_in_one_sandboxed_frame(self):
        ((tag, attributes),) = Tags(self.load(region(HOSTILE, 1))._repr_html_()).found
        self.assertEqual((tag, attributes["sandbox"]), ("iframe", "allow-scripts"))
        page = self.tmr("export", "--format", "html", "in.json").stdout
        before, after = attributes["srcdoc"].split('<base href="about:srcdoc">')
        self.assertEqual(before + after, page)

    def test_making_the_page_is_not_profiled(self):
        code = "print(tmr.snapshot()._repr_html_()[:7])"
        self.assertEqual(self.script(code, run=["--stacks"]).stdout, "<iframe\n")
        self.assertEqual(self.files(), ["out.json", "script.py"])


if __name__ == "__main__":
    unittest.main()
