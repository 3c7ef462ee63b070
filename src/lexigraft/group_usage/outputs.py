"""What `usage` found, as a sheet, a page and a figure."""

from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from lexigraft import __version__
from lexigraft.console import counted
from lexigraft.errors import require
from lexigraft.io.atomic import replacing
from lexigraft.report import html

Record = dict[str, Any]

SIGNIFICANT = 0.05
CAUTION = "The test shows that contexts differ. A change of topic can cause that, as well as a change of meaning."
_MOST_DRAWN = 12
_MOST_LISTED = 50
_MEANINGS = (
    "Distance is the squared distance between the groups' mean uses, with its 95% interval. It is 0 on average where "
    "the groups do not differ, so it can fall below 0.",
    "p comes from shuffling the groups. q corrects it for the number of words tested: of the words with q below 0.05, "
    "about one in twenty is there by chance.",
)


class Setting(NamedTuple):
    """What was compared. `sizes` has each group's documents, and `ranked` says that no words were named."""

    by: str
    sizes: dict[str, int]
    ordered: bool
    where: list[str]
    unit: str | None
    poles: list[list[str]]
    texts: list[str]
    ranked: bool
    window: int


def figures_of(record: Record) -> list[str]:
    """The distance with its interval, p and q, or else why there are none."""
    if record["p"] is None:
        return [record["note"], "", ""]
    return [with_interval(record | {"value": record["distance"]}), *(_chance(record[name]) for name in "pq")]


def with_interval(estimate: dict[str, Any]) -> str:
    return f"{estimate['value']:.3f} [{estimate['low']:.3f}, {estimate['high']:.3f}]"


def finding(records: list[Record]) -> str:
    tested = [record for record in records if record["p"] is not None]
    differing = sum(record["q"] < SIGNIFICANT for record in tested)
    untested = f" {len(records) - len(tested):,} more could not be tested." if len(tested) < len(records) else ""
    return f"Use differs beyond chance for {differing:,} of the {counted(len(tested), 'word')} tested.{untested}"


def sheet_rows(records: list[Record]) -> list[Record]:
    """One row for each word, with columns for each group."""
    rows = []
    for record in records:
        row = {name: value for name, value in record.items() if name != "groups"}
        for group in record["groups"]:
            cells = {name: group[name] for name in ("uses", "documents", "per_million")}
            for name in (name for name in ("from_first", "axis") if name in group):
                cells |= {
                    name: group[name]["value"],
                    f"{name}_low": group[name]["low"],
                    f"{name}_high": group[name]["high"],
                }
            cells |= {name: ", ".join(group[name]) for name in ("nearest", "apart") if name in group}
            row |= {f"{group['group']}: {name}": value for name, value in cells.items()}
        rows.append(row)
    columns = dict.fromkeys(name for row in sorted(rows, key=len, reverse=True) for name in row)
    return [columns | row for row in rows]


def write_figure(path: Path, records: list[Record], setting: Setting) -> None:
    from lexigraft.report import plots

    require(_explained(records), "No word could be tested, so there is no figure to draw.")
    with replacing(path) as stream:
        plots.save(
            plots.trend_panels(
                _trends(_explained(records), setting), list(setting.sizes), _measure(setting), setting.ordered
            ),
            stream,
            path.suffix[1:].lower(),
        )


def write_usage_page(path: Path, records: list[Record], setting: Setting, passages: bool) -> None:
    from lexigraft.report import plots

    groups = ", ".join(f"{name} ({size:,} documents)" for name, size in setting.sizes.items())
    drawn = [
        (plots.to_svg(plots.trend_panels({"": trend}, list(setting.sizes), _measure(setting), setting.ordered)), word)
        for word, trend in _trends(_explained(records), setting).items()
    ]
    listed = records[:_MOST_LISTED] if setting.ranked else records
    lines = [[each["word"].replace("_", " "), *figures_of(each), f"{each['uses']:,}"] for each in listed]
    facts = {"Text": ", ".join(setting.texts), "Only documents with": " and ".join(setting.where)}
    facts |= {"Resampled by": setting.unit or "document", "Context": f"{setting.window} words on each side"}
    facts |= {"Made": f"{date.today()}, by lexigraft {__version__}"}
    parts = [
        html.paragraphs([finding(records), f"The groups are {groups}.", CAUTION]),
        html.section("The trend" if setting.ordered else "The groups", html.figures(drawn)),
        html.section("Look up a word", html.template("usage.html")),
        html.section(
            "The largest differences, by the lower end of their interval" if setting.ranked else "The words",
            html.table(["word", "distance", "p", "q", "uses"], lines),
            html.paragraphs(_MEANINGS, faint=True),
        ),
        html.section("How this was made", html.facts(facts)),
    ]
    shown = [_for_the_page(record, passages) for record in records]
    html.write_page(path, f"Use by {setting.by}", parts, ["usage.js"], {"records": shown, "axis": _axis_name(setting)})


def _for_the_page(record: Record, passages: bool) -> Record:
    groups = [
        {
            name: with_interval(value) if isinstance(value, dict) else value
            for name, value in group.items()
            if passages or name != "passages"
        }
        for group in record["groups"]
    ]
    return {"word": record["word"], "figures": figures_of(record), "groups": groups}


def _explained(records: list[Record]) -> list[Record]:
    return [record for record in records if "apart" in record["groups"][0]][:_MOST_DRAWN]


def _trends(records: list[Record], setting: Setting) -> dict[str, Any]:
    """For each word and group: the value, the ends of its interval, and the words that set it apart."""
    from lexigraft.report.plots import Point

    name, origin = "axis" if setting.poles else "from_first", dict.fromkeys(("value", "low", "high"), 0.0)
    return {
        record["word"].replace("_", " "): [
            Point(**group.get(name, origin), words=group["apart"]) for group in record["groups"]
        ]
        for record in records
    }


def _axis_name(setting: Setting) -> str:
    return f"{setting.poles[1][0]} (−) to {setting.poles[0][0]} (+)" if setting.poles else ""


def _measure(setting: Setting) -> str:
    return _axis_name(setting) or f"distance from {next(iter(setting.sizes))}"


def _chance(value: float) -> str:
    return "<0.0001" if value < 0.0001 else f"{value:.4f}" if value < 0.01 else f"{value:.2f}"
