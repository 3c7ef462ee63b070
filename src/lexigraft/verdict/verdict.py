"""Writing a run's verdict: what its lexicons did to the text's words, and what that gained."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lexigraft.console import pluralize
from lexigraft.evaluation.listed_pairs import UNLISTED
from lexigraft.lexicon.languages import lexicon_advice
from lexigraft.report.html import display_word
from lexigraft.resources.catalogue import is_general_benchmark
from lexigraft.runs.methods import join_with_and, lexicon_title
from lexigraft.runs.recipe import Recipe
from lexigraft.scores.differences import change_key, change_verdict, differences
from lexigraft.scores.row import Row
from lexigraft.scores.titles import main_rows, score_name, task_title
from lexigraft.specialization.translation.held_out import TranslationAccuracy
from lexigraft.verdict.ablation import Findings, Gain, Stages, of_whole_vectors
from lexigraft.verdict.effects import NEIGHBOURS_KEPT, Effects

_WORDS_NAMED = 12
_TERMS_NAMED = 3
_USUALLY_KEPT = 7  # WordNet leaves the field's words so many of ten neighbours in the sample and the medical text.
# What a check of a lexicon can be about.
_OWN_DATA = "your own test data"
LISTED = "the words that it lists"
_NOT_LISTED = "the words that it does not list"
_EVERYDAY = "everyday words"
_OUTCOMES = {"better": "better, beyond chance", "worse": "worse, beyond chance", "": "no clear difference"}
_ON_OWN_DATA = {"better": "helped, beyond chance", "worse": "did harm, beyond chance", "": "made no clear difference"}
_UNJUDGED = "cannot be judged without scored pairs of them (--evaluation.similarity)."


class Finding(NamedTuple):
    """One point of the summary: a `headline`, the `rest` of the point, and a `mark` of `better`, `worse` or nothing."""

    headline: str
    rest: str = ""
    mark: str = ""

    @property
    def text(self) -> str:
        """Return the headline and the rest as one paragraph."""
        return f"{self.headline} {self.rest}".strip()


class LexiconVerdict(NamedTuple):
    """The verdict on one lexicon.

    `effect` says what it did to the text's words. `checks` has its gains, grouped by the words or data that they were
    measured on. `is_compared` is false if no run without it was scored, because it only lists terms or took part in the
    training itself.
    """

    title: str
    effect: str
    checks: dict[str, Sequence[Gain]]
    is_compared: bool


class Verdict(NamedTuple):
    """A run's verdict.

    Attributes:
        summary: The main points, in words that need no manual.
        lexicons: Each lexicon's effect and gains.
        notes: Further sentences on the finished vectors.
        lines: All the effects, gains and notes as sentences, for a terminal or a log.
    """

    summary: list[Finding]
    lexicons: list[LexiconVerdict]
    notes: list[str]
    lines: list[str]


def judge(
    stages: Stages,
    changes: list[Row],
    effects: Effects | None,
    recipe: Recipe,
    has_field: bool,
    found: TranslationAccuracy | None,
) -> Verdict:
    """Write the verdict, beginning with what each lexicon did to this text.

    Args:
        stages: The scores, and the findings on each lexicon.
        changes: The differences between the final scores and those from before the steps.
        effects: What the steps did to the neighbours, if that was measured.
        recipe: The run's recipe.
        has_field: Whether the field's own words are known.
        found: How well a dictionary's held-out translations were found, if the run had one.
    """
    lexicons = [
        LexiconVerdict(
            lexicon_title(each.name), _describe_effect(each, has_field), _gains_by_subject(each), each.role == "step"
        )
        for each in stages.lexicons
    ]
    notes = [*_notes(stages, effects, recipe), *([found.in_words()] if found else [])]
    lines = [each.effect for each in lexicons]
    lines += [line for each in stages.lexicons if each.role == "step" for line in _describe_gains(each)]
    advice = list(_advice(stages, recipe))
    summary = list(map(_summarise_lexicon, stages.lexicons)) or [Finding("No lexicon was used.")]
    summary += advice
    if changes:
        summary.append(overall := _summarise_changes(changes, stages.final, recipe))
        lines += [overall.text] if overall.mark == "worse" else []
    return Verdict(summary, lexicons, notes, [*lines, *(each.text for each in advice), *notes])


def changes_between(rows: list[Row], control: list[Row], seed: int) -> list[Row]:
    """Return the paired difference between each score and the control's.

    Euclidean scores are left out, since merely scaling the vectors changes them.
    """
    whole = [row for row in of_whole_vectors(rows) if "euclidean" not in row.metric]
    return differences(whole, of_whole_vectors(control), seed, together=True)


def _summarise_lexicon(found: Findings) -> Finding:
    """Summarise one lexicon: how many words it moved, and on which kinds of words the scores got better or worse."""
    if found.role != "step":
        headline, _, rest = _describe_effect(found, False).rpartition(". ")
        return Finding(f"{headline}.", rest)
    outcomes: dict[str, list[str]] = {"worse": [], "better": [], "mixed": [], "": []}
    for subject, gains in _gains_by_subject(found).items():
        marks = {change_verdict(each.change) for each in gains} - {""}
        outcomes["mixed" if len(marks) > 1 else "".join(marks)].append(subject)
    verbs = {
        "worse": "worse",
        "better": "better",
        "mixed": "partly better and partly worse",
        "": "not clearly different",
    }
    said = [f"{verbs[outcome]} on {join_with_and(subjects)}" for outcome, subjects in outcomes.items() if subjects]
    rest = (
        f"Compared with the same run without it, the vectors are {', and '.join(said)}."
        if said
        else "There were no scored word pairs to tell whether that is a gain."
    )
    # Only the user's own data can judge a lexicon as a whole.
    mark = next((each for each in ("worse", "better") if _OWN_DATA in outcomes[each]), "")
    joined = f"joined {pluralize(len(found.joined), 'term')} and " if found.joined else ""
    ending = {"better": ", and that helped", "worse": ", and that did harm", "": ""}[mark]
    return Finding(f"{lexicon_title(found.name)} {joined}moved {pluralize(found.moved, 'word')}{ending}.", rest, mark)


def _summarise_changes(changes: list[Row], scores: list[Row], recipe: Recipe) -> Finding:
    """Summarise how the finished vectors score against those from before the steps. Any loss is named before gains."""
    control = f"those from {source_before_steps(recipe)}"
    # Listing the answers cannot lower a score, so harm is judged on all of them.
    if losses := _named_changes(changes, scores, "worse"):
        return Finding(
            f"The finished vectors are worse than {control} on some scores.", f"These fell: {losses}.", "worse"
        )
    gains = _named_changes(changes, main_rows(scores), "better", with_figures=False)
    rest = f"The finished vectors are better than {control} on {gains}." if gains else ""
    return Finding(
        "No score clearly fell.", rest or f"The finished vectors do not clearly differ in score from {control}."
    )


def source_before_steps(recipe: Recipe) -> str:
    """Return `the text alone`, or `training alone` if a lexicon took part in training, for use within a sentence."""
    return "training alone" if recipe.trains_with_lexicon else "the text alone"


def _named_changes(changes: list[Row], scores: list[Row], mark: str, with_figures: bool = True) -> str:
    """Write a phrase that lists the `scores` whose change has this `mark`, which is `better` or `worse`.

    With `with_figures`, each has the size of its change, and a benchmark's minor scores are left out if its main one is
    listed. Otherwise only the tasks are named.
    """
    marked = {change_key(row): row for row in changes if change_verdict(row) == mark}
    rows = [row for row in of_whole_vectors(scores) if change_key(row) in marked]
    if not with_figures:
        return join_with_and(list(dict.fromkeys(task_title(row.task)[0].lower() for row in rows)))
    main = [row for row in main_rows(scores) if row in rows]
    return "; ".join(
        f"{task_title(row.task)[0].lower()} ({score_name(row.dataset, row.metric)}) "
        f"by {abs(marked[change_key(row)].value or 0):.3f}"
        for row in rows
        if row in main or all(row.dataset != each.dataset for each in main)
    )


def _advice(stages: Stages, recipe: Recipe) -> Iterator[Finding]:
    """Yield what the user should do next, if the run lacks a lexicon or a measure of search."""
    if any(step.method == "search" for step in recipe.specialize) and not recipe.evaluation.retrieval:
        yield Finding(
            "These vectors are fitted for search, so scores on word pairs say little about them.",
            "To measure search, give judged queries to `lexigraft evaluate --retrieval`.",
        )
    if recipe.specialize and recipe.corpus.language != "en" and all(each.role == "terms" for each in stages.lexicons):
        yield Finding(
            "A lexicon with links between words could improve these vectors.", lexicon_advice(recipe.corpus.language)
        )


def _notes(stages: Stages, effects: Effects | None, recipe: Recipe) -> Iterator[str]:
    """Yield further sentences on the result: the senses left out, gains that need no lexicon, and the neighbours."""
    if effects is None:
        return
    has_links = any(each.role != "terms" for each in stages.lexicons)
    if words := effects.set_aside:
        yield (
            f"A general lexicon's senses were set aside for {pluralize(len(words), 'common word')} that your text "
            f"uses in its own way, so they keep your text's meaning: "
            f"{', '.join(map(display_word, words[:_WORDS_NAMED]))}"
            f"{', ...' if words[_WORDS_NAMED:] else '.'}"
        )
    bare = stages.bare or ([] if has_links else stages.final)
    if gains := _named_changes(changes_between(bare, stages.text, recipe.seed), main_rows(bare), "better"):
        yield f"Even with no lexicon, these scores rise above those of {source_before_steps(recipe)}: {gains}."
    if effects.unsupported is not None:
        yield (
            f"{1 - effects.unsupported:.1%} of common words' five nearest neighbours are also related in your text. "
            "The nearer this is to 100%, the less the lexicons have overruled your text."
        )


def _describe_effect(found: Findings, has_field: bool) -> str:
    """Describe in sentences what a lexicon did: the terms joined, the words moved, examples, and neighbours kept.

    `has_field` says whether the neighbours were counted for the field's own words, and not for common words.
    """
    name, joined = lexicon_title(found.name), f"joined {pluralize(len(found.joined), 'term')} of several words"
    joined += f" ({', '.join(map(display_word, found.joined[:_TERMS_NAMED]))})" if found.joined else ""
    if found.role == "terms":
        return f"{name} {joined}. It has no links, so it moved no word."
    opening = f"{name} {joined} and" if found.joined else name
    if found.role == "training":
        return f"{opening} took part in the training. So only a run without it can tell what it added."
    sentences = [f"{opening} moved {pluralize(found.moved, 'word')}."]
    if found.examples:
        (word, other), *more = (
            (f"“{display_word(word)}”", f"“{display_word(other)}”") for word, other in found.examples
        )
        sentences.append(f"Now {word} is nearest to {other}{''.join(f', {a} to {b}' for a, b in more)}.")
    if found.kept is not None:
        whose = "The field's own words" if has_field else "Common words"
        usual = (
            f" ({_USUALLY_KEPT} or more is usual; with fewer, check their neighbours)"
            if found.name == "wordnet" and has_field
            else ""
        )
        sentences.append(
            f"{whose} kept {found.kept:.1f} of the {NEIGHBOURS_KEPT} neighbours that they have without it{usual}."
        )
    return " ".join(sentences)


def _gains_by_subject(found: Findings) -> dict[str, Sequence[Gain]]:
    """Group a lexicon's gains by the words or data that they were measured on. Empty groups are left out."""
    everyday = [each for each in found.gains if is_general_benchmark(each.change.dataset)]
    hidden = [each for each in found.gains if each.change.metric.startswith("held_out")]
    checks = {
        _OWN_DATA: [each for each in found.gains if each not in everyday and each not in hidden],
        LISTED: found.with_entry,
        _NOT_LISTED: [*found.without_entry, *hidden],
        _EVERYDAY: everyday,
    }
    return {subject: gains for subject, gains in checks.items() if gains}


