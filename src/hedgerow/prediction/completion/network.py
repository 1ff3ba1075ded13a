"""A small neural ranker with a softmax over each query's candidates and "none of these"."""

from dataclasses import dataclass, fields, replace

import numpy as np

from hedgerow.core.array_types import Array, BoolArray, FloatArray, IntArray

_HIDDEN_UNITS = 48
_BATCH_QUERIES = 64
_LEARNING_RATE = 0.01
_MOMENTUM_DECAY = 0.9
_VARIANCE_DECAY = 0.99
_MAX_STANDARD_SCORE = 6.0
_PADDING_LOGIT = -1e4


@dataclass(frozen=True)
class Network:
    """One hidden ReLU layer beside a linear term. The field names are array names in saved models."""

    means: FloatArray
    scales: FloatArray
    hidden_weights: FloatArray
    hidden_biases: FloatArray
    output_weights: FloatArray
    linear_weights: FloatArray
    bias: FloatArray

    @classmethod
    def initialize(cls, features: FloatArray, rng: np.random.Generator) -> Network:
        """Return a network that standardizes `features` and gives every candidate the same probability."""
        rows = features.reshape(-1, features.shape[-1])
        rows = rows[:: len(rows) // 100_000 + 1]
        feature_count = rows.shape[1]
        return cls(
            means=rows.mean(axis=0),
            scales=rows.std(axis=0) + np.float32(0.05),
            hidden_weights=rng.standard_normal((feature_count, _HIDDEN_UNITS), np.float32)
            / feature_count**0.5,
            hidden_biases=np.zeros(_HIDDEN_UNITS, np.float32),
            output_weights=np.zeros(_HIDDEN_UNITS, np.float32),
            linear_weights=np.zeros(feature_count, np.float32),
            bias=np.full(1, -np.log(features.shape[1]), np.float32),
        )

    def get_arrays(self) -> dict[str, Array]:
        """Return the fields by name."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def compute_logits(self, features: FloatArray) -> FloatArray:
        """Return each candidate's log odds against "none of these"."""
        return self._run_forward(self._standardize(features))[1].reshape(features.shape[:2])

    def train(
        self,
        features: FloatArray,
        is_valid: BoolArray,
        targets: IntArray,
        step_count: int,
        weight_decay: float,
        rng: np.random.Generator,
    ) -> Network:
        """Return a copy after `step_count` steps of AdamW. A target of -1 is "none of these"."""
        names = ("hidden_weights", "hidden_biases", "output_weights", "linear_weights", "bias")
        parameters = {name: getattr(self, name).copy() for name in names}
        network = replace(self, **parameters)
        momenta = {name: np.zeros_like(value) for name, value in parameters.items()}
        variances = {name: np.zeros_like(value) for name, value in parameters.items()}
        inputs = self._standardize(features)
        epoch_count = step_count * _BATCH_QUERIES // len(targets) + 1
        order = np.concatenate([rng.permutation(len(targets)) for _ in range(epoch_count)])
        for step, batch in enumerate(order[: step_count * _BATCH_QUERIES].reshape(step_count, -1), start=1):
            gradients = network._compute_gradients(inputs[batch], is_valid[batch], targets[batch])
            rate = _LEARNING_RATE * min(step / 20, 1) * (1 - (step - 1) / step_count)
            for name, gradient in zip(names, gradients, strict=True):
                momenta[name] += (1 - _MOMENTUM_DECAY) * (gradient - momenta[name])
                variances[name] += (1 - _VARIANCE_DECAY) * (gradient**2 - variances[name])
                deviation = np.sqrt(variances[name] / (1 - _VARIANCE_DECAY**step)) + 1e-8
                parameters[name] -= rate * momenta[name] / deviation
                if name.endswith("weights"):
                    parameters[name] *= 1 - rate * weight_decay
        return network

    def _standardize(self, features: FloatArray) -> FloatArray:
        inputs = features - self.means
        inputs /= self.scales
        return np.clip(inputs, -_MAX_STANDARD_SCORE, _MAX_STANDARD_SCORE, out=inputs)

    def _run_forward(self, inputs: FloatArray) -> tuple[FloatArray, FloatArray]:
        rows = inputs.reshape(-1, inputs.shape[-1])
        activations = np.maximum(rows @ self.hidden_weights + self.hidden_biases, 0)
        return activations, activations @ self.output_weights + rows @ self.linear_weights + self.bias

    def _compute_gradients(
        self, inputs: FloatArray, is_valid: BoolArray, targets: IntArray
    ) -> list[FloatArray]:
        activations, logits = self._run_forward(inputs)
        errors = compute_probabilities(logits.reshape(is_valid.shape), is_valid)
        errors -= np.arange(is_valid.shape[1]) == targets[:, None]
        errors = errors.ravel() / len(targets)
        rows = inputs.reshape(len(errors), -1)
        gated_errors = (activations > 0) * errors[:, None]
        return [
            rows.T @ gated_errors * self.output_weights,
            gated_errors.sum(axis=0) * self.output_weights,
            errors @ activations,
            errors @ rows,
            errors.sum(keepdims=True),
        ]


def compute_probabilities(logits: FloatArray, is_valid: BoolArray) -> FloatArray:
    """Return the softmax of each row's valid logits and a logit of 0, without the latter's probability."""
    logits = np.where(is_valid, logits, _PADDING_LOGIT)
    shifts = np.maximum(logits.max(axis=1, keepdims=True), 0)
    odds = np.exp(np.maximum(logits - shifts, -40)) * is_valid
    return np.asarray(odds / (odds.sum(axis=1, keepdims=True) + np.exp(-shifts)))
