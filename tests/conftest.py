import logging
import os
import shutil
from importlib.util import find_spec

import pytest
from hypothesis import HealthCheck, settings
from synthetic import TOPICS, topic_sentences, write_conllu

import lexigraft

# Otherwise the idle threads of torch and OpenBLAS spin, and starve the tests that run beside them.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Without a GPU, Triton's kernels run in its interpreter. Asking torch would import it before the lines above act.
if not shutil.which("nvidia-smi"):
    os.environ["TRITON_INTERPRET"] = "1"

settings.register_profile(
    "quick", max_examples=40, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


collect_ignore = (
    []
    if find_spec("gensim")
    else [f"compat/test_{name}.py" for name in ("against_gensim", "gensims_files", "phrases", "whole_scripts")]
)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """A test of a feature that needs gensim is skipped without it."""
    try:
        return (yield)
    except lexigraft.LexigraftError as error:
        if "needs gensim" in str(error) and not find_spec("gensim"):
            pytest.skip("gensim is not installed")
        raise


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    """No test touches the user's cache or the network."""
    folder = tmp_path_factory.mktemp("home")
    os.environ.update(
        LEXIGRAFT_CACHE=str(folder / "cache"),
        HF_HOME=str(folder / "hf"),
        HF_HUB_OFFLINE="1",
        WANDB_CACHE_DIR=str(folder / "wandb"),
        WANDB_CONFIG_DIR=str(folder / "wandb"),
        WANDB_DATA_DIR=str(folder / "wandb"),
        WANDB_ERROR_REPORTING="false",
    )


@pytest.fixture(autouse=True)
def no_seed_left_behind():
    """`seed_everything` keeps its seed in the environment, where the next test's runs would find it."""
    yield
    os.environ.pop("PL_GLOBAL_SEED", None)


@pytest.fixture
def warned():
    """The warnings that the test causes."""
    messages = []
    handler = logging.Handler(logging.WARNING)
    handler.emit = lambda record: messages.append(record.getMessage())
    log = logging.getLogger("lexigraft")
    log.addHandler(handler)
    yield messages
    log.removeHandler(handler)


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture(scope="session")
def text_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "topics.txt"
    path.write_text("".join(" ".join(sentence) + "\n" for sentence in topic_sentences(3000)))
    return path


@pytest.fixture(scope="session")
def corpus(text_file, tmp_path_factory):
    return lexigraft.prepare(
        text_file, tmp_path_factory.mktemp("corpus") / "topics", tokenizer="whitespace", validation=0.05
    )


@pytest.fixture(scope="session")
def parsed_corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parsed")
    return lexigraft.prepare(
        write_conllu(folder / "topics.conllu", topic_sentences(600)), folder / "topics", min_count=1
    )


@pytest.fixture(scope="session")
def glossary(tmp_path_factory):
    """Links words of different topics, which the text alone keeps apart."""
    path = tmp_path_factory.mktemp("glossary") / "glossary.txt"
    path.write_text("".join(f"{a} {b}\n" for a, b in zip(TOPICS[0][:10], TOPICS[1])))
    return path


@pytest.fixture(scope="session")
def benchmark_file(tmp_path_factory):
    """Pairs within a topic score 1, and pairs across topics 0."""
    path = tmp_path_factory.mktemp("benchmark") / "topics.tsv"
    within = [(topic[n], topic[n + 1], 1) for topic in TOPICS for n in range(10, 15)]
    across = [(TOPICS[t][n], TOPICS[t - 1][n], 0) for t in range(len(TOPICS)) for n in range(10, 15)]
    path.write_text("".join(f"{a}\t{b}\t{score}\n" for a, b, score in within + across))
    return path
