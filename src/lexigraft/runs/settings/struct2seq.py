"""The options of Struct2Seq's data and model."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from lexigraft.corpus.settings import check_split
from lexigraft.errors import require, require_range
from lexigraft.io import limits
from lexigraft.options import MODELS, check_choices


@dataclass(frozen=True, kw_only=True)
class TreeSettings:
    """The options that choose and batch the dependency trees that Struct2Seq trains on.

    Args:
        max_length: Longer sentences are skipped, and counted.
        batch_size: Sentences in one batch.
        validation: The share of sentences held out for validation.
        test: The share of sentences kept for testing.
        join_terms: Join each multi-word term in the lexicons of the recipe's steps into one token.
    """

    max_length: int = 60
    batch_size: int = 128
    validation: float = 0.1
    test: float = 0.1
    join_terms: bool = True

    def __post_init__(self) -> None:
        require_range("max_length", self.max_length, 1)
        require_range("batch_size", self.batch_size, 1)
        check_split(self.validation, self.test)


@dataclass(kw_only=True)
class Struct2SeqSettings:
    """The options of the Struct2Seq model and its optimisation.

    Only `teacher_forcing` can be changed after construction, so that it can be annealed.

    Args:
        dim: The dimensions of the word vectors.
        hidden: The dimensions of the encoder's and the decoder's state.
        attention: Let the decoder attend over the tree's nodes and copy their words, and the encoder see relations.
        structure: With `attention`, `bag` hides the edges and relations, to show what the tree is worth.
        start_scale: The standard deviation of the word vectors at the start. Ramírez Echavarría (2022) uses 1.
        pretrained: A vector file, run or name to start the word vectors from.
        freeze: Leave the word vectors as `pretrained` gives them.
        tied: Use the encoder's word vectors as the decoder's input too.
        teacher_forcing: How often the decoder is given the true previous word, and not its own guess.
        weight_by_rarity: Weigh each word's loss by log(1 / frequency).
        softmax_samples: Train against this many sampled words, not the whole vocabulary. 0 uses all.
        reconstruction_weight: The weight of the decoder's loss.
        neighbour_weight: The weight of an auxiliary loss in which word vectors predict their tree neighbours.
        neighbour_steps: The longest walk through the tree to such a neighbour.
        neighbour_sample: The threshold above which frequent words count for less in that loss, as in skip-gram.
        contrastive_weight: With `attention`, the weight of a loss that trains the sentence vectors.
        optimizer: `adam` updates only the rows of the word tables that a batch uses.
        learning_rate: The optimizer's rate.
        table_learning_rate: The rate for the word tables, or null for the same.
        schedule: Keep the rates constant, or lower them in a straight line to zero.
        clip: The greatest norm of the gradient, word tables aside. 0 does not clip.
        center: Subtract the mean vector from the result.
        generated_sentences: The validation sentences that are decoded freely for accuracy and BLEU.
        log_sentences: Show some of those in the log and in W&B, which then holds sentences of the corpus.
        threads: CPU threads for each process. Default: all that the process may use.
    """

    dim: int = 200
    hidden: int = 128
    attention: bool = False
    structure: Literal["tree", "bag"] = "tree"
    start_scale: float = 0.02
    pretrained: str | None = field(default=None, metadata=MODELS)
    freeze: bool = False
    tied: bool = True
    teacher_forcing: float = 1.0
    weight_by_rarity: bool = False
    softmax_samples: int = 512
    reconstruction_weight: float = 1.0
    neighbour_weight: float = 1.0
    neighbour_steps: int = 4
    neighbour_sample: float = 1e-4
    contrastive_weight: float = 0.0
    optimizer: Literal["adam", "sgd"] = "adam"
    learning_rate: float = 0.003
    table_learning_rate: float | None = 0.02
    schedule: Literal["linear", "constant"] = "linear"
    clip: float = 1.0
    center: bool = True
    generated_sentences: int = 512
    log_sentences: bool = False
    threads: int | None = None

    def __setattr__(self, name: str, value: Any) -> None:
        """Set a field. After construction, allow only a valid `teacher_forcing`."""
        if name in vars(self):
            require(name == "teacher_forcing", f"{name} cannot be changed once set. Only teacher_forcing can.")
            replace(self, teacher_forcing=value)  # It checks the value.
        super().__setattr__(name, value)

    def __post_init__(self) -> None:
        check_choices(self)
        for name in ("dim", "hidden"):
            require_range(name, getattr(self, name), 1, limits.MAX_DIMENSIONS + 1)
        for name in (
            "softmax_samples",
            "reconstruction_weight",
            "neighbour_weight",
            "neighbour_sample",
            "contrastive_weight",
            "clip",
            "generated_sentences",
        ):
            require_range(name, getattr(self, name), 0)
        for name in ("start_scale", "learning_rate", "table_learning_rate", "neighbour_steps", "threads"):
            value = getattr(self, name)
            require(value is None or 0 < value < float("inf"), f"{name} must be above 0, not {value}.")
        require(
            0 <= self.teacher_forcing <= 1,
            f"teacher_forcing must be from 0 to 1, not {self.teacher_forcing}.",
        )
        losses = self.reconstruction_weight, self.neighbour_weight, self.contrastive_weight
        require(any(losses), "Set reconstruction_weight, neighbour_weight or contrastive_weight above 0.")
        require(
            self.attention or (self.structure == "tree" and not self.contrastive_weight),
            "structure=bag and contrastive_weight need attention=true. Use the recipe struct2seq-attention.",
        )
        require(
            not self.attention or (self.tied and self.teacher_forcing == 1),
            "With attention, the decoder reads the true nodes, so tied must be true and teacher_forcing must be 1.",
        )
        require(not (self.freeze and self.neighbour_weight), "With freeze, set neighbour_weight to 0.")
