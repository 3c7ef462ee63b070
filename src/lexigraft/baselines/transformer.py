"""A transformer's input token table as word vectors (thesis 5.3.8)."""

import numpy as np

from lexigraft.errors import require
from lexigraft.resources.extras import load_encoder, load_pretrained
from lexigraft.vectors.vectors import Vectors

DEFAULT_MODEL = "google-bert/bert-base-uncased"


def token_table(words: list[str], model: str, single_token: bool, leading_space: bool) -> Vectors:
    """The mean of each word's pieces or, with `single_token`, only the words that are one piece."""
    tokenizer = load_pretrained("AutoTokenizer", model)
    table = load_encoder(model).get_input_embeddings().weight.detach().float().numpy()
    # RoBERTa's tokens hold the space before a word. BERT's tokenizer ignores it.
    pieces = tokenizer([f" {word}" if leading_space else word for word in words], add_special_tokens=False)["input_ids"]
    kept = {
        word: ids
        for word, ids in zip(words, pieces)
        if set(ids) - {tokenizer.unk_token_id} and (len(ids) == 1 or not single_token)
    }
    require(kept, f"{model} has a token for none of the corpus's words.")
    return Vectors(kept, np.array([table[ids].mean(axis=0) for ids in kept.values()]))
