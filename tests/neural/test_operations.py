"""Each sparse or blocked operation against its dense definition, on every device at hand."""

import numpy as np
import pytest
import torch
from scipy import sparse
from torch.nn import functional
from torch.testing import assert_close

from hedgerow import Hypergraph, neural, operators
from hedgerow.neural import losses, networks

H = Hypergraph.from_edges([[0, 1, 2], [2, 3], [2, 3], [4], []], nodes=range(6))


@pytest.fixture(params=["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"])
def device(request):
    chosen = neural.choose_device(request.param)
    with neural.seed_torch(0, chosen):
        yield chosen


def assert_same_with_gradients(ours, expected, *inputs):
    assert_close(ours, expected, atol=1e-4, rtol=1e-4)
    direction = torch.randn_like(ours)
    gradients = (torch.autograd.grad(result, inputs, direction) for result in (ours, expected))
    assert_close(*gradients, atol=1e-4, rtol=1e-4)


def test_segments_by_hand(device):
    values = torch.tensor([1.0, 1000.0, 3.0], device=device)
    index = torch.tensor([2, 0, 2], device=device)
    assert neural.sum_segments(values, index, 4).tolist() == [1000, 0, 4, 0]
    assert neural.average_segments(values[:, None], index, 4).tolist() == [[1000], [0], [2], [0]]
    low = 1 / (1 + np.exp(2))
    assert neural.compute_segment_softmax(values, index, 4).tolist() == pytest.approx(
        [low, 1, 1 - low], abs=1e-6
    )
    assert neural.compute_segment_softmax(values[:0, None], index[:0], 4).shape == (0, 1)


def test_attention_equals_masked_dense_attention(device):
    q, k, v = (torch.randn(rows, 2, 4, device=device, requires_grad=True) for rows in (3, 5, 5))
    mask = torch.tensor([[1, 0, 1, 1, 0], [0, 1, 0, 0, 0], [1, 1, 1, 1, 1]], device=device).bool()
    dense = functional.scaled_dot_product_attention(*(x.transpose(0, 1) for x in (q, k, v)), mask)
    ours = neural.compute_segment_attention(q, k, v, *mask.nonzero().T)
    assert_same_with_gradients(ours, dense.transpose(0, 1), q, k, v)


def test_attention_over_empty_segment_is_zero(device):
    layer = neural.SegmentAttention(8, 2).to(device)
    index = torch.tensor([1], device=device)
    with neural.use_mixed_precision(device):
        result = layer(torch.randn(2, 8, device=device), torch.randn(3, 8, device=device), index, index)
    assert result.abs().sum(dim=1).bool().tolist() == [False, True]


def test_sparse_products_equal_dense_ones(device):
    matrix = sparse.random_array((7, 5), density=0.3, rng=0)
    ours = neural.to_device(matrix, device)
    dense = neural.to_device(matrix.toarray(), device)
    X = torch.randn(7, 3, device=device, requires_grad=True)
    factors = torch.rand(7, device=device)
    assert_same_with_gradients(ours.T.scale_columns(factors) @ X, (dense.T * factors) @ X, X)


def test_dots_are_entries_of_the_dense_product(device):
    twice = sparse.csr_array(([1, 1, 1], [2, 2, 0], [0, 2, 2, 3]), shape=(3, 4))
    left, right = (torch.randn(rows, 5, device=device, requires_grad=True) for rows in (3, 4))
    ours = neural.to_device(twice, device).compute_entry_dots(left, right)
    assert_same_with_gradients(ours, (left @ right.T)[[0, 0, 2], [2, 2, 0]], left, right)


def test_two_row_normalizations_equal_transition_operator(device):
    B = neural.to_device(H.incidence, device)
    result = B.normalize_rows() @ (B.T.normalize_rows() @ torch.eye(6, device=device))
    assert result.cpu().numpy() == pytest.approx(operators.walk(H, stay=False) @ np.eye(6))


def test_the_blocked_loss_is_cross_entropy(device, monkeypatch):
    monkeypatch.setattr(losses, "_CPU_BLOCK_CELLS", 1)
    monkeypatch.setattr(losses, "_GPU_BLOCK_CELLS", 1)
    queries, keys = (torch.randn(rows, 4, device=device, requires_grad=True) for rows in (150, 9))
    targets = torch.randint(9, (150,), device=device)
    expected = functional.cross_entropy(30 * queries @ keys.T, targets)
    assert_same_with_gradients(
        neural.compute_softmax_loss(30 * queries, keys, targets) / 150, expected, queries, keys
    )


def test_dropout_keeps_the_mean(device):
    ones = neural.to_device(sparse.eye_array(20_000), device)
    assert neural.apply_dropout(ones, 0.3).values.mean().item() == pytest.approx(1, abs=0.02)
    assert neural.apply_dropout(ones.values, 0.3, rescale=False).mean().item() == pytest.approx(0.7, abs=0.02)


@pytest.mark.parametrize("kind", [networks.HGNN, networks.HNHN, networks.UniGCNII, networks.AllSet])
def test_networks_ignore_node_order_storage_and_device(kind, device):
    X = sparse.random_array((6, 5), density=0.6, rng=0).tocsr()
    B = networks.build_looped_incidence(H)
    order = [3, 0, 5, 1, 4, 2]
    cpu = torch.device("cpu")
    network = kind(5, 8, 3).eval()
    expected = network(neural.to_device(X.toarray(), cpu), neural.to_device(B, cpu))[order]
    result = network.to(device)(neural.to_device(X[order], device), neural.to_device(B[order], device))
    assert_close(result.cpu(), expected, atol=1e-4, rtol=1e-4)


def test_hnhn_follows_its_formula():
    B = networks.build_looped_incidence(H)
    X = torch.randn(6, 5)
    network = networks.HNHN(5, 8, 3).eval()
    dense = torch.tensor(B.toarray()[:, B.sum(axis=0) > 0]).float()
    to_edges = functional.normalize(dense.T * dense.sum(dim=1) ** -0.5, p=1)
    to_nodes = functional.normalize(dense * dense.sum(dim=0) ** -1.5, p=1)
    a, b, c, d = network.maps
    expected = to_nodes @ d((to_edges @ c((to_nodes @ b((to_edges @ a(X)).relu())).relu())).relu())
    assert_close(network(X, neural.to_device(B, X.device)), expected)
