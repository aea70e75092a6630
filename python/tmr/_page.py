"""The web page of a profile, for notebooks. The tmr command makes it."""

import html
import os
import subprocess

from . import _native

_COMMAND = os.path.join(os.path.dirname(_native.__file__), "bin", "tmr")

# Without it, the page's links to its own parts would lead to the notebook.
_BASE = '<base href="about:srcdoc">'


def in_frame(profile_json: bytes) -> str:
    """The frame keeps the page's styles and scripts apart from the notebook's."""
    page = html.escape(_export(profile_json).replace("<head>", "<head>" + _BASE, 1))
    return (
        f'<iframe title="tmr profile" sandbox="allow-scripts" srcdoc="{page}" '
        'style="width: 100%; height: 720px; border: 0"></iframe>'
    )


def _export(profile_json: bytes) -> str:
    # Under `tmr run`, the command would be profiled too.
    environment = {
        name: value
        for name, value in os.environ.items()
        if name != "LD_PRELOAD" and not name.startswith(("TMR_", "_TMR_"))
    }
    result = subprocess.run(
        [_COMMAND, "export", "--format", "html", "-"],
        input=profile_json,
        env=environment,
        capture_output=True,
        check=False,
    )
    if result.returncode != 0:
        reason = result.stderr.decode(errors="replace").strip()
        raise RuntimeError(f"tmr export failed: {reason}")
    return result.stdout.decode()
