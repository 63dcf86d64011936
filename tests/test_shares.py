"""Dates as people type them, and topics' shares by date or group."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import topicbook as tb
from topicbook.corpus.dates import read_periods
from topicbook.report import shares

DAYS = pd.to_datetime(["2020-03-04", "2020-03-13", "2020-03-25"])


def read(cells, order=""):
    return [str(period) for period in read_periods(pd.Series(cells), order)]


@pytest.mark.parametrize(
    "form",
    [
        *["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%Y-%m-%dT23:30:00+02:00", "%Y-%m-%d 00:00:00"],
        *["%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y 4:05 PM", "%d.%m.%Y", "%d.%m.%y", "%Y年%m月%d日"],
        *["%d %B %Y", "%b %d, %Y", "%d-%b-%y", "%A, %d %B %Y", "%Y %b %d", "%d. März %Y"],
        "%d марта %Y",
        "%a %b %d 20:19:24 +0000 %Y",
        "%a %d/%m/%Y",
        "%d.%m.%Y 14.30",
        "%Y. %m. %d.",
        "%Y-%m-%d 3pm",
    ],
)
def test_every_way_of_writing_gives_the_same_days(form):
    assert read(DAYS.strftime(form)) == ["2020-03-04", "2020-03-13", "2020-03-25"]


def test_periods_are_no_finer_than_the_dates_and_not_too_many():
    assert read(["2019", "2020-05-01", "2021.0", "n.d."]) == ["2019", "2020", "2021", "NaT"]
    assert read(["2019 Jan-Feb", "202003"]) == ["2019", "2020"]
    assert read(["03/2019", "May 2019"]) == ["2019-03", "2019-05"]
    assert read(["2015-01-01", "2019-08-01"]) == ["2015Q1", "2019Q3"]
    assert read(["1-Jan-96", "31-Dec-06"]) == ["1996", "2006"]


def test_an_ambiguous_order_gets_a_message():
    with pytest.raises(tb.InputError, match=r"'03/04/2020' can be read.*date_order dmy or mdy"):
        read(["03/04/2020", "05/04/2020"])
    assert read(["03/04/2020", "05/04/2020"], "dmy") == ["2020-04-03", "2020-04-05"]
    with pytest.raises(tb.InputError, match="dmy or ymd"):
        read(["20/03/04", "21/12/25", "19/01/30"])
    with pytest.raises(tb.InputError, match="no date in the order mdy"):
        read(["13/04/2020"], "mdy")
    with pytest.raises(tb.InputError, match="mix two orders"):
        read(["13/04/2020", "04/13/2020"])


@pytest.mark.parametrize(
    "cells",
    [
        ["May", "April"],
        ["12", "7"],
        ["ward 12", "ward 14"],
        [""],
        ["2008/09", "2009/10"],
        ["2019/20", "2020/21"],
        ["March 12", "May 14"],
    ],
)
def test_names_and_numbers_are_not_dates(cells):
    assert read_periods(pd.Series(cells)) is None


def groups_of(values):
    return shares.read_groups(tb.read_corpus(pd.DataFrame({"text": "a b", "By": values})), "by")


def test_many_years_numbers_and_groups_are_pooled():
    assert groups_of([1066, *np.repeat(range(1950, 2020), 2)]).iloc[[0, -1]].tolist() == [
        "before 1950",
        "2015–2019",
    ]
    assert groups_of(range(60)).cat.categories[0] == "0 to 9"
    assert groups_of([f"g{n % 20}" for n in range(100)]).value_counts()[shares.OTHERS] == 40


def test_shares_have_wilsons_intervals():
    levels = pd.DataFrame(
        {"topic": [0] * 3 + [1] * 7 + [0, -1], "topic_name": [*"aaabbbbbbba", None]}
    )
    row = shares.shares_table(levels, groups_of(["x"] * 10 + ["y"] * 2)).iloc[0]
    low, high = stats.binomtest(3, 10).proportion_ci(method="wilson")
    assert row[["share", "low", "high"]].tolist() == pytest.approx([30, 100 * low, 100 * high])


def test_a_steady_trend_is_not_put_down_to_chance(monkeypatch):
    said = []
    monkeypatch.setattr(shares.show, "say", said.append)
    monkeypatch.setattr(shares.show, "markup", lambda html: None)
    topics = [int(row < 4 + year // 3) for year in range(20) for row in range(20)]
    groups = groups_of(np.repeat(range(2000, 2020), 20))
    table = shares.shares_table(pd.DataFrame({"topic": topics, "topic_name": "a"}), groups)
    assert stats.chi2_contingency(pd.crosstab(np.array(topics), groups)).pvalue > 0.3
    shares.show_shares(table, groups)
    assert "2 of 2" in said[0]
