"""Translates text in code that runs with or without Django. Without Django, it stays English."""

from collections.abc import Callable

_translators: list[Callable[[str], str]] = [str]


def gettext(text: str) -> str:
    """Import it as `_`, and `make messages` finds the text."""
    return _translators[-1](text)


def translate_with(translator: Callable[[str], str]) -> None:
    _translators.append(translator)
