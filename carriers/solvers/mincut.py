"""Minimise a function of binary choices by a minimum cut (Kolmogorov and Zabih 2004), with SciPy's max-flow."""

import numpy as np

from carriers.backend.stopping import check_stop


def choose(extra: np.ndarray, pairs: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Return the booleans of least total cost.

    `extra` is what each node costs if true, over being false. For each (first, second) in the rows of `pairs`,
    ``costs[pair, first's choice, second's choice]`` is added. All are integers. The result is exact where agreeing
    never costs more than disagreeing; other pairs are rounded towards that.
    """
    from scipy.sparse import csgraph, csr_array  # slow to import, and most collages never get here

    check_stop()
    count = len(extra)
    first, second = pairs.T
    coupling = np.maximum(costs[:, 0, 1] + costs[:, 1, 0] - costs[:, 0, 0] - costs[:, 1, 1], 0)
    # Put as much as possible on the two directed edges, and as little on the terminals: it leaves less to flow.
    backward = np.clip(costs[:, 1, 0] - costs[:, 0, 0], 0, coupling)
    on_first = costs[:, 1, 0] - costs[:, 0, 0] - backward
    on_second = costs[:, 1, 1] - costs[:, 0, 0] - on_first
    extra = extra + np.bincount(first, on_first, count) + np.bincount(second, on_second, count)

    nodes, source, sink = np.arange(count), count, count + 1
    tails = np.concatenate([first, second, np.where(extra > 0, source, nodes)])
    heads = np.concatenate([second, first, np.where(extra > 0, nodes, sink)])
    capacities = np.concatenate([coupling - backward, backward, np.abs(extra)]).astype(np.int32)
    graph = csr_array((capacities, (tails.astype(np.int32), heads.astype(np.int32))), shape=(count + 2, count + 2))
    unsaturated = graph - csgraph.maximum_flow(graph, source, sink).flow > 0
    chosen = np.zeros(count + 2, bool)
    chosen[csgraph.breadth_first_order(unsaturated.T, sink, return_predecessors=False)] = True
    return chosen[:count]
