import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from files import contents

from reprolib.publishing.chapters import find_chapter
from reprolib.publishing.results import Run

LOSS = "[[0,4],[1,1],[4,0]]"


def start(*arguments):
    command = [sys.executable, "-m", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_a_rerun_gives_new_thresholds_and_plain_papermill_agrees(book, reprolib):
    notebook = book / "notebooks/rough_sets.ipynb"
    with start("papermill", notebook, "plain.ipynb", "-p", "loss", LOSS) as papermill:
        code, _, err = reprolib("run", "rough_sets", "-p", "loss", LOSS, "--out", "out")
        assert (code, err) == (0, "")
        log = papermill.communicate()[1]
    assert papermill.returncode == 0, log

    results = json.loads(Path("out/results.json").read_bytes())
    assert results["tables"]["thresholds"] == [{"alpha": 0.75, "beta": 0.25, "defers": True}]
    assert {c["verdict"] for c in results["claims"] if c["printed"]} == {"not-applicable"}
    assert Run.of(find_chapter("rough_sets"), nbformat.read("plain.ipynb", 4)).results == results

    files = contents("out")
    assert {"report.html", "rough_sets.ipynb", "tables/regions.tex"} <= set(files)
    assert files["tables/thresholds.csv"].split() == [b"alpha,beta,defers", b"0.75,0.25,True"]
    assert files["figures/risks.png"].startswith(b"\x89PNG")
    assert not any(str(book.parent).encode() in data for data in files.values())


def test_plain_papermill_refuses_an_unknown_parameter(toy_book):
    papermill = start("papermill", toy_book / "notebooks/dice.ipynb", "o.ipynb", "-p", "side", 4)
    assert "did you mean 'sides'" in papermill.communicate()[1]
    assert papermill.returncode


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "rough_set"], "did you mean 'rough_sets'"),
        (["list", "bayes-decisions"], "did you mean 'bayes_decision'"),
        (["verify", "rough_sets", "sequential_threeway"], "did you mean 'sequential_three_way'"),
        (["run", "rough_sets", "-p", "los", "1"], "did you mean 'loss'"),
        (["run", "rough_sets", "-p", "loss", "[1, 2]"], "loss must be list[list[float]]"),
        (["run", "rough_sets", "-p", "loss", "[[1,"], "not valid YAML"),
        (["run", "rough_sets", "-p", "attributes", "2.5"], "attributes must be int"),
        (["run", "sequential_three_way", "-p", "sigma", "nan"], "not NaN or infinity"),
        (["run", "sequential_three_way", "-p", "sigma", "true"], "sigma must be float"),
        (["run", "rough_sets", "-f", "absent.yml"], "does not exist"),
        (["run", "rough_sets", "-p", "loss"], "requires 2 arguments"),
        (["rnu"], "No such command"),
    ],
)
def test_a_mistake_stops_before_a_kernel_starts(book, reprolib, monkeypatch, arguments, message):
    monkeypatch.delattr("papermill.execute_notebook")
    code, out, err = reprolib(*arguments)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_the_librarys_refusal_is_the_one_message(book, reprolib):
    outcome = reprolib("run", "bayes_decision", "-p", "prior", "[0.9, 0.2]", "--out", "out")
    assert outcome == (2, "", "reprolib: prior must sum to 1; found 1.1\n")
    assert not Path("out").exists()


def test_list_shows_types_defaults_and_meanings(toy_book, reprolib):
    assert reprolib("list")[1].split() == ["dice", "Dice"]
    assert "sides: int = 6\n    The number of sides." in reprolib("list", "dice")[1]


def test_failure_and_interruption_leave_earlier_output_whole(toy_book, reprolib):
    Path("values.yml").write_text("sides: 4\nextra: 1 / 0", encoding="utf-16")
    assert reprolib("run", "dice", "-f", "values.yml", "-p", "extra", "", "--out", "out")[0] == 0
    before = contents("out")
    assert "tables/faces-4.csv" in before
    assert reprolib("run", "dice", "-f", "values.yml", "--out", "out")[0] == 1

    for number in (signal.SIGINT, signal.SIGTERM):
        wait = f"open('started-{number}', 'w').close(); import time; time.sleep(120)"
        process = start("reprolib", "run", "dice", "-p", "extra", wait, "--out", "out")
        while process.poll() is None and not Path(f"started-{number}").exists():
            time.sleep(0.05)
        process.send_signal(number)
        # The kernel shares these pipes, so they close only if it has been stopped too.
        assert process.communicate(timeout=60)[1].strip().endswith("reprolib: interrupted")
        assert process.returncode == 130
    assert contents("out") == before


def test_runs_at_once_do_not_disturb_each_other(toy_book):
    commands = [("-p", "sides", n, *out) for n in (4, 8) for out in ([], ["--out", "shared"])]
    processes = [start("reprolib", "run", "dice", *command) for command in commands]
    assert [process.wait() for process in processes] == [0] * 4
    tables = sorted(path.name for path in Path("_build/runs").glob("*/tables/*.csv"))
    assert tables == ["faces-4.csv", "faces-8.csv"]
    sides = json.loads(Path("shared/results.json").read_bytes())["parameters"]["sides"]
    assert [path.name for path in Path("shared/tables").glob("*.csv")] == [f"faces-{sides}.csv"]


def test_text_stays_text_in_the_report_and_the_tables(toy_book, reprolib):
    extra = (
        "page.table('odd', pd.DataFrame({'<i>': ['=1+1', 'a_b&c%', '007', '病']}), '<u>'); "
        "page.say(page.quote('<script>alert(1)</script> $x$'))"
    )
    assert reprolib("run", "dice", "-p", "extra", extra, "--out", "out")[0] == 0
    files = {name: data.decode("utf-8-sig") for name, data in contents("out").items()}
    assert files["tables/odd.csv"].split() == ["<i>", "'=1+1", "a_b&c%", "007", "病"]
    assert r"a\_b\&c\%" in files["tables/odd.tex"]
    assert "007" in files["tables/odd.tex"]
    assert "&lt;script&gt;alert(1)&lt;/script&gt; $x$" in files["report.html"]
    assert not any(tag in files["report.html"] for tag in ("<i>", "<u>", "<script>alert"))
