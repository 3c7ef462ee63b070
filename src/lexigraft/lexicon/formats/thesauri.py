"""Readers for published thesauri: MyThes, OpenThesaurus, PPDB and the USF association norms."""

import re
from functools import lru_cache
from itertools import islice

from lexigraft.errors import require
from lexigraft.io.lines import head_text, read_lines
from lexigraft.io.sources import Source
from lexigraft.lexicon.formats.labels import POS_LABELS, add_related
from lexigraft.lexicon.lexicon import Lexicon, PartOfSpeech, Relation
from lexigraft.lexicon.reading import FileOptions

MYTHES_HEAD = re.compile(r"([A-Za-z][\w-]+) *\n[^\n]*\|\d+ *\n[^\n]*\|")
USF_HEAD = re.compile(r"^\W*CUE\W+TARGET\W+NORMED", re.MULTILINE | re.IGNORECASE)

_PENN: dict[str, PartOfSpeech] = {"NN": "noun", "VB": "verb", "JJ": "adjective", "RB": "adverb"}
_BRACKETED = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_LAST_MARKS = re.compile(r"(?:(?:^|\s)[(\[][^()\[\]]*[)\]])+\s*$")
_MARKS = {
    "synonyms": "synonym, syn, синоним, синонім, synoniem, synonyme, sinónimo, sinônimo, sinonimo, samheiti, "
    "sopomenka, synonymum, similar term, сходный термин, hauptform",
    "antonyms": "antonym, ant, антоним, антонім, andheiti, protipomenka, antónimo, antônimo, antonimo, antonyme, "
    "antonim, antònim, antoniem, antonymum, gegenteil, gegenwort, contrario, ellentét, motsats, motsatt, modsat",
    "broader": "generic term, oberbegriff, overbegreb, nadpomenka, yfirheiti, pojęcie nadrzędne, hyperonym, hypernym",
    "narrower": "unterbegriff, underbegreb, podpomenka, undirheiti, pojęcie podrzędne, hyponym",
    "related": "related term, связанный термин, assoziation",
}
_RELATION_OF_MARK = {mark: relation for relation, marks in _MARKS.items() for mark in marks.split(", ")}
# Labels of style, region and grammar. An entry with one of these is still a synonym.
_USAGE = frozenset(
    """ugs geh fachspr fig derb vulg veraltet veraltend regional österr schweiz süddt norddt norddeutsch ruhrdt
    bair berlinerisch engl lat franz ital griechisch variabel abwertend salopp ironisch scherzhaft selten spruch
    abkürzung weibl männl jargon kurzform plural verhüllend jugendsprache sein sich mit von für auf zu an in ...
    colloquial informal slang archaic formal fam pop pot przen przest przestarz książk wulg прост простор
    жен муж множ ирон
    шуточн бранн разг устар""".split()  # noqa: SIM905
)
# Word classes as Italian, French, Czech, Spanish and Russian abbreviate them.
_WORD_CLASSES: dict[PartOfSpeech, re.Pattern[str]] = {
    "noun": re.compile(r"s\..*|podst.*|nom|subst|sust|сущ|[mf]"),
    "verb": re.compile(r"v\..*|verbe|slov|гл|(in)?tr|prnl"),
    "adjective": re.compile(r"agg\b.*|příd.*|adjectif"),
    "adverb": re.compile(r"avv\b.*|přísl|adverbe"),
}
_OTHER_CLASS = re.compile(
    r"|[-?]|.*\b(nom|verbe|adjectif|adverbe|pronom|interjection|preposition|determinant|conjonction)\b.*"
)
_MOST_STRAY_LINES = 0.1
_LINES_OF_A_THESAURUS = 300


def read_mythes(source: Source, lexicon: Lexicon, options: FileOptions) -> None:
    """Read a MyThes (LibreOffice) thesaurus into `lexicon`. Each headword line is followed by its meanings."""
    # The file's first line names its encoding, which is used unless the options give one.
    encoding = options.encoding or head_text(source).split()[0].lower().removeprefix("microsoft-")
    word, remaining, stray = "", 0, 0
    for number, line in islice(read_lines(source, encoding), 1, None):
        first, *rest = line.strip().split("|")
        if not line.strip():
            continue
        if remaining:
            remaining -= 1
            _add_meaning(word, first, rest, lexicon, number)
        elif len(rest) == 1 and re.fullmatch("[0-9]{1,9}", rest[0]):
            word, remaining = _without_labels(first), int(rest[0])
            lexicon.reading.counted["headwords"] += 1
        else:  # A meaning ran on to a second line, so the count was used up too soon.
            stray += 1
            lexicon.reading.skip(
                "lines beyond their headword's count of meanings, which were left out", f"line {number}"
            )
            require(
                word and stray <= 1 + _MOST_STRAY_LINES * number,
                f"{source.name}, line {number}: expected `word|count`, not {line[:60]!r}.",
            )
    require(
        not remaining,
        f"{source.name} is cut short: {word!r} lacks {remaining} of its meanings. Download the file again.",
    )


