"""The batched torch update, for any device. It is also the readable definition of what the fused kernels compute."""

import torch
from torch.nn import functional

from lexigraft.kernels.engine import PairBatch, bag_start_mask
from lexigraft.kernels.noise import alias_table
from lexigraft.kernels.settings import EngineSettings

_PAIRS_PER_GROUP = 16
# The largest step of one row in one batch, as the sum of its pairs' learning rates.
_LONGEST_STEP = 1.0


def update(
    inputs: torch.Tensor,
    outputs: torch.Tensor,
    pairs: PairBatch,
    negatives: torch.Tensor,
    rate: float,
    partition: int | None,
) -> torch.Tensor:
    """Take one in-place step of gradient descent on skip-gram's negative-sampling loss, and return the summed loss.

    The pairs have the shape (groups, size), and share `negatives` of the shape (groups, k). An augmented pair changes
    only the first `partition` columns of its input row. Nothing here waits for the device.
    """
    focus_rows = functional.embedding(pairs.focus, inputs)
    context_rows = functional.embedding(pairs.context, outputs)
    negative_rows = functional.embedding(negatives, outputs)
    positive = torch.linalg.vecdot(focus_rows, context_rows)
    negative = focus_rows @ negative_rows.mT
    loss = functional.softplus(-positive).sum() + functional.softplus(negative).sum()
    if not rate:
        return loss

    attraction = rate * torch.sigmoid(-positive).unsqueeze(-1)
    repulsion = -rate * torch.sigmoid(negative)
    focus_steps = torch.baddbmm(context_rows.mul_(attraction), repulsion, negative_rows)
    if partition is not None:
        focus_steps[..., partition:] *= ~pairs.is_augmented.unsqueeze(-1)
    negative_steps = repulsion.mT @ focus_rows

    size = pairs.focus.shape[1]
    input_damping = damping(inputs, rate, (pairs.focus, 1))
    output_damping = damping(outputs, rate, (pairs.context, 1), (negatives, size / negatives.shape[1]))
    _add_rows(inputs, pairs.focus, focus_steps, input_damping[pairs.focus].unsqueeze(-1))
    _add_rows(outputs, pairs.context, focus_rows, attraction * output_damping[pairs.context].unsqueeze(-1))
    _add_rows(outputs, negatives, negative_steps, output_damping[negatives].unsqueeze(-1))
    return loss


def update_bags(
    inputs: torch.Tensor,
    outputs: torch.Tensor,
    pairs: PairBatch,
    negatives: torch.Tensor,
    rate: float,
    partition: int | None,
) -> torch.Tensor:
    """Take one in-place step of gradient descent on CBOW's negative-sampling loss, and return the summed loss.

    Each run of pairs with one focus word is a bag, and the mean of its contexts predicts that word. `negatives` has a
    row for each bag.
    """
    begins = bag_start_mask(pairs)
    firsts, bags = begins.nonzero().squeeze(1), begins.cumsum(0) - 1
    before = functional.embedding_bag(pairs.context, inputs, firsts, mode="mean")
    means = before.clone()
    each_bag = torch.arange(len(firsts), device=inputs.device), pairs.focus[firsts], pairs.is_augmented[firsts]
    loss = update(means, outputs, PairBatch(*(column[:, None] for column in each_bag)), negatives, rate, partition)
    if rate:
        shares = 1 / torch.bincount(bags)[bags].to(inputs.dtype)
        shares *= damping(inputs, rate, (pairs.context, shares))[pairs.context]
        inputs.index_add_(0, pairs.context, (means - before)[bags].mul_(shares[:, None]))
    return loss


def damping(table: torch.Tensor, rate: float, *uses: tuple[torch.Tensor, torch.Tensor | float]) -> torch.Tensor:
    """Return a step factor for each row of the table: 1, or less if the row is used so often that it would overshoot.

    Each of `uses` is a tensor of row ids, with the weight of each occurrence.
    """
    visits = table.new_zeros(len(table))
    for rows, weight in uses:
        visits.index_add_(0, rows.flatten(), table.new_ones(rows.numel()).mul_(weight))
    return (_LONGEST_STEP / rate / visits).clamp_(max=1)


def _add_rows(table: torch.Tensor, rows: torch.Tensor, steps: torch.Tensor, factors: torch.Tensor) -> None:
    """Add `steps * factors` to the given rows of the table. `steps` is overwritten."""
    table.index_add_(0, rows.flatten(), steps.mul_(factors).flatten(0, 1))


def default_batch_size(device: str, cbow: bool, words: int) -> int:
    """Return the default number of pairs in one update, for a type of device and a vocabulary of `words` words.

    CBOW gets a smaller batch for a small vocabulary, since it learns less when a batch holds most words many times.
    """
    if device == "cpu":
        return 2048
    return min(65_536, max(2048, words // 2)) if cbow else 65_536


class Negatives:
    """A sampler of negatives on any device. Each group of `group_size` pairs shares one draw."""

    def __init__(self, settings: EngineSettings) -> None:
        """Build the alias table of the noise distribution, and choose the group size. CBOW shares no negatives."""
        tables = alias_table(settings.noise)
        self._chances, self._aliases = torch.from_numpy(tables[0]), torch.from_numpy(tables[1]).long()
        self._count = settings.negatives
        self.group_size = _PAIRS_PER_GROUP if settings.shares and not settings.cbow else 1

    def draw(self, groups: int, generator: torch.Generator) -> torch.Tensor:
        """Sample the ids of negatives on the generator's device, with one row for each of `groups` groups."""
        shape, device = (groups, self._count), generator.device
        self._chances, self._aliases = self._chances.to(device), self._aliases.to(device)
        rows = torch.randint(len(self._chances), shape, generator=generator, device=device)
        kept = torch.rand(shape, generator=generator, device=device) < self._chances[rows]
        return torch.where(kept, rows, self._aliases[rows])


class TorchEngine:
    """The training engine that uses torch operations, and so runs on any device."""

    description = "torch"

    def __init__(self, settings: EngineSettings) -> None:
        self._negatives, self._partition = Negatives(settings), settings.partition
        self._batch_size, self._cbow = settings.batch_size, settings.cbow

    @torch.no_grad()
    def step(
        self, inputs: torch.Tensor, outputs: torch.Tensor, batch: PairBatch, rate: float, seed: int
    ) -> torch.Tensor:
        """Train the tables in place on the batch, one mini-batch at a time, and return the summed loss.

        A rate of zero only measures the loss.
        """
        device = inputs.device
        generator = torch.Generator(device).manual_seed(seed)
        batch_size = self._batch_size or default_batch_size(device.type, self._cbow, len(outputs))
        batch = PairBatch(batch.focus.long(), batch.context.long(), batch.is_augmented)
        loss, start, total = inputs.new_zeros(()), 0, len(batch.focus)
        with torch.autocast(device.type, enabled=False):
            while self._cbow and start < total:
                pairs = PairBatch(*(each[start : start + batch_size] for each in batch))
                negatives = self._negatives.draw(int(bag_start_mask(pairs).sum()), generator)
                loss += update_bags(inputs, outputs, pairs, negatives, rate, self._partition)
                start += batch_size
            while start < total:
                size = min(self._negatives.group_size, batch_size, total - start)
                groups = min(batch_size, total - start) // size
                # A group takes pairs from far apart, since one word should not meet the same negatives twice.
                pairs = PairBatch(*(each[start : start + groups * size].view(size, groups).T for each in batch))
                negatives = self._negatives.draw(groups, generator)
                loss += update(inputs, outputs, pairs, negatives, rate, self._partition)
                start += groups * size
        return loss
