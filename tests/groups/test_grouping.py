"""Groups, units and conditions, from columns as people's tools write them."""

import datetime
import logging

import numpy as np
import pytest

from lexigraft import LexigraftError
from lexigraft.corpus.categories import Category
from lexigraft.groups.grouping import assign_units, build_grouping, documents_meeting

DAYS = [datetime.date(2018, 1, 1) + datetime.timedelta(9 * n) for n in range(160)]


class Table:
    def __init__(self, ids=None, **columns):
        self._columns = {
            name: [each if isinstance(each, str) else str(each) for each in own] for name, own in columns.items()
        }
        self.column_names = list(columns)
        self.ids = ids or [str(n) for n in range(len(next(iter(columns.values()))))]

    def __len__(self):
        return len(self.ids)

    def column(self, name):
        if name not in self._columns:
            raise LexigraftError(f"no column {name}")
        return self._columns[name]


def spelled(form):
    special = {
        "quarter": lambda day: f"{day.year}Q{(day.month + 2) // 3}",
        "unix": lambda day: str((day - datetime.date(1970, 1, 1)).days * 86400 + 3600),
        "excel": lambda day: str((day - datetime.date(1899, 12, 30)).days),
        "czech": lambda day: f"{day.day}. {day.month}. {day.year}",
    }
    return Table(date=[special[form](day) if form in special else day.strftime(form) for day in DAYS])


FORMS = ["%Y-%m-%d", "czech", "%a %d/%m/%Y", "%m/%d/%Y 3:05 PM", "%H:%M %d.%m.%Y", "%Y%m%d", "%m.%Y", "%Y%m", "%Y/%m"]
FORMS += ["quarter", "unix", "excel", "%B %d, %Y", "%b %Y", "%Y-%m-%dT23:30:00+02:00", "%Y年%m月%d日", "%d-%b-%Y"]


@pytest.mark.parametrize("form", FORMS)
def test_every_spelling_of_dates_gives_the_same_periods_and_filters(form):
    table = spelled(form)
    grouping = build_grouping(table, "date", cuts="2019-04-01")
    assert grouping.groups.tolist() == [day >= datetime.date(2019, 4, 1) for day in DAYS]
    assert grouping.notes[0].startswith("date is read as dates")
    assert documents_meeting(table, "date<=2019-06").tolist() == [day < datetime.date(2019, 7, 1) for day in DAYS]
    assert documents_meeting(table, "date>2019").tolist() == [day.year > 2019 for day in DAYS]
    assert documents_meeting(table, "date=2019Q2").sum() == sum(day.year == 2019 and 3 < day.month < 7 for day in DAYS)


def test_the_reading_is_shown_with_a_date_that_could_be_misread():
    assert (
        build_grouping(spelled("czech"), "date", 2).notes[0] == "date is read as dates: 10. 1. 2018 is 10 January 2018."
    )


@pytest.mark.parametrize(
    ("dates", "message"),
    [
        (["03/04/2019", "05/06/2019"], "day or its month"),
        (["25/04/2019", "04/25/2019"], "25/04/2019 begins with its day and 04/25/2019 with its month"),
        (["2019-01-01", "17"], "'17' is neither"),
        (["3/4/19", "25/4/19"], "four digits"),
    ],
)
def test_dates_that_would_need_a_guess_are_refused(dates, message):
    with pytest.raises(LexigraftError, match=message):
        build_grouping(Table(date=dates * 4), "date", 2)


@pytest.mark.parametrize("cuts", [[2019, 2020], "2019,2020", ["2019, 2020"], np.array([2019, 2020]), range(2019, 2021)])
def test_cuts_may_be_given_in_any_natural_way(cuts):
    assert build_grouping(Table(year=[day.year for day in DAYS]), "year", cuts=cuts).names == [
        "2018",
        "2019",
        "2020–2021",
    ]


