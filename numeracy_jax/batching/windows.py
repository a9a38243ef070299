"""Cuts a text that is too long for the encoder into overlapping windows."""

import math
from typing import NamedTuple


class Window(NamedTuple):
    seen: range
    owned: range  # where this window has more context than its neighbours


def windows(length: int, size: int, overlap: int) -> list[Window]:
    """Windows of at most `size` tokens. Each token is owned by exactly one of them."""
    overlap = min(overlap, size // 2)
    count = max(1, math.ceil((length - overlap) / (size - overlap)))
    # Equal windows, so that none is a scrap without context.
    cuts = [(length - overlap) * index // count for index in range(count)]
    ends = [*(cut + overlap for cut in cuts[1:]), length]
    borders = [0, *(cut + overlap // 2 for cut in cuts[1:]), length]
    return [Window(range(cuts[i], ends[i]), range(*borders[i : i + 2])) for i in range(count)]
