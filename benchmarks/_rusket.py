"""Times rusket, in a Python that it supports. Prints the least CPU seconds, the method and the itemset count."""

import sys
import time

import numpy as np
import pandas as pd
import rusket
from scipy import sparse

matrix = sparse.load_npz(sys.argv[1])
min_support = (int(sys.argv[2]) - 0.5) / matrix.shape[0]
names = list(map(str, range(matrix.shape[1])))
inputs = [matrix]
if np.prod(matrix.shape) < 10**7:
    inputs.append(pd.DataFrame(matrix.toarray().astype(bool), columns=names))
results = []
for method in ("fpgrowth", "eclat"):
    for data in inputs * 3:
        start = time.process_time()
        itemsets = rusket.fpgrowth(data, min_support=min_support, method=method, column_names=names)
        results.append((time.process_time() - start, method, len(itemsets)))
        if results[-1][0] > 2 * min(results)[0] + 1:
            break
print(*min(results))
