"""Each solver against a peer, on one thread, in one run. Needs benchmarks/requirements.txt."""

import warnings

import cvxpy as cp
import numpy as np
import pandas as pd
from glmnet import LogNet
from scipy import stats
from skglm.datafits import QuadraticGroup
from skglm.penalties import WeightedL1GroupL2
from skglm.solvers import GroupBCD
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from common import best_time, print_table, simulate
from omicpanel.solvers import logistic, ranks
from omicpanel.solvers.compressed_sensing import constrained_weights, upper_cluster
from omicpanel.solvers.kmeans import kmeans
from omicpanel.solvers.sparse_group import SparseGroupLasso

SIZES = [(80, 500), (100, 6000), (200, 20_000)]


def sensing(x, labels):
    c = x.T @ (2.0 * labels - 1)

    def ours():
        weights = constrained_weights(c, [20])[0]
        upper_cluster(weights)
        return weights

    def peer():
        w = cp.Variable(c.size)
        cp.Problem(cp.Maximize(c @ w), [cp.norm1(w) <= 20**0.5, cp.norm2(w) <= 1]).solve()
        return w.value

    return ours, peer, lambda w: np.array([-c @ w])


def sparse_group(x, labels):
    n, p = x.shape
    groups = kmeans(x.T, 154, 1, np.random.default_rng(0))[0]
    weights, y = np.sqrt(np.bincount(groups)), labels - labels.mean()
    lams = SparseGroupLasso(x, groups, weights).largest_lambda(y, 0.5) * np.geomspace(1, 0.01, 20)
    # skglm's penalty needs each group's features side by side.
    order = np.argsort(groups, kind="stable")
    x, groups = np.asfortranarray(x[:, order]), groups[order]
    starts = np.append(0, np.cumsum(np.bincount(groups))).astype(np.int32)
    members = np.arange(p, dtype=np.int32)

    def ours():
        return SparseGroupLasso(x, groups, weights).path(y, lams, 0.5).dense(p)[:, 0]

    def peer():
        solver, w, path = GroupBCD(ws_strategy="fixpoint", tol=1e-5), np.zeros(p), []
        for lam in lams:
            penalty = WeightedL1GroupL2(lam / n, weights / 2, np.full(p, 0.5), starts, members)
            w = solver.solve(x, y, QuadraticGroup(starts, members), penalty, w.copy(), x @ w)[0]
            path.append(w)
        return np.array(path)

    def objective(path):
        norms = np.array([weights @ np.sqrt(np.bincount(groups, w**2)) for w in path])
        return ((y - path @ x.T) ** 2).sum(axis=1) / 2 + lams * (norms + abs(path).sum(axis=1)) / 2

    return ours, peer, objective


def lasso(x, labels):
    targets = labels[None].astype(float)
    lams = logistic.largest_lambda(x, targets, 1) * np.geomspace(1, 0.01, 100)

    def ours():
        path, intercepts = logistic.logistic_path(x, targets, lams)
        return path.dense(x.shape[1])[:, 0], intercepts[:, 0]

    def peer():
        fit = LogNet(lambda_values=lams.copy(), standardize=False).fit(x, labels)
        return fit.coefs_, fit.intercepts_

    def objective(fit):
        logits = fit[0] @ x.T + fit[1][:, None]
        loss = (np.logaddexp(0, logits) - labels * logits).mean(axis=1)
        return loss + lams * abs(fit[0]).sum(axis=1)

    return ours, peer, objective


def clustering(x, labels):
    points = np.ascontiguousarray(x.T)
    return (
        lambda: kmeans(points, 154, 2, np.random.default_rng(0))[1],
        lambda: KMeans(154, n_init=10, random_state=0).fit(points).inertia_,
        np.atleast_1d,
    )


def kruskal(x, labels):
    return (
        lambda: ranks.kruskal_wallis(x, labels),
        lambda: stats.kruskal(x[labels == 0], x[labels == 1], axis=0).statistic,
        lambda statistics: np.array([statistics.sum()]),
    )


JOBS = [
    ("ST-CS solve and clustering", "cvxpy", sensing, [(100, 12_000)]),
    ("Sparse group lasso, 20 λ", "skglm, warm", sparse_group, SIZES),
    ("Logistic lasso, 100 λ", "glmstar", lasso, SIZES),
    ("KMeans, K = 154", "scikit-learn, 10 starts", clustering, [(80, 500), (60, 1000)]),
    ("Kruskal-Wallis", "SciPy", kruskal, SIZES),
]

if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="skglm")
    rows = []
    with threadpool_limits(1):
        for job, name, build, sizes in JOBS:
            for n, p in sizes:
                ours, peer, objective = build(*simulate(n, p))
                (mine, a), (theirs, b) = best_time(ours), best_time(peer)
                values = np.array([objective(a), objective(b)])
                gaps = ((values - values.min(axis=0)) / abs(values.min(axis=0))).max(axis=1)
                times = (f"{1e3 * mine:,.2f}", f"{1e3 * theirs:,.1f}", f"{theirs / mine:,.1f}×")
                rows.append([job, name, f"{n} × {p:,}", *times, *(f"{gap:.0e}" for gap in gaps)])
    header = ["Job", "Peer", "Size", "Ours, ms", "Peer, ms", "Ratio", "Our gap", "Peer's gap"]
    print_table(pd.DataFrame(rows, columns=header))
