"""Train word vectors from text and linguistic knowledge, and measure what the knowledge bought.

`__init__.pyi` lists the public names. Each is imported on first use, so that querying vectors does not
wait for torch.
"""

import lazy_loader

__version__ = "0.4.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
