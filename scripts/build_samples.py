"""Write the packaged speeches, novels and dictionary from NLTK's data: python scripts/build_samples.py NLTK_DATA

It needs the packages state_union, machado and extended_omw, unpacked.
"""

import csv
import lzma
import re
import sys
from collections import defaultdict
from pathlib import Path

from lexigraft.resources.packaged import DICTIONARY, NOVELS, SPEECHES

DEMOCRATS = {"Truman", "Kennedy", "Johnson", "Carter", "Clinton"}
FIVE_NOVELS = "marm05", "marm07", "marm08", "marm09", "marm10"
WORDNET_FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}


def packed(path: Path):
    return lzma.open(path, "wt", encoding="utf-8", newline="", preset=9)


def write_speeches(corpora: Path) -> None:
    with packed(SPEECHES) as out:
        table = csv.writer(out, lineterminator="\n")
        table.writerow(["id", "year", "president", "party", "text"])
        for file in sorted((corpora / "state_union").glob("*.txt")):
            year, president = file.stem.split("-")[:2]
            # The bytes outside ASCII are damaged dashes and quotation marks.
            text = re.sub(rb"[\x80-\xff]+|\(Applause\.?\)", b" ", file.read_bytes()).decode()
            body = "\n".join(
                " ".join(line.split()) for line in text.splitlines() if line.strip() and not line.isupper()
            )
            table.writerow([file.stem, year, president, "Democratic" if president in DEMOCRATS else "Republican", body])


def write_novels(corpora: Path) -> None:
    with packed(NOVELS) as out:
        for name in FIVE_NOVELS:
            paragraphs = (corpora / "machado" / "romance" / f"{name}.txt").read_text("cp1252").split("\n\n")
            out.writelines(" ".join(words) + "\n" for each in paragraphs if len(words := each.split()) > 3)


def write_dictionary(corpora: Path) -> None:
    """Write the sample dictionary: each Portuguese word, with the first English word of each of its senses."""
    english = {}
    for letter, name in WORDNET_FILES.items():
        for line in (corpora / "wordnet" / f"data.{name}").read_text("utf-8").splitlines():
            if line[0].isdigit():
                english[f"{line[:8]}-{letter}"] = re.sub(r"\(.*", "", line.split()[4]).replace("_", " ")
    entries = defaultdict(dict)
    for line in (corpora / "extended_omw" / "wikt" / "wn-wikt-por.tab").read_text("utf-8").splitlines():
        sense, kind, word = line.split("\t")[:3]
        if kind == "por:lemma" and sense in english and " " not in word:
            entries[word][english[sense]] = None
    with packed(DICTIONARY) as out:
        out.write("Portuguese\tEnglish\n")
        out.writelines(f"{word}\t{'; '.join(entries[word])}\n" for word in sorted(entries))


if __name__ == "__main__":
    for write in (write_speeches, write_novels, write_dictionary):
        write(Path(sys.argv[1], "corpora"))
