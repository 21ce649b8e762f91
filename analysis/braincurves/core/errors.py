"""The one error that users are meant to see."""

import re
import shlex
from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the file, the cause and the remedy.

    Examples
    --------
    >>> import braincurves
    >>> try:
    ...     braincurves.learning_curves("fashon")
    ... except braincurves.InputError as error:
    ...     print(error)
    Unknown dataset 'fashon'. Did you mean 'fashion'?
    """


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a misspelt model, column, option or dataset, with the nearest name."""
    by_lower = {candidate.lower(): candidate for candidate in known}
    nearest = get_close_matches(name.lower(), by_lower, n=1)
    if nearest:
        return InputError(f"Unknown {kind} '{name}'. Did you mean '{by_lower[nearest[0]]}'?")
    return InputError(f"Unknown {kind} '{name}'. Choose from: {listing(by_lower.values(), 25)}.")


def printable(text: str) -> str:
    """Without the control characters by which a name could drive a terminal. Lines stay."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff]", " ", text)


def listing(names: Iterable[object], most: int = 8) -> str:
    """Names for a message, cut short where there are many."""
    words = [str(name) for name in names]
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest


def option(name: str, values: Iterable[str]) -> str:
    """An option to paste into a shell. Lists are split at commas, and ? matches one."""
    return f"--{name} {shlex.quote(','.join(value.replace(',', '?') for value in values))}"


def capitalised(label: str) -> str:
    """A name such as fcon1000 keeps its own spelling."""
    return label if label[-1:].isdecimal() else label[:1].upper() + label[1:]


def joined(parts: Iterable[str], word: str = "and") -> str:
    """As in a sentence: 'a, b and c'."""
    *others, last = parts
    return f"{', '.join(others)} {word} {last}" if others else last
