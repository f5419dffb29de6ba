"""Protobuf's text format, read without a schema.

Protobuf's own Python parser needs the vendor's schema, and makes an object of each of a tensor's millions of
values. Here they stay text, in runs, until NumPy takes them.
"""

import re
from ast import literal_eval
from collections.abc import Callable, Mapping
from typing import TypeVar

from mlupool.errors import FileError

T = TypeVar("T")

MAX_DEPTH = 16
MAX_WORDS = 1 << 18
"""A run of values counts as one."""

_GAP = re.compile(r"(?:[\s,;]++|#.*+)*+")
_NAME = re.compile(r"(\w{1,200}+|\[[\w./]{1,200}\])\s*+:?")
_WORD = r"""(?:[-+.\w]++|"(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+')"""
_SCALAR = re.compile(_WORD)
_ELEMENT = r"""["']?[-+.\w]{1,400}+["']?"""
_RUN = re.compile(rf"(value_\w++)\s*+:\s*+{_ELEMENT}(?:[\s,;]++\1\s*+:\s*+{_ELEMENT}){{0,65535}}+")
_LISTED_RUN = re.compile(rf"{_ELEMENT}(?:[\s,]++{_ELEMENT}){{0,65535}}+")
_SEPARATORS = str.maketrans(dict.fromkeys(":,;\"'", " "))
_CLOSERS = {"{": "}", "<": ">"}
_BOOLEANS = {word: word[0] in "tT1" for word in ("true", "True", "t", "1", "false", "False", "f", "0")}


class Block:
    """A message. Its getters raise FileError for a value of the wrong kind."""

    __slots__ = ("fields", "name")

    def __init__(self, name: str) -> None:
        self.name = name
        self.fields: dict[str, list[Block | str]] = {}
        """A string of a `value_` field holds a run of values, with spaces between."""

    def blocks(self, name: str) -> list["Block"]:
        found = self.fields.get(name, [])
        blocks = [one for one in found if isinstance(one, Block)]
        if len(blocks) < len(found):
            raise FileError(f"{name} of {self.name} is a value, but must be a block in braces")
        return blocks

    def block(self, name: str) -> "Block":
        """The one nested block of that name, or an empty block."""
        return self._single(name, self.blocks(name), Block(name))

    def values(self, name: str, convert: Callable[[str], T]) -> list[T]:
        """`convert` raises ValueError, saying what was expected."""
        values = []
        for word in self.fields.get(name, []):
            if isinstance(word, Block):
                raise FileError(f"{name} of {self.name} is a block, but must be a value")
            try:
                values.append(convert(word))
            except ValueError as error:
                raise FileError(f"{name} of {self.name} is {word!r:.80}, but {error}") from None
        return values

    def value(self, name: str, convert: Callable[[str], T], default: T) -> T:
        return self._single(name, self.values(name, convert), default)

    def _single(self, name: str, found: list[T], default: T) -> T:
        if len(found) > 1:
            raise FileError(f"{self.name} has {name} {len(found)} times, but may have it once")
        return found[0] if found else default


def integer(word: str) -> int:
    try:
        return int(word, 0)
    except ValueError:
        if re.fullmatch(r"-?0[0-7]{1,30}", word):
            return int(word, 8)
        raise ValueError("must be an integer") from None


def number(word: str) -> float:
    for spelling in (word, word[:-1] if word[-1] in "fF" else ""):
        try:
            return float(spelling)
        except ValueError:
            continue
    raise ValueError("must be a number")


def boolean(word: str) -> bool:
    return one_of(_BOOLEANS)(word)


def string(word: str) -> str:
    """Escapes stand for bytes, so a name outside ASCII can be spelled either way."""
    if word[0] not in "\"'":
        raise ValueError("must be in quotes")
    try:
        data: bytes = literal_eval("b" + word.encode().decode("ascii", "backslashreplace"))
    except SyntaxError:
        raise ValueError("has a broken escape") from None
    return data.decode(errors="replace")


def one_of(choices: Mapping[str, T]) -> Callable[[str], T]:
    def convert(word: str) -> T:
        if word not in choices:
            raise ValueError(f"must be one of {', '.join(name for name in choices if not name.isdigit())}")
        return choices[word]

    return convert


def parse(text: str) -> Block:
    return _Parser(text).block("the case", "", 0)


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0
        self._words = 0

    def block(self, name: str, closer: str, depth: int) -> Block:
        if depth > MAX_DEPTH:
            raise self._error(f"blocks are nested more than {MAX_DEPTH} deep")
        block = Block(name)
        while self._next() != closer:
            if run := self._take(_RUN):
                words = run[0].replace(run[1], "").translate(_SEPARATORS)
                block.fields.setdefault(run[1], []).append(words)
            elif found := self._take(_NAME):
                block.fields.setdefault(found[1], []).extend(self._values(found[1], depth))
            else:
                raise self._unexpected(f"a field's name or {closer!r}" if closer else "a field's name")
        self._at += 1
        return block

    def _values(self, name: str, depth: int) -> list[Block | str]:
        if self._next() != "[":
            return [self._value(name, depth)]
        self._at += 1
        values: list[Block | str] = []
        while self._next() != "]":
            run = self._take(_LISTED_RUN) if name.startswith("value_") else None
            values.append(run[0].translate(_SEPARATORS) if run else self._value(name, depth))
        self._at += 1
        return values

    def _value(self, name: str, depth: int) -> Block | str:
        if closer := _CLOSERS.get(self._next()):
            self._step(self._at + 1)
            return self.block(name, closer, depth + 1)
        if word := self._take(_SCALAR):
            return word[0]
        raise self._unexpected(f"a value for {name}")

    def _next(self) -> str:
        """Passes over spaces and comments, and gives the next character, if there is one."""
        if gap := _GAP.match(self._text, self._at):
            self._at = gap.end()
        return self._text[self._at : self._at + 1]

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._text, self._at):
            self._step(found.end())
        return found

    def _step(self, to: int) -> None:
        self._words += 1
        if self._words > MAX_WORDS:
            raise self._error(f"there are more than {MAX_WORDS} names and values, apart from tensors' data")
        self._at = to

    def _unexpected(self, wanted: str) -> FileError:
        found = self._text[self._at : self._at + 30].partition("\n")[0]
        return self._error(f"expected {wanted}, but found {repr(found) if found else 'the end of the file'}")

    def _error(self, reason: str) -> FileError:
        line = self._text.count("\n", 0, self._at) + 1
        return FileError(f"line {line}: {reason}")
