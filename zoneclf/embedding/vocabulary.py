"""Tokenizes without loading a whole multilingual vocabulary, which takes longer than encoding a small plan.

A Unigram or WordPiece tokenizer can only choose pieces that occur in the text. So one that is built from just those
pieces gives the same tokens. They are looked up in a sorted table that is mapped from disk.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from zoneclf.embedding.windows import Window, tokenize_with

MOST_LETTERS = 100_000  # Past this many letters in distinct words, loading the whole vocabulary is quicker.


def save(tokenizer: Tokenizer, folder: Path) -> None:
    """Write the whole tokenizer and, where it is of a kind that allows it, its rules and pieces apart."""
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    rules = json.loads(tokenizer.to_str())
    model = rules["model"]
    if model["type"] == "WordPiece":
        mark = model["continuing_subword_prefix"]
        pieces = [(piece, number, 0.0) for piece, number in model["vocab"].items()]
        always = [model["unk_token"]]
    elif model["type"] == "Unigram" and model["unk_id"] is not None and not model["byte_fallback"]:
        mark = "▁"
        pieces = [(piece, number, score) for number, (piece, score) in enumerate(model["vocab"])]
        # The score of an unknown letter is derived from the lowest score.
        always = [pieces[model["unk_id"]][0], min(pieces, key=lambda piece: piece[2])[0]]
    else:
        return
    texts, numbers, scores = zip(*pieces, strict=True)
    stems = np.array([text.removeprefix(mark).encode() for text in texts])
    order = np.argsort(stems)
    marked = [text.startswith(mark) for text in texts]
    details = np.rec.fromarrays([marked, numbers, scores], dtype=[("marked", bool), ("id", "i8"), ("score", "f8")])
    np.save(folder / "stems.npy", stems[order])
    np.save(folder / "pieces.npy", details[order])
    always += [token["content"] for token in rules["added_tokens"]]
    rules["model"]["vocab"] = {}
    settings = {"rules": rules, "mark": mark, "always": always, "longest": max(map(len, texts))}
    (folder / "vocabulary.json").write_text(json.dumps(settings))


class Vocabulary:
    """What `save` wrote."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        path = folder / "vocabulary.json"
        self._settings: Any = json.loads(path.read_bytes()) if path.exists() else None

    def tokenize(self, texts: Sequence[str]) -> list[Window]:
        """Give the tokens that the whole tokenizer would."""
        if not self._settings or sum(map(len, words := self._words(texts))) > MOST_LETTERS:
            return tokenize_with(self._whole, texts)
        pieces = self._pieces_in(words)
        tokenizer = self._tokenizer(pieces)
        ids = {piece: number for piece, (number, _) in pieces.items()}
        ids |= {token["content"]: token["id"] for token in self._settings["rules"]["added_tokens"]}
        whole_id = {number: ids[piece] for piece, number in tokenizer.get_vocab().items()}
        windows = tokenize_with(tokenizer, texts)
        return [replace(window, tokens=[whole_id[token] for token in window.tokens]) for window in windows]

    @cached_property
    def _whole(self) -> Tokenizer:
        return Tokenizer.from_file(str(self._folder / "tokenizer.json"))

    @cached_property
    def _smallest(self) -> Tokenizer:
        return self._tokenizer(self._pieces_in(set()))

    def _words(self, texts: Sequence[str]) -> set[str]:
        normalizer, splitter = self._smallest.normalizer, self._smallest.pre_tokenizer
        normal = map(normalizer.normalize_str, texts) if normalizer else texts
        return {word for text in normal for word, _ in (splitter.pre_tokenize_str(text) if splitter else [(text, 0)])}

    def _pieces_in(self, words: set[str]) -> dict[str, tuple[int, float]]:
        """Give the id and score of each piece that occurs in the words, with or without the mark of its place."""
        mark, longest = self._settings["mark"], self._settings["longest"]
        wanted = {"", *(piece.removeprefix(mark) for piece in self._settings["always"])}
        for word in {word.removeprefix(mark) for word in words}:
            wanted.update(
                word[start:end]
                for start in range(len(word))
                for end in range(start + 1, min(start + longest, len(word)) + 1)
            )
        stems, details = (np.load(self._folder / name, mmap_mode="r") for name in ("stems.npy", "pieces.npy"))
        keys = np.sort(np.array([stem.encode() for stem in wanted], stems.dtype))
        first, last = np.searchsorted(stems, keys), np.searchsorted(stems, keys, "right") - 1
        rows = np.union1d(first[first <= last], last[first <= last])  # A stem has one row, or two with the mark.
        return {
            mark * marked + stem.decode(): (number, score)
            for stem, (marked, number, score) in zip(stems[rows].tolist(), details[rows].tolist(), strict=True)
        }

    def _tokenizer(self, pieces: dict[str, tuple[int, float]]) -> Tokenizer:
        rules = self._settings["rules"]
        places = {piece: place for place, piece in enumerate(pieces)}
        model: dict[str, Any] = {"vocab": places}
        if rules["model"]["type"] == "Unigram":
            unknown = places[self._settings["always"][0]]
            model = {"vocab": [(piece, score) for piece, (_, score) in pieces.items()], "unk_id": unknown}
        return Tokenizer.from_str(json.dumps(rules | {"model": rules["model"] | model}))
