"""Has each worker of multiprocessing leave a profile of its own.

libtmr writes at exit(), but workers end by os._exit(), or by SIGTERM from their pool.
"""

import functools
import os
import sys
from typing import Any

from . import _native, _nesting, _run

_IS_IN_TMR_RUN = "_TMR_RUN" in os.environ
_NOT_FILES = {"", "none", "stdout", "stderr"}
_importing_pid = os.getpid()
_is_wrapped = False


def watch() -> None:
    os.register_at_fork(after_in_child=_wrap_bootstrap)
    process = sys.modules.get("multiprocessing.process")
    if process is None:
        return
    if process.parent_process() is not None:  # the worker's task has imported tmr
        from multiprocessing import util

        _begin(process.current_process())
        util.Finalize(None, _native.finalize, exitpriority=-sys.maxsize)
    elif getattr(process.current_process(), "_inheriting", False):
        _wrap_bootstrap()


def _wrap_bootstrap() -> None:
    """multiprocessing has no public hook around a worker's life."""
    global _is_wrapped
    process = sys.modules.get("multiprocessing.process")
    if process is None or _is_wrapped:
        return
    _is_wrapped = True
    bootstrap = process.BaseProcess._bootstrap

    @functools.wraps(bootstrap)
    def run_worker(worker: Any, *arguments: Any, **keywords: Any) -> Any:
        _begin(worker)
        try:
            return bootstrap(worker, *arguments, **keywords)
        finally:
            _end()

    process.BaseProcess._bootstrap = run_worker


def _begin(worker: Any) -> None:
    _nesting.forget_all()
    _native.started_since_last_asked()
    if _IS_IN_TMR_RUN:  # which sees to names and signals
        return
    if os.getpid() == _importing_pid:  # after a fork, libtmr adds the pid
        _add_pid("TMR_OUTPUT")
        _add_pid("TMR_REPORT")
    # The setting costs a thread, so only workers that are usually terminated get it.
    if worker.daemon and not _run.setting_as_given("TMR_SIGNALS"):
        _native.set("TMR_SIGNALS", "on")


def _add_pid(setting: str) -> None:
    path = _run.setting_as_given(setting)
    if path not in _NOT_FILES and "%p" not in path.replace("%%", ""):
        stem, extension = os.path.splitext(path)
        _native.set(setting, f"{stem}-%p{extension}")


def _end() -> None:
    # Regions that were open at the fork are no mistake of the worker's. To stop them counts
    # as measuring, though, and an idle worker is to write nothing.
    if _native.started_since_last_asked():
        _native.stop_open_regions(_IS_IN_TMR_RUN)
    _native.finalize()
