"""Writing a run's verdict: sentences that say whether its steps and its lexicons helped."""

from lexigraft.evaluation.listed_pairs import UNLISTED
from lexigraft.lexicon.languages import to_be_had
from lexigraft.runs.recipe import Recipe
from lexigraft.scores.differences import differences
from lexigraft.scores.row import Row
from lexigraft.scores.titles import score_name
from lexigraft.verdict.ablation import Stages
from lexigraft.verdict.effects import Effects

_WORDS_NAMED = 12


def verdicts(stages: Stages, changes: list[Row], effects: Effects | None, recipe: Recipe) -> list[str]:
    """`changes` are those that the steps made to the scores."""
    lines = [_on_lexicon(name, gains) for name, gains in stages.credit.items()]
    if any(step.method == "search" for step in recipe.specialize) and not recipe.evaluation.retrieval:
        lines.append(
            "These vectors are fitted for search, of which scores on word pairs say little. To measure it, give "
            "judged queries to `lexigraft evaluate --retrieval`."
        )
    if effects is None:
        return lines
    before = recipe.name_before_steps
    if not stages.credit and recipe.corpus.language != "en":
        lines.append(f"This run had no lexicon. {to_be_had(recipe.corpus.language)}")
    if bare := stages.bare or ([] if stages.credit else stages.final):
        gains = _listed(changes_between(bare, stages.text, recipe.seed), rose=True)
        lines += [f"With no lexicon, the steps are better than {before}, beyond chance: {gains}."] if gains else []
    # Listing the answers cannot lower a score, so harm is judged on all of them.
    if losses := _listed(changes, rose=False):
        lines.append(f"Worse than {before}, beyond chance: {losses}.")
    if words := effects.set_aside:
        lines.append(
            f"A general lexicon was set aside for {len(words):,} common words, as the text does not bear out its "
            f"senses of them: {', '.join(words[:_WORDS_NAMED])}{', ...' if words[_WORDS_NAMED:] else '.'}"
        )
    if effects.unsupported is not None:
        lines.append(f"Of common words' five nearest neighbours, the text does not support {effects.unsupported:.1%}.")
    return lines


def _on_lexicon(name: str, gains: list[Row] | None) -> str:
    if gains is None:
        return f"{name} took part in the training, so only a run without it can tell what it added."
    if not gains:
        return (
            f"There is too little to tell whether {name} helped: no benchmark judges it, and it has too few synonyms "
            "in the text to hold some out. Give scored pairs with --evaluation.similarity."
        )
    better, worse = _listed(gains, rose=True), _listed(gains, rose=False)
    unclear = ", ".join(_figure(row, with_interval=True) for row in gains if (row.low or 0) <= 0 <= (row.high or 0))
    parts = {"helped, beyond chance": better, "did harm, beyond chance": worse, "made no clear difference": unclear}
    return " ".join(f"{name} {verb}: {listed}." for verb, listed in parts.items() if listed)


def changes_between(rows: list[Row], control: list[Row], seed: int) -> list[Row]:
    """Euclidean scores are left out, since steps change them just by scaling the vectors."""
    whole = [row for row in rows if not row.vectors and "euclidean" not in row.metric]
    return differences(whole, [row for row in control if not row.vectors], seed, together=True)


def _listed(changes: list[Row], rose: bool) -> str:
    return ", ".join(_figure(row) for row in changes if ((row.low or 0) > 0 if rose else (row.high or 0) < 0))


def _figure(row: Row, with_interval: bool = False) -> str:
    interval = f" [{row.low:+.3f}, {row.high:+.3f}]" if with_interval else ""
    metric = row.metric.removesuffix("_difference")
    if metric == UNLISTED:
        return f"{row.dataset} {row.value:+.3f}{interval} on the {row.covered:,} pairs that no lexicon lists"
    if metric.startswith("held_out"):
        return f"{row.value:+.3f}{interval} in finding a synonym for {row.covered:,} held-out terms"
    return f"{score_name(row.dataset, metric).replace(', ', ' ')} {row.value:+.3f}{interval}"
