"""Converting tensors, asking about them, and assigning to them."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore.common.tensor import Tensor
from mindspore.ops.functions import array as functions, differentiation
from mindspore.ops.primitive import Primitive


class Cast(Primitive):
    """The class form of `ops.cast`."""

    __call__ = staticmethod(functions.cast)


class TypeAs(Primitive):
    """The class form of `ops.type_as`."""

    __call__ = staticmethod(functions.type_as)


class DType(Primitive):
    """The class form of `ops.dtype`."""

    __call__ = staticmethod(functions.dtype)


class Shape(Primitive):
    """The class form of `ops.shape`."""

    __call__ = staticmethod(functions.shape)


class TensorShape(Primitive):
    """The class form of `ops.dyn_shape`."""

    __call__ = staticmethod(functions.dyn_shape)


class Rank(Primitive):
    """The class form of `ops.rank`."""

    __call__ = staticmethod(functions.rank)


class Size(Primitive):
    """The class form of `ops.size`."""

    __call__ = staticmethod(functions.size)


class ScalarToTensor(Primitive):
    """The class form of `ops.scalar_to_tensor`."""

    __call__ = staticmethod(functions.scalar_to_tensor)


class ScalarToArray(Primitive):
    """The class form of `ops.scalar_to_array`."""

    __call__ = staticmethod(functions.scalar_to_array)


class TupleToArray(Primitive):
    """The class form of `ops.tuple_to_array`."""

    __call__ = staticmethod(functions.tuple_to_array)


class ScalarCast(Primitive):
    """The class form of `ops.scalar_cast`."""

    __call__ = staticmethod(functions.scalar_cast)


class Identity(Primitive):
    """The class form of `ops.identity`."""

    __call__ = staticmethod(functions.identity)


class IdentityN(Primitive):
    """Returns copies of a tuple or list of tensors."""

    def __call__(self, x: Sequence[Tensor]) -> tuple[Tensor, ...]:
        if not isinstance(x, tuple | list):
            raise TypeError(f"For 'IdentityN', 'x' must be a tuple or list of Tensors, but got {type(x).__name__}.")
        return tuple(map(functions.deepcopy, x))


class StopGradient(Primitive):
    """The class form of `ops.stop_gradient`."""

    __call__ = staticmethod(differentiation.stop_gradient)


class Assign(Primitive):
    """The class form of `ops.assign`."""

    __call__ = staticmethod(functions.assign)


class Depend(Primitive):
    """The class form of `ops.depend`."""

    __call__ = staticmethod(functions.depend)


class DynamicShape(TensorShape):
    """An older name for `TensorShape`. As in MindSpore, `dtype` does not change the result."""

    def __init__(self, dtype: int = 9) -> None:
        self.dtype = dtype


class UpdateState(Primitive):
    """Returns `state`. Effects keep the program's order by themselves."""

    def __call__(self, state: object, *effects: object) -> object:
        return state


class Load(Primitive):
    """Returns the present value of a parameter."""

    def __call__(self, variable: Tensor, state: object = None) -> Tensor:
        return functions.deepcopy(variable)
