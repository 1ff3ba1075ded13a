"""Array operations, linear algebra and nearest neighbors, independent of hypergraphs."""
