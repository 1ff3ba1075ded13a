"""Text as a hypergraph: classify documents, find their topics, or build the hypergraph."""

from hedgerow.cli.commands.text import build, classify, cluster

SUBCOMMANDS = {"classify": classify.run_classify, "cluster": cluster.run_cluster, "build": build.run_build}
