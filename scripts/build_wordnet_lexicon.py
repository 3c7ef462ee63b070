"""Rebuild the compact English WordNet that ships in the package. Needs `lexigraft download wordnet`."""

import lzma
from itertools import groupby, pairwise

from lexigraft.lexicon.synsets import PACKAGED, nltk_wordnet
from lexigraft.resources.nltk_data import wordnet_reader


def offset_lines(synsets):
    """Yield a line for each part of speech with the steps between its synsets' offsets, which compress far better."""
    for pos, own in groupby(synsets, lambda synset: synset.pos().replace("s", "a")):
        yield " ".join(
            [pos, *(str(after - before) for before, after in pairwise([0, *(each.offset() for each in own)]))]
        )


def main() -> None:
    wordnet, reader = nltk_wordnet(), wordnet_reader()
    tables = {
        "synsets": map("\t".join, wordnet.synsets),
        "forms": map("\t".join, wordnet.irregular_forms),
        "definitions": (" ".join(synset.definition().split()) for synset in reader.all_synsets()),
        "offsets": offset_lines(reader.all_synsets()),
    }
    for name, lines in tables.items():
        path = PACKAGED / f"{name}.tsv.xz"
        path.write_bytes(lzma.compress("\n".join(lines).encode(), preset=9 | lzma.PRESET_EXTREME))
        print(f"{path}: {path.stat().st_size:,} bytes")
    notice = "".join(line.rstrip() + "\n" for line in reader.license().splitlines())
    (PACKAGED / "LICENSE.wordnet").write_text(notice)


if __name__ == "__main__":
    main()