def _add_meaning(word: str, first: str, entries: list[str], lexicon: Lexicon, line: int) -> None:
    """Link `word` with the entries on one meaning line of a MyThes thesaurus.

    `first` is the line's first field: its part of speech or, in some languages, the relation of all its entries.
    """
    label = first.strip("()[]. ").lower()
    relation = _RELATION_OF_MARK.get(label, "synonyms")
    pos = POS_LABELS.get(label) or next((pos for pos, each in _WORD_CLASSES.items() if each.fullmatch(label)), None)
    # A dotted abbreviation is a word class or a mark of usage. No relation is abbreviated so, except the known ones.
    known = pos or "." in first or label in _RELATION_OF_MARK or label in _USAGE or _OTHER_CLASS.fullmatch(label)
    if _BRACKETED.fullmatch(first.strip()) and not known:
        lexicon.reading.skip("meanings read as synonyms, though their label is not recognised", f"{first}, line {line}")
    for entry in entries:
        term, own, unknown = _parse_entry(entry)
        if unknown and own is None:
            lexicon.reading.skip("entries left out, as their label is not recognised", f"({unknown}), line {line}")
        else:
            add_related(lexicon, word, [term], own or relation, pos or "any")


@lru_cache(1 << 17)
def _parse_entry(entry: str) -> tuple[str, str | None, str | None]:
    """Parse the bracketed labels of a MyThes entry.

    Return the bare term, the relation that its labels name, and the first trailing label that is not a known usage
    label. The last two may be None.
    """
    if "(" not in entry and "[" not in entry:
        return entry, None, None

    def marks(text: str) -> list[str]:
        """Return the comma-separated labels in the text's brackets, in lower case."""
        return [mark.strip().lower() for found in _BRACKETED.findall(text) for mark in found.split(",")]

    named = {_RELATION_OF_MARK.get(mark.rstrip(".")) for mark in marks(entry)} - {None}
    relation = next(iter(named - {"synonyms"}), "synonyms" if named else None)
    last = _LAST_MARKS.search(entry[-300:])
    unknown = [mark for mark in marks(last[0] if last else "") if (mark.rstrip(".") or mark) not in _USAGE]
    return _without_labels(entry), relation, unknown[0] if unknown else None


def _without_labels(entry: str) -> str:
    """Remove bracketed labels, such as `(ugs.)`, from an entry."""
    return " ".join(_BRACKETED.sub("", entry).split())


def is_openthesaurus(lines: list[str]) -> bool:
    """Return whether the lines are from OpenThesaurus.

    The signs are a comment that names it, or hundreds of semicolon-separated sets, many with labels such as `(ugs.)`.
    """
    if any(line.startswith("#") and "openthesaurus" in line.lower() for line in lines):
        return True
    sets = [line for line in lines if ";" in line]
    labelled = sum(any(mark in ("ugs.", "geh.") for mark in _BRACKETED.findall(line)) for line in sets)
    return len(sets) > max(_LINES_OF_A_THESAURUS, 0.9 * len(lines)) and 20 * labelled > len(sets)


def read_openthesaurus(source: Source, lexicon: Lexicon, options: FileOptions) -> None:
    """Read OpenThesaurus's sets of synonyms into `lexicon`, skipping word fragments and patterns."""
    for number, line in read_lines(source, options.encoding):
        if line.strip() and not line.startswith("#"):
            lexicon.reading.counted["sets"] += 1
            terms = list(map(_without_labels, line.split(";")))
            for term in terms:
                if "..." in term:
                    lexicon.reading.skip("parts of words and patterns", f"{term}, line {number}", expected=True)
            lexicon.add_set(term for term in terms if "..." not in term)


def read_ppdb(source: Source, lexicon: Lexicon, options: FileOptions) -> None:
    """Read PPDB's paraphrases into `lexicon` as synonyms, and its `Exclusion` pairs as antonyms."""
    for number, line in read_lines(source, options.encoding):
        if line.strip():
            fields = [field.strip() for field in line.split("|||")]
            require(len(fields) > 2, f"{source.name}, line {number}: expected `[TAG] ||| word ||| paraphrase`.")
            lexicon.reading.counted["rows"] += 1
            # Rows with a gap such as [NN,1] are rules of grammar. PPDB 2.0 ends each row with its entailment.
            if "[" in fields[1] or fields[-1] in ("Independent", "OtherRelated"):
                lexicon.reading.skip(
                    "grammar rules, and rows that are not paraphrases", f"line {number}", expected=True
                )
            else:
                relation: Relation = "antonyms" if fields[-1] == "Exclusion" else "synonyms"
                lexicon.add(fields[1], [fields[2]], relation, _PENN.get(fields[0][1:3], "any"))


def read_usf(source: Source, lexicon: Lexicon, options: FileOptions) -> None:
    """Read the USF free association norms into `lexicon`, linking each cue with its response as synonyms."""
    # The published files mark missing values with a Latin-1 character; their words are ASCII.
    for number, line in read_lines(source, options.encoding or "latin-1"):
        if line.strip() and not line.lstrip().startswith("<") and not USF_HEAD.match(line):
            fields = line.split(",")
            require(len(fields) > 2, f"{source.name}, line {number}: expected `CUE, TARGET, ...`.")
            lexicon.reading.counted["pairs"] += 1
            lexicon.add(fields[0].strip('" '), [fields[1].strip('" ')])
