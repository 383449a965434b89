"""The learned function from an encoder's vectors to LEAR's space."""

from dataclasses import dataclass, fields

import numpy as np

from ..numerics.rows import Matrix, directions_and_lengths
from ..support.states import State, check_version
from ..support.threads import batch_slices, parallel_map, serial_blas

_BLOCK = 256


@dataclass(frozen=True, eq=False)
class Network:
    """Maps an embedding e to `x + relu(x @ keys.T + biases) @ values`.

    Here x is `normalise((normalise(e) - mean) @ projection)`. An all-zero embedding, which
    stands for a text that the encoder cannot read, stays zero.
    """

    mean: Matrix  # (encoder's dimension,)
    projection: Matrix  # (encoder's dimension, dimension)
    keys: Matrix  # (hidden units, dimension)
    biases: Matrix  # (hidden units,)
    values: Matrix  # (hidden units, dimension)

    def __call__(self, embeddings: Matrix, threads: int) -> Matrix:
        out = project(embeddings, self.mean, self.projection, threads)

        def work(span: slice) -> None:
            inputs = out[span]
            hidden = inputs @ self.keys.T
            hidden += self.biases
            np.maximum(hidden, 0, out=hidden)
            hidden[~embeddings[span].any(axis=1)] = 0
            inputs += hidden @ self.values

        with serial_blas():
            parallel_map(work, batch_slices(len(out), _BLOCK), threads)
        return out

    def to_state(self) -> State:
        return {"version": 1, **vars(self)}

    @classmethod
    def from_state(cls, state: State) -> "Network":
        check_version(state, "network", 1)
        arrays = [np.ascontiguousarray(state[field.name], np.float32) for field in fields(cls)]
        (width, dim), units = arrays[1].shape, len(arrays[2])
        shapes = [(width,), (width, dim), (units, dim), (units,), (units, dim)]
        if [array.shape for array in arrays] != shapes:
            raise ValueError("the network's arrays differ in shape")
        if not all(np.isfinite(array).all() for array in arrays):
            raise ValueError("the network holds a value that is not finite")
        return cls(*arrays)


def project(embeddings: Matrix, mean: Matrix, projection: Matrix, threads: int) -> Matrix:
    """Return the unit vectors that the hidden layer reads."""
    out = np.empty((len(embeddings), projection.shape[1]), np.float32)

    def work(span: slice) -> None:
        units, lengths = directions_and_lengths(embeddings[span])
        units[lengths > 0] -= mean
        out[span] = directions_and_lengths(units @ projection)[0]

    with serial_blas():
        parallel_map(work, batch_slices(len(out), 4 * _BLOCK), threads)
    return out
