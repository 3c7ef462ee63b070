"""The table of commands, by job. Each is imported only when it is run, so that `--help` is quick."""

from typing import NamedTuple


class Command(NamedTuple):
    """An entry in the table of commands. `shell` is the `module:function` that takes its command-line arguments."""

    shell: str
    summary: str


JOBS = {
    "Try it": {
        "demo": Command("training:demo_shell", "Train on a small sample, and show what a lexicon adds."),
    },
    "Make vectors": {
        "train": Command("training:train_shell", "Train word vectors on your texts, with your glossary."),
        "prepare": Command("corpora:prepare_shell", "Tokenise text once, into a corpus that every model can use."),
        "lexicon": Command("analysis:lexicon_shell", "Show how a glossary is read, and how much of it a text has."),
        "specialize": Command("vector_files:specialize_shell", "Adjust existing vectors with a lexicon."),
    },
    "Ask a question": {
        "neighbors": Command("queries:neighbors_shell", "List each word's nearest words, with their cosines."),
        "terms": Command("terms:terms_shell", "List the terms of a field, best first, with a passage for each."),
        "suggest": Command(
            "terms:suggest_shell", "Propose synonyms, or words for your concepts, in a sheet to review."
        ),
        "search": Command("search:search_shell", "Find the documents that match a query, with their best passages."),
        "score": Command("concepts:score_shell", "Score each document on your concepts, from a few seed words."),
        "usage": Command("usage:usage_shell", "Test how words' use differs between groups of documents."),
        "axis": Command("queries:axis_shell", "Place words between two poles, with intervals."),
        "compare": Command("usage:compare_shell", "List the words whose use differs most between two sets."),
    },
    "Share": {
        "explore": Command("analysis:explore_shell", "Write a page with a search box, neighbours and a map."),
        "export": Command("vector_files:export_shell", "Write vectors in another tool's format, or crop a large file."),
    },
    "Measure": {
        "evaluate": Command("scoring:evaluate_shell", "Score any word vectors, and compare them with the first."),
        "study": Command("training:study_shell", "Run a grid of recipes, seeds and baselines, and write tables."),
        "baseline": Command("vector_files:baseline_shell", "Make vectors to compare with, over a corpus's vocabulary."),
        "download": Command("corpora:download_shell", "Fetch benchmarks and lexicons into the cache."),
    },
    "Look into a model": {
        "contexts": Command("queries:contexts_shell", "List the contexts that each word activates most."),
        "encode": Command("queries:encode_shell", "Turn sentences into vectors with a Struct2Seq model."),
        "reconstruct": Command("queries:reconstruct_shell", "Rebuild sentences from trees with a Struct2Seq model."),
    },
}
COMMANDS = {name: command for commands in JOBS.values() for name, command in commands.items()}
