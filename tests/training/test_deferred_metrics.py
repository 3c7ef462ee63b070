"""`train` loads little of torchmetrics, and leaves all of it usable."""

import subprocess
import sys

import pytest
from synthetic import QUICK


@pytest.mark.slow
def test_train_loads_no_needless_metric_and_all_stay_usable(corpus, tmp_path):
    code = f"""
import sys, lexigraft
lexigraft.train({str(corpus.path)!r}, {str(tmp_path)!r}, options={QUICK!r})
loaded = {{"torchmetrics.functional", "scipy.signal", "transformers"}} & set(sys.modules)
assert not loaded, loaded

import importlib.metadata, torch, torchmetrics
from torchmetrics.text import BLEUScore
assert BLEUScore()(["a b c d"], [["a b c d"]]) == 1
assert torchmetrics.__version__ == importlib.metadata.version("torchmetrics")
accuracy = torchmetrics.Accuracy("binary")
assert accuracy(torch.tensor([1, 0]), torch.tensor([1, 1])) == 0.5
assert isinstance(accuracy, sys.modules["pytorch_lightning.core.module"].Metric)
assert not hasattr(torchmetrics, "NoSuchMetric")
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