def test_a_comma_may_belong_to_one_cut():
    assert len(build_grouping(Table(share=["0,1", "0,2", "0,7", "0,9"]), "share", cuts="0,5").names) == 2
    assert len(build_grouping(spelled("%Y-%m-%d"), "date", cuts="March 5, 2019").names) == 2


@pytest.mark.parametrize("missing", ["", "NA", "nan", "#N/A", "n.d.", "NULL"])
def test_a_missing_value_is_no_value(missing):
    table = Table(year=[1990, 1990, missing, 2000, 2000])
    assert build_grouping(table, "year").groups.tolist() == [0, 0, -1, 1, 1]
    assert documents_meeting(table, "year<2000").tolist() == [True, True, False, False, False]


def test_namibia_is_a_country():
    assert build_grouping(Table(country=["NA", "ZA"] * 2), "country").names == ["NA", "ZA"]


def test_ordered_categories_keep_their_order_and_can_be_compared():
    table = Table(level=[Category.ranked(*each) for each in [("high", 2), ("low", 0), ("medium", 1)] * 2])
    grouping = build_grouping(table, "level")
    assert (grouping.names, grouping.ordered) == (["low", "medium", "high"], True)
    assert documents_meeting(table, "level>=medium").tolist() == [True, False, True] * 2


def test_two_columns_make_a_group_of_each_combination():
    table = Table(party=list("abab") * 2, wave=["wave 10"] * 4 + ["wave 2"] * 4)
    assert build_grouping(table, ["party", "wave"]).names == ["a, wave 2", "a, wave 10", "b, wave 2", "b, wave 10"]


@pytest.mark.parametrize(
    "condition", ["path=reference/*", "path=reference", "path=./Reference/", "path!=guides/*,*.txt"]
)
def test_documents_can_be_chosen_by_their_path(condition):
    table = Table(["reference/a.md", "reference/sql/b.md", "guides/c.md", "reference.txt"])
    assert documents_meeting(table, condition).tolist() == [True, True, False, False]


def test_many_numbers_make_a_trend():
    grouping = build_grouping(Table(year=range(1960, 2001)), "year")
    assert grouping.trend == pytest.approx(np.linspace(0, 1, 41))
    assert grouping.names == ["1960–1969", "1970–1979", "1980–1989", "1990–2000"]


SPEAKER = np.arange(120) // 10


