"""Wall time of `omicpanel run` on the example, 5 × 5 folds, with compiled kernels on disk.

The second run of all methods has nothing to do.
"""

import argparse
import subprocess
import sys
import tempfile
import time

from common import EXAMPLE, PAPERS_SIX, simulate
from omicpanel import nested_cv


def seconds(*arguments: object) -> float:
    start = time.perf_counter()
    command = [sys.executable, "-m", "omicpanel", *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cores", type=int, default=2)
    matrix, cores = EXAMPLE / "matrix.tsv.gz", parser.parse_args().cores
    run = ["run", "--matrix", matrix, "--samples", EXAMPLE / "samples.tsv", "--label", "label"]
    run += ["--cores", cores]
    with tempfile.TemporaryDirectory() as out:
        # Every kernel is compiled, or loaded, here.
        nested_cv(
            *simulate(40, 100), "all", repeats=1, outer_folds=2, inner_folds=2, progress=False
        )
        for name, methods in (("six", PAPERS_SIX), ("all", "all"), ("all", "all")):
            print(f"{name}: {seconds(*run, '--methods', methods, '--out', f'{out}/{name}'):.1f} s")
        panel = f"{out}/all/results/analysis/panels/lasso.json"
        print(f"predict: {seconds('predict', panel, matrix):.2f} s")
        print(f"--help: {seconds('--help'):.2f} s")
