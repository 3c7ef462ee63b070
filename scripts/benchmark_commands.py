"""Time every command, and every public function and method, beside the last release. The worst ratio comes first.

    python scripts/benchmark_commands.py [PATTERN] [--large TABLE] [--commit 719a589] [--repeats 3]

The small input is the sample of speeches. TABLE is a larger file of English speeches, with the columns `year` and
`text`. Each side trains its own runs, and the two take turns. A command's time is that of its whole process. A call's
time is that of repeated calls in one process, after a first call. What the release lacks is timed alone.

`benchmark_calls.py` times `lexigraft.compat` beside gensim. `download` is left out, since it waits for the network.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from processes import ROOT, checked_out, environment
from timing import SECONDS_TO_REST

import lexigraft
from lexigraft.cli.commands import COMMANDS

NEW_COMMANDS = "terms", "score", "axis"
# Each runs in a side's folder. `out` and the files that begin with it are removed first.
LINES = {
    "--help": "--help",
    "demo": "demo",
    "train": "train corpus --out out",
    "prepare": "prepare {text} --out out",
    "lexicon": "lexicon wordnet --corpus corpus",
    "lexicon, a glossary": "lexicon samples/glossary.csv",
    "specialize": "specialize plain.bin --lexicon wordnet --out out.bin",
    "neighbors": "neighbors run energy peace",
    "terms": "terms run",
    "suggest": "suggest run --out out.csv",
    "search": "search run 'atomic energy'",
    "score": "score run samples/concepts.csv --out out.csv",
    "usage": "usage run --by year --periods 3 --words energy security",
    "usage, all words": "usage run --by year --periods 2",
    "axis": "axis run --poles war,weapons peace,trade --words nuclear oil",
    "compare": "compare run plain.bin",
    "explore": "explore run --out out.html",
    "export": "export run out.txt",
    "evaluate": "evaluate run",
    "study": "study study.yaml --corpus corpus --out out",
    "baseline": "baseline hellinger --corpus corpus --out out.bin",
    "contexts": "contexts run energy",
    "encode": "encode trees 'The people want peace.'",
    "reconstruct": "reconstruct trees 'The people want peace.'",
}
CALLS = {
    "axis": "lexigraft.axis('run', poles=(['war'], ['peace']), words=['nuclear', 'oil'])",
    "baseline": "lexigraft.baseline('hellinger', corpus='corpus', out='out.bin', overwrite=True)",
    "compare": "lexigraft.compare('run', 'plain.bin')",
    "contexts": "lexigraft.contexts('run', ['energy'])",
    "corpus_of": "sum(map(len, lexigraft.corpus_of('run')))",
    "demo": "lexigraft.demo('out', overwrite=True)",
    "describe_lexicon": "lexigraft.describe_lexicon('samples/glossary.csv', corpus='corpus')",
    "encode": "lexigraft.encode('trees', sentences[:8])",
    "evaluate": "lexigraft.evaluate(vectors)",
    "explore": "lexigraft.explore('run', 'out.html', overwrite=True)",
    "export": "lexigraft.export('run', 'out.bin', overwrite=True)",
    "load_lexicon": "lexigraft.load_lexicon('samples/glossary.csv')",
    "load_vectors": "lexigraft.load_vectors('run')",
    "neighbors": "lexigraft.neighbors(vectors, ['energy'])",
    "prepare": "lexigraft.prepare(sentences, 'out-corpus', overwrite=True)",
    "reconstruct": "lexigraft.reconstruct('trees', sentences[:8])",
    "save_lexicon": "lexigraft.save_lexicon(lexicon, 'out.txt', overwrite=True)",
    "score": "lexigraft.score('run', 'samples/concepts.csv')",
    "search": "lexigraft.search('run', ['atomic energy'])",
    "specialize": "lexigraft.specialize(vectors, 'out.bin', lexicon='samples/glossary.csv', overwrite=True)",
    "study": "shutil.rmtree(lexigraft.study('study.yaml', 'corpus', 'out-study'))",
    "suggest": "lexigraft.suggest('run', 'out.csv', overwrite=True)",
    "terms": "lexigraft.terms('run')",
    "train": "lexigraft.train('corpus', 'out-run', options={'trainer.max_epochs': 1}, overwrite=True)",
    "usage": "lexigraft.usage('run', by='year', periods=3, words=['energy'])",
    "write_samples": "shutil.rmtree(lexigraft.write_samples('out-samples'))",
    "Corpus.documents": "len(lexigraft.Corpus('corpus').documents)",
    "Corpus.to_datasets": "lexigraft.Corpus('corpus').to_datasets()",
    "Lexicon.add": "lexigraft.Lexicon().add('energy', words)",
    "Lexicon.add_forms": "lexigraft.Lexicon().add_forms('go', ['goes', 'went'])",
    "Lexicon.add_definition": "lexigraft.Lexicon().add_definition('energy', sentences[0])",
    "Lexicon.synonyms": "wordnet.synonyms('energy')",
    "Lexicon.antonyms": "wordnet.antonyms('war')",
    "Lexicon.linked": "wordnet.linked('war', 'broader')",
    "Lexicon.definitions_of": "wordnet.definitions_of('war')",
    "Run.vectors": "lexigraft.Run('run').vectors",
    "Run.text_vectors": "lexigraft.Run('run').text_vectors",
    "Run.metrics": "lexigraft.Run('run').metrics",
    "SkipGram.load_from_checkpoint": "lexigraft.SkipGram.load_from_checkpoint('run/checkpoints/last.ckpt').vectors()",
    "Vectors.find": "vectors.find('Energy')",
    "Vectors.similarity": "vectors.similarity('war', 'peace')",
    "Vectors.most_similar": "vectors.most_similar('energy')",
    "Vectors.most_similar_each": "list(vectors.most_similar_each(words))",
    "Vectors.embed": "vectors.embed(['energy', 'unpeaceable'])",
    "Vectors.encode": "vectors.encode(sentences)",
    "Vectors.rows": "vectors.rows([1, 2, 3])",
    "Vectors.crop": "vectors.crop(words)",
    "Vectors.part": "vectors.part(0, 50)",
    "Vectors.to_gensim": "vectors.to_gensim()",
}
NEW_CALLS = *NEW_COMMANDS, "Run.vectors", "Run.text_vectors", "Run.metrics"
# One process for each side reads an expression on each line, and answers with the seconds that it takes.
CALLER = """
import gc, itertools, json, logging, shutil, sys, time, lexigraft
logging.disable(logging.WARNING)
vectors, wordnet = lexigraft.load_vectors("run"), lexigraft.load_lexicon("wordnet")
lexicon, words = lexigraft.load_lexicon("samples/glossary.csv"), vectors.words[:1000]
sentences = [" ".join(each) for each in itertools.islice(lexigraft.Corpus("corpus"), 2000)]
answers, sys.stdout = sys.stdout, sys.stderr
for line in sys.stdin:
    call, calls, began = eval("lambda: " + json.loads(line)), 0, time.perf_counter()
    while time.perf_counter() - began < 0.05:
        call()
        calls += 1
    print((time.perf_counter() - began) / calls, file=answers, flush=True)