def test_the_widest_column_that_lies_within_the_groups_is_the_default_unit():
    table = Table(party=SPEAKER % 2, sitting=np.arange(120) // 2, speaker=SPEAKER, room=np.arange(120) % 3)
    grouping = build_grouping(table, "party")
    assert grouping.unit == "speaker"
    assert grouping.unit_counts() == [6, 6]
    assert "The unit is speaker" in grouping.notes[0]
    assert "little power" in grouping.notes[1]
    assert build_grouping(table, "party", unit="none").unit_counts() == [60, 60]


def test_a_speaker_who_changed_party_is_still_the_unit():
    party = np.where(np.arange(120) < 3, 1, SPEAKER % 2)
    assert build_grouping(Table(party=np.array(["left", "right"])[party], speaker=SPEAKER), "party").unit == "speaker"


def test_a_column_that_restates_the_groups_is_no_unit():
    assert build_grouping(Table(year=1990 + SPEAKER, session=45 + SPEAKER), "year", 2).unit is None


def test_units_need_no_groups():
    assert assign_units(Table(speaker=["Ann", "Bo", "ann ", "", ""]), "speaker").numbers.tolist() == [0, 1, 0, 2, 3]


def test_unbalanced_columns_are_named_until_they_are_held_fixed(caplog):
    generator = np.random.default_rng(0)
    year = generator.integers(1980, 2000, 300)
    table = Table(party=year + generator.normal(0, 5, 300) > 1990, year=year, room=generator.integers(3, size=300))
    with caplog.at_level(logging.WARNING, "lexigraft"):
        build_grouping(table, "party", control="year")
        assert not caplog.messages
        build_grouping(table, "party")
    assert caplog.messages[0].endswith("add --control year.")


def test_groups_that_share_no_year_are_said_to_differ_in_it():
    grouping = build_grouping(Table(party=np.where(SPEAKER < 6, "left", "right"), year=1990 + SPEAKER), "party")
    assert "also differ in year" in grouping.notes[-1]


def test_a_speaker_who_spans_two_periods_is_offered_as_the_unit_and_not_as_a_control():
    grouping = build_grouping(Table(year=1900 + np.arange(120), speaker=[f"s{n}" for n in SPEAKER]), "year", cuts=1963)
    assert grouping.unit is None
    assert [note.rpartition("add ")[2] for note in grouping.notes] == ["--unit speaker."]


def test_no_control_is_advised_that_the_groups_determine():
    assert build_grouping(Table(speaker=[f"s{n}" for n in SPEAKER], party=SPEAKER % 2), "speaker").notes == []


def test_periods_are_not_said_to_differ_in_their_dates():
    assert build_grouping(Table(year=[day.year for day in DAYS], date=DAYS), "year", 2).notes == []


def test_no_day_lies_in_two_periods():
    hours = [datetime.datetime(2020, 1, 1) + datetime.timedelta(hours=5 * n) for n in range(300)]
    assert build_grouping(Table(time=hours), "time", 2).names == [
        "2020-01-01 to 2020-01-31",
        "2020-02-01 to 2020-03-03",
    ]


def advised(table, by, **design):
    notes = build_grouping(table, by, **design).notes
    return [name for note in notes for name in note.partition("add --control ")[2].rstrip(".").split()]


def test_ids_addresses_and_mostly_empty_columns_are_not_advised_and_at_most_three_others_are():
    generator, side = np.random.default_rng(0), np.arange(600) % 2

    def leaning():
        return side ^ (generator.random(600) < 0.3)

    useless = {
        "reply_id": 1000 * leaning() + np.arange(600),
        "image": [f"http://example.org/{n}.png" for n in leaning()],
        "place": [f"p{n}" if at < 200 else "" for at, n in enumerate(leaning())],
    }
    assert advised(Table(side=side, **useless), "side") == []
    assert len(advised(Table(side=side, **{f"c{n}": leaning() for n in range(6)}), "side")) == 3


def test_a_column_that_fixes_a_part_of_the_groups_is_not_advised():
    genre, coin = np.arange(400) % 8, np.random.default_rng(0).integers(2, size=400)
    assert advised(Table(level=genre // 4, coin=coin, genre=[f"g{n}" for n in genre]), ["level", "coin"]) == []


def test_a_date_is_not_advised_beside_its_year():
    generator = np.random.default_rng(0)
    year = generator.integers(1950, 2000, 300)
    table = Table(party=year + generator.normal(0, 15, 300) > 1975, year=year, date=[f"{n}-03-04" for n in year])
    assert advised(table, "party") == ["year"]
    assert advised(table, "party", control="year") == []


def test_a_speaker_who_is_nearly_the_period_is_not_advised():
    table = Table(year=1900 + np.arange(120), speaker=[f"s{n}" for n in np.arange(120) // 17])
    assert advised(table, "year", periods=6) == []


def test_a_time_is_no_unit_of_periods_and_the_author_is_offered():
    seconds, users = np.arange(600) // 3, np.random.default_rng(0).integers(200, size=600)
    columns = {"created": [f"2015-04-30 22:{n // 60:02}:{n % 60:02}" for n in seconds], "step": np.arange(600)}
    grouping = build_grouping(Table(**columns, **{"user.screen_name": [f"u{n}" for n in users]}), "step", cuts=300)
    assert grouping.unit is None
    assert grouping.notes[-1].endswith("add --unit user.screen_name.")


def test_one_name_in_both_parties_among_many_with_two_speeches_is_still_the_unit():
    names = [f"n{n // 2}" for n in range(24)] + ["both"] * 4
    party = ["left", "left", "right", "right"] * 7
    assert build_grouping(Table(party=party, name=names), "party").unit == "name"
