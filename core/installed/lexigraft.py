"""What `import lexigraft` finds where only lexigraft-core is installed. It hands over to the real package.

The core keeps its copy of the source in `lexigraft_core`, so that it shares no module with the full install, and
removing either leaves the other whole. Python prefers the full install's folder `lexigraft` to this file.

`lexigraft_core.pth` shows the copy to type checkers. It does not suffice for Python, which reads no such file in a
running notebook or after `pip install --target`.
"""

import runpy
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path

# An editable install of the full install is on the path, and so comes first.
folders = [*sys.path, str(Path(__file__).with_name("lexigraft_core"))]
spec = PathFinder.find_spec("lexigraft", [each for each in folders if Path(each, "lexigraft", "__init__.py").is_file()])
sys.modules["lexigraft"] = package = module_from_spec(spec)
spec.loader.exec_module(package)

if __name__ == "__main__":
    runpy.run_module("lexigraft", run_name="__main__")
