"""A Sphinx extension that lets the site's search find numbers and Chinese words.

Chinese has no spaces, so a run of characters is indexed as each character and each neighbouring
pair. A query is cut into pairs too, and a page must have them all.
"""

import re
from itertools import pairwise

from sphinx.application import Sphinx
from sphinx.search.en import SearchEnglish

_HAN = r"\u3400-\u9fff"

_SPLIT_QUERY = rf"""
var splitQuery = (query) => {{
  const words = query.match(/[{_HAN}]+|\d+(?:\.\d+)+|(?:(?![{_HAN}])[\p{{L}}\p{{N}}_])+/gu) ?? [];
  // Sphinx drops whole numbers from a query, so a query that has nothing else marks them.
  if (words.every((word) => /^\d+$/.test(word))) return words.map((word) => `#${{word}}`);
  return words.flatMap((word) => /^[{_HAN}]{{2}}/.test(word)
    ? [...word].slice(1).map((_, start) => word.slice(start, start + 2))
    : word);
}};
"""


class _EnglishAndChinese(SearchEnglish):
    js_splitter_code = _SPLIT_QUERY

    def split(self, input: str) -> list[str]:
        words = re.findall(rf"\d+(?:\.\d+)+|[^\W{_HAN}]+", input)
        terms = [f"#{word}" if word.isdigit() else word for word in words]
        for run in re.findall(f"[{_HAN}]+", input):
            terms += [*run, *map("".join, pairwise(run))]
        return terms


def setup(app: Sphinx) -> dict[str, bool]:
    """Called by Sphinx."""
    app.add_search_language(_EnglishAndChinese)
    return {"parallel_read_safe": True}
