import numpy as np
import pandas as pd
import pytest

import hedgerow as hr

H = hr.Hypergraph.from_edges([["a", "b", "c"], ["c", "d"], ["d", "e", "f"]])
GIVEN = {"f": "right", "a": "left", "b": "left", "e": "right"}
FORMS = [GIVEN, pd.Series(GIVEN), ["left", "left", None, np.nan, "right", "right"]]


@pytest.mark.parametrize("labels", FORMS)
def test_every_task_takes_labels_in_every_form(labels):
    assert hr.communities.modularity(H, labels) == hr.communities.modularity(H, [0, 0, 1, 2, 3, 3])
    assert hr.communities.size_effects(H, labels).whole.tolist() == [2]
    assert hr.classification.Spreading().fit_predict(H, labels).tolist() == ["left"] * 3 + ["right"] * 3
