"""Word vectors taken from a transformer's input embedding table (Ramírez Echavarría 2022, section 5.3.8)."""

import numpy as np

from lexigraft.errors import require
from lexigraft.resources.extras import load_encoder, load_pretrained
from lexigraft.vectors.vectors import Vectors

DEFAULT_MODEL = "google-bert/bert-base-uncased"


def token_table(words: list[str], model: str, single_token: bool, leading_space: bool) -> Vectors:
    """Return a vector for each word: the mean of the input embeddings of its subword tokens.

    Words made only of unknown tokens are dropped. With `single_token`, so are words of several tokens. `leading_space`
    tokenises each word with a space before it, as inside a sentence.
    """
    tokenizer = load_pretrained("AutoTokenizer", model)
    table = load_encoder(model).get_input_embeddings().weight.detach().float().numpy()
    # RoBERTa's tokens hold the space before a word. BERT's tokenizer ignores it.
    pieces = tokenizer([f" {word}" if leading_space else word for word in words], add_special_tokens=False)["input_ids"]
    kept = {
        word: ids
        for word, ids in zip(words, pieces)
        if set(ids) - {tokenizer.unk_token_id} and (len(ids) == 1 or not single_token)
    }
    require(kept, f"{model} has no token for any of the corpus's words. Name a --model for the text's language.")
    return Vectors(kept, np.array([table[ids].mean(axis=0) for ids in kept.values()]))
