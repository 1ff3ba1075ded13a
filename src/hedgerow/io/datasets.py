"""The example data set that ships with Hedgerow."""

from importlib import resources

from hedgerow.core.hypergraph import Hypergraph


def example() -> Hypergraph:
    """Load a small real hypergraph: which modules of Python's standard library are imported together.

    ``scripts/make_example.py`` generates the data.

    Returns
    -------
    Hypergraph
        A node is a public top-level module. An edge is a source file of the library: its id is the file's path,
        and its members are the modules that the file imports.

    Examples
    --------
    >>> H = example()
    >>> "argparse.py" in H.edge_ids, "os" in H.node_ids
    (True, True)
    """
    text = (resources.files(__package__) / "imports.gmt").read_text()
    rows = (line.split("\t") for line in text.splitlines())
    return Hypergraph.from_edges({path: modules for path, _, *modules in rows})
