"""Kill a deterministic run at ten random moments, resume it each time, and compare it with one left alone.

python scripts/check_resume.py CORPUS [options of lexigraft train]
"""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

KILLS = 10


def start(run: Path) -> subprocess.Popen[str]:
    """Start or resume the run in a new process, and return that process once training has begun."""
    options = ["--out", str(run), "--deterministic", "--resume", "--checkpoint.every_seconds", "0.3"]
    command = [sys.executable, "-m", "lexigraft", "train", *sys.argv[1:], *options]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    for line in process.stderr:
        if line.startswith(("Training", "Resuming")):
            return process
    sys.exit(f"The run did not train: {line}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        whole, killed = Path(folder, "whole"), Path(folder, "killed")
        process, began = start(whole), time.perf_counter()
        process.communicate()
        seconds = time.perf_counter() - began
        for _ in range(KILLS):
            process = start(killed)
            time.sleep(wait := random.uniform(0, 1.5 * seconds / KILLS))
            process.kill()
            epochs = process.communicate()[1].count("Epoch")
            print(f"Killed after {wait:.1f} s and {epochs} more epochs, with status {process.returncode}.")
        start(killed).communicate()
        same = (whole / "vectors.bin").read_bytes() == (killed / "vectors.bin").read_bytes()
    print("The same bytes." if same else "The bytes differ.")
    sys.exit(not same)


if __name__ == "__main__":
    main()
