"""The options of corpus preparation."""

import re
from dataclasses import dataclass
from typing import Literal

from lexigraft.errors import require, require_choice, require_range
from lexigraft.io.lines import check_encoding
from lexigraft.options import check_choices
from lexigraft.text.stored_tokenizers import RULES
from lexigraft.text.tokenizer import Splitter, Tokenizer

Annotation = Literal["none", "pos", "parse"]
CorpusFormat = Literal[
    "auto",
    "text",
    "wrapped",
    "wikiextractor",
    "mediawiki",
    "bnc",
    "conllu",
    "jsonl",
    "csv",
    "parquet",
    "pairs",
    "json",
    "pdf",
    "docx",
    "html",
    "markdown",
    "rtf",
    "subtitles",
    "mail",
    "mbox",
]


@dataclass(frozen=True, kw_only=True)
class CorpusSettings:
    """The settings for turning text into a corpus.

    Args:
        annotate: Add part-of-speech tags, or tags and dependency parses, with a spaCy model.
        tokenizer: `terms` keeps IL-6, x-ray and C# whole. `spacy` uses spaCy's rules, as in Ramírez Echavarría (2022).
            `whitespace` takes each line as one sentence that is already tokenised.
        language: The language's code, such as en or de. If none is named and the text is not English, it is detected.
        spacy_model: The name or folder of the model for tags and parses. Default: the language's small one.
        format: The input's format, if its suffix and content do not show it. `wrapped` is hard-wrapped text, and
            `pairs` is word2vecf's word and context on each line.
        text_column: The column that holds the text in JSON Lines, CSV, Parquet and datasets. In CSV, also its number.
        encoding: The encoding of the files that do not declare one, if it is not UTF-8.
        documents: What counts as one document in plain text. With `auto`, it is each file if there are several. In a
            single file, it is each block between blank lines, or else each line.
        skip_unreadable: Skip the files that cannot be read, instead of stopping.
        drop_repeats: Keep only the first copy of a repeated document or sentence.
        lowercase: Fold words to lower case.
        drop_punctuation: Remove tokens that are only punctuation.
        mask_digits: Turn each digit into #, as in Ramírez Echavarría (2022).
        word_rules: The version of the rules for case and punctuation. Use 1 or 2 to match corpora and runs from
            release 0.1 or 0.2.
        phrases: Detect phrases in the text and make one token of each. Also join the terms of general lexicons.
        phrase_threshold: How strongly a detected phrase's words must be associated, as normalised pointwise mutual
            information (NPMI), up to 1. Above 1, no phrases are detected.
        phrase_min_count: The minimum number of occurrences of a detected phrase.
        phrase_filter: Keep only detected phrases that are noun phrases and occur in varied contexts. A phrase made of
            words that are typical of the text's field then needs only 0.8 times the threshold.
        min_sentence_length: Remove sentences with fewer words.
        subset: Keep this share of the sentences, chosen at random with `seed`.
        min_count: Words that occur less often get no vector.
        validation: The share of sentences held out for the validation loss.
        test: The share of sentences held out for testing.
        seed: The seed of the subset and the split.
    """

    annotate: Annotation = "none"
    tokenizer: Splitter = "terms"
    language: str = "en"
    spacy_model: str | None = None
    format: CorpusFormat = "auto"
    text_column: str = "text"
    encoding: str | None = None
    documents: Literal["auto", "lines", "blocks", "files"] = "auto"
    skip_unreadable: bool = False
    drop_repeats: bool = False
    lowercase: bool = True
    drop_punctuation: bool = True
    mask_digits: bool = False
    word_rules: int = Tokenizer.word_rules
    phrases: bool = False
    phrase_threshold: float = 0.5
    phrase_min_count: int = 10
    phrase_filter: bool = True
    min_sentence_length: int = 2
    subset: float = 1.0
    min_count: int = 5
    validation: float = 0.01
    test: float = 0.0
    seed: int = 0

    def __post_init__(self) -> None:
        check_choices(self)
        require(0 < self.subset <= 1, f"subset must be above 0 and at most 1, not {self.subset}.")
        require_range("min_sentence_length", self.min_sentence_length, 1)
        require_range("min_count", self.min_count, 1)
        require_range("seed", self.seed, 0, 2**32)
        require(
            self.format != "pairs" or self.annotate == "none",
            "The format `pairs` has no sentences to tag or parse. Leave out the option `annotate`.",
        )
        require(
            self.format != "pairs" or not self.phrases,
            "The format `pairs` has no sentences in which to find phrases. Leave out the option `phrases`.",
        )
        require(
            re.fullmatch("[a-z]{2,3}", self.language),
            f"The language {self.language!r} is not a code of two or three lower-case letters. Use one such as en or "
            "de, or xx for any language written with spaces.",
        )
        require_range("phrase_threshold", self.phrase_threshold, 0)
        require_range("phrase_min_count", self.phrase_min_count, 2)
        require_choice("word_rules", self.word_rules, RULES)
        check_split(self.validation, self.test)
        check_encoding(self.encoding)

    def make_tokenizer(self) -> Tokenizer:
        """Build the tokeniser that these settings describe, with the rules of the version `word_rules`."""
        return RULES[self.word_rules](
            self.language, self.tokenizer, self.lowercase, self.drop_punctuation, self.mask_digits
        )


def check_split(validation: float, test: float) -> None:
    """Raise an error unless both held-out shares are between 0 and 1, and leave some sentences for training."""
    require_range("validation", validation, 0, 1)
    require_range("test", test, 0, 1)
    require(
        validation + test < 1,
        f"validation {validation} and test {test} leave no sentences to train on. Their sum must be below 1.",
    )
