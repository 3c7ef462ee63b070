"""The result of `score`, with the sentences and tables that the terminal and the HTML report both show."""

from typing import Any

from lexigraft.console import join_first, log, pluralize
from lexigraft.errors import require
from lexigraft.report.html import TextTable, display_word
from lexigraft.results import Results
from lexigraft.runs.methods import join_with_and

Record = dict[str, Any]

ONLY_A_RANKING = (
    "With no labels, the scores only rank documents and groups. They do not say whether a document is about a "
    "concept, or what share of the documents is. For that, label a random sample and give --labels."
)
_SIGNIFICANT = 0.05
_PLAIN_NUMBER = r"|-?(0|[1-9]\d{0,14})(\.\d+)?"


class Scores(Results):
    """The result of `score`: a dict for each document, with its `id`, `columns` and `scores`.

    A document with no words has None for each score.

    Attributes:
        concepts: For each concept, its `seeds`, the `words` that contribute most, its highest `passages`, and the
            words that the method `dictionary` has `added`.
        groups: With `by`, each concept's `mean` in each group, with `low` and `high` for its 95% interval.
        tests: With `by`, each concept's `p` and `q`, and for a trend its `change` from one end to the other.
        agreement: With `labels`, each concept's `auc`, `accuracy` and `kappa`, and its `share` of all documents.
        shares: With `labels` and `by`, each concept's `share` in each group.
        knowledge: The sources that the method used, such as seed counts and vectors.
        unit: What a score is measured in.
        notes: What limits the results, and how the columns were read.
        methods: What was done, in a few sentences that a paper can use.
    """

    def __init__(self, method: str = "", unit: str = "", knowledge: list[str] | None = None) -> None:
        super().__init__()
        self.method, self.unit, self.knowledge = method, unit, knowledge or []
        self.concepts: dict[str, Record] = {}
        self.scales: dict[str, tuple[str, str]] = {}
        self.groups, self.tests, self.agreement, self.shares = Results(), Results(), Results(), Results()
        self.notes: list[str] = []
        self.by, self.ordered, self.is_trend = "", False, False

    def warn(self, sentence: str) -> None:
        """Log a warning, and add it to `notes` for the report."""
        log.warning("%s", sentence)
        self.notes.append(sentence)

    def to_frame(self) -> Any:
        """Return a DataFrame with a row for each document and concept. A column of plain numbers is numeric."""
        frame = super().to_frame()
        for name in frame.columns[1:-2]:
            if frame[name].dropna().astype(str).str.fullmatch(_PLAIN_NUMBER).all():
                frame[name] = frame[name].replace("", None).astype("Float64").convert_dtypes()
        return frame

    def long_rows(self) -> list[Record]:
        """Return a row for each document and concept, with the document's id and columns."""
        documents = self._document_rows(("id", "concept", "score"))
        return [
            document | {"concept": concept, "score": value}
            for document, record in zip(documents, self)
            for concept, value in record["scores"].items()
        ]

    def wide_rows(self) -> list[Record]:
        """Return a row for each document, with its id, the method, its columns, and a column for each concept."""
        renamed = {"id": "id (score)", "score_method": "score_method (score)"}
        documents = self._document_rows(("id", "score_method", *self.concepts, *self.scales))
        return [
            {"id": record["id"], "score_method": self.method}
            | document
            | {renamed.get(concept, concept): value for concept, value in record["scores"].items()}
            for document, record in zip(documents, self)
        ]

    def plot(self, ax: Any = None) -> Any:
        """Draw each group's mean score with its interval or, with labels, its share, and return the Axes.

        Args:
            ax: matplotlib's Axes to draw on. Default: those of a new figure.
        """
        from lexigraft.report import plots

        series, groups, measure = self.series(shares=self.has_shares)
        return plots.trend_lines(series, groups, measure, self.ordered, ax)

    @property
    def scored_count(self) -> int:
        """Return the number of documents that have a score."""
        return sum(any(value is not None for value in record["scores"].values()) for record in self)

    @property
    def has_shares(self) -> bool:
        """Return whether a share of documents could be estimated from the labels for any group."""
        return any(each["share"] is not None for each in self.shares)

    def series(self, shares: bool) -> tuple[dict[str, list[Any]], list[str], str]:
        """Return the data for a figure: each concept's points, the group names, and the name of the measure.

        The points are the groups' shares of documents if `shares` is set, and otherwise their mean scores.
        """
        from lexigraft.report.plots import Point

        require(self.groups, "A figure shows groups of documents. Name their column with by.")
        records, name = (self.shares, "share") if shares else (self.groups, "mean")
        # A scale is drawn instead of its two poles.
        poles = set() if shares else {pole for pair in self.scales.values() for pole in pair}
        series: dict[str, list[Any]] = {}
        for each in (each for each in records if each["concept"] not in poles):
            low, high = (float("nan") if each[end] is None else each[end] for end in ("low", "high"))
            series.setdefault(each["concept"], []).append(None if each[name] is None else Point(each[name], low, high))
        groups = list(dict.fromkeys(each["group"] for each in records))
        return series, groups, "share of documents" if shares else f"mean score ({self.unit})"

    def summary(self) -> str:
        """Return a summary of how many documents and concepts were scored, by which method, and from which sources."""
        return (
            f"Scored {pluralize(self.scored_count, 'document')} on {pluralize(len(self.concepts), 'concept')} by the "
            f"method {self.method}, in {self.unit}. It used {join_with_and(self.knowledge)}."
        )

    def findings(self) -> list[str]:
        """Return a sentence for each concept on whether the groups differ significantly, or how its score changes along
        a trend.
        """
        sentences = []
        for test in self.tests:
            chance = f"p {_format_p(test['p'])}" + (f", q {_format_p(test['q'])}" if len(self.tests) > 1 else "")
            subject = f"The mean score of {test['concept']}"
            if self.is_trend:
                moves = f"{'rises' if test['change'] > 0 else 'falls'} with" if test["q"] < _SIGNIFICANT else ""
                change = f"a straight line changes by {_format_estimate(test, 'change')} from one end to the other"
                sentences.append(f"{subject} {moves or 'shows no clear trend with'} {self.by}: {change} ({chance}).")
            else:
                differs = "differs beyond chance" if test["q"] < _SIGNIFICANT else "shows no clear difference"
                sentences.append(f"{subject} {differs} by {self.by} ({chance}).")
        return sentences

    def group_table(self, shares: bool) -> TextTable:
        """Return the headings and rows of a table of each group's mean score, or its share, on each concept."""
        records, name, size = (self.shares, "share", "labels") if shares else (self.groups, "mean", "documents")
        lines: dict[str, list[str]] = {}
        for each in records:
            lines.setdefault(each["group"], [each["group"], f"{each[size]:,}"]).append(_format_estimate(each, name))
        return [self.by, size, *dict.fromkeys(each["concept"] for each in records)], list(lines.values())

    def agreement_table(self) -> TextTable:
        """Return the headings and rows of a table of each concept's agreement with the labels, and its share."""
        lines = [
            [
                *(each["concept"], f"{each['positive']:,} of {each['labels']:,}"),
                *(f"{each[name]:.2f}" for name in ("auc", "accuracy", "kappa")),
                _format_estimate(each, "share"),
            ]
            for each in self.agreement
        ]
        return ["concept", "labels", "AUC", "accuracy", "kappa", "share of documents"], lines

    def _document_rows(self, taken: tuple[str, ...]) -> list[Record]:
        """Return a flat dict of each document's id and columns. A name in `taken` gets the suffix " (column)"."""
        names = dict.fromkeys(name for record in self for name in record["columns"])
        headings = {name: f"{name} (column)" if name in taken else name for name in names}
        return [
            {"id": record["id"]} | {heading: record["columns"].get(name) for name, heading in headings.items()}
            for record in self
        ]


