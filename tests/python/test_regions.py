"""Ordinary regions, numbers, and the calls that act on the whole run."""

import functools
import gc
import importlib.util
import inspect
import pickle
import sys
import unittest
import weakref
from pathlib import Path
from unittest import mock

import tmr
from scripts import ScriptTest, laps, milliseconds

from support import at


@tmr.region("scale")
def scale(value: int, by: int = 2) -> int:
    """Multiplies."""
    return value * by


class Regions(ScriptTest):
    def test_blocks_and_functions_nest(self):
        code = """
            @tmr.region("fall")
            def fall(depth):
                return depth and fall(depth - 1)
            with tmr.region(label="outer"):
                for _ in range(20):
                    with tmr.region("inner"):
                        time.sleep(0.001)
                fall(1)
        """
        expected = {"outer": 1, "outer/inner": 20, "outer/fall": 1}
        profile = self.assert_laps(code, expected | {"outer/fall/fall": 1})
        self.assertGreater(milliseconds(profile, "outer/inner"), 19)

    def test_an_exception_ends_the_regions_that_it_leaves(self):
        code = """
            @tmr.region("fails")
            def fail():
                raise KeyError("mine")
            with contextlib.suppress(KeyError), tmr.region("outer"):
                fail()
                os.abort()
            with tmr.region("last"):
                sys.exit(3)
        """
        self.assert_laps(code, {"outer": 1, "outer/fails": 1, "last": 1}, status=3)

    def test_threads_share_a_region_but_not_a_stack(self):
        code = """
            shared, together = tmr.region("work"), threading.Barrier(4)
            def work():
                for _ in range(50):
                    with shared, tmr.region("wait"):
                        together.wait()
            threads = [threading.Thread(target=work) for _ in range(4)]
            with tmr.region("main"):
                [thread.start() for thread in threads]
                [thread.join() for thread in threads]
        """
        profile = self.assert_laps(code, {"main": 1, "work": 200, "work/wait": 200})
        self.assertEqual(at(profile, "work")["metrics"]["wall_clock"]["threads"], 4)

    def test_components_replace_the_default(self):
        profile = self.profile('with tmr.region("a", components="cpu_clock"): pass')
        self.assertEqual(list(at(profile, "a")["metrics"]), ["cpu_clock"])

    def test_a_copy_has_the_same_label_and_components(self):
        code = """
            import copy, pickle
            with pickle.loads(pickle.dumps(tmr.region("a", "cpu_clock"))):
                with copy.deepcopy(tmr.region("b")): pass
        """
        profile = self.assert_laps(code, {"a": 1, "a/b": 1})
        self.assertEqual(list(at(profile, "a")["metrics"]), ["cpu_clock"])

    def test_numbers_and_metadata(self):
        code = """
            with tmr.region("outer"), tmr.region("inner"):
                for value in (1, 2.0):
                    tmr.count("rows", value)
                    tmr.gauge("loss", value)
                tmr.gauge("loss", float("nan"))
            tmr.metadata("batch", 32)
        """
        profile = self.profile(code, warnings=["not_finite"])
        self.assertEqual(at(profile, "outer")["metrics"]["rows"]["sum"], 3)
        self.assertEqual(at(profile, "outer/inner")["metrics"]["loss"]["mean"], 1.5)
        self.assertEqual(profile["metadata"], {"batch": "32"})

    def test_set_reset_and_write(self):
        code = """
            import pathlib
            tmr.set("TMR_FOLD", True)
            tmr.set("TMR_MAX_DEPTH", 9)
            with tmr.region("warm-up"): pass
            tmr.reset()
            with tmr.region("step 1"): pass
            tmr.write(pathlib.Path("early.json"))
            with tmr.region("step 2"): pass
        """
        profile = self.assert_laps(code, {"step *": 2})
        self.assertEqual(profile["settings"]["TMR_MAX_DEPTH"], "9")
        self.assertEqual(laps(self.read("early.json")), {"step *": 1})

    def test_an_import_alone_leaves_nothing(self):
        self.assertEqual(self.script("", TMR_REPORT="stderr").stderr, "")
        self.assertEqual(self.files(), ["script.py"])

    def test_code_runs_while_tmr_is_off(self):
        code = """
            @tmr.region("items")
            def items():
                with tmr.region("inner"):
                    tmr.count("items", 1)
                yield 7
            print(*items())
        """
        result = self.script(code, TMR_ENABLED="off")
        self.assertEqual((result.stdout, result.stderr), ("7\n", ""))
        self.assertEqual(self.files(), ["script.py"])

    @unittest.skipUnless(importlib.util.find_spec("mypy"), "needs mypy")
    def test_the_types_promise_only_what_is_there(self):
        lines = [
            "import functools, tmr",
            "tmr.set('TMR_FOLD', True)",
            "region: tmr.Region = tmr.region('a')",
            "size: int = region(len)('a')",
            "region(functools.cache(len)).cache_clear()  # type: ignore[attr-defined]",
        ]
        options = "--strict", "--ignore-missing-imports", "-c", "\n".join(lines)
        sources = str(Path(tmr.__file__).resolve().parents[1])
        result = self.execute(sys.executable, "-m", "mypy", *options, MYPYPATH=sources)
        self.assertIn("Success", result.stdout)


