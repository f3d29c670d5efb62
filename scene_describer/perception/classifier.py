"""A small trained classifier, run with NumPy."""

from dataclasses import dataclass

import numpy as np

from scene_describer.core.arrays import Array


@dataclass(frozen=True, eq=False)
class Classifier:
    """Logistic regression on the features and on a hidden layer of them, which may be empty."""

    hidden_weights: Array
    hidden_bias: Array
    weights: Array
    bias: Array

    def log_probabilities(self, features: Array) -> Array:
        hidden = np.maximum(features @ self.hidden_weights + self.hidden_bias, 0)
        logits = np.concatenate([features, hidden], axis=-1) @ self.weights + self.bias
        logits -= logits.max(axis=-1, keepdims=True)
        return logits - np.log(np.exp(logits).sum(axis=-1, keepdims=True))

    def widened(self, features: int) -> "Classifier":
        """The same, given further features at the end, which it ignores."""
        known = len(self.hidden_weights)
        hidden_weights, weights = (
            np.insert(values, [known] * (features - known), 0, axis=0)
            for values in (self.hidden_weights, self.weights)
        )
        return Classifier(hidden_weights, self.hidden_bias, weights, self.bias)

    def averaged(self, other: "Classifier") -> "Classifier":
        """One whose logits are the mean of the two's."""
        known = len(self.hidden_weights)
        return Classifier(
            np.hstack([self.hidden_weights, other.hidden_weights]),
            np.append(self.hidden_bias, other.hidden_bias),
            np.vstack(
                [self.weights[:known] + other.weights[:known], self.weights[known:], other.weights[known:]]
            )
            / 2,
            (self.bias + other.bias) / 2,
        )

    def probability(self, features: Array) -> Array:
        """Of the second of two classes."""
        return np.exp(self.log_probabilities(features)[..., 1])

    def log_odds(self, features: Array) -> Array:
        logs = self.log_probabilities(features)
        return logs[..., 1] - logs[..., 0]
