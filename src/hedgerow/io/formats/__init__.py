"""One module for each file format. `hedgerow.io.registry` lists them."""
