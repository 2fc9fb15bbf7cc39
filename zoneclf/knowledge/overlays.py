"""Which wordings name an overlay.

A flood or heritage district is a base zone in one town and an overlay in the next, so most wordings only suggest one.
"""

import re
from collections.abc import Sequence

from zoneclf.knowledge import glance

_TERM = re.compile(
    r"overlay|[uü]e?berlager|superpos|surimpression|superpuest|sobrepos|sovrappo|dubbelbestemming|hensynssone",
    re.IGNORECASE,
)
SUGGESTED_FROM, STATED_FROM, NAMED_FROM = 0.2, 0.4, 0.5


def overlay_wordings(wordings: Sequence[str]) -> tuple[list[str], list[str]]:
    """Give the wordings that state an overlay, by a planners' term for one, and the others that suggest one."""
    stated: list[str] = []
    suggested: list[str] = []
    for wording, probability in zip(wordings, glance(wordings).overlay if wordings else (), strict=True):
        if probability >= STATED_FROM and _TERM.search(wording):
            stated.append(wording)
        elif probability >= SUGGESTED_FROM or _TERM.search(wording):
            suggested.append(wording)
    return stated, suggested


def names_overlays(plan_name: str) -> bool:
    """Tell whether a plan's name, such as `flood_hazard_areas`, says that it holds overlays."""
    words = re.sub(r"[\W\d_]+|(?<=[a-z])(?=[A-Z])", " ", plan_name).strip()
    return bool(_TERM.search(words) or (words and glance([words]).overlay[0] >= NAMED_FROM))
