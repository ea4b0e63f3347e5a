"""Executing a chapter's notebook with papermill, in a kernel of its own."""

import logging
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from tqdm import tqdm

from reprolib.publishing.chapters import Chapter
from reprolib.publishing.results import Run, RunFailed

_LONGEST_SOCKET_PATH = 90


class _Progress:
    """A bar over a notebook's cells, which also passes on what the kernel writes to stderr."""

    def __init__(self, name: str, cells: int) -> None:
        watched = sys.stderr.isatty()  # a log gets a line only now and then
        self.bar = tqdm(
            total=cells,
            desc=name,
            bar_format="{desc} {bar:20} cell {n}/{total} {elapsed}{postfix}" + "\n" * (not watched),
            delay=0 if watched else 10,
            mininterval=0.1 if watched else 10,
            maxinterval=3600,
            miniters=0,
            leave=False,
        )

    def reach(self, cell_index: int, **_: object) -> None:
        self.bar.set_postfix_str("", refresh=False)
        self.bar.update(cell_index - self.bar.n)

    def write(self, text: str) -> None:
        for piece in filter(str.strip, text.replace("\x1b[A", "").split("\r")):
            if piece.strip().endswith("%"):  # from Page.track or Page.progress
                self.bar.set_postfix_str(piece.strip(), refresh=False)
                self.bar.update(0)
            else:
                tqdm.write(piece.rstrip(), file=sys.stderr)

    def flush(self) -> None:
        sys.stderr.flush()


def _kernel_manager(scratch: Path) -> type[AsyncKernelManager]:
    """Starts this very Python, whatever kernels, profiles or modules the user keeps around."""
    socket = str(scratch / "kernel")
    private = os.name == "posix" and len(os.fsencode(socket)) < _LONGEST_SOCKET_PATH

    class Manager(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            options |= {"transport": "ipc", "ip": socket} if private else {}
            super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)
            self.connection_file = str(scratch / "connection.json")

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            isolated = {"IPYTHONDIR": str(scratch / "ipython"), "PYTHONSAFEPATH": "1"}
            await super().start_kernel(**options, env=os.environ | isolated)

    return Manager


def _check_complete(chapter: Chapter, notebook: Any) -> None:
    """papermill reports success after ``sys.exit(0)``, with the later cells skipped."""
    for cell in notebook.cells:
        if cell.cell_type == "code" and cell.source.strip():
            stopped = any(output.output_type == "error" for output in cell.outputs)
            if stopped or cell.execution_count is None:
                raise RunFailed(f"{chapter.name} stopped early, at {_describe(cell.source)}")


def _describe(source: str) -> str:
    return f"the cell that starts `{source.strip().splitlines()[0]}`"


def _remove_machine_details(notebook: Any) -> None:
    """Drop time stamps, and stderr, which the user has seen and which may name their folders."""
    notebook.metadata.papermill = {"parameters": notebook.metadata.papermill["parameters"]}
    for cell in notebook.cells:
        cell.metadata.pop("papermill", None)
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]


def run_chapter(chapter: Chapter, values: Mapping[str, Any]) -> Run:
    """Run a chapter with some parameters changed. Nothing is written."""
    _ = chapter.entries  # a faulty ledger stops here, before a kernel starts
    source = nbformat.read(chapter.path(".ipynb"), as_version=4)
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    progress = _Progress(chapter.name, len(source.cells) + bool(values))
    with progress.bar, TemporaryDirectory(prefix="reprolib-") as scratch:
        try:
            notebook = papermill.execute_notebook(
                source,
                None,
                dict(values),
                kernel_name="python3",
                progress_bar=False,
                stderr_file=progress,
                on_cell_start=progress.reach,
                kernel_manager_class=_kernel_manager(Path(scratch)),
                shutdown_kernel="immediate",
                record_timing=False,
            )
        except papermill.PapermillExecutionError as error:
            message = (
                f"{chapter.name} failed at {_describe(error.source)}: {error.ename}: {error.evalue}"
            )
            raise RunFailed(
                message, error.evalue if error.ename == "ValueError" else None
            ) from None
        except DeadKernelError:
            raise RunFailed(f"{chapter.name} failed: its kernel died (out of memory?)") from None
    _check_complete(chapter, notebook)
    _remove_machine_details(notebook)
    return Run.of(chapter, notebook)
