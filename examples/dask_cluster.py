"""A cross-validated sweep, and prediction over a large array, on a Dask cluster."""

from typing import Any

import dask.array as da
import joblib
from distributed import Client, LocalCluster
from numpy.typing import NDArray
from sklearn.datasets import load_digits
from sklearn.model_selection import GridSearchCV
from vicinal import LCLRDClassifier


def sweep(X: NDArray[Any], y: NDArray[Any]) -> GridSearchCV:
    """Runs wherever joblib's back end says. Each worker is given one thread."""
    model = LCLRDClassifier(tune=False, n_jobs=1)
    return GridSearchCV(model, {"n_neighbors": [5, 20], "power": [0.5, 1]}, cv=3).fit(X, y)


def run_on(
    client: Client, X: NDArray[Any], y: NDArray[Any], queries: Any
) -> tuple[GridSearchCV, Any]:
    with joblib.parallel_config(backend="dask", client=client, n_jobs=-1):
        search = sweep(X, y)
    labels = queries.map_blocks(search.best_estimator_.predict, drop_axis=1, meta=y[:0])
    return search, client.compute(labels).result()


if __name__ == "__main__":
    X, y = load_digits(return_X_y=True)
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None)
    with cluster, Client(cluster) as client:
        search, labels = run_on(client, X[:500], y[:500], da.from_array(X[500:], chunks=(256, -1)))
    print(search.best_params_, f"{(labels == y[500:]).mean():.1%}")