class InThisProcess(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        tmr.set("TMR_OUTPUT", "none")
        tmr.set("TMR_REPORT", "none")

    def test_a_decorated_function_looks_like_the_original(self):
        self.assertEqual(scale(2, by=5), 10)
        self.assertEqual((scale.__name__, scale.__doc__), ("scale", "Multiplies."))
        self.assertEqual(list(inspect.signature(scale).parameters), ["value", "by"])
        self.assertIs(pickle.loads(pickle.dumps(scale)), scale)

    def test_a_decorated_function_is_a_real_one(self):
        class Base:
            @tmr.region("hook")
            def __init_subclass__(cls):
                cls.is_hooked = True

            @tmr.region("method")
            def method(self, value):
                pass

        class Thing(Base):
            pass

        self.assertTrue(Thing.is_hooked)
        self.assertTrue(inspect.isfunction(scale))
        self.assertEqual(inspect.getfullargspec(scale).annotations["return"], int)
        with mock.patch.object(Base, "method", autospec=True) as method:
            (thing := Thing()).method(1)
        method.assert_called_once_with(thing, 1)

    def test_the_exported_names(self):
        self.assertIsInstance(tmr.region("a"), tmr.Region)
        self.assertIn("Region", tmr.__all__)
        self.assertNotIn("set", tmr.__all__)

    def test_methods_of_every_kind(self):
        timed = tmr.region("method")

        class Thing:
            plain = timed(lambda self: self)
            of_class = timed(classmethod(lambda cls: cls))
            static = timed(staticmethod(lambda: 1))
            attribute = property(timed(lambda self: 2))

        thing = Thing()
        results = thing.plain(), thing.of_class(), thing.static(), thing.attribute
        self.assertEqual(results, (thing, Thing, 1, 2))
        self.assertIs(Thing.plain(thing), thing)
        self.assertEqual(timed(functools.partial(pow, 2))(3), 8)

    def test_nothing_is_kept_alive(self):
        label = f"label of {self.id()}"
        before = sys.getrefcount(label)
        function = tmr.region(label)(lambda: None)
        function.itself = function
        with tmr.region(label):
            function()
        reference = weakref.ref(function)
        del function
        gc.collect()
        self.assertIsNone(reference())
        self.assertEqual(sys.getrefcount(label), before)

    def test_bad_input_is_refused(self):
        for error, words, function, *arguments in [
            (TypeError, "label must be a str, not int", tmr.region, 1),
            (TypeError, "needs a label", tmr.region, len),
            (TypeError, "must be a str, not list", tmr.region, "a", ["memory"]),
            (TypeError, "the arguments are", tmr.region),
            (TypeError, "the arguments are", tmr.region, "a", None, None),
            (TypeError, "the arguments are", lambda: tmr.region("a", label="b")),
            (TypeError, "the arguments are", lambda: tmr.region("a", other="b")),
            (TypeError, "decorates a function", tmr.region("a"), int),
            (ValueError, "null character", tmr.region, "a\0b"),
            (TypeError, "real number", tmr.count, "rows", "1"),
            (ValueError, "another kind", tmr.count, "wall_clock", 1),
            (ValueError, "empty", tmr.gauge, "", 1),
            (ValueError, "TMR_NONSENSE", tmr.set, "TMR_NONSENSE", "on"),
            (ValueError, "'deep'", tmr.set, "TMR_MAX_DEPTH", "deep"),
            (TypeError, "not NoneType", tmr.set, "TMR_OUTPUT", None),
            (TypeError, "key of metadata", tmr.metadata, 1, "a"),
            (
                OSError,
                "cannot write.*Not a directory",
                tmr.write,
                f"{__file__}/below-a-file.json",
            ),
        ]:
            refusal = self.assertRaisesRegex(error, words)
            with self.subTest(words), tmr.region("refusals"), refusal:
                function(*arguments)


if __name__ == "__main__":
    unittest.main()
