"""Time `explore` through the command line, and measure how well its map keeps neighbours together.

    python scripts/benchmark_explore.py RUN [REPEATS]

It measures whichever lexigraft is on the path. For an earlier release, set PYTHONPATH and name a run of that release.
"""

import json
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright
from scipy.spatial import KDTree

import lexigraft

WORDS_JUDGED, NEAREST, NEAR_ON_THE_MAP = 1000, 10, 50


def timed(run: str, page: Path) -> tuple[float, float]:
    """Write the page, and return the seconds of wall time and of CPU time."""
    start, before = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-m", "lexigraft", "explore", run, "--out", str(page), "--overwrite"]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def share_kept(run: str, page: Path) -> float:
    """Return the share of some random words' nearest words that are also near them on the page's map."""
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.goto(page.as_uri())
        words, numbers = tab.evaluate("[JSON.stringify(words), places.join()]")
    words, places = json.loads(words), np.array(numbers.split(","), float).reshape(-1, 2)
    vectors, rows = lexigraft.load_vectors(run), np.random.default_rng(0).permutation(len(places))[:WORDS_JUDGED]
    near = KDTree(places).query(places[rows], NEAR_ON_THE_MAP + 1)[1]
    nearest = vectors.most_similar_each([words[row] for row in rows], NEAREST)
    kept = [len({words[row] for row in own} & set(dict(listed))) for own, listed in zip(near, nearest)]
    return float(np.mean(kept) / NEAREST)


def main(run: str, repeats: str = "3") -> None:
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "map.html")
        wall, cpu = np.min([timed(run, page) for _ in range(int(repeats))], axis=0)
        print(f"{wall:.1f} s of wall time, {cpu:.1f} s of CPU time, and a page of {page.stat().st_size / 1e6:.1f} MB")
        print(f"{share_kept(run, page):.0%} of the {NEAREST} nearest words are among the {NEAR_ON_THE_MAP} on the map")


if __name__ == "__main__":
    main(*sys.argv[1:])
