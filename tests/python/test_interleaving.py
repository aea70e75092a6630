"""Coroutines and generators. A sleep bounds a time from below only, so no test is a race."""

import unittest

from scripts import ScriptTest, milliseconds

from support import at


class Coroutines(ScriptTest):
    def test_tasks_keep_their_own_times_and_children(self):
        code = """
            async def task(name, seconds):
                began = time.perf_counter()
                with tmr.region(name):
                    await asyncio.sleep(seconds)
                    with tmr.region("parse"), tmr.region("row"):
                        pass
                    tmr.count("replies", 1)
                tmr.metadata(name, (time.perf_counter() - began) * 1000)
            async def main():
                await asyncio.gather(task("a", 0.05), task("b", 0.15))
            with tmr.region("main"):
                asyncio.run(main())
        """
        paths = [f"main/{n}{p}" for n in "ab" for p in ("", "/parse", "/parse/row")]
        profile = self.assert_laps(code, dict.fromkeys(["main", *paths], 1))
        for name, least in [("a", 49), ("b", 149)]:
            time = milliseconds(profile, f"main/{name}")
            self.assertGreater(time, least)
            self.assertLess(time, float(profile["metadata"][name]) * 1.01)
            self.assertEqual(
                at(profile, f"main/{name}")["metrics"]["replies"]["sum"], 1
            )
        self.assertEqual(at(profile, "main")["metrics"]["replies"]["sum"], 2)

    def test_new_tasks_and_threads_go_below_their_creator(self):
        code = """
            @tmr.region("fetch")
            async def fetch():
                await asyncio.to_thread(tmr.region("read")(time.sleep), 0.01)
                return 1
            @tmr.region("request")
            async def request():
                return sum(await asyncio.gather(fetch(), fetch()))
            async def bystander():
                for _ in range(5):
                    await asyncio.sleep(0.001)
                    with tmr.region("tick"): pass
            async def main():
                return await asyncio.gather(request(), request(), bystander())
            assert asyncio.iscoroutine(started := main())
            assert asyncio.run(started) == [2, 2, None]
        """
        expected = {"request": 2, "request/fetch": 4, "request/fetch/read": 4}
        self.assert_laps(code, expected | {"tick": 5})

    def test_a_task_that_outlives_a_region_leaves_it(self):
        code = """
            async def late():
                with tmr.region("late"): pass
            async def main():
                with tmr.region("outer"):
                    with tmr.region("creator"):
                        await asyncio.sleep(0)
                        task = asyncio.create_task(late())
                    await task
            asyncio.run(main())
        """
        self.assert_laps(code, {"outer": 1, "outer/creator": 1, "outer/late": 1})

    def test_an_event_loop_inside_a_generator(self):
        code = """
            async def child():
                with tmr.region("child"): pass
            @tmr.region("main")
            async def main():
                await asyncio.gather(child())
            @tmr.region("items")
            def items():
                yield asyncio.run(main())
            list(items())
        """
        self.assert_laps(code, {"items": 1, "items/main": 1, "items/main/child": 1})

    def test_coroutines_that_are_resumed_by_hand(self):
        code = """
            async def task(name):
                with tmr.region(name):
                    await asyncio.sleep(0)
            for started in [task("a"), task("b")] * 2:
                with contextlib.suppress(StopIteration):
                    started.send(None)
        """
        self.assert_laps(code, {"a": 1, "b": 1})

    def test_cancellation_and_errors_end_the_lap(self):
        code = """
            @tmr.region("fail")
            def fail():
                raise KeyError
            @tmr.region("wait")
            async def wait():
                try:
                    await asyncio.sleep(100)
                except asyncio.CancelledError:
                    fail()
            async def main():
                task = asyncio.create_task(wait())
                await asyncio.sleep(0)
                task.cancel()
                with contextlib.suppress(KeyError):
                    await task
                    os.abort()
                with tmr.region("after"): pass
            asyncio.run(main())
        """
        profile = self.assert_laps(code, {"wait": 1, "wait/fail": 1, "after": 1})
        self.assertGreater(milliseconds(profile, "wait"), 0)

    def test_only_a_block_that_suspends_loses_its_components(self):
        code = """
            async def main():
                with tmr.region("waits", "wall_clock, cpu_clock"):
                    await asyncio.sleep(0)
                    with tmr.region("works", "wall_clock, cpu_clock"): pass
            asyncio.run(main())
        """
        profile = self.profile(code, warnings=["components_across_yield"])
        self.assertEqual(at(profile, "waits")["kind"], "span")
        self.assertEqual(at(profile, "waits/works")["kind"], "region")
        self.assertIn("cpu_clock", at(profile, "waits/works")["metrics"])

    def test_a_reset_starts_open_spans_again(self):
        code = """
            async def main():
                with tmr.region("outer"), tmr.region("inner"):
                    with tmr.region("warm-up"): pass
                    tmr.reset()
                    await asyncio.sleep(0.02)
                    with tmr.region("step"): pass
            asyncio.run(main())
        """
        expected = {"outer": 1, "outer/inner": 1, "outer/inner/step": 1}
        self.assertGreater(milliseconds(self.assert_laps(code, expected), "outer"), 19)

    def test_async_generators(self):
        code = """
            @tmr.region("echo")
            async def echo(heard=None):
                try:
                    while heard != "end":
                        with tmr.region("think"): pass
                        try:
                            heard = yield heard
                        except KeyError:
                            heard = "caught"
                finally:
                    await asyncio.sleep(0.01)
            async def main():
                global abandoned
                one, abandoned = echo(), echo()
                await anext(one), await anext(abandoned)
                with tmr.region("consumer"): pass
                assert await one.asend(5) == 5
                assert await one.athrow(KeyError()) == "caught"
                with contextlib.suppress(StopAsyncIteration):
                    await one.asend("end")
                    os.abort()
            asyncio.run(main())
        """
        self.assert_laps(code, {"echo": 2, "echo/think": 4, "consumer": 1})


