"""Guidance packed into blocks, each of which holds successive hours from one weather model.

The hours of a block became known either all at once, as in a download of one run, or each an hour after the one
before, as in an archive of forecasts with a fixed lead. The view `guidance` unpacks blocks in SQL.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from tempcast.core.arrays import Floats, Ints, Mask
from tempcast.core.clock import HOUR
from tempcast.core.guidance import FIELDS

Block = tuple[int, int, int, int, bytes]  # first and last valid hour, first known_at, its step, and the values

LONGEST_BLOCK = 192  # hours; so that a whole run fits in one

# Each value is a big-endian 16-bit count of hundredths above -200, and 0 means none.
_WORD, _ZERO = np.dtype(">u2"), 20_000
_VALUES = np.append(np.nan, (np.arange(1, 2**16) - _ZERO) / 100)


def storable(values: Floats) -> Floats:
    """The values as they will be read back: to two decimals, and NaN where no weather could be like that."""
    rounded = values.astype(float).round(2)
    return np.where((rounded > -200) & (rounded < 455), rounded, np.nan)


def pack(known_at: Ints, valid: Ints, values: Floats) -> Iterator[Block]:
    """One model's distinct rows, in any order."""
    words = np.nan_to_num(np.rint(storable(values) * 100) + _ZERO).astype(_WORD)
    order, starts = _stretches(known_at, valid)
    is_alone = np.zeros(len(valid), bool)
    is_alone[order] = starts & np.roll(starts, -1)
    for step, rows in ((0, np.flatnonzero(~is_alone)), (HOUR, np.flatnonzero(is_alone))):
        order, starts = _stretches(known_at[rows] - step * valid[rows], valid[rows])
        for stretch in np.split(rows[order], np.flatnonzero(starts)[1:]):
            for at in range(0, len(stretch), LONGEST_BLOCK):
                block = stretch[at : at + LONGEST_BLOCK]
                yield int(valid[block[0]]), int(valid[block[-1]]), int(known_at[block[0]]), step, words[block].tobytes()


def unpack(blocks: Sequence[Block]) -> tuple[Ints, Ints, Ints, Floats]:
    """For each row: its block's position, known_at, valid and the values."""
    first, last, known_at, step = np.array([block[:4] for block in blocks], np.int64).reshape(-1, 4).T
    lengths = last - first + 1
    block, begins = np.arange(len(blocks)).repeat(lengths), np.cumsum(lengths) - lengths
    valid = np.arange(len(block)) + (first - begins).repeat(lengths)
    words = np.frombuffer(b"".join(block[4] for block in blocks), _WORD).reshape(-1, len(FIELDS))
    known_at = (known_at - step * first).repeat(lengths) + step.repeat(lengths) * valid
    return block, known_at, valid, _VALUES.take(words)


def trimmed(block: Block, start: int, end: int) -> Block:
    """The part of a block that is valid from `start` to `end`, which it must touch."""
    first, last, known_at, step, words = block
    if start <= first and last <= end:
        return block
    start, end, size = max(first, start), min(last, end), len(FIELDS) * _WORD.itemsize
    return start, end, known_at + step * (start - first), step, words[size * (start - first) : size * (end + 1 - first)]


def _stretches(series: Ints, valid: Ints) -> tuple[Ints, Mask]:
    """The order that sorts rows by series and hour, and which sorted rows begin a stretch of successive hours."""
    order = np.lexsort((valid, series))
    starts = np.ones(len(order), bool)
    starts[1:] = (np.diff(series[order]) != 0) | (np.diff(valid[order]) != 1)
    return order, starts
