"""Beam search, for any decoder that scores its choices one step at a time."""

from collections.abc import Callable

import torch

Carried = tuple[torch.Tensor, ...]
Step = Callable[[Carried, torch.Tensor | None], tuple[Carried, torch.Tensor]]


def beam_search(step: Step, carried: Carried, steps: int, width: int) -> torch.Tensor:
    """Run a beam search of `steps` steps, and return each sentence's most probable sequence of choices as a row.

    `step` takes the `carried` state and the previous choices, and returns the new state and the log-probabilities of
    the next choice. All have the shape (sentences, beams, ...), with one beam at the start and at most `width` later.
    """
    sentences = torch.arange(len(carried[0]), device=carried[0].device)[:, None]
    totals, paths = torch.zeros_like(sentences, dtype=torch.float32), sentences[:, :, None][:, :, :0]
    choices = None
    for _ in range(steps):
        carried, scores = step(carried, choices)
        candidates = (totals[:, :, None] + scores).flatten(1)
        totals, best = candidates.topk(min(width, candidates.shape[1]))
        beams, choices = best // scores.shape[2], best % scores.shape[2]
        carried = tuple(each[sentences, beams] for each in carried)
        paths = torch.cat([paths[sentences, beams], choices[:, :, None]], dim=2)
    return paths[:, 0]