AGREEMENT_MEANING = (
    "AUC is the chance that a document with the concept outranks one without: 0.5 is guessing, and 0.8 is good. "
    "Accuracy and kappa are from cross-validation, and 1 is perfect. The share of documents is corrected by the "
    "labels, so it is valid even if agreement is poor, as long as the labelled documents are a random sample."
)


def seed_text(seed: Record, most_matches: int) -> str:
    """Format a seed with its count and, unless it matched only itself, up to `most_matches` of its matches."""
    matches, text = seed["matches"], f"{seed['seed']} {seed['count']:,}"
    if [form.casefold() for form in matches] in ([], [seed["seed"].casefold()]):
        return text
    return f"{text} ({matches_text(seed, most_matches)})"


def matches_text(seed: Record, most: int) -> str:
    """Format up to `most` of the words that a seed matched, with their counts."""
    matches = [f"{display_word(form)} {count:,}" for form, count in seed["matches"].items()]
    return join_first(matches, most)


def describe_seed_stability(seeds: list[Record]) -> str:
    """Describe how much the document ranking changes when one seed is left out, and name any seed that dominates it."""
    tried = [seed for seed in seeds if seed["correlation_without"] is not None]
    if not tried:
        alone = [seed["seed"] for seed in seeds if seed["carries"]]
        return f'The ranking depends only on "{alone[0]}", as no other seed has any effect.' if alone else ""
    tried.sort(key=lambda seed: seed["correlation_without"])
    name, correlation = tried[0]["seed"], f"{tried[0]['correlation_without']:.2f}"
    if carrying := [f'"{seed["seed"]}" ({seed["correlation_without"]:.2f})' for seed in tried if seed["carries"]]:
        return (
            f"The ranking depends heavily on one seed: it correlates poorly with the ranking without "
            f"{' or '.join(carrying)}. "
            "Check that such a seed means what you intend, and add others."
        )
    which = "any one seed" if len(tried) == sum(seed["has_effect"] for seed in seeds) else "any of the commonest seeds"
    return (
        f"No one seed dominates: without {which}, the ranking still correlates at least {correlation}. "
        f'"{name}" matters most.'
    )


def _format_estimate(record: Record, name: str) -> str:
    """Format `record[name]` with its interval, as percentages for a share. A missing value gives a dash."""
    if record[name] is None:
        return "–"
    style = ".1%" if name == "share" else ".3f"
    ends = "" if record["low"] is None else f" [{record['low']:{style}}, {record['high']:{style}}]"
    return f"{record[name]:{style}}{ends}"


def _format_p(value: float) -> str:
    """Format a p-value or q-value with its relation sign, such as "= 0.03" or "< 0.0001"."""
    return "< 0.0001" if value < 0.0001 else f"= {value:.4f}" if value < 0.01 else f"= {value:.2f}"
