from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, TypedDict

import numpy as np
import pytest

from zoneclf import InputError
from zoneclf.options import between, checked


class Options(TypedDict, total=False):
    word_limit: Annotated[int, "Help.", between(1, 1000)]
    gap: Annotated[float, "Help.", between(0, 50)]
    encoder: Annotated[str, "Help."]
    files: Annotated[Sequence[str | Path], "Help."]
    mode: Annotated[Literal["a", "b"], "Help."]


def test_values_become_their_declared_types():
    given = {"word_limit": np.int64(5), "gap": 2, "encoder": Path("e"), "files": Path("f"), "mode": None}
    assert checked(given, Options) == {"word_limit": 5, "gap": 2.0, "encoder": "e", "files": [Path("f")]}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"word_limit": 1001}, "--word-limit is 1001. It must be a whole number from 1 to 1,000."),
        ({"word_limit": 1.5}, "--word-limit is 1.5. It must be a whole number from 1 to 1,000."),
        ({"gap": float("nan")}, "--gap is nan. It must be a number from 0 to 50."),
        ({"files": [{}]}, "--files is [{}]. It must be text or a path, or a list of such."),
        ({"mode": "postgresql://me:s3cret@db"}, "--mode is 'postgresql://me:***@db'. It must be one of a, b."),
        ({"gaps": 1}, "There is no option 'gaps'. Did you mean gap?"),
    ],
)
def test_a_wrong_value_is_named_with_what_would_be_right(given, message):
    with pytest.raises(InputError) as refusal:
        checked(given, Options)
    assert str(refusal.value) == message
