"""One known glossary, written in the many ways in which people keep one.

`python tests/generated_glossaries.py 5000` reads that many files and counts the outcomes.
"""

import csv
import io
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
    "Last checked": lambda number: f"2024-03-{number % 28 + 1:02}",
}
TITLES = [["Our glossary"], ["Ward 7 terms, March 2024"], ["Glossary", "version 3"], ["Do not edit"]]


class Written(NamedTuple):
    """A `plain` file has a header or only two columns, and so should load with no option."""

    path: Path
    links: set
    plain: bool


def link(first, second, relation):
    return (*sorted(map(term_identity, (first, second))), relation)


def write_glossary(seed, folder):
    choose = random.Random(seed)
    entries = choose.sample(PLAIN, choose.randint(7, len(PLAIN))) + choose.sample(AWKWARD, choose.choice([0, 1, 3, 6]))
    choose.shuffle(entries)
    if entries[0][0] == "name":  # Without a header, `name,alias` in the first row would be one, byte for byte.
        entries.append(entries.pop(0))
    headed, layout = choose.random() < 0.75, choose.choice(["cells", "cells", "pairs", "relations", "spread"])
    if layout in ("pairs", "spread") or (layout == "cells" and not (headed and choose.random() < 0.5)):
        entries = [(word, synonyms, []) for word, synonyms, _ in entries]
    header, rows = _table(entries, layout, choose)
    for name in choose.sample(list(EXTRAS), choose.choice([0, 0, 1, 2]) if headed else choose.random() < 0.15):
        place = 0 if name == "id" else len(header) if layout == "spread" else choose.randint(1, len(header))
        header.insert(place, name)
        for number, row in enumerate(rows):
            row.insert(place, EXTRAS[name](number))
    above = [title[:1] if not headed else title for title in choose.sample(TITLES, choose.choice([0, 0, 1, 2]))]
    above += [["# exported from our wiki, by hand"]] * (choose.random() < 0.2) + [[]] * choose.randint(0, 1)
    above += [header] * headed
    suffix = choose.choice([".csv", ".csv", ".tsv", ".txt", ".xlsx"])
    path = Path(folder, f"glossary{seed}{suffix}")
    if suffix == ".xlsx":
        _write_workbook(path, above, rows, choose)
    else:
        _write_text(path, above, rows, choose)
    links = {link(word, other, "synonyms") for word, synonyms, _ in entries for other in synonyms}
    links |= {link(word, other, "antonyms") for word, _, antonyms in entries for other in antonyms}
    return Written(path, links, headed or len(header) == 2)


def _table(entries, layout, choose):
    word, synonym, antonym = choose.choice(HEADERS)
    if layout == "pairs":
        return [word, synonym], [[head, other] for head, synonyms, _ in entries for other in synonyms]
    if layout == "relations":
        rows = [[head, other, "synonym"] for head, synonyms, _ in entries for other in synonyms]
        rows += [[head, other, "antonym"] for head, _, antonyms in entries for other in antonyms]
        return choose.choice([["word1", "word2", "relation"], ["Source", "Target", "Type"]]), rows
    if layout == "spread":
        header = [word, *(f"{synonym} {number}" for number in (1, 2, 3))]
        return header, [[head, *synonyms, "", ""][:4] for head, synonyms, _ in entries]
    mark = choose.choice([", ", ",", "; ", ";", "|", " | ", "\n"])
    width = 3 if any(antonyms for *_, antonyms in entries) else 2
    rows = [[head, mark.join(synonyms), mark.join(antonyms)][:width] for head, synonyms, antonyms in entries]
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
