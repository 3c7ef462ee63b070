"""What readers yield: text that is still to be tokenised, or sentences that already are."""

from dataclasses import dataclass

# The Universal Dependencies tags. Stored corpora hold positions in this list, so it may only grow.
TAGS = (
    "X", "NOUN", "VERB", "ADJ", "ADV", "PROPN", "PRON", "DET", "ADP",
    "AUX", "CCONJ", "SCONJ", "PART", "NUM", "INTJ", "SYM", "PUNCT",
)  # fmt: skip
TAG_IDS = {tag: index for index, tag in enumerate(TAGS)}

MAX_SENTENCE_LENGTH = 1000


@dataclass
class Sentence:
    """Tokens with what is known of them. `heads` holds positions in the sentence, and -1 for a root.

    `pauses` is 1 for each word after which punctuation was removed.
    """

    words: list[str]
    tags: list[str] | None = None
    heads: list[int] | None = None
    relations: list[str] | None = None
    pauses: list[int] | None = None


Passage = str | Sentence