def _describe_gains(found: Findings) -> Iterator[str]:
    """Yield sentences with one lexicon's gains on the user's own data, on words with and without an entry, and on
    everyday words.

    Each sentence names its words, so that a result on some words is not taken for a verdict on the whole lexicon.
    """
    checks, name = _gains_by_subject(found), lexicon_title(found.name)
    if own := checks.get(_OWN_DATA):
        yield " ".join(f"{name} {each}." for each in _outcomes(own, _ON_OWN_DATA))
    listed, unlisted = _percent(found.share), _percent(1 - found.share)
    kinds = {
        f"The {pluralize(found.entries, 'word')} with an entry in {name} ({listed} of the text)": checks.get(LISTED),
        f"Words with no entry in {name} ({unlisted} of the text)": checks.get(_NOT_LISTED),
    }
    if any(kinds.values()):
        for kind, gains in kinds.items():
            yield f"{kind}: {'; '.join(_outcomes(gains))}." if gains else f"{kind} {_UNJUDGED}"
    else:
        yield f"Words with an entry in {name} ({listed} of the text), and those with none ({unlisted}), {_UNJUDGED}"
    if everyday := checks.get(_EVERYDAY):
        yield f"A check of {name} on everyday words, and not on your field's: {'; '.join(_outcomes(everyday))}."


