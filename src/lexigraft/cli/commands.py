"""The table of commands. Each is imported only when it is run, so that `--help` is quick."""

from typing import NamedTuple


class Command(NamedTuple):
    """`shell` names a function that takes the arguments."""

    shell: str
    summary: str


COMMANDS = {
    "demo": Command("training:demo_shell", "Train on a small sample, and show what a lexicon adds."),
    "prepare": Command("corpora:prepare_shell", "Tokenise text once, into a corpus that every model can use."),
    "lexicon": Command("analysis:lexicon_shell", "Show what is read from a lexicon, and what a corpus holds of it."),
    "train": Command("training:train_shell", "Train word vectors by a recipe."),
    "evaluate": Command("scoring:evaluate_shell", "Score any word vectors, and compare them with the first."),
    "specialize": Command("vector_files:specialize_shell", "Adjust existing vectors with a lexicon."),
    "baseline": Command("vector_files:baseline_shell", "Make vectors to compare with, over a corpus's vocabulary."),
    "export": Command("vector_files:export_shell", "Write vectors in another tool's format, or crop a large file."),
    "neighbors": Command("queries:neighbors_shell", "List each word's nearest words, with their cosines."),
    "search": Command("documents:search_shell", "Find the documents that match a query, with their best passages."),
    "suggest": Command("analysis:suggest_shell", "Propose synonyms and abbreviations, in a sheet to review."),
    "usage": Command("documents:usage_shell", "Test how words' use differs between groups of documents."),
    "compare": Command("analysis:compare_shell", "List the words whose use differs most between two sets."),
    "explore": Command("analysis:explore_shell", "Write a page with a search box, neighbours and a map."),
    "contexts": Command("queries:contexts_shell", "List the contexts that each word activates most."),
    "encode": Command("queries:encode_shell", "Turn sentences into vectors with a Struct2Seq model."),
    "reconstruct": Command("queries:reconstruct_shell", "Rebuild sentences from their trees with a Struct2Seq model."),
    "study": Command("training:study_shell", "Run a grid of recipes, seeds and baselines, and write tables."),
    "download": Command("corpora:download_shell", "Fetch benchmarks and lexicons into the cache."),
}
