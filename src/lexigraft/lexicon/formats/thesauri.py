"""Thesauri as they are published: MyThes, OpenThesaurus, Solr's synonyms, PPDB and the USF norms."""

import re
from functools import lru_cache
from itertools import islice

from lexigraft.errors import LexigraftError, require
from lexigraft.io.lines import head_text, read_lines
from lexigraft.io.sources import Source
from lexigraft.io.tables import split_cells
from lexigraft.lexicon.formats.labels import POS_LABELS, add_related
from lexigraft.lexicon.formats.sheets import header_roles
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
# Marks of style, region and grammar, which leave a synonym a synonym.
_USAGE = frozenset(
    """ugs geh fachspr fig derb vulg veraltet veraltend regional österr schweiz süddt norddt norddeutsch ruhrdt
    bair berlinerisch engl lat franz ital griechisch variabel abwertend salopp ironisch scherzhaft selten spruch
    abkürzung weibl männl jargon kurzform plural verhüllend jugendsprache sein sich mit von für auf zu an in ...
    colloquial informal slang archaic formal fam pop pot przen przest książk wulg прост простор жен муж множ ирон
    шуточн бранн разг устар""".split()  # noqa: SIM905
)
_WORD_CLASSES = frozenset(("", "-", "m", "f", "nom", "verbe", "adjectif", "adverbe", "subst", "sust", "сущ", "гл"))


def read_mythes(source: Source, lexicon: Lexicon, options: FileOptions) -> None:
    # The file's first line is surer of its encoding than a setting that is meant for all files.
    encoding = options.encoding or head_text(source).split()[0].lower().removeprefix("microsoft-")
    word, remaining = "", 0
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
        else:
            raise LexigraftError(f"{source.name}, line {number}: expected `word|count`, not {line[:60]!r}.")
    require(not remaining, f"{source.name} is cut short: {word!r} lacks {remaining} of its meanings.")


def _add_meaning(word: str, first: str, entries: list[str], lexicon: Lexicon, line: int) -> None:
    """A line's first field is its part of speech or, in some languages, the relation of all its entries."""
    label = first.strip("()[]. ").lower()
    relation = _RELATION_OF_MARK.get(label, "synonyms")
    if _BRACKETED.fullmatch(first.strip()) and not any(
        label in known for known in (_RELATION_OF_MARK, POS_LABELS, _WORD_CLASSES, _USAGE)
    ):
        lexicon.reading.skip("meanings read as synonyms, though their mark is not known", f"{first}, line {line}")
    for entry in entries:
        term, own, unknown = _marked_entry(entry)
        if unknown and own is None:
            lexicon.reading.skip("entries left out, as their mark is not known", f"({unknown}), line {line}")
        else:
            add_related(lexicon, word, [term], own or relation, POS_LABELS.get(label, "any"))


@lru_cache(1 << 17)
def _marked_entry(entry: str) -> tuple[str, str | None, str | None]:
    """The term, the relation that its marks name, and a last mark that is not known."""
    if "(" not in entry and "[" not in entry:
        return entry, None, None

    def marks(text: str) -> list[str]:
        return [mark.strip().lower() for found in _BRACKETED.findall(text) for mark in found.split(",")]

    named = {_RELATION_OF_MARK.get(mark.rstrip(".")) for mark in marks(entry)} - {None}
    relation = next(iter(named - {"synonyms"}), "synonyms" if named else None)
    last = _LAST_MARKS.search(entry[-300:])
    unknown = [mark for mark in marks(last[0] if last else "") if (mark.rstrip(".") or mark) not in _USAGE]
    return _without_labels(entry), relation, unknown[0] if unknown else None


def _without_labels(entry: str) -> str:
    return " ".join(_BRACKETED.sub("", entry).split())


def is_openthesaurus(head: str) -> bool:
    """By its notice, or else by labels such as (ugs.) among words that semicolons separate."""
    lines = [line for line in head.split("\n")[:200] if line.strip()]
    if any(line.startswith("#") and "openthesaurus" in line.lower() for line in lines):
        return True
    rows = [line for line in lines if line[0] != "#"]
    if not rows or header_roles(rows[0].split(";"), None) or 2 * sum(";" in row for row in rows) <= len(rows):
        return False
    return any(
        mark.strip(". ").lower() in _USAGE
        for row in rows
        for found in _BRACKETED.findall(row)
        for mark in found.split(",")
    )


def read_openthesaurus(source: Source, lexicon: Lexicon, options: FileOptions) -> None:
    for number, line in read_lines(source, options.encoding):
        if line.strip() and not line.startswith("#"):
            lexicon.reading.counted["sets"] += 1
            terms = list(map(_without_labels, line.split(";")))
            for term in terms:
                if "..." in term:
                    lexicon.reading.skip("parts of words and patterns", f"{term}, line {number}", expected=True)
            lexicon.add_set(term for term in terms if "..." not in term)


def is_solr(head: str, name: str) -> bool:
    """By an arrow or a notice. Without either, a line of commas is a headword and its synonyms."""
    lines = [line.strip() for line in head.split("\n") if line.strip()]
    rows = [line for line in lines if line[0] != "#"]
    if not rows or header_roles(split_cells(rows[0], ","), None) or any("\t" in row for row in rows):
        return False
    noticed = any(
        line[0] == "#" and re.search("solr|elasticsearch|ASF licenses", line, re.IGNORECASE) for line in lines
    )
    return any("=>" in row for row in rows) or ((noticed or name == "synonyms.txt") and all("," in row for row in rows))


def read_solr(source: Source, lexicon: Lexicon, options: FileOptions) -> None:
    for number, line in read_lines(source, options.encoding):
        rule = re.sub(r"(^\s*#|\s#\s).*", "", line)
        if rule.strip():
            lexicon.reading.counted["rules"] += 1
            require(rule.count("=>") < 2, f"{source.name}, line {number}: a rule has at most one =>.")
            terms = re.findall(r"(?:\\.|(?!=>)[^,\\])+", rule.replace("=>", ","))
            lexicon.add_set(re.sub(r"\\(.)", r"\1", term).strip() for term in terms)


def read_ppdb(source: Source, lexicon: Lexicon, options: FileOptions) -> None:
    for number, line in read_lines(source, options.encoding):
        if line.strip():
            fields = [field.strip() for field in line.split("|||")]
            require(len(fields) > 2, f"{source.name}, line {number}: expected `[TAG] ||| word ||| paraphrase`.")
            lexicon.reading.counted["rows"] += 1
            # Rows with a gap such as [NN,1] are rules of grammar. PPDB 2.0 ends each row with its entailment.
            if "[" in fields[1] or fields[-1] in ("Independent", "OtherRelated"):
                lexicon.reading.skip(
                    "rules of grammar, and rows that are no paraphrases", f"line {number}", expected=True
                )
            else:
                relation: Relation = "antonyms" if fields[-1] == "Exclusion" else "synonyms"
                lexicon.add(fields[1], [fields[2]], relation, _PENN.get(fields[0][1:3], "any"))


def read_usf(source: Source, lexicon: Lexicon, options: FileOptions) -> None:
    # The published files mark missing values with a Latin-1 character; their words are ASCII.
    for number, line in read_lines(source, options.encoding or "latin-1"):
        if line.strip() and not line.lstrip().startswith("<") and not USF_HEAD.match(line):
            fields = line.split(",")
            require(len(fields) > 2, f"{source.name}, line {number}: expected `CUE, TARGET, ...`.")
            lexicon.reading.counted["pairs"] += 1
            lexicon.add(fields[0].strip('" '), [fields[1].strip('" ')])
