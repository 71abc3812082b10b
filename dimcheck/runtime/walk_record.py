"""How a walk of the checker lies in memory for its translated methods: a *record* of 64-bit words."""

from __future__ import annotations

import ctypes
import inspect
from array import array
from math import prod
from types import FunctionType
from typing import Any, NoReturn

import numpy as np

from dimcheck.clock import check_time

# A record starts with HALT. Then come
ENDING = 1  # 0 while all is well, or else one of the next three;
HALTED, BAD_INDEX, RAISED = 1, 2, 3
VECTORS = 2  # the length of a set;
CALLBACK = 3  # the address of a function that takes the number of a callback, and two arguments for it;
_FIELDS = 4  # and two words for each field: a value, or an address and a length.

_Callback = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 4)
_MOST_BYTES = 2**29


class Layout:
    """What the machine code for a walk depends on."""

    def __init__(self, walk: Any) -> None:
        self.walk = type(walk)
        words = max(1, -(-walk.height // 64))
        self.lanes = 2 if words <= 2 else 4 if words <= 4 else 8
        self.vectors = -(-words // self.lanes)
        self.is_short = self.vectors == 1
        self.fields = {
            name: (_sort(value), _FIELDS + 2 * index)
            for index, (name, value) in enumerate(sorted(vars(walk).items()))
        }
        self.modules: list[Any] = [inspect.getmodule(each) for each in self.walk.__mro__[:-1]]
        named = (
            each for module in self.modules for each in vars(module).values() if inspect.isfunction(each)
        )
        refusals = [each for each in named if each.__annotations__.get("return") is NoReturn]
        # What stays in Python: functions that only raise, and by name, the fields that are functions.
        self.callbacks = [*refusals, *(name for name, (sort, _) in self.fields.items() if sort == "Callable")]

    @property
    def name(self) -> str:
        return f"{self.walk.__name__}-{self.lanes}{'' if self.is_short else 'n'}"

    @property
    def key(self) -> str:
        """All that the code depends on, but for the text of the sources."""
        classes = [(each.__module__, each.__qualname__) for each in self.walk.__mro__]
        callbacks = [getattr(each, "__name__", each) for each in self.callbacks]
        return repr((self.name, classes, self.fields, callbacks))

    def fits(self, walk: Any) -> bool:
        """Whether the table's sets fit in memory all at once."""
        return bool(8 * walk.first[-1] * self.lanes * self.vectors <= _MOST_BYTES)


def _sort(value: Any) -> str:
    if isinstance(value, array):
        return {"I": "Halves", "Q": "Words"}[value.typecode]
    sorts = {int: "int", list | dict: "Sets", FunctionType: "Callable"}
    return next(name for sort, name in sorts.items() if isinstance(value, sort))


def _aligned(shape: tuple[int, ...], dtype: Any) -> Any:
    """Zeros with cache lines of their own. They take memory only once they are used."""
    length = prod(shape) * np.dtype(dtype).itemsize
    block = np.zeros(length + 128, np.uint8)
    return block[-block.ctypes.data % 64 :][:length].view(dtype).reshape(shape)


class Records:
    """Makes a record for each copy of a walk, and keeps alive all that they point to."""

    def __init__(self, walk: Any, layout: Layout) -> None:
        self._walk, self._layout, self._buffers = walk, layout, []  # type: ignore[var-annotated]
        self._set_bytes = 8 * layout.lanes * layout.vectors
        self._sets = _aligned((walk.first[-1] + 1, self._set_bytes), np.uint8)
        for index, row in enumerate(self._sets):
            check_time()
            row[:] = np.frombuffer(walk.sets[index].to_bytes(self._set_bytes, "little"), np.uint8)
            if isinstance(walk.sets, dict):  # It would make the set again, so need not keep it.
                walk.sets.pop(index, None)

    def new(self, errors: list[BaseException]) -> Any:
        """What a callback raises is added to `errors`."""

        def call_back(number: int, *arguments: int) -> int:
            try:
                named = self._layout.callbacks[number]
                function = getattr(self._walk, named) if isinstance(named, str) else named
                return int(function(*arguments[: function.__code__.co_argcount]))
            except BaseException as error:
                record[ENDING] = RAISED
                errors.append(error)
                return 0

        record = _aligned((_FIELDS + 2 * len(self._layout.fields),), np.int64)
        self._buffers.append(callback := _Callback(call_back))
        record[VECTORS], record[CALLBACK] = (
            self._layout.vectors,
            ctypes.cast(callback, ctypes.c_void_p).value or 0,
        )
        for name, (sort, place) in self._layout.fields.items():
            value = getattr(self._walk, name)
            if sort == "int":
                record[place] = value
            elif sort != "Callable":
                buffer = self._buffer(name, value)
                record[place : place + 2] = self._address(buffer), len(buffer)
        return record

    def _address(self, buffer: Any) -> int:
        self._buffers.append(buffer)
        return int(buffer.ctypes.data)

    def _buffer(self, name: str, value: Any) -> Any:
        walk = self._walk
        if isinstance(value, array):
            if name in walk.shared:
                return np.asarray(value)
            (own := _aligned((len(value),), value.typecode))[:] = value
            return own
        return self._sets if name in walk.shared else _aligned((len(value), self._set_bytes), np.uint8)
