"""Two quick passes over the bytes of delimited text, for what pandas' parser lets through."""

import numpy as np

_BLOCK = 2**18  # bytes looked at together


def count_regular_lines(data: bytes, start: int, sep: str, width: int) -> int | None:
    """The number of lines from `start` on, or None unless each is one row of `width` fields."""
    count = 0
    while start < len(data):
        end = data.find(b"\n", start + _BLOCK) + 1 or len(data)
        block = np.frombuffer(data[start:end], np.uint8)
        starts = np.append(0, np.flatnonzero(block[:-1] == ord("\n")) + 1)
        is_separator = block == ord(sep)
        if data.find(b'"', start, end) >= 0:
            quoted = np.logical_xor.accumulate(block == ord('"'))
            if quoted[starts - 1].any():  # at the end of a line
                return None
            is_separator &= ~quoted
        separators = np.add.reduceat(is_separator.view(np.uint8), starts, dtype=np.uint8)
        if (separators != (width - 1) % 256).any():
            return None
        if np.diff(starts, append=len(block)).min() <= 3 * width + 1:  # as short as "","",""
            is_content = (block > ord('"')) & ~is_separator
            if not np.logical_or.reduceat(is_content, starts).all():
                return None
        start, count = end, count + len(starts)
    return count


def count_leading_zeros(data: bytes, start: int, sep: str) -> int:
    """How often 0 and another digit follow a separator, white space or a quotation mark."""
    count = 0
    for first in range(max(start - 1, 0), len(data), _BLOCK):
        block = np.frombuffer(data[first : first + _BLOCK + 2], np.uint8)
        opens = (block[:-2] == ord(sep)) | (block[:-2] <= ord('"'))
        is_padding = opens & (block[1:-1] == ord("0")) & (block[2:] - ord("0") < 10)
        count += int(np.count_nonzero(is_padding))
    return count
