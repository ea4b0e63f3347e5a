"""What a Windows checkout brings: Chinese paths, a Western code page and CRLF line endings."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
from files import edit

from reprolib.publishing.runs import reuse

LOAD = "page.table('seen', page.load(extra)[1].to_frame(), '类别')"


def to_crlf(folder, *patterns):
    for path in (path for pattern in patterns for path in folder.rglob(pattern)):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))


def test_a_run_and_a_sweep_take_chinese_paths_and_crlf(toy_book):
    edit(toy_book / "notebooks/dice.ipynb", "exec(extra)", LOAD)
    edit(toy_book / "notebooks/dice.claims.toml", "page 1", "第一页")
    Path("病人.csv").write_text("体温,诊断\n" + "36.5,健康\n39.1,患病\n" * 2, encoding="utf-8")
    Path("参数.yml").write_text("extra: 病人.csv\nsides: 6\n", encoding="utf-8")
    root = toy_book.rename(toy_book.with_name("我的 书"))
    to_crlf(root.parent, "*.ipynb", "*.toml", "*.json", "*.yml", "病人.csv")
    environment = os.environ | {
        "REPROLIB_BOOK": str(root),
        "PYTHONIOENCODING": "cp1252",
        "PYTHONWARNDEFAULTENCODING": "1",  # names each file opened in the system's code page
    }

    def command(*arguments):
        line = [sys.executable, "-m", "reprolib", *arguments, "-f", "参数.yml", "--out", "结果"]
        done = subprocess.run(line, env=environment, capture_output=True, encoding="cp1252")
        assert done.returncode == 0, done.stderr
        assert f"{reuse.PACKAGE}{os.sep}" not in done.stderr
        return done.stdout

    assert "1 reproduced" in command("run", "dice")
    assert "第一页" in Path("结果/report.html").read_text(encoding="utf-8")
    command("sweep", "dice", "--grid", "sides", "[4]")
    cells = pd.read_csv("结果/sweep.csv").query("table == 'seen'")
    assert cells["value"].tolist() == ["健康", "患病"] * 2


def test_a_worker_takes_a_crlf_checkout_for_the_same_library(tmp_path, monkeypatch):
    with_lf = reuse.library_digest()
    monkeypatch.setattr(reuse, "PACKAGE", shutil.copytree(reuse.PACKAGE, tmp_path / "library"))
    to_crlf(reuse.PACKAGE, "*.py", "*.pyi", "*.js")
    assert reuse.library_digest() == with_lf
