"""Splits a text that is past an encoder's token limit into windows, so that every token is read."""

from dataclasses import dataclass
from itertools import pairwise
from math import ceil

from tokenizers import Encoding, Tokenizer


@dataclass(frozen=True)
class Window:
    """A stretch of text and its tokens, without the encoder's start and end marks."""

    text: str
    tokens: Encoding


def uncut(tokenizer: Tokenizer) -> Tokenizer:
    """Have a tokenizer give all of a text's tokens and no others."""
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def whole(text: str, tokenizer: Tokenizer) -> Window:
    """Take a text as one window, however long it is."""
    return Window(text, tokenizer.encode(text, add_special_tokens=False))


def split(text: str, tokenizer: Tokenizer, limit: int) -> list[Window]:
    """Cut a text between words into windows of about equal length, each of at most `limit` tokens."""
    window = whole(text, tokenizer)
    length = len(window.tokens)
    if length <= limit or len(text) == 1:
        return [window]
    count = ceil(length / limit)
    offsets = window.tokens.offsets
    cuts = {_word_start(text, offsets[length * part // count][0]) for part in range(1, count)}
    bounds = sorted({0, *(cuts - {0} or {len(text) // 2}), len(text)})
    # Moving a cut to the start of a word can leave a window too long, so each is checked in turn.
    return [each for start, end in pairwise(bounds) for each in split(text[start:end].strip(), tokenizer, limit)]


def _word_start(text: str, position: int, longest_word: int = 40) -> int:
    """Step back to the last space. Scripts that have none are cut where the token starts."""
    space = text.rfind(" ", max(0, position - longest_word), position + 1)
    return position if space < 0 else space
