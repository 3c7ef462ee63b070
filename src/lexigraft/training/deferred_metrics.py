"""Keeping torchmetrics from loading all its metrics when Lightning imports it."""

import logging
import sys
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from typing import Any

# The names that Lightning and the models take from the package, and the modules that define them.
_HOMES = {
    "__version__": "__about__",
    "Metric": "metric",
    "MetricCollection": "collections",
    "MeanMetric": "aggregation",
}


def defer_metrics() -> None:
    """Import torchmetrics, but run its `__init__` only once a name is asked for that training does not need.

    That file imports every metric, and with them `scipy.signal`, `scipy.stats` and `transformers`, which takes a fifth
    of a small run's time. Nothing is replaced: each name is torchmetrics' own, whenever it is loaded.
    """
    if "torchmetrics" in sys.modules or not (spec := find_spec("torchmetrics")):
        return
    package = module_from_spec(spec)

    def load(name: str) -> Any:
        if name in _HOMES:
            import_module("torchmetrics.utilities")  # It and `metric` import each other, and only this order works.
            return getattr(import_module(f"torchmetrics.{_HOMES[name]}"), name)
        if name.startswith("__") and name != "__all__":  # Tools probe every loaded module for such names.
            raise AttributeError(f"module 'torchmetrics' has no attribute {name!r}")
        if find_spec(f"torchmetrics.{name}"):
            return import_module(f"torchmetrics.{name}")
        assert spec.loader is not None
        spec.loader.exec_module(package)
        vars(package).pop("__getattr__", None)
        return getattr(package, name)

    vars(package).update(__getattr__=load, _logger=logging.getLogger("torchmetrics"))  # Its modules share the logger.
    sys.modules.setdefault("torchmetrics", package)
