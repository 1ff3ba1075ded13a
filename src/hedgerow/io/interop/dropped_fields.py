"""The warning that a conversion drops fields."""

from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.runtime.progress import logger
from hedgerow.io.capabilities import Capability, find_unsupported_fields


def warn_dropped_fields(H: Hypergraph, library: str, *unsupported: Capability) -> None:
    """Log those of the `unsupported` capabilities that `H` requires. No library stores the network type."""
    if dropped_fields := find_unsupported_fields(H, set(Capability) - {*unsupported, Capability.KIND}):
        logger.warning("%s does not keep: %s.", library, ", ".join(dropped_fields))
