"""What a parameter's annotation asks of its argument."""

from __future__ import annotations

import os
import types
import typing
from collections import abc
from typing import Any, Callable, Literal, Union, get_args, get_origin

# Gives a program's value the annotated type, or raises `Mismatch`.
Shape = Callable[[Any], Any]

_UNIONS = (Union, getattr(types, "UnionType", Union))
_LISTS = (list, abc.Sequence, abc.Iterable, abc.Collection)
_SCALARS: dict[object, tuple[type, ...]] = {
    type(None): (type(None),),
    bool: (bool,),
    int: (int, bool),
    float: (float, int, bool),
    str: (str,),
    bytes: (bytes,),
}


class Mismatch(Exception):
    """A value is not of the annotated type."""


def choices(hint: Any) -> tuple[Any, ...]:
    return get_args(hint) if get_origin(hint) in _UNIONS else (hint,)


def kind_of(hint: Any) -> Literal["path", "paths", "list", "any"]:
    """What the native half must know: it checks paths, and makes a list of any iterable."""
    named = [choice for choice in choices(hint) if choice is not type(None)]
    if any(map(_is_path, named)) and all(_is_path(each) or each is str for each in named):
        return "path"
    if len(named) == 1 and (get_origin(named[0]) or named[0]) in _LISTS:
        items = get_args(named[0])
        return "paths" if items and kind_of(items[0]) == "path" else "list"
    return "any"


def _is_path(hint: Any) -> bool:
    base = get_origin(hint) or hint
    return isinstance(base, type) and issubclass(base, os.PathLike)


def _require(value: Any, holds: bool) -> Any:
    if not holds:
        raise Mismatch
    return value


def shape_of(hint: Any) -> Shape:
    """Raises `TypeError` if no program could give such a value."""
    base, args = get_origin(hint) or hint, get_args(hint)
    if hint in (Any, object) or isinstance(hint, typing.TypeVar):
        return lambda value: value
    # A `NewType`, or the alias that a `type` statement makes.
    if meant := getattr(hint, "__supertype__", None) or getattr(hint, "__value__", None):
        return shape_of(meant)
    if base in _SCALARS:
        accepted = _SCALARS[base]
        return lambda value: _require(value, type(value) in accepted)
    if base is Literal:
        return lambda value: _require(
            value, any(type(value) is type(a) and value == a for a in args)
        )
    if base in _UNIONS:
        return _either([shape_of(choice) for choice in args])
    if base is tuple and args and args[-1] is not ...:
        return _row([shape_of(item) for item in args])
    if base in (*_LISTS, tuple, set, frozenset):
        return _collection(list if base in _LISTS else base, shape_of(args[0] if args else Any))
    if base in (dict, abc.Mapping):
        key, item = map(shape_of, args or (Any, Any))
        return lambda value: {key(k): item(v) for k, v in _dict(value).items()}
    if isinstance(base, type) and issubclass(base, dict) and hasattr(base, "__total__"):
        return _typed_dict(base)
    if _is_path(hint):
        raise TypeError("a path can be checked only on its own or in a list; write it so")
    raise TypeError(
        f"no program can make a {getattr(hint, '__name__', hint)}; use str, int, float, bool, "
        "bytes, Path, Literal, Any, or a list, tuple, set, dict, TypedDict or union of those"
    )


def _dict(value: Any) -> Any:
    return _require(value, type(value) is dict)


def _items(value: Any) -> Any:
    return _require(value, type(value) in (list, tuple))


def _collection(make: Shape, item: Shape) -> Shape:
    return lambda value: make(map(item, _items(value)))


def _row(items: list[Shape]) -> Shape:
    def shape(value: Any) -> Any:
        _require(value, len(_items(value)) == len(items))
        return tuple(item(given) for item, given in zip(items, value))

    return shape


def _either(shapes: list[Shape]) -> Shape:
    def shape(value: Any) -> Any:
        for choice in shapes:
            try:
                return choice(value)
            except Mismatch:
                continue
        raise Mismatch

    return shape


def _typed_dict(record: Any) -> Shape:
    fields = {name: shape_of(hint) for name, hint in typing.get_type_hints(record).items()}
    required = set(getattr(record, "__required_keys__", fields if record.__total__ else ()))

    def shape(value: Any) -> Any:
        _require(value, required <= _dict(value).keys() <= fields.keys())
        return {name: fields[name](given) for name, given in value.items()}

    return shape
