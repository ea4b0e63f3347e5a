"""The report recommends the right rule, and says the right thing of each row."""

import numpy as np
import pandas as pd
import pytest

from notebooks import column, run_cells
from reprolib.publishing.page import Page

LOSS = {"repaid": {"default": 1000}, "default": {"repaid": 150}}


def loans(rows, signal, seed=0):
    random = np.random.default_rng(seed)
    debt, score = random.normal(size=(2, rows)).round(3)
    fails = signal * (debt + score) + random.logistic(size=rows) > 0.5
    return pd.DataFrame(
        {
            "Customer ID": [f"C{seed}{number:04}" for number in range(rows)],
            "debt": debt,
            "score": score,
            "outcome": np.where(fails, "default", "repaid"),
        }
    )


@pytest.fixture
def report(tmp_path, monkeypatch):
    """Runs the chapter on tables, and gives its page with the opening as `page.opening`."""
    monkeypatch.setattr(Page, "close", lambda page, text, lead: setattr(page, "opening", text))

    def run(table, new=None, **values):
        table.to_csv(tmp_path / "old.csv", index=False)
        if new is not None:
            new.to_csv(tmp_path / "new.csv", index=False)
            values["new_data"] = str(tmp_path / "new.csv")
        values = {"model": "logistic", "loss": LOSS, "defer_cost": 40} | values
        return run_cells("your_data", data=str(tmp_path / "old.csv"), **values)

    return run


def cost_of(page, rule):
    return next(row["total cost"] for row in page.tables["costs"] if row["rule"] == rule)


def test_on_noise_it_recommends_no_model(report):
    page = report(loans(300, 0), loans(4, 0, 1).drop(columns="outcome"))
    assert page.opening.startswith("**Defer every row.** That should cost **40 a row**")
    assert "No rule with a model beats" in page.opening
    assert column(page, "new-decisions", "action") == ["defer"] * 4


def test_the_actions_cost_what_the_opening_says(report):
    table = loans(1500, 4)
    page = report(table)
    actions = pd.DataFrame(page.tables["decisions"])
    missed = (actions["action"] == "repaid") & (table["outcome"] == "default")
    false_alarm = (actions["action"] == "default") & (table["outcome"] == "repaid")
    deferred = actions["action"] == "defer"
    cost = (1000 * missed + 150 * false_alarm + 40 * deferred).mean()
    assert cost == pytest.approx(cost_of(page, "three-way"))
    assert f"That should cost **{cost:.1f} ± " in page.opening
    assert "**Deferring pays:**" in page.opening
    assert f"{false_alarm.sum()} false alarm" in page.opening
    assert f"{deferred.sum()} deferrals" in page.opening
    assert cost_of(page, "always default") == pytest.approx(
        150 * (table["outcome"] == "repaid").mean()
    )
    assert actions["key: Customer ID"].tolist() == table["Customer ID"].tolist()


def test_losses_by_name_are_those_in_sorted_order(report):
    by_name, by_place = (report(loans(100, 2), loss=loss) for loss in (LOSS, [[0, 150], [1000, 0]]))
    assert by_name.tables["costs"] == by_place.tables["costs"]


def test_rows_keep_their_numbers_when_some_have_no_label(report):
    table = loans(100, 2)
    table.loc[[2, 3, 50], "outcome"] = None
    actions = pd.DataFrame(report(table).tables["decisions"]).set_index("row")
    assert actions.index[actions["action"] == "not scored"].tolist() == [3, 4, 51]
    assert actions.loc[[5, 100], "key: Customer ID"].tolist() == ["C00004", "C00099"]


def test_the_earliest_rows_are_marked_as_not_scored(report):
    table = loans(120, 2)
    table.insert(1, "date", pd.date_range("2020-01-01", periods=120)[::-1])
    actions = pd.DataFrame(report(table).tables["decisions"])
    assert actions.index[actions["action"] == "not scored"].tolist() == list(range(100, 120))


@pytest.mark.parametrize("price", [1, 15])
def test_a_test_that_was_not_done_is_asked_for(report, price):
    new = pd.DataFrame({"Customer ID": ["N1", "N2"], "debt": [0.0, 0.0], "score": [None, -3.0]})
    page = report(loans(1500, 6), new, prices={"score": price}, defer_cost=100)
    assert column(page, "new-decisions", "action") == ["measure", "repaid"]
    assert column(page, "new-decisions", "reason")[0] == f"first measure score, for {price}"


@pytest.mark.parametrize("model", ["default", "logistic"])
def test_a_priced_column_may_be_absent_from_the_new_rows(report, model):
    table = loans(400, 6)
    table["score"] = np.where(table["score"] > 0, "poor", "good")
    new = pd.DataFrame({"Customer ID": ["N1"], "debt": [0.0]})
    page = report(table, new, prices={"score": 1}, defer_cost=100, model=model, folds=2)
    assert column(page, "new-decisions", "action") == ["measure"]


def test_three_classes_that_are_named_like_actions_stay_apart_from_them(report):
    table = loans(600, 0)
    noisy = table["debt"] + np.random.default_rng(1).normal(0, 0.3, len(table))
    table["outcome"] = pd.cut(noisy, [-9, -1, 1, 9], labels=["low", "defer", "measure"])
    new = pd.DataFrame({"debt": [-3.0, 0.0, 1.0, 3.0], "score": 0.0})
    page = report(table, new, loss=None, defer_cost=0.2)
    actions = ["decide low", "decide defer", "defer", "decide measure"]
    assert column(page, "new-decisions", "action") == actions
    assert "decide **defer** for 1" in page.opening
    assert "**defer** 1" in page.opening


def test_a_limit_on_deferrals_rules_out_deferring_everything(report):
    page = report(loans(400, 1), max_deferred=0.15)
    assert cost_of(page, "defer everything") < cost_of(page, "three-way")
    assert np.mean(np.array(column(page, "decisions", "action")) == "defer") < 0.2
    assert "your limits rule it out" in page.opening


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"prices": {"score": -1}}, "price of 'score' must not be negative"),
        ({"prices": {"debt+scroe": 1}}, "prices names 'scroe'"),
        ({"loss": {"repaid": {"defaulted": 9}}}, "loss names 'defaulted'"),
        ({"loss": {"defer": {"repaid": 9}}}, "deferring is defer_cost"),
        ({"loss": [[0, 1]]}, "a row and a column for each of the classes"),
        ({"max_deferred": 0.01, "max_error": 0.01}, "cannot both be met"),
    ],
)
def test_a_faulty_setting_gets_one_line(report, values, cause):
    with pytest.raises(ValueError, match=cause) as caught:
        report(loans(200, 1), **values)
    assert "\n" not in str(caught.value)