"""
STUDY = {"seeds": [0], "runs": [{"name": "plain", "recipe": "word2vec", "options": {"trainer.max_epochs": 1}}]}


class Side:
    """A folder in which one version of lexigraft has prepared a text and trained its runs."""

    def __init__(self, tree: Path, folder: Path, text: Path | None) -> None:
        self.folder, self.text = folder, shlex.quote(str(text or "samples/speeches.csv"))
        self.variables = environment(PYTHONPATH=str(tree / "src"), LEXIGRAFT_CACHE=str(folder / "cache"))
        lexigraft.write_samples(folder / "samples")
        (folder / "study.yaml").write_text(json.dumps(STUDY))
        self.command("prepare {text} --out corpus")
        self.command("train corpus --out run")
        self.command("export run plain.bin")
        self.command("train samples/articles/acid.html --config struct2seq --trainer.max_steps 1 --out trees")
        self.caller = subprocess.Popen(
            [sys.executable, "-W", "ignore", "-c", CALLER],
            cwd=folder, env=self.variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1,
        )  # fmt: skip

    def command(self, line: str) -> float:
        """Run a command, and return its seconds."""
        for made in self.folder.glob("out*"):
            shutil.rmtree(made) if made.is_dir() else made.unlink()
        arguments, began = shlex.split(line.format(text=self.text)), time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-m", "lexigraft", *arguments],
            cwd=self.folder, env=self.variables, capture_output=True, text=True,
        )  # fmt: skip
        if done.returncode:
            sys.exit(f"`{line}` failed in {self.folder}:\n{done.stderr}")
        return time.perf_counter() - began

    def call(self, expression: str) -> float:
        """Evaluate an expression, several times if it is quick, and return its seconds."""
        time.sleep(SECONDS_TO_REST)
        print(json.dumps(expression), file=self.caller.stdin)
        return float(self.caller.stdout.readline() or sys.exit(f"`{expression}` failed in {self.folder}."))


def medians(sides: list[Side], kind: str, case: str, repeats: int) -> list[float]:
    """Return each side's median time. A first turn, which compiles kernels and builds indexes, is not counted."""
    turns = [[getattr(side, kind)(case) for side in sides] for _ in range(1 + repeats)]
    return [median(own[1:]) for own in zip(*turns)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pattern", nargs="?", default="", help="Time only what matches this, as `command search`.")
    parser.add_argument("--large", type=os.path.abspath, help="Time on this table, and not on the small sample.")
    parser.add_argument("--commit", default="719a589")
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    functions = {name for name in lexigraft.__all__ if name.islower()}
    if missing := (set(COMMANDS) - set(LINES) | functions - set(CALLS)) - {"download"}:
        sys.exit(f"Add a case for {', '.join(sorted(missing))}.")
    cases = [("command", name, line, name in NEW_COMMANDS) for name, line in LINES.items()]
    cases += [("call", name, expression, name in NEW_CALLS) for name, expression in CALLS.items()]
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        trees = {"then": checked_out(given.commit, Path(scratch)), "now": ROOT}
        sides = [Side(tree, Path(scratch, name), given.large) for name, tree in trees.items()]
        for kind, name, case, is_new in cases:
            if re.search(given.pattern, f"{kind} {name}"):
                *then, now = medians(sides[is_new:], kind, case, given.repeats)
                then_cell, ratio_cell = (f"{then[0] * 1e3:,.4f}", f"{then[0] / now:.2f}") if then else ("", "")
                row = f"| {name} | {kind} | {then_cell} | {now * 1e3:,.4f} | {ratio_cell} |"
                rows.append((then[0] / now if then else float("inf"), row))
                print(row, file=sys.stderr)
        for side in sides:
            side.caller.communicate()
    print("| What | Kind | The release, ms | Now, ms | Times as fast |\n|---|---|---|---|---|")
    print("\n".join(row for _, row in sorted(rows)))


if __name__ == "__main__":
    main()
