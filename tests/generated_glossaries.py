"""One known glossary, written in the many ways in which people keep one.

`python tests/generated_glossaries.py 5000` reads that many files and counts the outcomes.
"""

import csv
import io
import json
import logging
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import openpyxl

from lexigraft import LexigraftError, load_lexicon
from lexigraft.lexicon.lexicon import RELATIONS, term_identity

PLAIN = [
    ("tumour", ["neoplasm", "growth"], []),
    ("hot", ["warm", "torrid"], ["cold"]),
    ("heart attack", ["myocardial infarction", "MI"], []),
    ("big", ["large"], ["small", "tiny"]),
    ("aspirin", ["ASA", "acetylsalicylic acid"], []),
    ("fast", ["quick", "rapid", "swift"], ["slow"]),
    ("kidney stone", ["renal calculus"], []),
    ("benign", ["harmless"], ["malignant"]),
    ("fever", ["pyrexia"], []),
]
AWKWARD = [
    ("DMF", ["N,N-dimethylformamide"], []),
    ("DCE", ["1,2-dichloroethane", "ethylene dichloride"], []),
    ("analgesic", ["painkiller (oral, topical)"], []),
    ("diabetes, type 2", ["T2DM"], []),
    ("Crohn's disease", ["regional enteritis"], []),
    ("IL-6", ["interleukin 6"], []),
    ("name", ["alias"], []),
    ("C#", ["csharp"], []),
    ("Größe", ["Maße"], ["Winzigkeit"]),
    ("HIV/AIDS", ["acquired immunodeficiency syndrome"], []),
    ('the "bends"', ["decompression sickness"], []),
    ("β-blocker", ["beta blocker"], []),
    ("max_connections", ["connection limit"], []),
    ("врач", ["до\u0301ктор", "ме\u0301дик"], ["больно\u0301й"]),
    ("pismire", ["emmet", "ant"], []),
    ("voltage", ["volt", "V"], []),
    ("dozen", ["twelve", "12"], []),
]
# The last ones are in languages, or in words, that the reader may not know.
HEADERS = [
    ("word", "synonyms", "antonyms"),
    ("Term", "Synonym", "Antonym"),
    ("TERM", "SYNONYMS", "OPPOSITES"),
    ("Term (EN)", "Synonyms (EN)", "Antonyms (EN)"),
    ("Preferred term", "Also known as", "Opposite"),
    ("prefLabel@en", "altLabel@en", "antonym@en"),
    ("skos:prefLabel", "skos:altLabel", "antonyms"),
    ("headword", "synonym_list", "antonym_list"),
    ("Drug", "Synonyms", "Antonyms"),
    ("Concept", "Synonym(s)", "Antonym(s)"),
    ("Name", "Aliases", "Opposites"),
    ("Begriff", "Synonyme", "Gegenteil"),
    ("Terme", "Synonymes", "Antonymes"),
    ("Término", "Sinónimos", "Antónimos"),
    ("Слово", "Синонимы", "Антонимы"),
    ("Hasło", "Synonimy", "Antonimy"),
    ("Sana", "Synonyymit", "Vastakohdat"),
    ("What we say", "What they say", "Not to be confused with"),
]
EXTRAS = {
    "id": lambda number: str(number + 1),
    "Code": lambda number: f"DOID:{1000 + 37 * number}",
    "Notes": lambda number: ["check dose", "", "old => new", "see p. 4; ask again", ""][number % 5],
    "Manufacturer": lambda number: ["Bayer", "Pfizer", "Roche"][number % 3],
    "Definition": lambda number: "A thing that people in this field speak of, now and then.",
    "Compared with the old list": lambda number: "opposite" if number == 1 else "",
    "Last checked": lambda number: f"2024-03-{number % 28 + 1:02}",
}
TITLES = [["Our glossary"], ["Ward 7 terms, March 2024"], ["Glossary", "version 3"], ["Do not edit"]]
# As Python, JSON, NumPy and R print a list.
PRINTERS = [
    repr,
    json.dumps,
    lambda terms: repr(tuple(terms)),
    lambda terms: f"[{' '.join(map(repr, terms))}]",
    lambda terms: (
        f"c({', '.join(json.dumps(term, ensure_ascii=False) for term in terms)})" if terms else "character(0)"
    ),
]
SUBHEADINGS = ["[antonyms]", "[antonyms]", "[Antonyms]", "[ opposites ]", "[антонимы]", "Antonyms:", "ANTONYMS"]
# What a reviewer may add to the sheet of suggestions, with a value for it.
REVIEWERS_COLUMNS = {"name": "Jane", "same": "yes", "ok": "?", "Comment": "ask, later", "weight": "high", "word": "x"}
ORPHAN = "paracetamol"


