"""Derivatives of users' operator classes."""

from mindspore.ops._grad.grad_base import bprop_getters as bprop_getters
