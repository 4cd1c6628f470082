"""`Tool`: a Python function as a tool, declared by its signature and its docstring."""

from __future__ import annotations

import builtins
import functools
import inspect
import logging
import reprlib
import types
import typing
from typing import Any, Callable, Literal

from . import _native
from ._errors import Denied, Finish, KitError
from ._shapes import Mismatch, choices, kind_of, shape_of

Effect = Literal["pure", "read", "run", "write"]

_log = logging.getLogger("scantpy")


class _Parameter:
    def __init__(self, given: inspect.Parameter, names: dict[str, Any]) -> None:
        if given.kind in (given.VAR_POSITIONAL, given.VAR_KEYWORD):
            raise TypeError("a tool names each of its parameters; take a list or a dict instead")
        # One at a time, since the result's annotation may name what only a type checker imports.
        written = Any if given.annotation is given.empty else given.annotation
        holder = types.SimpleNamespace(__annotations__={"hint": written})
        self.hint = typing.get_type_hints(holder, names)["hint"]
        self.name, self.default = given.name, given.default
        self.is_keyword = given.kind is given.KEYWORD_ONLY
        kind = kind_of(self.hint)
        self._shape = shape_of(Any if kind in ("path", "paths") else self.hint)
        self.declaration = {
            "name": given.name,
            "kind": kind,
            "nullable": given.default is None or type(None) in choices(self.hint),
            "keyword_only": self.is_keyword,
            "required": given.default is given.empty,
            "default": given.default,
        }

    def admit(self, value: Any, tool: str) -> Any:
        try:
            return self._shape(value)
        except Mismatch:
            if value == self.default:
                return self.default
            wanted = getattr(self.hint, "__annotations__", None)
            if not (isinstance(self.hint, type) and issubclass(self.hint, dict) and wanted):
                wanted = self.hint
            raise TypeError(
                f"{tool}() argument '{self.name}' must be {_spelt(wanted)}, "
                f"not {reprlib.repr(value)}"
            ) from None


def _spelt(hint: Any) -> str:
    if isinstance(hint, dict):
        return "{" + ", ".join(f"{key!r}: {_spelt(item)}" for key, item in hint.items()) + "}"
    return getattr(hint, "__forward_arg__", None) or inspect.formatannotation(hint)


def _innermost(function: Any) -> Any:
    """The function as it was written, without the decorators and partials around it."""
    function = inspect.unwrap(function)
    return _innermost(function.func) if isinstance(function, functools.partial) else function


class Tool:
    def __init__(
        self, function: Callable[..., object], name: str | None, effect: Effect, deferred: bool
    ) -> None:
        written = _innermost(function)
        self.name: str = name or getattr(written, "__name__", type(written).__name__)
        self.is_deferred = deferred
        self.is_async = inspect.iscoroutinefunction(function)
        self._function = function
        self._parameters = []
        home = written if inspect.isroutine(written) else type(written).__call__
        where = f"the tool {self.name}"
        try:
            for given in inspect.signature(function).parameters.values():
                where = f"the parameter `{given.name}` of the tool {self.name}"
                self._parameters.append(_Parameter(given, getattr(home, "__globals__", {})))
        except (AttributeError, NameError, RecursionError, TypeError, ValueError) as error:
            raise KitError(f"cannot declare {where}: {error}") from error
        self._positional = sum(not parameter.is_keyword for parameter in self._parameters)
        self._keywords = [parameter.name for parameter in self._parameters[self._positional :]]
        # A prompt shows the first line, and a sentence may have been wrapped.
        summary, _, rest = (inspect.getdoc(written) or "").partition("\n\n")
        self.declaration = {
            "name": self.name,
            "doc": f"{' '.join(summary.split())}\n{rest}".strip(),
            "effect": effect,
            "deferred": deferred,
            "parameters": [parameter.declaration for parameter in self._parameters],
        }

    def admit(self, args: list[Any]) -> list[Any]:
        """The arguments, of the annotated types."""
        return [each.admit(arg, self.name) for each, arg in zip(self._parameters, args)]

    def call(self, args: list[Any]) -> object:
        args = self.admit(args)
        if not self._keywords:
            return self._function(*args)
        keywords = dict(zip(self._keywords, args[self._positional :]))
        return self._function(*args[: self._positional], **keywords)

    def answer(self, job: _native.Job, value: object, finishes: bool = False) -> None:
        try:
            job.answer(value, finishes)
        except Exception as error:
            if self.is_deferred:
                # The call has had its effect, and no program waits for the value.
                job.answer(reprlib.repr(value), False)
            else:
                self.fail(job, TypeError(f"{self.name}() returned what is not data: {error}"))

    def fail(self, job: _native.Job, error: Exception) -> None:
        if isinstance(error, Finish):
            self.answer(job, error.result, finishes=True)
        elif isinstance(error, Denied):
            job.deny(_text(error))
        else:
            _log.debug("the tool %s raised", self.name, exc_info=error)
            job.fail(_failure(error))


def _text(value: object) -> str:
    return str(value).encode(errors="backslashreplace").decode()


def _failure(error: Exception) -> dict[str, object]:
    lineage = type(error).__mro__
    standard = [each.__name__ for each in lineage if getattr(builtins, each.__name__, None) is each]
    failure: dict[str, object] = {
        "name": type(error).__name__,
        "classes": standard,
        "message": _text(error),
        "args": error.args,
        "os": None,
    }
    if isinstance(error, OSError) and error.strerror and error.errno in range(1 << 16):
        filename = None if error.filename is None else _text(error.filename)
        failure["os"] = (error.errno, _text(error.strerror), filename)
    return failure