class Written(NamedTuple):
    """A `plain` file has a header or only two columns, and so should load with no option."""

    path: Path
    links: set
    plain: bool
    has_orphan: bool = False


def link(first, second, relation):
    return (*sorted(map(term_identity, (first, second))), relation)


def meant(first, second, relation):
    return link(first, second.replace("\u0301", ""), relation)


def write_glossary(seed, folder):
    choose = random.Random(seed)
    entries = choose.sample(PLAIN, choose.randint(7, len(PLAIN))) + choose.sample(AWKWARD, choose.choice([0, 1, 3, 6]))
    choose.shuffle(entries)
    if entries[0][0] == "name":  # Without a header, `name,alias` in the first row would be one, byte for byte.
        entries.append(entries.pop(0))
    layout = choose.choice(["cells", "cells", "printed", "pairs", "relations", "spread", "sections", "review", "solr"])
    if layout == "solr":
        return _write_solr(Path(folder, f"synonyms{seed}.txt"), entries, choose)
    headed = choose.random() < 0.75 or layout == "review"
    if layout == "spread" and choose.random() < 0.5:  # Only the awkward rows have a third word.
        entries = [(word, own if (word, own, other) in AWKWARD else own[:1], other) for word, own, other in entries]
    if (
        layout in ("pairs", "spread", "review")
        or (layout == "printed" and not headed)
        or (layout == "cells" and not (headed and choose.random() < 0.5))
    ):
        entries = [(word, synonyms, []) for word, synonyms, _ in entries]
    header, rows = _table(entries, layout, choose)
    extras = choose.sample(list(EXTRAS), choose.choice([0, 0, 1, 2]) if headed else choose.random() < 0.15)
    for name in extras:
        place = 0 if name == "id" else len(header) if layout == "spread" else choose.randint(1, len(header))
        header.insert(place, name)
        for number, row in enumerate(rows):
            row.insert(place, EXTRAS[name](number) if name == "id" or set(row).isdisjoint(SUBHEADINGS) else "")
    has_orphan = layout in ("cells", "pairs", "sections") and not extras and choose.random() < 0.3
    if has_orphan:
        rows.insert(choose.randint(1, len(rows)), ["", ORPHAN, *[""] * (len(header) - 2)])
    above = [title[:1] if not headed else title for title in choose.sample(TITLES, choose.choice([0, 0, 1, 2]))]
    above += [["# exported from our wiki, by hand"]] * (choose.random() < 0.2) + [[]] * choose.randint(0, 1)
    above += [header] * headed
    suffix = choose.choice([".csv", ".csv", ".tsv", ".txt", ".xlsx"])
    path = Path(folder, f"glossary{seed}{suffix}")
    if suffix == ".xlsx":
        _write_workbook(path, above, rows, choose)
    else:
        _write_text(path, above, rows, choose)
    return Written(path, _links(entries), headed or len(header) == 2, has_orphan)


def _links(entries):
    links = {meant(word, other, "synonyms") for word, synonyms, _ in entries for other in synonyms}
    return links | {meant(word, other, "antonyms") for word, _, antonyms in entries for other in antonyms}


def _write_solr(path, entries, choose):
    def gap():
        return choose.choice(["", " ", " ", "\t", " \t"])

    rules = []
    for word, synonyms, _ in entries:
        head, *others = (term.replace(",", "\\,") for term in (word, *synonyms))
        rules.append(f"{head}{gap()}=>{gap()}{f',{gap()}'.join(others)}{gap()}\n")
    path.write_text("".join(rules), "utf-8")
    return Written(path, _links([(word, synonyms, []) for word, synonyms, _ in entries]), True)


