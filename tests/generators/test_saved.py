"""Janus models that release 0.1.0 saved, in format 1, load whole and draw what they drew then.

Their large matrices were pruned and rounded before saving, so that the files compress.
"""

import lzma
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

import hedgerow as hr

EXPECTED_LATENTS = {"janus": [-0.41223, 0.30877, 0.09517], "janus-nc": [0.05424, -0.00534, 0.20493]}


@pytest.mark.parametrize("name", EXPECTED_LATENTS)
def test_format_1_model_loads_and_draws_same_latents(tmp_path, name):
    path = tmp_path / "model.safetensors"
    path.write_bytes(lzma.decompress((Path(__file__).parent / f"saved/{name}.safetensors.xz").read_bytes()))
    model = hr.generators.load(path, keep_copies=True, device="cpu", random_state=0)
    assert type(model) is hr.generators.METHODS[name]
    latents = model._draw_windows(1, np.random.default_rng(0))[0]
    assert latents[0, 0, :3].tolist() == pytest.approx(EXPECTED_LATENTS[name], abs=1e-3)
    assert sorted(model.sample().sizes) == [2, 2, 2, 3, 3]
    model.save(tmp_path / "again.safetensors")
    np.testing.assert_equal(load_file(tmp_path / "again.safetensors"), load_file(path))
