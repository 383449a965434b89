"""Map fitted models over a Dask array, on a cluster of processes.

pip install "dask[array,distributed]"
python examples/dask_transform.py
"""

import dask
import dask.array as da
import numpy as np
from dask.distributed import Client, LocalCluster

import lear_fast as lf


def main() -> None:
    random = np.random.default_rng(0)
    known, many = (random.standard_normal((rows, 32), np.float32) for rows in (400, 4000))
    tree = lf.Constraints(hypernyms=[(row, row // 4) for row in range(1, len(known))]).closure()
    # One thread each: the cluster already has a process to a core.
    models = (
        lf.Specialiser(threads=1).fit(known, tree),
        lf.GeodesicMLLE(n_neighbors=60, threads=1).fit(known),
    )
    blocks = da.from_array(many, chunks=(1000, -1))  # a block must hold whole rows
    local = {"host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster, Client(cluster):
        for model in models:
            shipped = dask.delayed(model)  # sent once to a worker, not once to a block
            mapped = blocks.map_blocks(lambda rows, m: m.transform(rows), shipped, meta=many[:0])
            difference = np.abs(mapped.compute() - model.transform(many)).max()
            print(f"{type(model).__name__}: differs from one process by at most {difference:.1e}")


if __name__ == "__main__":
    main()
