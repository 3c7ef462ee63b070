"""Install spaCy's small English model: from conda-forge if micromamba or conda is present, else from spaCy."""

import shutil
import subprocess
import sys
import sysconfig
import tempfile
from importlib.util import find_spec
from pathlib import Path

MODEL = "en_core_web_sm"


def from_conda_forge(tool: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        prefix = Path(folder, "model")
        options = ["--yes", "--quiet", "--no-deps", "--override-channels", "--channel", "conda-forge"]
        if subprocess.run([tool, "create", "--prefix", prefix, *options, f"spacy-model-{MODEL}"]).returncode:
            return False
        # Where the package lands depends on the tool, since the environment has no Python.
        found = [
            each
            for each in prefix.rglob(f"{MODEL}*")
            if each.suffix == ".dist-info" or (each / "__init__.py").is_file()
        ]
        for each in found:
            shutil.copytree(each, Path(sysconfig.get_path("purelib"), each.name), dirs_exist_ok=True)
        return bool(found)


def main() -> int:
    tool = shutil.which("micromamba") or shutil.which("conda")
    if find_spec(MODEL) or (tool and from_conda_forge(tool)):
        return 0
    return subprocess.run([sys.executable, "-m", "spacy", "download", MODEL]).returncode


if __name__ == "__main__":
    sys.exit(main())
