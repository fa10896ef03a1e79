"""A stand-in for CuPy that computes with NumPy but is as strict as CuPy about mixing host and device arrays."""

import operator
import threading
import types

import numpy as np


class DeviceArray:
    __cuda_array_interface__ = None
    __array_ufunc__ = None

    def __init__(self, values):
        self.values = np.asarray(values)

    def __array__(self, *arguments, **options):
        raise TypeError("Implicit conversion to a NumPy array is not allowed")

    def get(self):
        return self.values.copy()

    def __getattr__(self, name):
        found = getattr(self.values, name) if not name.startswith("__") else object.__getattribute__(self, name)
        return strict(found) if callable(found) else wrap(found)

    def __iter__(self):
        return (self[index] for index in range(len(self.values)))


def wrap(result):
    if isinstance(result, tuple | list):
        return tuple(map(wrap, result))
    return DeviceArray(result) if isinstance(result, np.ndarray | np.generic) else result


def unwrap(argument):
    if isinstance(argument, np.ndarray):
        raise TypeError("A NumPy array was mixed with device arrays")
    if isinstance(argument, tuple | list):
        return type(argument)(map(unwrap, argument))
    return argument.values if isinstance(argument, DeviceArray) else argument


def strict(function):
    return lambda *arguments, **options: wrap(
        function(*unwrap(arguments), **{k: unwrap(v) for k, v in options.items()})
    )


def arithmetic(function):
    def method(self, other):
        if isinstance(other, tuple | list):
            raise TypeError("CuPy does not convert a sequence to an array")
        return strict(function)(self, other)

    return method


for _name in ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "and", "or", "xor", "rshift"]:
    _function = getattr(operator, f"__{_name}__")
    setattr(DeviceArray, f"__{_name}__", arithmetic(_function))
    setattr(DeviceArray, f"__r{_name}__", arithmetic(lambda a, b, function=_function: function(b, a)))
    setattr(DeviceArray, f"__i{_name}__", arithmetic(getattr(operator, f"__i{_name}__")))
for _name in ["lt", "le", "gt", "ge", "eq", "ne"]:
    setattr(DeviceArray, f"__{_name}__", arithmetic(getattr(operator, _name)))
for _name in ["neg", "invert", "abs", "getitem", "setitem", "len", "bool", "int", "float"]:
    setattr(DeviceArray, f"__{_name}__", strict(getattr(np.ndarray, f"__{_name}__")))


class Stream:
    ptr, _threads = 0, threading.local()

    def __init__(self, non_blocking=False):
        self.non_blocking = non_blocking

    @classmethod
    def current(cls):
        return getattr(cls._threads, "entered", None) or cls()

    def __enter__(self):
        self._threads.entered = self
        return self

    def __exit__(self, *error):
        self._threads.entered = None

    def synchronize(self):
        pass


class StrictCupy(types.ModuleType):
    cuda = types.SimpleNamespace(get_current_stream=Stream.current, Stream=Stream)

    def __init__(self, name="cupy", source=np):
        super().__init__(name)
        self.source = source

    def asarray(self, values, dtype=None):
        return DeviceArray(np.asarray(values.values if isinstance(values, DeviceArray) else values, dtype))

    def empty(self, shape, dtype=float):
        return DeviceArray(np.zeros(shape, dtype))  # so that scratch space that a kernel leaves alone compares equal

    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        found = getattr(self.source, name)
        if isinstance(found, types.ModuleType):
            return StrictCupy(f"cupy.{name}", found)
        return strict(found) if callable(found) and not isinstance(found, type) else found