class Generators(ScriptTest):
    def test_neither_holds_the_other_or_the_consumer(self):
        code = """
            def items(name):
                with tmr.region(name):
                    for _ in range(3):
                        with tmr.region("make"): pass
                        yield
            a, b = items("a"), items("b")
            for _ in zip(a, b):
                with tmr.region("use"):
                    time.sleep(0.01)
            with tmr.region("drain"):
                list(b)
        """
        expected = {"a": 1, "a/make": 3, "b": 1, "b/make": 3, "use": 3, "drain": 1}
        self.assertGreater(milliseconds(self.assert_laps(code, expected), "b"), 29)

    def test_a_decorated_one_keeps_its_protocol(self):
        code = """
            import inspect
            @tmr.region("double")
            def double():
                try:
                    yield 2 * (yield)
                except KeyError:
                    return "caught"
            assert inspect.isgeneratorfunction(double)
            one, closed, never_started = double(), double(), double()
            next(one), next(closed), closed.close()
            assert one.send(4) == 8
            try:
                one.throw(KeyError())
            except StopIteration as stop:
                tmr.metadata("result", stop.value)
        """
        profile = self.assert_laps(code, {"double": 2})
        self.assertEqual(profile["metadata"], {"result": "caught"})

    def test_one_that_moves_to_another_thread(self):
        code = """
            def items():
                with tmr.region("items"):
                    yield
                    with tmr.region("make"): pass
            next(started := items())
            thread = threading.Thread(target=list, args=[started])
            thread.start(), thread.join()
        """
        self.assert_laps(code, {"items": 1, "items/make": 1})

    def test_abandoned_ones_end_quietly(self):
        code = """
            import gc
            def items(name, holder):
                with tmr.region(name):
                    yield
            cycle = []
            cycle.append(items("collected", cycle))
            next(cycle[0])
            del cycle
            gc.collect()
            assert tmr.snapshot()["collected"].metrics
            next(left := items("left", None))
            for module in (os, sys):
                module.left = items("left", None)
                next(module.left)
        """
        self.assert_laps(code, {"collected": 1, "left": 3})


WRAPPERS = """
            @contextlib.contextmanager
            def by_generator(label):
                with tmr.region(label):
                    yield
            class by_class:
                def __init__(self, label): self.region = tmr.region(label)
                def __enter__(self): self.region.__enter__()
                def __exit__(self, *error): self.region.__exit__(*error)
            @contextlib.contextmanager
            def by_stack(label):
                with contextlib.ExitStack() as stack:
                    stack.enter_context(by_generator(label))
                    yield
            class by_helper(by_class):
                def start(self): self.region.__enter__()
                def __enter__(self): self.start()
            wrappers = [by_generator, by_class, by_stack, by_helper]
"""


