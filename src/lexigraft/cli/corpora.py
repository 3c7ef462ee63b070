"""The commands that prepare or fetch data."""

from lexigraft.cli.flags import Parser
from lexigraft.corpus.prepare import prepare
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.resources.download import download


def prepare_shell(arguments: list[str]) -> None:
    """Run `prepare` with command-line arguments, and print the path of the corpus."""
    parser = Parser(prepare, "INPUT... --out CORPUS")
    parser.add("inputs", nargs="+", metavar="INPUT")
    parser.add("--out", metavar="CORPUS")
    parser.add_keywords(lexicon={"nargs": "+", "action": "extend"})
    parser.add_settings(CorpusSettings)
    print(prepare(**parser.read(arguments)).path)


def download_shell(arguments: list[str]) -> None:
    """Run `download` with command-line arguments, and print each resource's name and folder."""
    parser = Parser(download, "NAME...")
    parser.add("names", nargs="+", metavar="NAME")
    for name, folder in download(**parser.read(arguments)).items():
        print(f"{name}\t{folder}")
