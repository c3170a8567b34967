"""A transformer's layers in NumPy. States are (..., positions, width)."""

import numpy as np


class Layers:
    """Weights by their names in the model's file."""

    def __init__(self, weights: dict[str, np.ndarray], heads: int, epsilon: float) -> None:
        self.weights, self._heads, self._epsilon = weights, heads, epsilon

    def linear(self, name: str, x: np.ndarray) -> np.ndarray:
        product = x.reshape(-1, x.shape[-1]) @ self.weights[f"{name}.weight"].T
        product += self.weights[f"{name}.bias"]
        return product.reshape(*x.shape[:-1], -1)

    def normalise(self, name: str, x: np.ndarray) -> np.ndarray:
        return standardise(x, self._epsilon) * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]

    def attend(self, names: list[str], x: np.ndarray) -> np.ndarray:
        """Self-attention, by the names of its query, key, value and output projections."""
        query, key, value = (
            self.linear(name, x).reshape(*x.shape[:-1], self._heads, -1).swapaxes(-3, -2) for name in names[:3]
        )
        attention = (query * query.shape[-1] ** -0.5) @ key.swapaxes(-2, -1)
        attention -= attention.max(axis=-1, keepdims=True)
        np.exp(attention.clip(min=-50, out=attention), out=attention)  # denormal numbers are very slow to multiply
        mixed = attention @ value / attention.sum(axis=-1, keepdims=True)
        return self.linear(names[3], mixed.swapaxes(-3, -2).reshape(x.shape))


def standardise(states: np.ndarray, epsilon: float = 1e-5) -> np.ndarray:
    """Each position with mean 0 and variance 1."""
    centred = states - states.mean(axis=-1, keepdims=True)
    return centred / np.sqrt(np.square(centred).mean(axis=-1, keepdims=True) + epsilon)


def gelu(x: np.ndarray) -> np.ndarray:
    """In its tanh form, which lies within 0.0005 of the exact one and has vector instructions."""
    return 0.5 * x * (1 + np.tanh(x * (0.7978845608 + 0.0356774081 * x * x)))
