"""How well Struct2Seq runs rebuild sentences that they never saw.

    python scripts/benchmark_reconstruction.py PARSED RUN... [--treebank FILE]

The runs were trained on the corpus PARSED with the recipes' split. FILE holds gold trees, as CoNLL-U. BLEU is
torchmetrics' over all sentences, up to 4-grams, against the words as written: an <unk> is always wrong.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import fmean

from torchmetrics.functional.text import bleu_score

import lexigraft
from lexigraft.models.queries import load_model

SENTENCES = 2000


def held_out(corpus: lexigraft.Corpus, folder: Path) -> lexigraft.Corpus:
    settings = lexigraft.TreeSettings()
    chosen = set(corpus.split("test", settings.validation, settings.test).sentences()[:SENTENCES].tolist())
    with open(folder / "test.conllu", "w", encoding="utf-8") as file:
        for number, sentence in enumerate(corpus.annotated_sentences()):
            if number in chosen:
                rows = enumerate(zip(sentence.words, sentence.heads, sentence.relations), 1)
                file.writelines(f"{n}\t{word}\t_\tX\t_\t_\t{head + 1}\t{to}\t_\t_\n" for n, (word, head, to) in rows)
                file.write("\n")
    return lexigraft.prepare(folder / "test.conllu", folder / "test", min_count=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("runs", nargs="+")
    parser.add_argument("--treebank")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sets = {"held out": held_out(lexigraft.Corpus(arguments.corpus), Path(folder))}
        if arguments.treebank:
            gold = sets["gold trees"] = lexigraft.prepare(arguments.treebank, Path(folder, "gold"), min_count=1)
            options = {"min_count": 1, "annotate": "parse"}
            sets["their words, parsed"] = lexigraft.prepare(list(gold), Path(folder, "parsed"), **options)
        for run in arguments.runs:
            model = load_model(run)
            for name, corpus in sets.items():
                truths = list(map(" ".join, corpus))
                for beam in (1, 5):
                    guesses = model.reconstruct(corpus, beam)
                    bleu = float(bleu_score(guesses, [[truth] for truth in truths]))
                    exact = fmean(guess == truth for guess, truth in zip(guesses, truths))
                    print(f"{run}, {name} ({len(truths):,}), beam {beam}: BLEU {bleu:.3f}, {exact:.1%} exact")


if __name__ == "__main__":
    main()
