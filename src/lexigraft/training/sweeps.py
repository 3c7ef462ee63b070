"""Running as one trial of a W&B sweep."""

import os
import re


def sweep_trial() -> str | None:
    """The trial's id, if a sweep's agent started this process."""
    trial = os.environ.get("WANDB_RUN_ID", "")
    return trial if os.environ.get("WANDB_SWEEP_ID") and re.fullmatch(r"[\w-]+", trial) else None


def sweep_options() -> dict[str, str]:
    """A sweep learns its trials' scores from W&B, so that is on unless W&B's own variable says otherwise."""
    mode = os.environ.get("WANDB_MODE", "online").lower().replace("dryrun", "offline")
    return {"wandb.mode": mode} if sweep_trial() else {}
