"""Python in the page: editors for a chapter's code, and the Pyodide and NumPy that run it."""

import json
import shutil
import subprocess
import sys
import tarfile
from dataclasses import dataclass
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

from reprolib.files import PACKAGE, cache_folder, sha256
from reprolib.publishing.markup import ASSETS
from reprolib.publishing.results import RunFailed
from reprolib.publishing.site.report import highlighted

FOLDER = "_static/live"
PYODIDE, NUMPY = "314.0.8", "2.6.0"
_PYTHON, _PLATFORM = "314", "pyemscripten_2026_0_wasm32"  # what this Pyodide is built for
_ARCHIVE = f"pyodide-{PYODIDE}.tgz"
_WHEEL = f"numpy-{NUMPY}-cp{_PYTHON}-cp{_PYTHON}-{_PLATFORM}.whl"
_CHECKSUMS = {
    _ARCHIVE: "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb",
    _WHEEL: "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
}
_PYODIDE_FILES = (
    "package.json",  # names its licence and its source
    "pyodide-lock.json",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide.mjs",
    "python_stdlib.zip",
)


def _download(name: str, command: list[str]) -> Path:
    """The file that `command` fetches, from the cache if it is there and whole."""
    path = cache_folder() / name
    if path.is_file() and sha256(path) == _CHECKSUMS[name]:
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent) as scratch:
        done = subprocess.run(
            command,
            cwd=scratch,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            check=False,
        )
        fetched = Path(scratch, name)
        if not fetched.is_file():
            raise RunFailed(f"--live could not fetch {name}: {done.stderr.strip()[-300:]}")
        if sha256(fetched) != _CHECKSUMS[name]:
            raise RunFailed(f"--live fetched a {name} that does not have the expected checksum")
        return fetched.replace(path)


@dataclass(frozen=True)
class Runtime:
    """Pyodide's archive and NumPy's wheel, on this machine."""

    pyodide: Path
    numpy: Path

    @classmethod
    def fetch(cls) -> "Runtime":
        """Get both through npm and pip, unless an earlier build has."""
        npm = shutil.which("npm")
        if not npm:
            raise ValueError("--live needs npm on PATH, to fetch Pyodide; it comes with Node.js")
        pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary", ":all:"]
        target = ["--platform", _PLATFORM, "--python-version", _PYTHON]
        return cls(
            _download(_ARCHIVE, [npm, "pack", f"pyodide@{PYODIDE}"]),
            _download(_WHEEL, [*pip, *target, f"numpy=={NUMPY}"]),
        )

    def copy_into(self, site: Path) -> None:
        """Give a site all that its pages need to run Python."""
        folder = site / FOLDER
        folder.mkdir()
        with tarfile.open(self.pyodide) as archive:
            for member in archive:
                name = member.name.removeprefix("package/")
                if name in _PYODIDE_FILES and (file := archive.extractfile(member)):
                    (folder / name).write_bytes(file.read())
        for path in (self.numpy, ASSETS / "live.js", ASSETS / "worker.js"):
            shutil.copyfile(path, folder / path.name)
        sources = {"reprolib": "", "reprolib.textbook": ""} | {
            f"reprolib.textbook.{path.stem}": path.read_text(encoding="utf-8")
            for path in sorted((PACKAGE / "textbook").glob("[!_]*.py"))
        }
        contents = json.dumps({"numpy": self.numpy.name, "sources": sources})
        (folder / "contents.json").write_text(contents, encoding="utf-8")


def _editor(code: str, label: str, attributes: str = "") -> str:
    code = code.strip()
    return (
        f'<div class="editor tex2jax_ignore"><div aria-hidden="true">{highlighted(code)}</div>'
        f'<textarea aria-label="{escape(label)}" {attributes} spellcheck="false" '
        f'autocapitalize="off" autocomplete="off">{escape(code)}</textarea></div>'
    )


def textbook_editor(module: str, code: str) -> str:
    """Textbook code as HTML. The page's examples run whatever it then holds."""
    return _editor(code, f"Code from {module}", f'data-module="{escape(module)}"')


def example_editor(code: str, printed: str) -> str:
    """An example as HTML, with its buttons and what it printed when the book was built."""
    return (
        '<div class="live tex2jax_ignore"><p class="live-hint">Edit this example, or the textbook '
        "code above it, and run it in your browser.</p>"
        f"{_editor(code, 'The example')}"
        '<p class="live-buttons"><button type="button" class="live-run">Run</button> '
        '<button type="button" class="live-stop" disabled>Stop</button> '
        '<button type="button" class="live-reset">Reset</button> '
        '<span class="live-status" aria-live="polite"></span></p>'
        f"<output>{escape(printed)}</output></div>"
    )