def _outcomes(gains: Sequence[Gain], verbs: dict[str, str] = _OUTCOMES) -> list[str]:
    """Return a phrase for each outcome (better, worse, no clear difference) that lists the gains which had it."""
    figures = {mark: [_describe_gain(each) for each in gains if change_verdict(each.change) == mark] for mark in verbs}
    return [f"{verbs[mark]}: {'; '.join(listed)}" for mark, listed in figures.items() if listed]


def _percent(share: float) -> str:
    """Format a share as a percentage, with a decimal if it is below 1% or above 99%."""
    return f"{share:.0%}" if 0.01 <= share <= 0.99 else f"{share:.1%}"


def _describe_gain(gain: Gain) -> str:
    """Write one score with the lexicon and without it, as in `men 0.700 with it and 0.650 without`."""
    row, (dataset, metric) = gain.change, change_key(gain.change)
    scores = f"{gain.without + (row.value or 0):.3f} with it and {gain.without:.3f} without"
    if metric == UNLISTED:
        return f"{dataset} {scores}, on the {row.covered:,} pairs that no lexicon lists"
    if metric.startswith("held_out"):
        return f"{scores}, in finding a synonym for {row.covered:,} terms whose entries were hidden"
    return f"{score_name(dataset, metric).replace(', ', ' ')} {scores}"
