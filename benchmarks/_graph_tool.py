"""Run by graph-tool's own Python: FILE NODES SECONDS. Prints the shortest description met, and the CPU seconds."""

import json
import math
import sys
import time

if __name__ == "__main__":
    import graph_tool.all as gt
    import numpy as np

    gt.seed_rng(0)
    graph = gt.Graph(int(sys.argv[2]), directed=False)
    graph.add_edge_list(np.loadtxt(sys.argv[1], dtype=int))
    start = time.process_time()
    state = gt.CliqueState(graph)
    ready = time.process_time()
    best = state.entropy()
    sweeps = 1
    while (before := time.process_time()) - ready < float(sys.argv[3]):
        state.mcmc_sweep(niter=sweeps)
        best = min(best, state.entropy())
        sweeps *= 1 + (time.process_time() - before < 0.05)
    print(json.dumps([float(best) / math.log(2), time.process_time() - start]))
