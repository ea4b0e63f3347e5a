import os
import subprocess
import sys
import zipfile
from pathlib import Path

from files import contents
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).resolve().parents[1]


def test_the_wheel_carries_the_book_and_runs_without_writing_into_itself(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    installed, empty = tmp_path / "site-packages", tmp_path / "empty"
    zipfile.ZipFile(wheel).extractall(installed)
    before = contents(installed)
    for folder in ("book", "notebooks", "data"):
        for name, data in contents(ROOT / folder).items():
            if ".ipynb_checkpoints" not in name and name != "ruff.toml":
                assert before[f"reprolib/_book/{folder}/{name}"] == data

    def command(*arguments):
        env = os.environ | {"PYTHONPATH": str(installed), "PYTHONDONTWRITEBYTECODE": "1"}
        line = [sys.executable, "-m", "reprolib", *arguments]
        return subprocess.run(line, cwd=empty, env=env, capture_output=True, text=True)

    empty.mkdir()
    done = command("run", "rough_sets")
    assert done.returncode == 0, done.stderr
    assert (empty / "_build/runs/rough_sets/report.html").is_file()
    assert "read-only" in command("verify", "--update-snapshots").stderr
    assert contents(installed) == before


def test_importing_loads_only_what_is_used():
    script = (
        "import sys, reprolib, reprolib.cli\n"
        "assert 'numpy' not in sys.modules\n"
        "for name in reprolib.__all__: getattr(reprolib, name)\n"
        "assert not {'matplotlib', 'papermill', 'sphinx', 'IPython'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
