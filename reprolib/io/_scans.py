"""Two quick passes over the bytes of delimited text, for what pandas' parser lets through."""

import numpy as np
from numpy.typing import NDArray

_BLOCK = 2**18  # bytes looked at together


def scan_lines(
    data: bytes, start: int, sep: str, width: int
) -> tuple[NDArray[np.intp], NDArray[np.bool_]] | None:
    """Where each line from `start` on begins, and whether it is a row of `width` fields.

    Gives None if rows and lines may differ, as when a quotation runs over the end of a line.
    """
    offsets, regular = [], []
    while start < len(data):
        end = data.find(b"\n", start + _BLOCK) + 1 or len(data)
        block = np.frombuffer(data[start:end], np.uint8)
        starts = np.append(0, np.flatnonzero(block[:-1] == ord("\n")) + 1)
        has_returns = data.find(b"\r", start, end) >= 0
        if has_returns and ((block[:-1] == ord("\r")) & (block[1:] != ord("\n"))).any():
            return None
        if sep == " ":  # count the first character of each field
            is_mark = (block > ord(" ")) & np.append(True, block[:-1] <= ord(" "))
        else:
            is_mark = block == ord(sep)
        if data.find(b'"', start, end) >= 0:
            quoted = np.logical_xor.accumulate(is_quote := block == ord('"'))
            if quoted[starts - 1].any():  # at the end of a line
                return None
            is_mark &= quoted == is_quote
        marks = np.add.reduceat(is_mark.view(np.uint8), starts, dtype=np.uint8)
        fits = marks == (width - (sep != " ")) % 256
        if np.diff(starts, append=len(block)).min() <= 3 * width + 1:  # as short as "","",""
            fits &= np.logical_or.reduceat((block > ord('"')) & (block != ord(sep)), starts)
        offsets.append(start + starts)
        regular.append(fits)
        start = end
    return (np.concatenate(offsets), np.concatenate(regular)) if offsets else None


def count_leading_zeros(data: bytes, start: int, sep: str) -> int:
    """How often 0 and another digit follow a separator, white space or a quotation mark."""
    count = 0
    for first in range(max(start - 1, 0), len(data), _BLOCK):
        block = np.frombuffer(data[first : first + _BLOCK + 2], np.uint8)
        opens = (block[:-2] == ord(sep)) | (block[:-2] <= ord('"'))
        is_padding = opens & (block[1:-1] == ord("0")) & (block[2:] - ord("0") < 10)
        count += int(np.count_nonzero(is_padding))
    return count
