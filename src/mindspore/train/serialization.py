"""Saving and loading checkpoints and models."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from mindspore import context as context, nn as nn
from mindspore._arguments import renamed
from mindspore._formats import atomic, checkpoints
from mindspore._formats.entries import DamagedFileError, Entries
from mindspore.common.parameter import Parameter as Parameter
from mindspore.common.tensor import Tensor as Tensor
from mindspore.nn.cell import Cell
from mindspore.train import _state
from sporeling.base import check
from sporeling.ir.graph import Array
from sporeling.lib import joining
from sporeling.runtime import exchange, literals

if TYPE_CHECKING:
    from mindspore._formats.mindir_reader import FuncGraph

FileName = str | os.PathLike[str]
Prefixes = str | Sequence[str] | None
Checkpoint = dict[str, Any]


def _path(op: str, name: str, value: object) -> Path:
    return Path(value if isinstance(value, os.PathLike) else check.instance(op, name, value, str))


def _ending_in(suffix: str, path: Path) -> Path:
    return path if path.name.endswith(suffix) else path.with_name(path.name + suffix)


def _target(op: str, name: str, value: object, suffix: str) -> Path:
    """Return the file to write, which gets `suffix` if it lacks it."""
    path = _path(op, name, value)
    if path.is_dir():
        raise IsADirectoryError(f"For '{op}', '{name}' must name a file, but '{path}' is a directory.")
    return _ending_in(suffix, path)


def _refuse_key(op: str, name: str, key: object) -> None:
    if key is not None:
        raise NotImplementedError(f"For '{op}', encryption is not supported, so '{name}' must be None.")


def _named_values(save_obj: object) -> list[tuple[Any, Any]]:
    if isinstance(save_obj, Cell):
        return list(_state.parameters_by_key(save_obj).items())
    if isinstance(save_obj, Mapping):
        return list(save_obj.items())
    if isinstance(save_obj, list | tuple) and all(
        isinstance(item, Parameter) or (isinstance(item, Mapping) and {"name", "data"} <= item.keys())
        for item in save_obj
    ):
        return [(item.name, item) if isinstance(item, Parameter) else (item["name"], item["data"]) for item in save_obj]
    raise TypeError(
        "For 'save_checkpoint', 'save_obj' must be a Cell, a dict, or a list of Parameters or of dicts with the keys "
        f"'name' and 'data', but got {type(save_obj).__name__}."
    )


def _stored(name: str, value: object, is_copied: bool) -> Array | str:
    if isinstance(value, str):
        return value
    if isinstance(value, Tensor):
        array = exchange.peek(value)
    elif isinstance(value, int | float | np.generic | np.ndarray):
        array = literals.to_array(value)
    else:
        raise TypeError(
            f"For 'save_checkpoint', '{name}' must be a Tensor, a number or a string, but got {type(value).__name__}."
        )
    if array.dtype.kind == "S":
        return np.char.decode(array, "utf-8")
    return array.copy() if is_copied else array


@renamed(parameter_list="save_obj", ckpoint_file_name="ckpt_file_name")
def save_checkpoint(
    save_obj: Cell | Sequence[Any] | Mapping[str, Any],
    ckpt_file_name: FileName,
    integrated_save: bool = True,
    async_save: bool | str = False,
    append_dict: Mapping[str, Any] | None = None,
    enc_key: bytes | None = None,
    enc_mode: str = "AES-GCM",
    choice_func: Callable[[str], bool] | None = None,
    crc_check: bool = False,
    format: str = "ckpt",
    *,
    global_step_num: int | None = None,
    incremental: bool = False,
    remove_redundancy: bool | None = None,
) -> None:
    """Write the values of `save_obj` whose names `choice_func` accepts, and then those of `append_dict`.

    A save that fails or is killed leaves an older file whole. With `async_save`, the values are copied and written in
    the background; the next save or load waits for that, and raises its error. Parameters are never split over
    processes, so `integrated_save` and `remove_redundancy` have nothing to do.
    """
    op = "save_checkpoint"
    _refuse_key(op, "enc_key", enc_key)
    check.boolean(op, "integrated_save", integrated_save)
    check.boolean(op, "crc_check", crc_check)
    if not isinstance(async_save, bool):
        check.choice(op, "async_save", async_save, ("process", "thread"))
    named = [(check.instance(op, "a name", name, str), value) for name, value in _named_values(save_obj)]
    path = _target(op, "ckpt_file_name", ckpt_file_name, "." + check.choice(op, "format", format, checkpoints.FORMATS))
    values: dict[str, Any] = {}
    for name, value in named:
        if (choice_func is None or choice_func(name)) and values.setdefault(name, value) is not value:
            raise ValueError(f"For '{op}', 'save_obj' holds two values named '{name}'.")
    for name, value in ({} if append_dict is None else check.instance(op, "append_dict", append_dict, dict)).items():
        values[check.instance(op, "a key of append_dict", name, str)] = value
    checkpoints.wait()
    entries = {name: _stored(name, value, bool(async_save)) for name, value in values.items()}
    (checkpoints.write_later if async_save else checkpoints.write)(path, entries, crc_check)


def async_ckpt_thread_status() -> bool:
    """Whether a checkpoint is being written in the background."""
    return checkpoints.is_writing()


def _prefixes(name: str, value: Prefixes) -> tuple[str, ...]:
    items = () if value is None else value if isinstance(value, tuple | list) else (value,)
    prefixes = tuple([check.instance("load_checkpoint", name, item, str) for item in items])
    if value is not None and not (prefixes and all(prefixes)):
        raise ValueError(f"For 'load_checkpoint', '{name}' must not be empty, but got {value!r}.")
    return prefixes


def _parameter(name: str, array: Array) -> Parameter:
    """Return a parameter that takes over `array`."""
    parameter = Parameter(np.zeros(0, np.float32), name)
    exchange.hold(parameter, array)
    return parameter


@renamed(ckpoint_file_name="ckpt_file_name")
def load_checkpoint(
    ckpt_file_name: FileName,
    net: Cell | None = None,
    strict_load: bool = False,
    filter_prefix: Prefixes = None,
    dec_key: bytes | None = None,
    dec_mode: str = "AES-GCM",
    specify_prefix: Prefixes = None,
    choice_func: Callable[[str], bool] | None = None,
    crc_check: bool = False,
    remove_redundancy: bool = False,
    format: str = "ckpt",
) -> Checkpoint:
    """Return a checkpoint's Parameters and strings by name, after loading them into `net` if that is given.

    The file's suffix tells its format. A checksum is always checked; `crc_check` only warns if there is none. Names
    must start with a `specify_prefix`, start with no `filter_prefix`, and be accepted by `choice_func`.
    """
    op = "load_checkpoint"
    _refuse_key(op, "dec_key", dec_key)
    check.choice(op, "format", format, checkpoints.FORMATS)
    path = _path(op, "ckpt_file_name", ckpt_file_name)
    if path.name.rpartition(".")[2] not in checkpoints.FORMATS:
        raise ValueError(f"For '{op}', 'ckpt_file_name' must end with '.ckpt' or '.safetensors', but got '{path}'.")
    dropped, kept = _prefixes("filter_prefix", filter_prefix), _prefixes("specify_prefix", specify_prefix) or ("",)

    def is_wanted(name: str) -> bool:
        return name.startswith(kept) and not name.startswith(dropped) and (choice_func is None or choice_func(name))

    entries = checkpoints.read(op, path, is_wanted, check.boolean(op, "crc_check", crc_check))
    if not entries and (filter_prefix or specify_prefix or choice_func):
        raise ValueError(f"For '{op}', 'choice_func' and the prefixes leave nothing of '{path}' to load.")
    values = {name: value if isinstance(value, str) else _parameter(name, value) for name, value in entries.items()}
    if net is not None:
        _state.load(op, check.instance(op, "net", net, Cell), values, check.boolean(op, "strict_load", strict_load))
    return values


def load_checkpoint_async(
    ckpt_file_name: FileName,
    net: Cell | None = None,
    strict_load: bool = False,
    filter_prefix: Prefixes = None,
    dec_key: bytes | None = None,
    dec_mode: str = "AES-GCM",
    specify_prefix: Prefixes = None,
    choice_func: Callable[[str], bool] | None = None,
) -> Future[Checkpoint]:
    """Run `load_checkpoint` in the background. Leave `net` alone until the returned future has its `result()`."""
    pool = ThreadPoolExecutor(1)
    settings = strict_load, filter_prefix, dec_key, dec_mode, specify_prefix, choice_func
    future = pool.submit(load_checkpoint, ckpt_file_name, net, *settings)
    pool.shutdown(wait=False)
    return future


def load_param_into_net(
    net: Cell, parameter_dict: Mapping[str, Any], strict_load: bool = False, remove_redundancy: bool = False
) -> tuple[list[str], list[str]]:
    """Copy values into the parameters that they name. Return the names not loaded, and the keys not used.

    Nothing changes unless all matched values fit, and matching none is an error. Without `strict_load`, keys may have
    an extra prefix or be attribute paths, and dtypes of one kind are converted.
    """
    op = "load_param_into_net"
    check.instance(op, "net", net, Cell)
    for key, value in check.instance(op, "parameter_dict", parameter_dict, dict).items():
        if not isinstance(key, str) or not isinstance(value, Tensor | str):
            raise TypeError(
                f"For '{op}', 'parameter_dict' must map names to Parameters or strings, "
                f"but maps {key!r} to a {type(value).__name__}."
            )
    return _state.load(op, net, parameter_dict, check.boolean(op, "strict_load", strict_load))


def _update_param(param: Parameter, new_param: Tensor, strict_load: bool = False) -> None:
    """Load one parameter. Programs import this despite its name."""
    if cause := _state.conflict(param, new_param, strict_load):
        raise RuntimeError(f"For 'load_param_into_net', {cause}.")
    param.set_data(new_param.reshape(param.shape))


def _convert(
    op: str,
    source: FileName,
    save_path: FileName | None,
    name_map: Mapping[str, str] | None,
    pattern: str | None,
    suffixes: tuple[str, str],
) -> None:
    root = _path(op, "file_path", source)
    found = sorted([*root.glob("*"), *root.glob("rank_*/*")]) if root.is_dir() else [root]
    found = [path for path in found if path.suffix == suffixes[0] and re.search(pattern or "", path.name)]
    if not found:
        raise ValueError(f"For '{op}', 'file_path' must be or hold a matching '{suffixes[0]}' file, but got '{root}'.")
    base = root if root.is_dir() else root.parent
    folder = base if save_path is None else _path(op, "save_path", save_path)
    for path in found:
        entries = checkpoints.read(op, path)
        renamed: Entries = {(name_map or {}).get(name, name): value for name, value in entries.items()}
        if len(renamed) < len(entries):
            raise ValueError(f"For '{op}', 'name_map' gives two entries of '{path}' the same name.")
        checkpoints.write(folder / path.relative_to(base).with_suffix(suffixes[1]), renamed)


def ckpt_to_safetensors(
    file_path: FileName,
    save_path: FileName | None = None,
    name_map: Mapping[str, str] | None = None,
    file_name_regex: str | None = None,
    processes_num: int = 1,
) -> None:
    """Convert a `.ckpt` file, or those in a folder and its `rank_*` folders, into the folder `save_path`."""
    _convert("ckpt_to_safetensors", file_path, save_path, name_map, file_name_regex, (".ckpt", ".safetensors"))


def safetensors_to_ckpt(
    file_path: FileName,
    save_path: FileName | None = None,
    name_map: Mapping[str, str] | None = None,
    file_name_regex: str | None = None,
    processes_num: int = 1,
) -> None:
    """Convert a `.safetensors` file, or those in a folder and its `rank_*` folders, into the folder `save_path`."""
    _convert("safetensors_to_ckpt", file_path, save_path, name_map, file_name_regex, (".safetensors", ".ckpt"))


def merge_sliced_parameter(sliced_parameters: list[Parameter], strategy: Mapping[str, Any] | None = None) -> Parameter:
    """Join the slices of one parameter along axis 0."""
    op = "merge_sliced_parameter"
    if strategy:
        raise NotImplementedError(f"For '{op}', sharding strategies are not supported, so 'strategy' must be None.")
    slices = check.instance(op, "sliced_parameters", sliced_parameters, list)
    names = {check.instance(op, "sliced_parameters", item, Parameter).name for item in slices}
    if len(names) != 1:
        raise ValueError(f"For '{op}', 'sliced_parameters' must have one same name, but got {sorted(names)}.")
    return Parameter(joining.concat(slices, 0), slices[0].name, slices[0].requires_grad, slices[0].layerwise_parallel)


def build_searched_strategy(strategy_filename: FileName) -> dict[str, Any]:
    """Refuse: the files of automatic sharding cannot be read."""
    raise NotImplementedError(
        f"For 'build_searched_strategy', sharding strategies such as '{strategy_filename}' are not supported."
    )


def export(
    net: Callable[..., Any],
    *inputs: Any,
    file_name: FileName,
    file_format: str,
    enc_key: bytes | None = None,
    enc_mode: str = "AES-GCM",
    dataset: object = None,
    obf_config: object = None,
    incremental: bool = False,
) -> None:
    """Write what `net` computes in inference mode, for inputs like `inputs`, as an "ONNX" or a "MINDIR" file.

    An ONNX model takes any batch size if the network allows that, and so does a MindIR model if an input's first
    extent is None. What cannot be exported is listed in one NotImplementedError, and no file is written.
    """
    from mindspore._formats import exporting

    _refuse_key("export", "enc_key", enc_key)
    for name, value in (("dataset", dataset), ("obf_config", obf_config)):
        if value is not None:
            raise NotImplementedError(f"For 'export', '{name}' is not supported and must be None.")
    if not callable(net):
        raise ValueError(f"For 'export', 'net' must be a Cell or a function, but got {type(net).__name__}.")
    kind = check.choice("export", "file_format", file_format, ("MINDIR", "ONNX", "AIR"))
    path = _ending_in(f".{kind.lower()}", _path("export", "file_name", file_name))
    declared = net.get_inputs() if isinstance(net, Cell) else None
    given = [Tensor(x) if isinstance(x, np.ndarray) else x for x in declared or inputs]
    content = exporting.serialized(net, given, kind)
    with atomic.replacing(path) as draft:
        draft.write_bytes(content)


def load(file_name: FileName, *, dec_key: bytes | None = None, dec_mode: str = "AES-GCM") -> FuncGraph:
    """Read a MindIR file without control flow, for `nn.GraphCell` to run."""
    from mindspore._formats.mindir_reader import FuncGraph

    _refuse_key("load", "dec_key", dec_key)
    path = _path("load", "file_name", file_name)
    if path.suffix != ".mindir" or not path.is_file():
        raise ValueError(f"For 'load', 'file_name' must name a '.mindir' file that exists, but got '{path}'.")
    try:
        return FuncGraph(path)
    except DamagedFileError as error:
        raise ValueError(f"For 'load', '{path}' cannot be loaded: {error}.") from None
