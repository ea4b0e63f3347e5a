"""Ids are told from attributes by their values, under any name."""

import numpy as np
import pandas as pd
import pytest

from reprolib.inputs.roles import ID, find_roles

SEEDS = range(3)


def noise(random, rows):
    return pd.DataFrame(random.normal(size=(rows, 4)).round(3), columns=list("abcd"))


def roles(table, name, values, y, position=0):
    table.insert(position, name, values)
    return find_roles(table, pd.Series(y))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", ["MRN", "patientid", "who", "病历"])
@pytest.mark.parametrize(("people", "visits"), [(15, 12), (80, 5), (150, 2), (3000, 4)])
@pytest.mark.parametrize("form", ["from 0", "from 100", "long", "text"])
def test_an_individual_is_found_under_any_name(seed, name, people, visits, form):
    random = np.random.default_rng(seed)
    who = random.permutation(np.repeat(np.arange(people), visits))
    table = noise(random, people).iloc[who].reset_index(drop=True) + 0.2 * noise(random, len(who))
    ids = {
        "from 0": who,
        "from 100": who + 100,
        "long": (1_000_000 + random.choice(8_000_000, people, replace=False))[who],
        "text": [f"P-{n}" for n in who],
    }[form]
    found = roles(table, name, ids, random.integers(0, 2, people)[who], position=seed)
    assert found == {name: ID}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("sorted_by_class", [False, True])
def test_an_id_that_alone_gives_the_class_away(seed, sorted_by_class):
    random = np.random.default_rng(seed)
    who, y = np.repeat(np.arange(70), 5), random.integers(0, 2, 70)
    y = np.sort(y) if sorted_by_class else y
    assert roles(noise(random, 350), "chart", who + 200, y[who], 2) == {"chart": ID}


def test_what_an_individual_keeps_stays_an_attribute():
    random = np.random.default_rng(0)
    who = np.repeat(np.arange(80), 5)
    table = noise(random, 80).assign(
        age=random.integers(20, 80, 80), income=random.normal(5e4, 2e4, 80).round(-2)
    )
    table, y = table.iloc[who].reset_index(drop=True), random.integers(0, 2, 80)[who]
    assert find_roles(table, pd.Series(y)) == {}
    assert roles(table, "MRN", who + 7000, y, 6) == {"MRN": ID}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("rows", [60, 400, 20_000])
@pytest.mark.parametrize("steps", [(1, 2), (1, 4), (10, 11)])
@pytest.mark.parametrize("shuffled", [False, True])
def test_a_running_number_is_no_attribute(seed, rows, steps, shuffled):
    random = np.random.default_rng(seed)
    number = 500 + random.integers(*steps, rows).cumsum()
    order = random.permutation(rows) if shuffled else np.arange(rows)
    found = roles(noise(random, rows), "vial", number[order], order < rows / 2, position=seed)
    assert found == {"vial": ID}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("rows", [40, 300, 5000])
@pytest.mark.parametrize("in_order", [False, True])
@pytest.mark.parametrize(
    ("name", "draw"),
    [
        ("age", lambda random, n: random.integers(18, 90, n)),
        ("age", lambda random, n: random.integers(0, 90, n)),
        ("subject", lambda random, n: random.choice(["art", "math", "music"], n)),
        ("subject", lambda random, n: random.integers(1, 4, n)),
        ("product_type_id", lambda random, n: random.integers(1, 7, n)),
        ("product_type_id", lambda random, n: random.integers(1, 25, n)),
        ("amount_paid", lambda random, n: random.lognormal(9, 1, n).astype(int)),
        ("income", lambda random, n: random.normal(60_000, 15_000, n).astype(int)),
        ("town", lambda random, n: random.choice(list("ABCDEFGHIJKLMNO"), n)),
    ],
)
def test_an_attribute_that_decides_the_class_stays(seed, rows, in_order, name, draw):
    random = np.random.default_rng(seed)
    values = np.sort(draw(random, rows)) if in_order else draw(random, rows)
    codes = pd.factorize(values, sort=True)[0]
    y = codes % 2 if "type" in name or name == "town" else codes > np.median(codes)
    table = noise(random, rows).add(y.astype(float), axis=0)
    assert roles(table, name, values, y) == {}


@pytest.mark.parametrize(
    ("name", "years", "in_order", "role"),
    [
        ("Date of birth", 50, False, "a date that does not order the rows"),
        ("geboren", 50, False, "a date that does not order the rows"),
        ("naissance", 50, False, "a date that does not order the rows"),
        ("admitted", 3, False, "a time"),
        ("eruption", 50, True, "a time"),
        ("date", 50, False, "a time"),
    ],
)
def test_dates_order_the_rows_unless_they_span_a_lifetime_in_no_order(name, years, in_order, role):
    random = np.random.default_rng(0)
    days = pd.Timestamp("1950-01-01") + pd.to_timedelta(random.integers(0, 365 * years, 90), "D")
    dates = (days.sort_values() if in_order else days).strftime("%Y-%m-%d")
    assert roles(noise(random, 90), name, dates, random.integers(0, 2, 90)) == {name: role}
