"""Writing a run's verdict: what its lexicons did to the text's words, and what that gained."""

from collections.abc import Iterator, Sequence

from lexigraft.console import counted
from lexigraft.evaluation.listed_pairs import UNLISTED
from lexigraft.lexicon.languages import to_be_had
from lexigraft.report.html import spelt
from lexigraft.resources.catalogue import is_general_benchmark
from lexigraft.runs.recipe import Recipe
from lexigraft.scores.differences import differences
from lexigraft.scores.row import Row
from lexigraft.scores.titles import score_name
from lexigraft.verdict.ablation import Findings, Stages, of_whole_vectors
from lexigraft.verdict.effects import NEIGHBOURS_KEPT, Effects

_WORDS_NAMED = 12
_TERMS_NAMED = 3
_OUTCOMES = ("better, beyond chance", "worse, beyond chance", "no clear difference")
_UNJUDGED = "cannot be judged without scored pairs of them (--evaluation.similarity)."


def verdicts(stages: Stages, changes: list[Row], effects: Effects | None, recipe: Recipe, has_field: bool) -> list[str]:
    """Write the verdict's lines, beginning with what each lexicon did to this text.

    `changes` are those that the steps made to the scores. `has_field` says whether the field's own words are known.
    """
    lines = [_what_it_did(each, has_field) for each in stages.lexicons]
    lines += [line for each in stages.lexicons if each.role == "step" for line in _what_it_gained(each)]
    if any(step.method == "search" for step in recipe.specialize) and not recipe.evaluation.retrieval:
        lines.append(
            "These vectors are fitted for search, of which scores on word pairs say little. To measure it, give "
            "judged queries to `lexigraft evaluate --retrieval`."
        )
    if effects is None:
        return lines
    before, has_links = recipe.name_before_steps, any(each.role != "terms" for each in stages.lexicons)
    if words := effects.set_aside:
        lines.append(
            f"A general lexicon's senses were set aside for {counted(len(words), 'common word')} that your text "
            f"uses in its own way: {', '.join(words[:_WORDS_NAMED])}{', ...' if words[_WORDS_NAMED:] else '.'}"
        )
    if not has_links and recipe.corpus.language != "en":
        lines.append(f"This run had no lexicon. {to_be_had(recipe.corpus.language)}")
    if bare := stages.bare or ([] if has_links else stages.final):
        gains = _listed(changes_between(bare, stages.text, recipe.seed), rose=True)
        lines += [f"With no lexicon, the steps are better than {before}, beyond chance: {gains}."] if gains else []
    # Listing the answers cannot lower a score, so harm is judged on all of them.
    if losses := _listed(changes, rose=False):
        lines.append(f"Worse than {before}, beyond chance: {losses}.")
    if effects.unsupported is not None:
        lines.append(
            f"{1 - effects.unsupported:.1%} of common words' five nearest neighbours are also related in your text."
        )
    return lines


def _what_it_did(found: Findings, has_field: bool) -> str:
    joined = f"joined {counted(len(found.joined), 'term')} of several words"
    joined += f" ({', '.join(map(spelt, found.joined[:_TERMS_NAMED]))})" if found.joined else ""
    if found.role == "terms":
        return f"{found.name} {joined}. It has no links, so it moved no word."
    opening = f"{found.name} {joined} and" if found.joined else found.name
    if found.role == "training":
        return f"{opening} took part in the training, so only a run without it can tell what it added."
    sentences = [f"{opening} moved {counted(found.moved, 'word')}."]
    if found.examples:
        (word, other), *more = ((spelt(word), spelt(other)) for word, other in found.examples)
        sentences.append(f"Now {word} is nearest to {other}{''.join(f', {a} to {b}' for a, b in more)}.")
    if found.kept is not None:
        whose = "The field's own words" if has_field else "Common words"
        sentences.append(
            f"{whose} kept {found.kept:.1f} of the {NEIGHBOURS_KEPT} neighbours that they have without it."
        )
    return " ".join(sentences)


def _what_it_gained(found: Findings) -> Iterator[str]:
    """Yield the findings on one lexicon. Each says which words it is about, and no part judges the whole."""
    everyday = [row for row in found.gains if is_general_benchmark(row.dataset)]
    hidden = [row for row in found.gains if row.metric.startswith("held_out")]
    own = [row for row in found.gains if row not in everyday and row not in hidden]
    if own:
        outcomes = _outcomes(own, ("helped, beyond chance", "did harm, beyond chance", "made no clear difference"))
        yield " ".join(f"{found.name} {each}." for each in outcomes)
    name, listed, unlisted = found.name, _percent(found.share), _percent(1 - found.share)
    kinds = {
        f"The {counted(found.entries, 'word')} with an entry in {name} ({listed} of the text)": found.with_entry,
        f"Words with no entry in {name} ({unlisted} of the text)": [*found.without_entry, *hidden],
    }
    if any(kinds.values()):
        for kind, rows in kinds.items():
            yield f"{kind}: {'; '.join(_outcomes(rows))}." if rows else f"{kind} {_UNJUDGED}"
    else:
        yield f"Words with an entry in {name} ({listed} of the text), and those with none ({unlisted}), {_UNJUDGED}"
    if everyday:
        yield f"A check of {name} on everyday words, and not on your field's: {'; '.join(_outcomes(everyday))}."


def _outcomes(rows: Sequence[Row], verbs: Sequence[str] = _OUTCOMES) -> list[str]:
    unclear = ", ".join(_figure(row, with_interval=True) for row in rows if (row.low or 0) <= 0 <= (row.high or 0))
    figures = _listed(rows, rose=True), _listed(rows, rose=False), unclear
    return [f"{verb}: {listed}" for verb, listed in zip(verbs, figures) if listed]


def _percent(share: float) -> str:
    return f"{share:.0%}" if 0.01 <= share <= 0.99 else f"{share:.1%}"


def changes_between(rows: list[Row], control: list[Row], seed: int) -> list[Row]:
    """Return how each score differs from the control's, except Euclidean ones, which mere scaling changes."""
    whole = [row for row in of_whole_vectors(rows) if "euclidean" not in row.metric]
    return differences(whole, of_whole_vectors(control), seed, together=True)


def _listed(changes: Sequence[Row], rose: bool) -> str:
    return ", ".join(_figure(row) for row in changes if ((row.low or 0) > 0 if rose else (row.high or 0) < 0))


def _figure(row: Row, with_interval: bool = False) -> str:
    change = f"{row.value:+.3f}" + (f" [{row.low:+.3f}, {row.high:+.3f}]" if with_interval else "")
    metric = row.metric.removesuffix("_difference")
    if metric == UNLISTED:
        return f"{row.dataset} {change} on the {row.covered:,} pairs that no lexicon lists"
    if metric.startswith("held_out"):
        return f"{change} in finding a synonym for {row.covered:,} terms whose entries were hidden"
    return f"{score_name(row.dataset, metric).replace(', ', ' ')} {change}"
