"""Install lexigraft-core into a new environment outside the checkout, and use it there.

    python scripts/check_core.py [--python python3.14] [--keep FOLDER]

Run it with the whole product's Python, which trains the run that the core then searches. The core is installed from a
wheel, and then from a git URL. Last, the whole product is put beside it, and each of the two is removed in turn.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
MOST_MEGABYTES = 650
SEARCH = ("search", "run", "bitumen for roads", '"road surfaces" asphlat', "--where", "title!=Albania", "--json")
QUESTIONS = """
import importlib.util, lexigraft
assert not any(map(importlib.util.find_spec, ["torch", "gensim"]))
run = lexigraft.Run("run")
assert run.vectors.most_similar("asphalt") and run.text_vectors and run.lexicons and run.metrics["finished"]
assert lexigraft.neighbors(run, "asphalt") and lexigraft.search(run, "bitumen for roads")[0]
"""


class Environment:
    """A virtual environment, whose programs run in the folder `work`."""

    def __init__(self, programs: Path, work: Path) -> None:
        self.programs, self.work = programs, work

    def run(self, program: str, *arguments: object, status: int = 0) -> str:
        """Return what a program printed: its results or, if it is to fail, its errors."""
        variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        variables["LEXIGRAFT_CACHE"] = str(self.work / "cache")
        command = [str(each) for each in (self.programs / program, *arguments)]
        done = subprocess.run(command, cwd=self.work, env=variables, capture_output=True, text=True)
        check(done.returncode == status, f"{shlex.join(command)} gave {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stderr if status else done.stdout

    def pip(self, *arguments: object) -> None:
        self.run("python", "-m", "pip", "--quiet", *arguments)

    def is_core(self) -> bool:
        return "lexigraft-core" in self.run("python", "-m", "lexigraft", "--help")


def check(condition: object, message: str) -> None:
    if not condition:
        sys.exit(message)


def repository(folder: Path) -> Path:
    """Copy the source into a new git repository, so that changes that are not committed are tried too."""
    for name in ("src", "configs", "core"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    git = ["git", "-C", folder, "-c", "user.name=check", "-c", "user.email=check@example.org"]
    for step in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--no-gpg-sign", "--message", "Copy"]):
        subprocess.run([*git, *step], check=True)
    return folder


def wheel_of(project: Path) -> Path:
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=project, check=True)
    return next(project.glob("dist/*.whl"))


def megabytes_in(folder: Path) -> float:
    """Add up the files' sizes. Their blocks on a disk depend on the file system."""
    return sum(each.lstat().st_size for each in folder.rglob("*") if not each.is_dir()) / 1e6


def follow_the_guide(core: Environment) -> None:
    """Run the guide's blocks in order. Blocks of Python that follow each other are one script."""
    script = ""
    guide = (ROOT / "docs" / "guides" / "gensim.md").read_text("utf-8")
    for language, block in [*re.findall(r"```(sh|python)\n(.*?)```", guide, re.DOTALL), ("sh", "")]:
        if language == "python":
            script += block
            continue
        print(core.run("python", "-c", script), end="")
        script = ""
        for line in block.splitlines():
            core.run(*shlex.split(line, comments=True))


def make_a_run(work: Path) -> object:
    """Train and search a run with the whole product, and return its hits."""
    options = "--data.lexicon", "samples/glossary.csv", "--model.dim", "32", "--trainer.max_epochs", "1"
    variables = os.environ | {"LEXIGRAFT_CACHE": str(work / "cache-of-the-whole")}
    for arguments in (("train", "samples/articles", "--out", "run", *options), SEARCH):
        command = [sys.executable, "-m", "lexigraft", *arguments]
        done = subprocess.run(command, cwd=work, env=variables, capture_output=True, text=True)
        check(done.returncode == 0, done.stderr)
    return json.loads(done.stdout)


def ask_questions(core: Environment, expected_hits: object) -> None:
    check(json.loads(core.run("lexigraft", *SEARCH)) == expected_hits, "The core finds other hits than the whole.")
    core.run("python", "-c", QUESTIONS)
    core.run("lexigraft", "export", "run", "vectors.txt", "--overwrite")
    refusal = core.run("lexigraft", "train", "samples/articles", "--out", "refused", status=1)
    check(refusal.count("\n") == 1 and "pip install" in refusal, f"The refusal is not one line of advice:\n{refusal}")


def remove_each_beside_the_other(core: Environment, core_wheel: Path, whole_wheel: Path) -> None:
    core.pip("install", "--no-deps", "--no-compile", whole_wheel)
    check(not core.is_core(), "The core hides the whole product.")
    core.pip("uninstall", "--yes", "lexigraft")
    check(core.is_core(), "Removing the whole product did not leave the core.")
    core.pip("install", "--no-deps", "--no-compile", whole_wheel)
    core.pip("uninstall", "--yes", "lexigraft-core")
    core.run("python", "-m", "lexigraft", "neighbors", "run", "asphalt")
    core.pip("uninstall", "--yes", "lexigraft")
    core.pip("install", "--no-deps", core_wheel)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--python", default=sys.executable, help="The Python to install the core for.")
    parser.add_argument("--keep", type=Path, help="Work in this new folder, and leave it.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        source = repository(folder / "repository")
        (folder / "work").mkdir()
        subprocess.run([arguments.python, "-m", "venv", folder / "core"], check=True)
        core, wheel = Environment(folder / "core" / "bin", folder / "work"), wheel_of(source / "core")

        core.pip("install", "--constraint", ROOT / "constraints.txt", wheel)
        size = megabytes_in(folder / "core")
        print(f"With the core's wheel, the environment of {core.run('python', '-V').strip()} takes {size:.0f} MB.")
        check(size <= MOST_MEGABYTES, f"That is over {MOST_MEGABYTES} MB.")
        follow_the_guide(core)
        hits = make_a_run(core.work)
        ask_questions(core, hits)
        print("It runs the gensim guide, and searches a run of the whole product.")

        core.pip("uninstall", "--yes", "lexigraft-core")
        core.pip("install", f"git+{source.as_uri()}#subdirectory=core")
        ask_questions(core, hits)
        print("It installs from a git URL, and searches the run.")

        remove_each_beside_the_other(core, wheel, wheel_of(source))
        print("Beside the whole product, either can be removed.")


if __name__ == "__main__":
    main()
