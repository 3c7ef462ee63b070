"""Write the tables of docs/evidence/scores.md and thesis.md, and their figure, from the studies' output.

    python scripts/write_results.py [STUDY_FOLDER...]

Each folder is named after its study, as in out/chapter4. Its results are kept in docs/evidence/results, so the other
studies need not be run again. thesis.csv there holds the thesis's "Euclidean" tables, negated, and its WMD accuracies.
"""

import csv
import re
import sys
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from lexigraft.studies.tables import markdown

EVIDENCE = Path(__file__).parents[1] / "docs" / "evidence"
KEPT = EVIDENCE / "results"
PAGES = EVIDENCE / "scores.md", EVIDENCE / "thesis.md"
COLUMNS = {
    ("wordsim_similarity_goldstandard", "spearman_cosine"): "WS-Sim",
    ("wordsim_relatedness_goldstandard", "spearman_cosine"): "WS-Rel",
    ("SimLex-999", "spearman_cosine"): "SimLex",
    ("SimVerb-3500", "spearman_cosine"): "SimVerb",
    ("MEN_dataset_lemma_form_full", "spearman_cosine"): "MEN",
    ("20news-bydate", "wmd_knn_accuracy"): "WMD",
    ("20news-bydate", "tfidf_knn_accuracy"): "TF-IDF",
}
NUMBERS = ("value", "low", "high", "difference", "difference_low", "difference_high")

WORDS_IN_SUBSET = {"0.05": 0.5, "0.2": 2, "1.0": 10}
_REGION = re.compile(r"(<!-- generated: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)

Scores = dict[str, dict[str, dict[str, str]]]


def read(path: Path) -> list[dict[str, str]]:
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def keep(folder: Path) -> None:
    with open(KEPT / f"{folder.name}.csv", "w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["vectors", "score", "covered", "seeds", "control", *NUMBERS])
        for row in read(folder / "results.csv"):
            if column := COLUMNS.get((row["dataset"], row["metric"])):
                numbers = [row[name] for name in NUMBERS]
                writer.writerow([row["vectors"], column, row["covered"], row["seeds"], row["control"], *numbers])


def scores_of(study: str) -> Scores:
    scores: Scores = {}
    for row in read(KEPT / f"{study}.csv"):
        scores.setdefault(row["vectors"], {})[row["score"]] = row
    return scores


def cell(row: dict[str, str], published: str | None) -> str:
    text = f"{float(row['value']):.3f}"
    if row["difference"]:
        text += " ↑" * (float(row["difference_low"]) > 0) + " ↓" * (float(row["difference_high"]) < 0)
    return f"{text} ({float(published):.2f})" if published else text


def study_table(study: str) -> str:
    scores = scores_of(study)
    thesis = {row["vectors"]: row for row in read(KEPT / "thesis.csv") if row["study"] == study}
    first = next(iter(scores.values()))
    columns = [name for name in COLUMNS.values() if name in first and name != "TF-IDF"]
    lines = [
        [name, *(cell(rows[column], thesis.get(name, {}).get(column)) for column in columns)]
        for name, rows in scores.items()
    ]
    table = markdown(["Vectors", *columns], lines)
    if "TF-IDF" in first:
        table += f"\nTF-IDF scores {float(first['TF-IDF']['value']):.3f} on the same posts.\n"
    return table


def regenerated(page: Path) -> str:
    def region(match: re.Match[str]) -> str:
        return match[1] + study_table(match[2]) + "\n" + match[3]

    return _REGION.sub(region, page.read_text("utf-8"))


@rc_context({"svg.fonttype": "none", "svg.hashsalt": "lexigraft", "axes.spines.top": False, "axes.spines.right": False})
def draw_graft_worth() -> None:
    scores, sizes = scores_of("graft-worth"), list(WORDS_IN_SUBSET.values())
    figure = Figure(figsize=(8, 2.6), layout="constrained")
    styles = {"WordNet": "#0072b2", "WordNet, pairs removed": "#e69f00", "text alone": "#666666"}
    for panel, column in zip(figure.subplots(1, 3), ("SimLex", "SimVerb", "MEN")):
        for entry, colour in styles.items():
            values = [float(scores[f"{entry}, subset {share}"][column]["value"]) for share in WORDS_IN_SUBSET]
            panel.semilogx(sizes, values, color=colour, marker="o", label=entry)
        panel.set_xticks(sizes, [f"{size}M" for size in sizes])
        panel.minorticks_off()
        panel.set(title=column, xlabel="words of text")
    figure.axes[0].set_ylabel("Spearman's correlation")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(KEPT / "graft-worth.svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))


def main() -> None:
    for folder in sys.argv[1:]:
        keep(Path(folder))
    for page in PAGES:
        page.write_text(regenerated(page), "utf-8")
    draw_graft_worth()


if __name__ == "__main__":
    main()
