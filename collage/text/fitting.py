"""Make a block of text fit a room, by wrapping it, by shrinking it and, as a last resort, by cutting it short."""

import bisect

from collage.text.setting import Block

STEP = 0.94  # by which type shrinks at each try
MANY_LINES = 12


def wrapped(block: Block, width: float, size: float) -> Block:
    """Return it wrapped to a width, at a type size in the same unit."""
    return block._replace(width=max(0.01, round(float(width / size), 2)))


def fits(block: Block, height: float, size: float) -> bool:
    return not block.overflows and block.extent[1] * size <= height


def shrunk_to_fit(block: Block, room: tuple[float, float], size: float) -> tuple[Block, float]:
    """Return it wrapped, and the largest type size up to `size` at which it fits.

    Words break only once the type has shrunk to a third.
    """
    width, height = room
    size = min(size, height / block.extent[1])
    smallest_unbroken = size / 3
    while True:
        tried = wrapped(block._replace(breaks_words=bool(size < smallest_unbroken)), width, size)
        if fits(tried, height, size) or size < 0.01:
            return tried, size
        has_many_lines = tried.extent[1] > MANY_LINES  # then its height goes with the square of its size
        size *= min(STEP, (height / (tried.extent[1] * size)) ** 0.5) if has_many_lines else STEP


def shortened(block: Block, height: float, size: float) -> Block | None:
    """Return as much of a wrapped paragraph as fits, with an ellipsis if that is not all. None if nothing does."""
    if fits(block, height, size):
        return block
    [paragraph] = block.paragraphs

    def first(count: int) -> Block:
        return block._replace(paragraphs=(paragraph._replace(text=paragraph.text[:count].rstrip() + "…"),))

    count = bisect.bisect(range(1, len(paragraph.text)), False, key=lambda count: not fits(first(count), height, size))
    at_a_word = paragraph.text.rfind(" ", count // 2, count + 1)
    return first(at_a_word if at_a_word > 0 else count) if count else None
