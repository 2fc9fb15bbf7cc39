"""Synthetic provisions and symbols."""

import random
import tomllib
from pathlib import Path

_WORDING = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))

CLASSES: tuple[str, ...] = tuple(_WORDING["classes"])


def provisions(name: str, count: int, words: int, seed: int) -> list[str]:
    """Write `count` texts for a class, each of about `words` words."""
    chance = random.Random(f"{seed} {name}")
    return [_provision(name, words, chance) for _ in range(count)]


def symbol(name: str, style: int, number: int) -> str:
    """Code a class in one of several towns' styles."""
    codes = _WORDING["classes"][name]["symbols"]
    code = codes[style % len(codes)]
    return f"{number}{code}" if style % 2 else f"{code}-{number}"


def _provision(name: str, words: int, chance: random.Random) -> str:
    def sentence(kind: str, about: str) -> list[str]:
        use = chance.choice(_WORDING["classes"][about]["uses"])
        return str(chance.choice(_WORDING[kind])).format(use=use, n=chance.randrange(4, 40)).split()

    text = sentence("openings", name)
    if chance.random() < 0.5:
        text += sentence("secondary", chance.choice([other for other in CLASSES if other != name]))
    while len(text) < words - 4:
        text += sentence("rules", name)
    return " ".join(text)
