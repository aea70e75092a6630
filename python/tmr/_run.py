"""The calls that act on the run as a whole."""

import os

from . import _native, _nesting

_settings: dict[str, str] = {}


def setting_as_given(name: str) -> str:
    """Empty if the user has left it alone."""
    return _settings.get(name, os.environ.get(name, "")).strip()


def set(setting: str, value: str | float | os.PathLike[str]) -> None:
    """Changes a setting, such as TMR_OUTPUT. This overrides the environment."""
    if isinstance(value, (int, float)):
        text = str(value)
    elif isinstance(value, os.PathLike):
        text = os.fspath(value)
    else:
        text = value
    if not _native.set(setting, text):
        raise ValueError(
            f"cannot set {setting!r} to {text!r}; `tmr list settings` shows the choices"
        )
    _settings[setting] = text


def metadata(key: str, value: object) -> None:
    """Keeps str(value) in the profile's metadata, in place of any earlier value."""
    if not _native.metadata(key, str(value)):
        raise ValueError(f"{key!r} cannot be a key of metadata")


def reset() -> None:
    """Forgets what all threads have measured, to leave out a warm-up."""
    _native.reset()
    _nesting.begin_spans_again()


def write(path: str | os.PathLike[str]) -> None:
    """Writes the profile so far as JSON. Open regions are timed up to now."""
    if not _native.write(os.fsencode(path)):  # which does not say why
        _native.save(_native.snapshot(), os.fsencode(path))
