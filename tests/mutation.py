"""`make mutate`: plants a random sample of mutmut's bugs, and shows those that no test notices."""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
NOTICED = ("killed", "timeout")


def mutmut(folder, *arguments):
    command = [sys.executable, "-m", "mutmut", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    return done.stdout + done.stderr


def statuses(folder):
    lines = mutmut(folder, "results", "--all", "true").splitlines()
    return dict(line.strip().split(": ") for line in lines if "__mutmut_" in line)


def package_of(mutant):
    return mutant.split(".")[1]


def run(folder, size, seed, processes):
    shutil.copytree(ROOT / "service", folder / "src", dirs_exist_ok=True)
    shutil.copytree(ROOT / "tests", folder / "tests", dirs_exist_ok=True)
    shutil.copy(ROOT / "pyproject.toml", folder)
    shutil.copy(ROOT / "openapi.yaml", folder)
    # mutmut lists its mutants only after a run, so the first run is asked for none of them.
    mutmut(folder, "run", "none")
    everything = statuses(folder)
    sample = random.Random(seed).sample(sorted(everything), min(size, len(everything)))
    waiting = [mutant for mutant in sample if everything[mutant] not in NOTICED]
    output = mutmut(folder, "run", "--max-children", str(processes), *waiting or sample)
    found = statuses(folder)
    if not sample or any(found[mutant] == "not checked" for mutant in sample):
        sys.exit(f"mutmut did not finish:\n{output[-5000:]}")
    survivors = sorted(mutant for mutant in sample if found[mutant] not in NOTICED)
    for mutant in survivors:
        print(mutmut(folder, "show", mutant))
    tried = Counter(map(package_of, sample))
    missed = Counter(map(package_of, survivors))
    for package, count in sorted(tried.items()):
        print(f"{package}: {count - missed[package]} of {count} killed")
    killed = len(sample) - len(survivors)
    print(f"In all: {killed} of {len(sample)} killed, out of {len(everything)} mutants.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="make mutate")
    parser.add_argument("--sample", type=int, default=300, help="how many mutants to try")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument("--folder", help="keep the work here; a later run skips the killed mutants")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        run(Path(asked.folder or scratch), asked.sample, asked.seed, asked.processes)
