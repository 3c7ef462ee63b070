"""Rebuild the compact English WordNet that ships in the package. Needs `lexigraft download wordnet`."""

import lzma

from lexigraft.lexicon.synsets import PACKAGED, nltk_wordnet
from lexigraft.resources.nltk_data import wordnet_reader


def main() -> None:
    wordnet, reader = nltk_wordnet(), wordnet_reader()
    tables = {
        "synsets": map("\t".join, wordnet.synsets),
        "forms": map("\t".join, wordnet.irregular_forms),
        "definitions": (" ".join(synset.definition().split()) for synset in reader.all_synsets()),
    }
    for name, lines in tables.items():
        path = PACKAGED / f"{name}.tsv.xz"
        path.write_bytes(lzma.compress("\n".join(lines).encode(), preset=9 | lzma.PRESET_EXTREME))
        print(f"{path}: {path.stat().st_size:,} bytes")
    notice = "".join(line.rstrip() + "\n" for line in reader.license().splitlines())
    (PACKAGED / "LICENSE.wordnet").write_text(notice)


if __name__ == "__main__":
    main()
