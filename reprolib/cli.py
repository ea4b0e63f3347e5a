"""The ``reprolib`` command.

Exit codes: 0 success; 1 a failed run or a changed result; 2 bad input; 130 interrupted.
Each command imports what it needs, so that help and mistakes are answered at once.
"""

import hashlib
import json
import signal
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from reprolib.files import PACKAGED_BOOK, book_root

if TYPE_CHECKING:
    from reprolib.publishing.results import Run

_FOLDER = click.Path(path_type=Path)


def _fail(message: object, code: int) -> NoReturn:
    click.echo(f"reprolib: {message}", err=True)
    sys.exit(code)


def _announce(run: "Run", problems: list[str], remark: str = "") -> None:
    counts = Counter(claim["verdict"] or "without a value" for claim in run.results["claims"])
    verdicts = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
    status = "FAILED, " if problems else ""
    click.echo(f"{run.chapter.name}: {status}{verdicts or 'no claims'}{remark}")
    for problem in problems:
        click.echo(f"  {problem}")


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="reprolib")
def commands() -> None:
    """Run, verify and build an executable book on decisions under uncertainty."""


@commands.command("list")
@click.argument("chapter", required=False)
def list_(chapter: str | None) -> None:
    """List the chapters, or the parameters of CHAPTER."""
    from reprolib.publishing.chapters import all_chapters, find_chapter

    if chapter is None:
        for each in all_chapters():
            click.echo(f"{each.name:22} {each.title}")
        return
    for parameter in find_chapter(chapter).parameters.values():
        click.echo(f"{parameter.name}: {parameter.annotation} = {json.dumps(parameter.default)}")
        click.echo(
            click.wrap_text(parameter.meaning, initial_indent="    ", subsequent_indent="    ")
        )


@commands.command()
@click.argument("chapter")
@click.option(
    "-p",
    "pairs",
    nargs=2,
    multiple=True,
    metavar="NAME VALUE",
    help="Set a parameter; write a list as YAML, like '[1, 2]'.",
)
@click.option(
    "-f",
    "file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Read parameters from a YAML file; -p overrides it.",
)
@click.option(
    "--out",
    type=_FOLDER,
    metavar="DIR",
    help="Where to write; by default, a folder for these parameters in _build/runs.",
)
def run(chapter: str, pairs: list[tuple[str, str]], file: Path | None, out: Path | None) -> None:
    """Run CHAPTER, and write its report, notebook, tables, figures and results.json."""
    from reprolib.publishing.chapters import find_chapter
    from reprolib.publishing.parameters import read_parameter_file, read_values

    found = find_chapter(chapter)
    values = read_values(
        found.parameters, (read_parameter_file(file) if file else {}) | dict(pairs)
    )

    from reprolib.publishing.exports import write_run
    from reprolib.publishing.output import Destination
    from reprolib.publishing.report import render_report
    from reprolib.publishing.results import RunFailed
    from reprolib.publishing.running import run_chapter

    digest = hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:8]
    out = out or Path("_build", "runs", f"{chapter}-{digest}" if values else chapter)
    destination = Destination(out, "run")
    destination.check(["results.json", "report.html", f"{chapter}.ipynb"])
    try:
        done = run_chapter(found, values)
    except RunFailed as error:
        _fail(error.refusal or error, 2 if error.refusal else 1)
    with destination.staging() as folder:
        write_run(done, folder)
        (folder / "report.html").write_text(render_report(done), encoding="utf-8")
    _announce(done, [])
    click.echo(f"Open {out / 'report.html'}")


@commands.command()
@click.argument("chapters", nargs=-1, metavar="[CHAPTER]...")
@click.option(
    "--json",
    "json_file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the list of results here, if every notebook ran to its end.",
)
@click.option("--verdicts-only", is_flag=True, help="Do not compare tables with their snapshots.")
@click.option("--update-snapshots", is_flag=True, help="Store our own tables as they are now.")
def verify(
    chapters: list[str], json_file: Path | None, verdicts_only: bool, update_snapshots: bool
) -> None:
    """Run the chapters, and exit with 1 if a verdict or a table has changed."""
    from reprolib.publishing.chapters import all_chapters, find_chapter

    chosen = [find_chapter(name) for name in dict.fromkeys(chapters)] or all_chapters()
    if update_snapshots and book_root() == PACKAGED_BOOK:
        raise ValueError("the installed book is read-only: update snapshots in a checkout")

    from reprolib.publishing.exports import as_json
    from reprolib.publishing.output import replace_file
    from reprolib.publishing.results import RunFailed
    from reprolib.publishing.running import run_chapter
    from reprolib.publishing.verification import problems, write_snapshot

    results, verified = [], 0
    for chapter in chosen:
        try:
            done = run_chapter(chapter, {})
            if update_snapshots:
                rebased = chapter.baseline() != done.results["parameters"]
                write_snapshot(done)
                if rebased:  # the verdicts were passed under the old defaults
                    done = run_chapter(chapter, {})
        except (RunFailed, ValueError, OSError) as error:
            click.echo(f"{chapter.name}: FAILED\n  {error}")
            continue
        found = problems(done, verdicts_only=verdicts_only)
        _announce(done, found)
        results.append(done.results)
        verified += not found
    if json_file and len(results) == len(chosen):
        replace_file(json_file, as_json(results))
    click.echo(f"{verified} of {len(chosen)} chapters verified")
    sys.exit(0 if chosen and verified == len(chosen) else 1)


@commands.command()
@click.option("--out", type=_FOLDER, default="_build/html", metavar="DIR", show_default=True)
def build(out: Path) -> None:
    """Run and verify every chapter, then render the site as DIR/index.html."""
    from reprolib.publishing.chapters import all_chapters, names_in_toc
    from reprolib.publishing.output import Destination
    from reprolib.publishing.results import RunFailed
    from reprolib.publishing.reuse import reuse_or_run
    from reprolib.publishing.site import render_site
    from reprolib.publishing.verification import problems

    site = Destination(out, "site")
    site.check(["index.html"])
    for chapter in all_chapters():
        if chapter.name not in names_in_toc():
            raise ValueError(f"_toc.yml lacks the line `- file: notebooks/{chapter.name}`")
    runs = []
    try:
        for chapter in all_chapters():
            done, reused = reuse_or_run(chapter, site)
            found = problems(done)
            _announce(done, found, " (unchanged since the last build)" if reused else "")
            if found:
                _fail("the site was not built, because a chapter is not verified", 1)
            runs.append(done)
        click.echo("Rendering the pages")
        render_site(runs, site)
    except RunFailed as error:
        _fail(error, 1)
    click.echo(f"Open {out / 'index.html'}")


def main() -> None:
    """Run a command, and turn every foreseen failure into one line."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        commands(prog_name="reprolib", standalone_mode=False, args=sys.argv[1:] or ["--help"])
    except click.ClickException as error:
        _fail(error.format_message(), 2)
    except click.Abort:
        _fail("interrupted", 130)
    except (ValueError, OSError) as error:
        _fail(" ".join(str(error).splitlines()), 2)
