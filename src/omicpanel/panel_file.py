"""The parts of a panel that are arrays, to and from JSON."""

from typing import Any, ClassVar, Protocol, TypeVar

import numpy as np

Axes = dict[str, tuple[str, ...]]


class Arrays(Protocol):
    """`axes` names the stored arrays, and what their axes run over."""

    axes: ClassVar[Axes]


T = TypeVar("T", bound=Arrays)


def arrays_to_record(part: Arrays) -> dict[str, Any]:
    return {name: getattr(part, name).tolist() for name in part.axes}


def arrays_from_record(kind: type[T], record: dict[str, Any], sizes: dict[str, int]) -> T:
    arrays, sizes = {name: np.array(record[name], np.float64) for name in kind.axes}, dict(sizes)
    for name, axes in kind.axes.items():
        array = arrays[name]
        expected = [sizes.setdefault(a, n) for a, n in zip(axes, array.shape, strict=False)]
        if array.ndim != len(axes) or list(array.shape) != expected:
            raise ValueError(f"'{name}' must be {' × '.join(axes) or 'one number'}")
        if not np.isfinite(array).all():
            raise ValueError(f"'{name}' must hold finite numbers")
    return kind(**arrays)


def names_from_record(record: dict[str, Any], key: str, *, distinct: bool = True) -> list[str]:
    names = record[key]
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise ValueError(f"'{key}' must be a list of names")
    if distinct and len(set(names)) < len(names):
        raise ValueError(f"'{key}' must be a list of distinct names")
    return names
