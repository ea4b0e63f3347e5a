"""A chapter at every point of a grid of parameters, gathered into one tidy table.

Each point's results are stored as soon as they arrive, with a hash of all that they depend on, so
a sweep resumes where it stopped and redoes only what is outdated.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from reprolib.files import replace_file, sha256
from reprolib.publishing.attachments import Parcel, named_files
from reprolib.publishing.chapters import Chapter
from reprolib.publishing.results import FORMAT, RunFailed
from reprolib.publishing.runs.execution import run_chapter
from reprolib.publishing.runs.exports import as_json, write_csv
from reprolib.publishing.runs.output import Destination
from reprolib.publishing.runs.parallel import run_in_parallel
from reprolib.publishing.runs.progress import Meter
from reprolib.publishing.runs.reuse import digest, fingerprint, library_digest

Values = dict[str, Any]


def _run_here(chapter: Chapter, values: Values, environment: Mapping[str, str]) -> Values:
    return run_chapter(chapter, values, environment=environment, quiet=True).results


def _run_elsewhere(
    parcel: Parcel, library: str, values: Values, environment: Mapping[str, str]
) -> Values:
    if library_digest() != library:
        raise RunFailed("the worker's reprolib is not the same as this one")
    with parcel.unpacked() as (chapter, variables):
        return _run_here(chapter, values, {**environment, **variables})


def _edited_meanwhile(results: Values, checksums: Mapping[str, str]) -> bool:
    """Whether a run read other bytes than were hashed. It must not pass for current later."""
    return any(checksums.get(name, read) != read for name, read in results["data"].items())


def _cells(results: Values) -> Iterator[tuple[str, Any, str, Any]]:
    for claim in results["claims"]:
        yield from (("claims", claim["id"], key, claim[key]) for key in ("computed", "verdict"))
    for table, rows in results["tables"].items():
        for number, row in enumerate(rows):
            yield from ((table, number, column, value) for column, value in row.items())


def _flat(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


@dataclass(frozen=True)
class Outcome:
    """How a sweep went. A failure is a point and its message."""

    ran: int
    reused: int
    failures: list[tuple[Values, str]]


@dataclass(frozen=True)
class Sweep:
    """A grid of `axes` over a chapter, with `fixed` values for other parameters."""

    chapter: Chapter
    fixed: Values
    axes: dict[str, list[Any]]
    folder: Path

    def _path(self, point: Values) -> Path:
        return self.folder / "points" / f"{digest([self.chapter.name, point])[:16]}.json"

    def _stored(self, point: Values, current: str) -> Values | None:
        try:
            stored = json.loads(self._path(point).read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        return stored["results"] if stored.get("fingerprint") == current else None

    def _store(self, point: Values, current: str, results: Values) -> None:
        record = {"format": FORMAT, "fingerprint": current, "results": results}
        replace_file(self._path(point), as_json(record))

    def _points(self) -> dict[str, Values]:
        """The distinct points of the grid, by their hashes."""
        rows = product(*self.axes.values())
        points = (self.fixed | dict(zip(self.axes, row, strict=True)) for row in rows)
        return {digest(point): point for point in points}

    def _files(self, point: Values) -> dict[str, Path]:
        return named_files(
            [point.get(name, p.default) for name, p in self.chapter.parameters.items()]
        )

    def _table(
        self, points: Mapping[str, Values], results: Mapping[str, Values | str]
    ) -> Iterator[Values]:
        names = [*self.axes, "table", "row", "column", "value"]
        for key, point in points.items():
            result, place = results[key], [point[name] for name in self.axes]
            cells = [("error", 0, "message", result)] if isinstance(result, str) else _cells(result)
            yield from (
                dict(zip(names, map(_flat, [*place, *cell]), strict=True)) for cell in cells
            )

    def run(self, jobs: int | None = None, scheduler: str | None = None) -> Outcome:
        """Run the points that have no current results, and write ``sweep.csv``."""
        points, base = self._points(), fingerprint(self.chapter)
        files = {
            name: path for point in points.values() for name, path in self._files(point).items()
        }
        destination = Destination(self.folder, "sweep", list(files.values()))
        destination.check(["sweep.csv"])
        checksums = {name: sha256(path) for name, path in files.items()}

        def current(point: Values) -> str:
            return digest([base, [checksums.get(name) for name in self._files(point)]])

        results: dict[str, Values | str] = {
            key: stored
            for key, point in points.items()
            if (stored := self._stored(point, current(point)))
        }
        waiting = [point for key, point in points.items() if key not in results]
        work = partial(_run_here, self.chapter)
        if scheduler:
            work = partial(_run_elsewhere, Parcel.pack(self.chapter, files), library_digest())
        meter = Meter(self.chapter.name, len(points), "point")
        ended = None
        try:
            with closing(meter), run_in_parallel(work, waiting, jobs, scheduler) as outcomes:
                for point, result in outcomes:
                    results[digest(point)] = result
                    if not isinstance(result, str) and not _edited_meanwhile(result, checksums):
                        self._store(point, current(point), result)
                    meter.show(len(results))
        except ConnectionError as error:
            ended = error

        finished = {key: point for key, point in points.items() if key in results}
        with destination.staging() as staged:
            write_csv(staged / "sweep.csv", list(self._table(finished, results)))
        if ended:
            raise ConnectionError(
                f"{ended}; {self.folder / 'sweep.csv'} has the {len(finished)} of {len(points)} "
                "points that finished, and the same command will run the rest"
            )
        failures = [
            (points[key], error) for key, error in results.items() if isinstance(error, str)
        ]
        return Outcome(len(waiting) - len(failures), len(points) - len(waiting), failures)