def _table(entries, layout, choose):
    word, synonym, antonym = choose.choice(HEADERS)
    if layout == "pairs":
        return [word, synonym], [[head, other] for head, synonyms, _ in entries for other in synonyms]
    if layout == "sections":
        rows = [[head, other] for head, synonyms, _ in entries for other in synonyms]
        opposed = [[head, other] for head, _, antonyms in entries for other in antonyms]
        return [word, synonym], [*rows, [choose.choice(SUBHEADINGS), ""], *opposed]
    if layout == "review":
        header = ["term", "candidate", "score", "cosine", "kind", "accept"]
        pairs = [(head, other, "yes") for head, synonyms, _ in entries for other in synonyms]
        pairs += [(head, "banana", choose.choice(["no", ""])) for head, *_ in entries[:3]]
        rows = [[head, other, "0.8", "0.6", "synonym", answer] for head, other, answer in pairs]
        for name in choose.sample(list(REVIEWERS_COLUMNS), 2):
            place = choose.randint(0, len(header))
            for row in (header, *rows):
                row.insert(place, name if row is header else REVIEWERS_COLUMNS[name])
        return header, rows
    if layout == "relations":
        rows = [[head, other, "synonym"] for head, synonyms, _ in entries for other in synonyms]
        rows += [[head, other, "antonym"] for head, _, antonyms in entries for other in antonyms]
        return choose.choice([["word1", "word2", "relation"], ["Source", "Target", "Type"]]), rows
    if layout == "spread":
        header = [word, *(f"{synonym} {number}" for number in (1, 2, 3))]
        return header, [[head, *synonyms, "", ""][:4] for head, synonyms, _ in entries]
    mark = choose.choice([", ", ",", "; ", ";", "|", " | ", "\n"])
    joined = choose.choice(PRINTERS) if layout == "printed" else mark.join
    width = 3 if any(antonyms for *_, antonyms in entries) else 2
    rows = [[head, joined(synonyms), joined(antonyms)][:width] for head, synonyms, antonyms in entries]
    return [word, synonym, antonym][:width], rows


def _write_text(path, above, rows, choose):
    rows = [each for row in rows for each in [row] + [[]] * (choose.random() < 0.1)]
    width = max(map(len, rows)) * (choose.random() < 0.5)  # A spreadsheet fills each row to the full width.
    separator = "\t" if path.suffix == ".tsv" else choose.choice(",,;;\t|")
    quoting, ending = choose.choice([csv.QUOTE_MINIMAL] * 3 + [csv.QUOTE_ALL]), choose.choice(["\n", "\r\n"])
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=ending)
    writer.writerows(row + [""] * (width - len(row)) for row in above + rows)
    path.write_bytes(text.getvalue().encode(choose.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"])))


def _write_workbook(path, above, rows, choose):
    book = openpyxl.Workbook()
    sheet, merges = book.active, choose.random() < 0.6
    for row in above + rows:
        sheet.append([cell or None for cell in row])
    for column in range(len(rows[0]) * merges):
        start = 0
        for end in range(1, len(rows) + 1):
            if end == len(rows) or rows[end][column] != rows[start][column]:
                if end - start > 1:
                    first, last = len(above) + start + 1, len(above) + end
                    sheet.merge_cells(start_row=first, end_row=last, start_column=column + 1, end_column=column + 1)
                start = end
    book.save(path)


def outcome(written):
    """`right`, `refused`, `wrong link`, `lost in silence`, or `lost and said` if an ignored column is named."""
    try:
        lexicon = load_lexicon(written.path)
    except LexigraftError:
        return "refused"
    firsts, seconds, relations, *_ = lexicon.links
    read = {link(lexicon.keys[a], lexicon.keys[b], RELATIONS[r]) for a, b, r in zip(firsts, seconds, relations)}
    if read - written.links:
        return "wrong link"
    if written.has_orphan and not any("no headword" in why for why in lexicon.reading.doubts):
        return "lost in silence"
    if read == written.links:
        return "right"
    headings = {heading for header in HEADERS for heading in header[1:]}
    said = any(f"'{heading}" in why for why in lexicon.reading.skipped for heading in headings)
    return "lost and said" if said else "lost in silence"


def outcomes(seeds, folder):
    """For each seed, its outcome and whether its file is plain."""
    files = {seed: write_glossary(seed, folder) for seed in seeds}
    return {seed: (outcome(file), file.plain) for seed, file in files.items()}


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    count, first_seed = map(int, [*sys.argv[1:], "0"][:2])
    with tempfile.TemporaryDirectory() as scratch:
        found = outcomes(range(first_seed, first_seed + count), scratch)
    for (name, plain), files in sorted(Counter(found.values()).items()):
        print(f"{name:16}{'with a header or two columns' if plain else 'others':30}{files:6,}")
