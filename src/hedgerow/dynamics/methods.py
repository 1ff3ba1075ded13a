"""The models of ``hedgerow simulate``. Each is called as ``model(H, n_runs=..., random_state=...)``."""

from hedgerow.core.registry import MethodRegistry

METHODS = MethodRegistry(
    "hedgerow.dynamics",
    {
        "sir": "contagion:simulate_sir",
        "sis": "contagion:simulate_sis",
        "replay": "contagion:replay_sir",
        "kuramoto": "kuramoto:simulate_kuramoto",
    },
)
