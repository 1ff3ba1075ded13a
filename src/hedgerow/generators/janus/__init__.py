"""Janus: hypergraph generation by latent diffusion. Each stage is a module, and can be used alone.

`features` and `windows` prepare the data; `vae` maps windows to latents and back; `denoiser` and `diffusion`
learn to draw latents; `assembly` makes one hypergraph of the decoded edges; `model` runs them in turn, for the
two `variants`.
"""
