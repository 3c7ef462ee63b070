"""What gensim does and we do not."""

from lexigraft.errors import LexigraftError


class NotSupported(LexigraftError, NotImplementedError, ValueError):
    """An argument or a call of gensim's that has no counterpart here."""


def refuse_if(asked: object, what: str) -> None:
    if asked:
        raise NotSupported(f"lexigraft does not support {what}.")