class Wrappers(ScriptTest):
    def test_around_a_plain_block_they_give_ordinary_regions(self):
        code = """
            for wrapper in wrappers:
                with wrapper("outer"), tmr.region("inner"): pass
        """
        profile = self.assert_laps(WRAPPERS + code, {"outer": 4, "outer/inner": 4})
        self.assertEqual([node["kind"] for node in profile["tree"]], ["region"])

    def test_around_an_await_they_give_spans(self):
        code = """
            @contextlib.asynccontextmanager
            async def by_async(label):
                with tmr.region(label):
                    yield
            async def task(wrapper):
                with wrapper("outer"):
                    await asyncio.sleep(0)
                    with tmr.region("inner"): pass
            async def async_task():
                async with by_async("outer"):
                    await asyncio.sleep(0)
                    with tmr.region("inner"): pass
            async def main():
                await asyncio.gather(async_task(), *map(task, wrappers), async_task())
            asyncio.run(main())
        """
        self.assert_laps(WRAPPERS + code, {"outer": 6, "outer/inner": 6})

    def test_regions_that_another_function_ends(self):
        code = """
            stack, by_hand = contextlib.ExitStack(), tmr.region("by hand")
            def start(): by_hand.__enter__()
            async def begin():
                stack.enter_context(tmr.region("handed over"))
                start()
                with tmr.region("inner"): pass
                by_hand.__exit__(None, None, None)
            asyncio.run(begin())
            stack.close()
        """
        paths = ["handed over", "handed over/by hand", "handed over/by hand/inner"]
        profile = self.assert_laps(code, dict.fromkeys(paths, 1))
        self.assertGreater(milliseconds(profile, "handed over"), 0)

    def test_a_shared_region_does_not_end_the_span_of_another_thread(self):
        code = """
            shared, together = tmr.region("shared"), threading.Barrier(2)
            async def task():
                with contextlib.ExitStack() as stack:
                    stack.enter_context(shared)
                    together.wait(), together.wait()
                    with tmr.region("inner"): pass
            thread = threading.Thread(target=asyncio.run, args=[task()])
            with tmr.region("main"):
                with shared:
                    thread.start(), together.wait()
                with tmr.region("after"): pass
            together.wait(), thread.join()
        """
        paths = ["main", "main/shared", "main/after", "shared", "shared/inner"]
        self.assert_laps(code, dict.fromkeys(paths, 1))


class Decorators(ScriptTest):
    def test_other_things_to_await(self):
        code = """
            import types
            class Handler:
                async def __call__(self):
                    await asyncio.sleep(0.02)
                    await old()
            @tmr.region("old")
            @types.coroutine
            def old():
                yield
            asyncio.run(tmr.region("handler")(Handler())())
        """
        profile = self.assert_laps(code, {"handler": 1, "handler/old": 1})
        self.assertGreater(milliseconds(profile, "handler"), 19)

    def test_the_wrong_order_gets_a_warning(self):
        code = """
            import functools, warnings
            def through(finish):
                return lambda inner: functools.wraps(inner)(lambda: finish(inner()))
            def items(): yield
            async def task(): pass
            def use(manager):
                with manager: pass
            for decorator, inner, finish in [
                (contextlib.contextmanager, items, use),
                (through(lambda started: started), task, asyncio.run),
                (through(asyncio.run), task, id),
            ]:
                with warnings.catch_warnings(record=True) as seen:
                    finish(tmr.region("a")(decorator(inner))())
                print(sum("next to the def" in str(each.message) for each in seen))
        """
        self.assertEqual(self.script(code).stdout.split(), ["1", "1", "0"])

    def test_the_right_order_times_the_block_of_a_context_manager(self):
        code = """
            @contextlib.contextmanager
            @tmr.region("outer")
            def manager(): yield
            with manager(), tmr.region("inner"): pass
        """
        self.assert_laps(code, {"outer": 1, "outer/inner": 1})

    def test_each_adds_one_frame(self):
        code = """
            import traceback
            def callers():
                print(*(frame.name for frame in traceback.extract_stack()[-5:-1]))
            @tmr.region("items")
            def items(depth):
                yield from items(0) if depth else [callers()]
            @tmr.region("task")
            async def task(depth):
                await task(0) if depth else callers()
            list(items(1)), asyncio.run(task(1))
        """
        expected = "timed items timed items\ntimed task timed task\n"
        self.assertEqual(self.script(code).stdout, expected)


class Interrupts(ScriptTest):
    def test_at_every_line_of_the_bookkeeping(self):
        code = """
            @tmr.region("items")
            def items():
                with tmr.region("make"):
                    tmr.count("made", 1)
                yield
            @contextlib.contextmanager
            def wrapped():
                with tmr.region("wrapped"):
                    yield
            def interrupt(frame, event, argument):
                global lines_left
                if frame.f_globals["__name__"] == "tmr._nesting":
                    if (lines_left := lines_left - 1) == 0:
                        raise KeyboardInterrupt
                    return interrupt
            for line in range(1, 2000):
                lines_left = line
                sys.settrace(interrupt)
                try:
                    started = items()
                    for _ in started:
                        with tmr.region("use"), wrapped(): pass
                    assert lines_left > 0, "the interrupt was lost"
                    break
                except KeyboardInterrupt:
                    started.close()
                finally:
                    sys.settrace(None)
            assert 100 < line < 1999
            tmr.reset()
            list(items())
            with tmr.region("after"): pass
        """
        self.assert_laps(code, {"items": 1, "items/make": 1, "after": 1})


if __name__ == "__main__":
    unittest.main()
