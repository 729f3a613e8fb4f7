"""Each method's peak memory and time for one training set of 200 × 20,000, with the filter off."""

import resource
import time
from concurrent.futures import ProcessPoolExecutor

import pandas as pd

from common import print_table, simulate
from omicpanel import InputError, Selector
from omicpanel.methods.registry import METHODS


def measure(method: str) -> tuple[str, str, str]:
    X, y = simulate(200, 20_000)
    start = time.perf_counter()
    try:
        Selector(method, inner_folds=2, filter={"top": None}).fit(X, y)
    except InputError as refusal:
        return method, f"refused: {refusal}", f"{time.perf_counter() - start:.1f}"
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return method, f"{megabytes:,.0f}", f"{time.perf_counter() - start:.1f}"


if __name__ == "__main__":
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        print_table(
            pd.DataFrame(pool.map(measure, METHODS), columns=["Method", "Peak MB", "Seconds"])
        )
