"""`make soak`: many histories, on every core. A seed's histories are the same on every run."""

import argparse
import os
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.soak.machine import explore
from tests.soak.shared_world import explore_shared

PER_SEED = 250


def one_owner(seed):
    """Merges cost twice the time, so few seeds have them."""
    with tempfile.TemporaryDirectory() as folder:
        return explore(Path(folder), PER_SEED, seed, merges=seed % 5 == 2, narrow=seed % 4 == 3)


def three_owners(seed):
    with tempfile.TemporaryDirectory() as folder:
        return explore_shared(Path(folder), PER_SEED, seed)


WORLDS = {"one-owner": one_owner, "three-owners": three_owners}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--world", choices=WORLDS, default="three-owners")
    parser.add_argument("--histories", type=int, default=10_000)
    parser.add_argument("--first-seed", type=int, default=1)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed - (-options.histories // PER_SEED))
    total, started = Counter(), time.monotonic()
    with ProcessPoolExecutor(os.cpu_count()) as pool:
        for seed, tally in zip(seeds, pool.map(WORLDS[options.world], seeds), strict=True):
            total += tally
            print(f"seed {seed}: {total['histories']:,} histories so far", flush=True)
    for name, count in total.most_common():
        print(f"{count:>10,}  {name}")
    print(f"No check failed, in {time.monotonic() - started:.0f} s.")


if __name__ == "__main__":
    main()
