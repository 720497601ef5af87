"""The base of all layers and networks."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Self

from mindspore import _tracebacks
from mindspore._paths import offer
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Placeholder, Tensor
from mindspore.nn import _precision, _printing, _signature
from mindspore.nn._hints import CellHints
from mindspore.ops._bprop import call_with_bprop
from mindspore.ops.functions.language import mixed_precision_cast
from sporeling.base import check, dtypes, trees
from sporeling.base.dtypes import DType
from sporeling.base.settings import settings
from sporeling.runtime.state import state
from sporeling.transforms.recompute import recomputed

__getattr__ = offer(__name__, "mindspore.nn.layer.graph")

_PRECISIONS = {"fp16": dtypes.float16, "bf16": dtypes.bfloat16, "fp32": dtypes.float32}


class Cell(CellHints):
    """A computation, defined by `construct`, together with its parameters and the cells that it is made of.

    Assigning a cell to an attribute names its parameters by their path from here, unless `auto_prefix` is false.
    A method `bprop(*inputs, out, dout)` replaces the gradient with respect to the inputs.
    """

    _training = False
    _phase = "train"
    _given_flags: Mapping[str, Any] = {}
    _compute_dtype: DType | None = None
    _is_recomputed = False
    _scope_name: str | None = None
    _declared_inputs: _signature.Declared | None = None
    bprop_debug = False
    param_prefix = ""

    def __init__(self, auto_prefix: bool = True, flags: dict[str, Any] | None = None) -> None:
        self._auto_prefix = auto_prefix
        if flags:
            self.add_flags(**flags)

    def construct(self, *args: Any, **kwargs: Any) -> Any:
        """Compute the result. Subclasses define this."""
        raise AttributeError(f"For '{type(self).__name__}', the method 'construct' is not defined.")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        try:
            if settings.graph_mode:
                return self.compile_and_run(*args, **kwargs)
            return self._run(*args, **kwargs)
        except Exception as error:
            path = self._prefix.removesuffix(".")
            _tracebacks.shorten(error, f"'{path}' ({type(self).__name__})" if path else "")
            raise

    def _run(self, *args: Any, **kwargs: Any) -> Any:
        if self._is_wrapped:
            return _precision.call_in(self._compute_dtype, partial(self._call_with_hooks, self._compute), args, kwargs)
        if state.tapes and (hasattr(type(self), "bprop") or "bprop" in self.__dict__):
            return self._compute(*args, **kwargs)
        return self.construct(*args, **kwargs)

    def run_construct(self, cast_inputs: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        """Run `construct` with the cell's hooks and precision, and without compiling it."""
        return self._run(*cast_inputs, **kwargs)

    def _compute(self, *args: Any, **kwargs: Any) -> Any:
        if state.tapes and callable(bprop := getattr(self, "bprop", None)):
            forward, backward = partial(self.construct, **kwargs), partial(bprop, **kwargs)
            return call_with_bprop(type(self).__name__, forward, backward, args, self.trainable_params())
        if self._is_recomputed:
            return recomputed(partial(self.construct, *args, **kwargs))
        return self.construct(*args, **kwargs)

    def compile(self, *args: Any, **kwargs: Any) -> None:
        """Check and compile a call with these arguments, and change no tensor. Placeholders wait for a real call."""
        if not trees.leaves((args, kwargs) if args or kwargs else self.get_inputs(), Placeholder):
            self._traces["call"].compile(self._run, args or self.get_inputs() or (), kwargs)

    def compile_and_run(self, *args: Any, **kwargs: Any) -> Any:
        """Call the cell as in graph mode."""
        if self._declared_inputs is not None and state.is_plain:
            self._declared_inputs.check(args, kwargs)
        return self._traces["call"](self._run, args, kwargs)

    def set_inputs(self, *inputs: Any, **kwargs: Any) -> None:
        """Declare the inputs, with placeholders for those whose shapes vary. Graph mode checks each call by them."""
        vars(self)["_declared_inputs"] = _signature.Declared(type(self).__name__, self.construct, inputs, kwargs)

    def get_inputs(self) -> tuple[Any, ...] | None:
        """Return what `set_inputs` was given."""
        return None if self._declared_inputs is None else tuple(self._declared_inputs.values.values())

    @property
    def cls_name(self) -> str:
        """The name of the cell's class."""
        return type(self).__name__

    @property
    def training(self) -> bool:
        """Whether the cell behaves as in training. It starts false."""
        if state.trace is not None:
            state.trace.guard(self, "_training")
        return self._training

    @training.setter
    def training(self, mode: bool) -> None:
        # Each trace is guarded by the flags that it read, so switching back and forth compiles nothing again.
        if self.training != mode and state.trace is not None:
            state.trace.forbid_replay()
        vars(self)["_training"] = mode

    def set_train(self, mode: bool = True) -> Self:
        """Switch this cell and all below it to training or to inference."""
        for _, cell in self.cells_and_names():
            cell.training = mode
        vars(self)["_phase"] = "train" if mode else "predict"
        return self

    @property
    def phase(self) -> str:
        """A label that starts as "train", and that `set_train(False)` on this cell makes "predict"."""
        if state.trace is not None:
            state.trace.guard(self, "_phase")
        return self._phase

    @phase.setter
    def phase(self, value: str) -> None:
        vars(self)["_phase"] = value

    def add_flags(self, **flags: Any) -> Self:
        """Set attributes. A true `fp16`, `bf16` or `fp32` chooses the precision, as `to_float` does."""
        self._given_flags = {**self._given_flags, **flags}
        for name, value in flags.items():
            setattr(self, name, value)
        if not _PRECISIONS.keys().isdisjoint(flags):
            chosen = [dtype for given in (flags, self._given_flags) for n, dtype in _PRECISIONS.items() if given.get(n)]
            self._compute_dtype, self._is_wrapped = chosen[0] if chosen else None, True
        return self

    def add_flags_recursive(self, **flags: Any) -> Self:
        """Call `add_flags` on this cell and all below it."""
        for _, cell in self.cells_and_names():
            cell.add_flags(**flags)
        return self

    def get_flags(self) -> dict[str, Any]:
        """Return what `add_flags` was given."""
        return dict(self._given_flags)

    def to_float(self, dst_type: DType) -> Self:
        """Make this cell and all below it compute in float16, bfloat16 or float32.

        Floating inputs are converted, and so are weights as they are read; the weights themselves keep their dtype.
        """
        if dst_type not in _PRECISIONS.values():
            raise ValueError(f"For 'to_float', 'dst_type' must be float16, bfloat16 or float32, but got {dst_type!r}.")
        return self.add_flags_recursive(**{name: dtype is dst_type for name, dtype in _PRECISIONS.items()})

    def cast_inputs(self, inputs: Any, dst_type: DType) -> Any:
        """Convert the floating tensors among `inputs`."""
        return mixed_precision_cast(dst_type, inputs)

    def to(self, *args: Any, device: Any = None, dtype: DType | None = None, non_blocking: bool = False) -> Self:
        """Convert the floating parameters and buffers to a dtype, in place. A device is chosen as by `Tensor.to`."""
        for tensor in [*self.get_parameters(), *self.buffers()]:
            if tensor.dtype.is_float:
                tensor.set_dtype(Tensor(0, tensor.dtype).to(*args, device=device, dtype=dtype).dtype)
        return self

    def to_empty(self, *, device: str | None = None, recurse: bool = True) -> Self:
        """Move to a device, as `to` does. The values need not survive, but do."""
        return self.to(device=device)

    def recompute(self, mode: bool = True, **hints: Any) -> None:
        """Keep only the cell's inputs for its gradient, and compute the rest again then."""
        self._is_recomputed, self._is_wrapped = check.boolean("recompute", "mode", mode), True

    def set_broadcast_flag(self, mode: bool = True) -> Self:
        """Set the attribute `broadcast_flag` here and below."""
        return self.add_flags_recursive(broadcast_flag=mode)

    def parameters_broadcast_dict(self, recurse: bool = True) -> dict[str, Parameter] | None:
        """Return by name the parameters that all processes share, or None if there are none."""
        return {name: x for name, x in self.parameters_dict(recurse).items() if not x.layerwise_parallel} or None

    def update_cell_prefix(self) -> None:
        """Set `param_prefix` of each cell below this one to its path."""
        for path, cell in self.cells_and_names():
            vars(cell)["param_prefix"] = path

    def generate_scope(self) -> None:
        """Give each cell from here down a scope, such as "Default/fc-Dense"."""
        self._scope_name = self._scope_name or "Default"
        for name, cell in self.name_cells().items():
            cell._scope_name = f"{self._scope_name}/{name}-{type(cell).__name__}"
            cell.generate_scope()

    def get_scope(self) -> str | None:
        """Return the scope from `generate_scope`."""
        return self._scope_name

    def init_parameters_data(self, auto_parallel_mode: bool = False) -> dict[Parameter, Parameter]:
        """Map each parameter to itself: parameters are filled as soon as they are made."""
        return {parameter: parameter for parameter in self.get_parameters()}

    def apply(self, fn: Callable[[Cell], object]) -> Self:
        """Call `fn` on all cells below this one, and then on this one."""
        for cell in self.cells():
            cell.apply(fn)
        fn(self)
        return self

    def extend_repr(self) -> str:
        """Describe the cell's settings, for `print`."""
        return _printing.settings(self)

    def __repr__(self) -> str:
        return _printing.outline(self)
