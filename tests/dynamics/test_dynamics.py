import json
import random
from itertools import product

import numpy as np
import polars as pl
import pytest
from scipy.linalg import expm

import hedgerow as hr
from hedgerow import dynamics

EDGES = [[0, 1, 2], [2, 3], [0, 3], [1, 2, 3]]
H = hr.Hypergraph.from_edges(EDGES, edge_weights=[1, 1, 0.5, 2])
RATES = {2: 0.6, 3: 0.9}
RUNS = 6000


def solve_master_equation(recovered_state, compute_exposure, time):
    """Return the exact mean numbers of infected and of recovered nodes, from nodes 0 and 1."""
    states = list(product(range(3), repeat=4))
    generator = np.zeros((len(states), len(states)))
    for row, state in enumerate(states):
        for node in range(4):
            rate = sum(
                weight
                * RATES[len(edge)]
                * compute_exposure(sum(state[other] == 1 for other in edge), len(edge))
                for edge, weight in zip(EDGES, H.edge_weights, strict=True)
                if node in edge
            )
            new_state, rate = [(1, rate), (recovered_state, 1), (2, 0)][state[node]]
            generator[row, states.index((*state[:node], new_state, *state[node + 1 :]))] += rate
            generator[row, row] -= rate
    probabilities = expm(generator * time)[states.index((1, 1, 0, 0))]
    return [probabilities @ (np.array(states) == state).sum(axis=1) for state in (1, 2)]


def get_mean_last_counts(epidemic):
    return np.mean([rows[-1, 1:] for rows in epidemic.trajectories], axis=0)


@pytest.mark.parametrize("time_step", [None, 0.01])
@pytest.mark.parametrize("threshold", [0, 1])
@pytest.mark.parametrize(
    ("simulate", "recovered_state"), [(dynamics.simulate_sir, 2), (dynamics.simulate_sis, 0)]
)
def test_contagion_matches_master_equation(simulate, recovered_state, threshold, time_step):
    result = simulate(
        H,
        infection_rate=RATES,
        initial=[0, 1],
        threshold=threshold,
        time_step=time_step,
        max_time=1.0,
        n_runs=RUNS,
        random_state=0,
    )
    expected = solve_master_equation(
        recovered_state, lambda count, size: count >= max(threshold * (size - 1), 1), 1.0
    )
    assert get_mean_last_counts(result) == pytest.approx(expected, abs=0.06)
    expected = solve_master_equation(recovered_state, lambda count, size: count, 1.0)
    assert get_mean_last_counts(result.projection) == pytest.approx(expected, abs=0.06)


def test_trajectory_rows_hold_state_at_their_time():
    frame = dynamics.simulate_sir(
        H, infection_rate=RATES, initial=[0, 1], n_runs=RUNS, random_state=0
    ).to_frame()
    at_half = (
        frame.filter(pl.col("time") <= 0.5)
        .group_by("run")
        .last()
        .select("infected", "recovered")
        .mean()
        .row(0)
    )
    assert at_half == pytest.approx(solve_master_equation(2, lambda count, size: count > 0, 0.5), abs=0.06)


def test_final_size_of_pair_has_closed_form():
    pair = hr.Hypergraph.from_edges([["a", "b"]])
    result = dynamics.simulate_sir(pair, infection_rate=1.5, initial=["a"], n_runs=RUNS, random_state=0)
    assert result.infection_probabilities == pytest.approx([1, 1.5 / 2.5], abs=0.025)
    assert result.final_sizes.mean() == pytest.approx(result.infection_probabilities.sum())


def test_sum_tree_of_several_levels_draws_edges_by_rate():
    weights = np.arange(1.0, 601)
    star = hr.Hypergraph.from_edges([[0, leaf] for leaf in range(1, 601)], edge_weights=weights)
    result = dynamics.simulate_sir(
        star, infection_rate=0.002, recovery_rate=0, initial=[0], max_time=1, n_runs=300, random_state=0
    )
    expected = (1 - np.exp(-0.002 * weights)).reshape(6, -1).mean(axis=1)
    assert result.infection_probabilities[1:].reshape(6, -1).mean(axis=1) == pytest.approx(
        expected, abs=0.015
    )


