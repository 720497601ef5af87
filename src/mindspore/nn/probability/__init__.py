"""Probability distributions, and the invertible maps that transform them."""

from mindspore.nn.probability import bijector, bnn_layers, distribution

__all__ = ["bijector", "bnn_layers", "distribution"]
