"""The denoiser of one view: a transformer that is conditioned on the time and attends to the other view.

The names of submodules and parameters are keys of the saved format.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from hedgerow.generators.janus.presets import Preset


def _build_linear(n_inputs: int, n_outputs: int, *, sd: float | None = None) -> nn.Linear:
    layer = nn.Linear(n_inputs, n_outputs)
    nn.init.zeros_(layer.bias)
    nn.init.xavier_uniform_(layer.weight) if sd is None else nn.init.normal_(layer.weight, std=sd)
    return layer


def _normalize_layer(h: Tensor) -> Tensor:
    return functional.layer_norm(h, h.shape[-1:])


class _GatedMLP(nn.Module):
    """Two linear maps, each followed by SiLU(first half) · sigmoid(second half)."""

    def __init__(self, width: int, inner: int, *, sd: float | None = None) -> None:
        super().__init__()
        self.maps = nn.ModuleList(
            [_build_linear(width, 2 * inner, sd=sd), _build_linear(inner, 2 * width, sd=sd)]
        )

    def forward(self, h: Tensor) -> Tensor:
        for layer in self.maps:
            value, gate = layer(h).chunk(2, dim=-1)
            h = functional.silu(value) * gate.sigmoid()
        return h


class _Attention(nn.Module):
    """Multi-head attention within each window. Cross-attention has more keys and values, which are learned."""

    def __init__(self, preset: Preset, *, cross: bool) -> None:
        super().__init__()
        width = preset.width
        self.heads = preset.heads
        self.query = _build_linear(width, width)
        self.pairs = _build_linear(width, 2 * width)
        self.output = _build_linear(width, width)
        self.adapter = _build_linear(width, width) if cross else None
        self.spare = (
            nn.Parameter((0.02 if preset.spare == 1 else 1) * torch.randn(1, preset.spare, 2 * width))
            if cross
            else None
        )

    def forward(self, h: Tensor, context: Tensor | None = None) -> Tensor:
        """Attend within ``h``, or to a context: one for each window, or one for all (without the first axis)."""
        queries = self.query(h)
        pairs = self.pairs(h if self.adapter is None else self.adapter(context))
        if self.spare is None:
            attended = self._apply_attention(queries, pairs)
        elif pairs.dim() == 3 and self.spare.shape[1] > 1:
            # Copying many learned keys into every window would take longer than all the rest.
            attended = self._apply_attention(queries, pairs) + self._apply_attention(
                queries, self.spare.to(pairs.dtype)
            )
        else:
            pairs = pairs.reshape(-1, *pairs.shape[-2:])
            spare = self.spare.to(pairs.dtype).expand(len(pairs), -1, -1)
            attended = self._apply_attention(queries, torch.cat([pairs, spare], dim=1))
        result: Tensor = self.output(attended)
        return result

    def _apply_attention(self, queries: Tensor, pairs: Tensor) -> Tensor:
        # Keys that all windows share are attended to once, by the queries of them all.
        chunks = queries.reshape(len(pairs), -1, queries.shape[-1]), *pairs.chunk(2, dim=-1)
        q, k, v = (chunk.unflatten(-1, (self.heads, -1)).transpose(1, 2) for chunk in chunks)
        return functional.scaled_dot_product_attention(q, k, v).transpose(1, 2).reshape(queries.shape)


class _Block(nn.Module):
    def __init__(self, preset: Preset, *, cross: bool) -> None:
        super().__init__()
        self.own = _Attention(preset, cross=False)
        self.other = _Attention(preset, cross=True) if cross else None
        inner = preset.expansion * preset.width
        self.mix = (
            nn.Sequential(_build_linear(preset.width, inner), nn.SiLU(), _build_linear(inner, preset.width))
            if preset.fast
            else _GatedMLP(preset.width, inner)
        )
        self.modulation = _build_linear(preset.width, (9 if cross else 6) * preset.width, sd=0)

    def forward(self, h: Tensor, time: Tensor, context: Tensor | None) -> Tensor:
        sublayers = [sublayer for sublayer in (self.own, self.other, self.mix) if sublayer is not None]
        for sublayer, settings in zip(
            sublayers, self.modulation(time).chunk(len(sublayers), dim=-1), strict=True
        ):
            shift, scale, gate = settings.chunk(3, dim=-1)
            inner = torch.addcmul(shift, 1 + scale, _normalize_layer(h))
            h = torch.addcmul(
                h, gate, sublayer(inner, context) if sublayer is self.other else sublayer(inner)
            )
        return h


class Denoiser(nn.Module):
    """Predicts the velocity of one view's noisy latents. Without ``cross_attention`` it ignores the other view."""

    def __init__(self, preset: Preset, *, cross_attention: bool = True) -> None:
        super().__init__()
        self.width = width = preset.width
        self.time = _GatedMLP(width, width, sd=0.02)
        self.first = _build_linear(preset.latent, width)
        self.context = _build_linear(preset.latent, width) if cross_attention else None
        self.blocks = nn.ModuleList(_Block(preset, cross=cross_attention) for _ in range(preset.blocks))
        self.modulation = _build_linear(width, 2 * width, sd=0)
        self.last = _build_linear(width, preset.latent, sd=0)

    def forward(self, z: Tensor, other: Tensor, t: Tensor) -> Tensor:
        """Take latents (windows, rows, latent), the other view's, and times. The last two may be one for all."""
        angles = t[:, None, None] * 10_000 ** (
            torch.arange(self.width // 2, device=z.device) * (-2 / self.width)
        )
        time_embedding = torch.cat([angles.cos(), angles.sin()], dim=-1)
        time = functional.silu(time_embedding + self.time(time_embedding))
        h = self.first(z)
        context = None if self.context is None else functional.silu(self.context(_normalize_layer(other)))
        for block in self.blocks:
            h = block(h, time, context)
        shift, scale = self.modulation(time).chunk(2, dim=-1)
        velocity: Tensor = self.last(torch.addcmul(shift, 1 + scale, _normalize_layer(h)))
        return velocity.float()