def test_runs_do_not_depend_on_thread_count():
    frames = []
    for n_jobs in (1, 3):
        with hr.workers(n_jobs):
            frames.append(dynamics.simulate_sir(hr.example(), n_runs=9, random_state=1).to_frame())
    assert frames[0].equals(frames[1])


def test_certain_replay_infects_temporally_reachable_nodes():
    timed = hr.example().replace(times=np.random.default_rng(0).integers(6, size=hr.example().n_edges))
    source = timed.node_ids[timed.degrees.argmin()]
    result = dynamics.replay_sir(timed, infection_probability=1, initial=[source], random_state=0)
    expected = np.isfinite(hr.measures.compute_arrival_times(timed, source))
    assert 1 < expected.sum() < timed.n_nodes
    assert result.infection_probabilities.tolist() == expected.tolist()


def test_replay_recovers_in_days():
    days = np.array(["2020-01-01", "2020-01-03"], "datetime64[D]")
    timed = hr.Hypergraph.from_edges([["a", "b"], ["b", "c"]], times=days, edge_weights=[2, 1])
    result = dynamics.replay_sir(
        timed, infection_probability=0.5, recovery_rate=0.3, initial=["a"], n_runs=RUNS, random_state=0
    )
    assert result.infection_probabilities == pytest.approx([1, 0.75, 0.75 * np.exp(-0.6) * 0.5], abs=0.025)


def test_kuramoto_agrees_with_xgi(xgi):
    rng = np.random.default_rng(0)
    frequencies, phases = rng.normal(size=(2, 4))
    expected, _ = xgi.simulate_kuramoto(
        xgi.Hypergraph(EDGES), 0.7, 0.4, frequencies, phases.copy(), timesteps=201, dt=0.01
    )
    result = dynamics.simulate_kuramoto(
        H.replace(edge_weights=None),
        coupling={2: 0.7, 3: 0.4},
        frequencies=frequencies,
        initial_phases=dict(enumerate(phases)),
        time_step=0.01,
        max_time=2,
    )
    assert result.order_parameters[0] == pytest.approx(np.abs(np.exp(1j * expected).mean(axis=1)))


def test_kuramoto_baseline_has_same_linearization():
    larger = hr.Hypergraph.from_edges([[0, 1, 2, 3, 4], [3, 4, 5], [0, 5]])
    phases = 1 + 1e-4 * np.arange(6)
    result = dynamics.simulate_kuramoto(
        larger, coupling=0.1, frequencies=np.zeros(6), initial_phases=phases, max_time=1
    )
    assert result.phases == pytest.approx(result.projection.phases, abs=1e-9, rel=0)
    assert np.ptp(result.phases) < 0.9 * np.ptp(phases)


def test_simulate_command_writes_states_of_each_run(cli, tmp_path):
    hr.write(hr.Hypergraph.from_edges([[1, 2, 3], [3, 4], [5, 6]]), data := tmp_path / "groups.txt")
    options = "--infection-rate", "3=1", "--recovery-rate", 0, "--initial", 1, "--runs", 2
    result = cli("simulate", data, *options, "-o", tmp_path / "runs.csv", "--json")
    assert json.loads(result.out)["mean_final_size"] == 3
    frame = pl.read_csv(tmp_path / "runs.csv")
    assert frame.row(0, named=True) == {"run": 0, "time": 0, "susceptible": 5, "infected": 1, "recovered": 0}
    assert "--time-step must be" in cli("simulate", data, "--time-step", 5).err
    assert "--coupling does not apply" in cli("simulate", data, "--coupling", 1).err


def test_recovered_nodes_stop_transmitting_unlike_in_hypernetx():
    """In an isolated pair, with equal rates, infection precedes recovery half of the time."""
    from hypernetx.algorithms import Gillespie_SIR

    pairs = hr.Hypergraph.from_edges(np.arange(400).reshape(-1, 2))
    initial = list(range(0, 400, 2))
    result = dynamics.simulate_sir(pairs, infection_rate=1, initial=initial, n_runs=20, random_state=0)
    assert result.final_sizes.mean() == pytest.approx(300, abs=5)
    random.seed(0)
    *_, recovered = Gillespie_SIR(hr.io.to_hypernetx(pairs), {2: 1}, 1, initial_infecteds=initial)
    assert recovered[-1] > 380
