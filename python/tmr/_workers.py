"""Has each worker of multiprocessing leave a profile of its own.

libtmr writes at exit(), but workers end by os._exit(), or by SIGTERM from their pool.
"""

import functools
import os
import sys
from typing import Any

from . import _native, _nesting, _run

_IS_IN_TMR_RUN = "_TMR_RUN" in os.environ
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
            _native.finalize()

    process.BaseProcess._bootstrap = run_worker


def _begin(worker: Any) -> None:
    _nesting.abandon_all()
    # src/process/worker.c then adds the pid to the files' names, and does the rest.
    _native.set("_TMR_WORKER", "daemon" if worker.daemon else "other")
    # The setting costs a thread, so only workers that are usually terminated get it.
    # `tmr run` sees to signals itself.
    if worker.daemon and not (_IS_IN_TMR_RUN or _run.setting_as_given("TMR_SIGNALS")):
        _native.set("TMR_SIGNALS", "on")
