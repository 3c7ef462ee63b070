"""The rows of the sheet that a reviewer reads."""

from typing import Any

import numpy as np

from lexigraft.analysis.synonyms.occurrences import examples_of
from lexigraft.analysis.synonyms.short_sheet import Pair
from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.quotes import Quote
from lexigraft.vectors.vectors import Vectors, unit_length

_SIDES = ("term", "candidate")


def sheet_rows(pairs: list[Pair], vectors: Vectors, corpus: Corpus | None) -> list[dict[str, Any]]:
    """A sentence that joins the two terms is the candidate's. A term with no vector has its words' mean."""
    terms = list(dict.fromkeys(side for pair in pairs for side in pair[:2]))
    examples = examples_of(terms, corpus) if corpus else {}
    rows, counts = {term: vectors.find(term) for term in terms}, vectors.vocabulary.counts
    units = {
        term: unit_length(vectors.encode(term) if row is None else vectors.rows(row)) for term, row in rows.items()
    }

    def count(term: str) -> int | None:
        if counts is not None and rows[term] is not None:
            return int(counts[rows[term]])
        return examples[term].uses if term in examples else None

    records = []
    for pair in pairs:
        sides = dict(zip(_SIDES, pair[:2]))
        record: dict[str, Any] = {side: term.replace("_", " ").strip() or term for side, term in sides.items()}
        cosine = float(np.vdot(units[pair.term], units[pair.candidate]))
        record |= {"score": round(pair.score, 3), "cosine": round(cosine, 3), "kind": pair.kind}
        record |= {f"{side}_count": count(term) for side, term in sides.items()}
        if corpus:
            quotes = {side: examples[term].quote if term in examples else Quote("", "") for side, term in sides.items()}
            quotes["candidate"] = pair.quote or quotes["candidate"]
            record |= {f"{side}_sentence": quote.text for side, quote in quotes.items()}
            record |= {f"{side}_document": quote.id for side, quote in quotes.items()}
        records.append(record | {"accept": ""})
    return records
