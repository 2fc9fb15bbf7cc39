"""Splits texts that are past an encoder's token limit into windows, so that every token is read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from math import ceil

from tokenizers import Tokenizer


@dataclass(frozen=True)
class Window:
    """A stretch of text, its tokens without the encoder's start and end marks, and where in the text each begins."""

    text: str
    tokens: list[int]
    starts: list[int]


Tokenize = Callable[[Sequence[str]], list[Window]]


def tokenize_with(tokenizer: Tokenizer, texts: Sequence[str]) -> list[Window]:
    """Take each text as one window, however long it is."""
    tokenizer.no_truncation()
    tokenizer.no_padding()
    encodings = ((text, tokenizer.encode(text, add_special_tokens=False)) for text in texts)
    return [Window(text, each.ids, [start for start, _ in each.offsets]) for text, each in encodings]


def split(texts: Sequence[str], tokenize: Tokenize, limit: int) -> list[list[Window]]:
    """Cut each text between words into windows of about equal length, each of at most `limit` tokens."""
    if not texts:
        return []
    wholes = tokenize(texts)
    parts = [_parts(window, limit) for window in wholes]
    # Moving a cut to the start of a word can leave a part too long, so the parts are checked in their turn.
    checked = iter(split([text for each in parts for text in each], tokenize, limit))
    return [
        [window for windows in islice(checked, len(each)) for window in windows] or [whole]
        for whole, each in zip(wholes, parts, strict=True)
    ]


def _parts(window: Window, limit: int) -> list[str]:
    """Give the parts of a window that is too long, and none for one that fits."""
    text, length = window.text, len(window.tokens)
    if length <= limit or len(text) == 1:
        return []
    count = ceil(length / limit)
    cuts = {_word_start(text, window.starts[length * part // count]) for part in range(1, count)}
    bounds = sorted({0, *(cuts - {0} or {len(text) // 2}), len(text)})
    return [text[start:end].strip() for start, end in pairwise(bounds)]


def _word_start(text: str, position: int, longest_word: int = 40) -> int:
    """Step back to the last space. Scripts that have none are cut where the token starts."""
    space = text.rfind(" ", max(0, position - longest_word), position + 1)
    return position if space < 0 else space
