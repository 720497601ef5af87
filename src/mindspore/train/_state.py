"""Matches a network's parameters with the entries of a checkpoint."""

from __future__ import annotations

import re
import warnings
from collections import Counter
from collections.abc import Collection, Mapping

from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from sporeling.base.shapes import Shape

_OPTIMIZER_SLOTS = frozenset(
    {"accum", "accum_update", "adam_m", "adam_v", "exp_avg", "exp_avg_sq", "lamb_m", "lamb_v", "linear", "mean_grad"}
    | {"mean_square", "moment", "moment1", "moment2", "moments", "stat", "vhat"}
)


def parameters_by_key(net: Cell) -> dict[str, Parameter]:
    """Return the parameters by their names. Of several with one name the last keeps it, and the others use paths."""
    last = {parameter.name: parameter for parameter in net.get_parameters()}
    found: dict[str, Parameter] = {}
    for path, parameter in net.parameters_and_names():
        key = parameter.name
        if last[key] is not parameter:
            key = path
            while key in last or key in found:
                key += "_"
        found[key] = parameter
    return found


def _prefixed(missing: Collection[str], unused: Collection[str], matched: Collection[str]) -> dict[str, str]:
    """Match missing names with the unused keys that put one same prefix before most of them."""
    votes = Counter(
        key[: place + 1]
        for key in unused
        for place, letter in enumerate(key)
        if letter == "." and key[place + 1 :] in missing
    )
    for prefix in sorted(votes, key=lambda prefix: (-votes[prefix], len(prefix), prefix)):
        # A head that was left out on purpose must not be filled from its momentum or its moving average.
        if _OPTIMIZER_SLOTS.isdisjoint(prefix.split(".")) and not any(prefix + name in unused for name in matched):
            return {name: prefix + name for name in missing if prefix + name in unused}
    return {}


def _misnamed(missing: Collection[str], unused: Collection[str]) -> dict[str, str]:
    """Match the members of containers that were filled after they were assigned, as MindSpore names them.

    It drops the container's name, and may put a part of the first member's path in its place: `stages.1.weight`
    is saved as `1.weight` or `0.blocks.1.weight`. A key that could mean two parameters is used for neither.
    """
    found = {}
    for name in missing:
        if parts := re.fullmatch(r"((?:\D[^.]*\.)*?)\D[^.]*\.(\d+\..*)", name):
            head, tail = parts.groups()
            keys = [key for key in unused if key.endswith(f".{tail}") and key.startswith(f"{head}0.")]
            if head + tail in unused or len(keys) == 1:
                found[name] = head + tail if head + tail in unused else keys[0]
    claims = Counter(found.values())
    return {name: key for name, key in found.items() if claims[key] == 1}


def _match(net: Cell, parameters: Mapping[str, Parameter], keys: Collection[str], is_strict: bool) -> dict[str, str]:
    """Return the key that each parameter is loaded from."""
    sources = {name: name for name in parameters if name in keys}
    sources |= _misnamed(parameters.keys() - sources, {*keys} - {*sources})
    if is_strict:
        return sources
    while found := _prefixed(parameters.keys() - sources, {*keys} - {*sources.values()}, sources):
        sources |= found
    paths = {id(parameter): path for path, parameter in net.parameters_and_names()}
    unused = {*keys} - {*sources.values()}
    return {name: paths[id(value)] for name, value in parameters.items() if paths[id(value)] in unused} | sources


def _without_trailing_ones(shape: Shape) -> Shape:
    return _without_trailing_ones(shape[:-1]) if shape[-1:] == (1,) else shape


def conflict(parameter: Parameter, value: Tensor | str, is_strict: bool) -> str | None:
    """Say why `value` cannot be loaded into `parameter`, if it cannot."""
    if isinstance(value, str):
        return f"'{parameter.name}' is a tensor in the network, but a string in the checkpoint"
    if _without_trailing_ones(parameter.shape) != _without_trailing_ones(value.shape):
        return f"'{parameter.name}' has shape {parameter.shape} in the network, but {value.shape} in the checkpoint"
    if parameter.dtype is not value.dtype and (is_strict or parameter.dtype.kind is not value.dtype.kind):
        return f"'{parameter.name}' has dtype {parameter.dtype} in the network, but {value.dtype} in the checkpoint"
    return None


def _some(names: Collection[str], count: int = 8) -> str:
    return ", ".join([*map(repr, list(names)[:count]), *["..."] * (len(names) > count)]) or "none"


def load(op: str, net: Cell, values: Mapping[str, Tensor | str], is_strict: bool) -> tuple[list[str], list[str]]:
    """Load all that matches, or raise and change nothing. Return the names not loaded and the keys not used."""
    parameters = parameters_by_key(net)
    sources = _match(net, parameters, values, is_strict)
    if parameters and not sources:
        raise RuntimeError(
            f"For '{op}', no key of the checkpoint names a parameter of the network. "
            f"The network has {_some(parameters, 3)}; the checkpoint has {_some(values, 3)}."
        )
    pairs = [(parameter, values[sources[name]]) for name, parameter in parameters.items() if name in sources]
    if conflicts := [text for parameter, value in pairs if (text := conflict(parameter, value, is_strict))]:
        raise RuntimeError(f"For '{op}', nothing was loaded, because:\n  " + "\n  ".join(conflicts))
    missing = [name for name in parameters if name not in sources]
    if missing:
        message = f"For '{op}', {len(missing)} parameters are not in the checkpoint and keep their values: "
        warnings.warn(message + _some(missing), stacklevel=3)
    # The values may be the network's own parameters under other names, which must be read before they are replaced.
    own = set(map(id, parameters.values()))
    pairs = [(target, x.value() if isinstance(x, Parameter) and id(x) in own else x) for target, x in pairs]
    for parameter, value in pairs:
        assert isinstance(value, Tensor)
        parameter.set_data(value if value.shape == parameter.shape else value.reshape(parameter.shape))
    used = set(sources.values())
    return missing, [key for key in values if key not in used]
