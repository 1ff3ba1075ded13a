"""Two diffusions, of the edges' and the nodes' latents, coupled by cross-attention."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from hedgerow.core.array_types import FloatArray
from hedgerow.generators.janus.denoiser import Denoiser
from hedgerow.generators.janus.presets import Preset

N_TIMES = 1000


def compute_signal_levels() -> FloatArray:
    """Return a(t), the remaining fraction of the signal's amplitude: a linear β, rescaled to end at 0.

    Examples
    --------
    >>> (compute_signal_levels()[[0, 249, 499, 749, 999]] ** 2).round(6).tolist()
    [0.9999, 0.521533, 0.076029, 0.00269, 0.0]
    """
    levels = np.sqrt(np.cumprod(1 - np.linspace(1e-4, 0.02, N_TIMES)))
    rescaled: FloatArray = (levels - levels[-1]) * levels[0] / (levels[0] - levels[-1])
    return rescaled


class Diffusion(nn.Module):
    """Learns the latents of ``n_views`` views: the edges', then the nodes'.

    With one view the edges attend to clean node latents, which the caller gives. ``centers`` and ``axes``
    whiten each view, and leave it as it is until `whiten` sets them.
    """

    centres: Tensor
    axes: Tensor
    levels: Tensor

    def __init__(self, preset: Preset, n_views: int, *, cross_attention: bool = True) -> None:
        super().__init__()
        self.preset = preset
        # A window has twice as many nodes as edges, and far fewer different ones to learn.
        views = [preset, replace(preset, blocks=1) if preset.fast else preset][:n_views]
        self.denoisers = nn.ModuleList(Denoiser(view, cross_attention=cross_attention) for view in views)
        self.averaged = copy.deepcopy(self.denoisers).requires_grad_(False)
        self.register_buffer("centres", torch.zeros(n_views, preset.latent))
        self.register_buffer("axes", torch.eye(preset.latent).repeat(n_views, 1, 1))
        self.register_buffer(
            "levels", torch.tensor(compute_signal_levels(), dtype=torch.float32), persistent=False
        )

    def fit_whitening(self, latents: Sequence[Tensor]) -> None:
        """Work from now on in coordinates in which these latents have mean 0 and are uncorrelated, of variance 1."""
        for view, z in enumerate(latents):
            rows = z.flatten(0, 1).double()
            variances, directions = torch.linalg.eigh(rows.T.cov(correction=0))
            # Directions that hardly vary carry no signal, and must not be blown up.
            scales = (variances.clamp(min=0) + 0.02 * variances.mean() + 1e-12).sqrt()
            self.centres[view] = rows.mean(dim=0)
            self.axes[view] = (directions * scales).T

    def _to_timesteps(self, fractions: Tensor) -> Tensor:
        """Map [0, 1) to the times: evenly as published or, with a ``warp``, more of it to those of little noise."""
        return (N_TIMES * fractions**self.preset.warp).long().clamp(max=N_TIMES - 1)

    def compute_loss(self, latents: Sequence[Tensor], fixed_nodes: Tensor | None) -> Tensor:
        """Return the squared error of the velocities at one random time a window, weighted by min(SNR, 5)/(SNR + 1)."""
        t = self._to_timesteps(torch.rand(len(latents[0]), device=self.levels.device))
        signal = self.levels[t][:, None, None]
        noise = (1 - signal.square()).sqrt()
        with torch.autocast(t.device.type, enabled=False):
            clean = [(z - self.centres[view]) @ self.axes[view].inverse() for view, z in enumerate(latents)]
        draws = [torch.randn_like(z) for z in clean]
        noisy = [signal * z + noise * draw for z, draw in zip(clean, draws, strict=True)]
        weight = torch.minimum(signal.square(), 5 * noise.square())
        velocities = _predict_velocities(self.denoisers, noisy, fixed_nodes, t)
        errors = [
            (v - (signal * draw - noise * z)).square()
            for v, z, draw in zip(velocities, clean, draws, strict=True)
        ]
        return torch.stack([(weight * error).mean() for error in errors]).sum()

    def update_average(self, step: int) -> None:
        """Move the weights that sampling uses 1% of the way to the trained ones; further in the first steps."""
        pair = [list(side.parameters()) for side in (self.averaged, self.denoisers)]
        torch._foreach_lerp_(*pair, max(0.01, 1 / (step + 1)))  # type: ignore[call-overload]

    @torch.no_grad()
    def draw_latents(
        self, shapes: Sequence[tuple[int, int]], fixed_nodes: Tensor | None, rng: np.random.Generator
    ) -> list[Tensor]:
        """Draw latents of these shapes (windows, rows) by ancestral steps. The noise is the same on every device."""

        def draw_noise() -> list[Tensor]:
            arrays = (rng.standard_normal((*shape, self.preset.latent), dtype=np.float32) for shape in shapes)
            return [torch.from_numpy(array).to(self.levels.device) for array in arrays]

        levels = compute_signal_levels()
        noisy = draw_noise()
        steps = self.preset.sampling_steps
        times = self._to_timesteps((torch.arange(steps, 0, -1).double() - 1e-6) / steps).tolist()
        for t, next_t in pairwise([*times, None]):
            signal = levels[t]
            variance = 1 - levels[t] ** 2
            velocities = _predict_velocities(self.averaged, noisy, fixed_nodes, self.levels.new_tensor([t]))
            clean = [signal * z - variance**0.5 * v for z, v in zip(noisy, velocities, strict=True)]
            if next_t is not None:
                retention = (signal / levels[next_t]) ** 2
                next_variance = 1 - levels[next_t] ** 2
                a = levels[next_t] * (1 - retention) / variance
                b = retention**0.5 * next_variance / variance
                noise_scale = ((1 - retention) * next_variance / variance) ** 0.5
                noisy = [
                    a * x + b * z + noise_scale * e
                    for x, z, e in zip(clean, noisy, draw_noise(), strict=True)
                ]
        return [z @ self.axes[view] + self.centres[view] for view, z in enumerate(clean)]


def _predict_velocities(
    denoisers: nn.ModuleList, noisy: list[Tensor], fixed_nodes: Tensor | None, t: Tensor
) -> list[Tensor]:
    others = noisy[::-1] if fixed_nodes is None else [fixed_nodes]
    return [denoiser(z, other, t) for denoiser, z, other in zip(denoisers, noisy, others, strict=True)]
