"""Processes on a hypergraph: contagion and coupled oscillators."""

lazy from hedgerow.dynamics.contagion import replay_sir, simulate_sir, simulate_sis
lazy from hedgerow.dynamics.kuramoto import simulate_kuramoto
lazy from hedgerow.dynamics.methods import METHODS
lazy from hedgerow.dynamics.results import Epidemic, Synchronization

__all__ = [
    "METHODS",
    "Epidemic",
    "Synchronization",
    "replay_sir",
    "simulate_kuramoto",
    "simulate_sir",
    "simulate_sis",
]
