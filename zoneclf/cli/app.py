"""Turns functions into commands that share their options, their output and their exit statuses."""

import atexit
import functools
import gc
import inspect
import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import psycopg
import typer

from zoneclf import __version__
from zoneclf.cli import logs, output
from zoneclf.errors import InputError, ZoneclfError
from zoneclf.options import flag
from zoneclf.pipeline import Dataset

log = logging.getLogger(__name__)

# Plain help loads no Rich, and plain tracebacks show no local variable, such as a URL with its password.
app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"zoneclf {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    _version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Tell what each zone of a land-use plan is for."""
    _tune_process()


def _tune_process() -> None:
    """Make the settings that suit a short command. The Python API leaves its caller's process alone."""
    # By default, OpenBLAS's idle threads spin for many milliseconds, on cores that the server and the encoder need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")  # 2 ** 16 cycles
    # Most objects belong to imported libraries and never die, so searching them for cycles is wasted, also at exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def group(name: str, summary: str) -> typer.Typer:
    """Add a group of commands, such as `zoneclf db`."""
    commands = typer.Typer(help=summary, no_args_is_help=True, rich_markup_mode=None)
    app.add_typer(commands, name=name)
    return commands


def command(
    parent: typer.Typer = app, *, name: str | None = None, text: Callable[[Any], str] = output.describe
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Register a function as a command that prints its result: as `text` words it, or as JSON.

    A parameter of type `Dataset` becomes --dataset. `**options: Unpack[Declared]` becomes a flag for each key.
    """

    def register(function: Callable[..., Any]) -> Callable[..., Any]:
        own = inspect.signature(function).parameters.values()
        declared = {key: hint for each in own if each.kind is each.VAR_KEYWORD for key, hint in _keys(each).items()}

        @functools.wraps(function)
        def call(*, json: bool, log_format: logs.Format, **given: Any) -> None:
            given = {key: value for key, value in given.items() if key not in declared or value not in (None, [])}
            with logs.to_standard_error(log_format), exit_status():
                if any(each.annotation is Dataset for each in own):
                    given["dataset"] = Dataset(given["dataset"], scheduler=given.pop("scheduler"))
                result = function(**given)
            output.show(result, output.to_json if json else text)
            if status := getattr(result, "exit_status", 0):
                raise typer.Exit(status)

        parameters = [one for each in own for one in _flags(each)]
        parameters.append(_flag("json", bool, "Print the result as JSON."))
        parameters.append(_flag("log_format", logs.Format, "How to write logs to standard error.", "text"))
        call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        call.__annotations__ = {each.name: each.annotation for each in parameters}
        parent.command(name)(call)
        return function

    return register


def _keys(options: inspect.Parameter) -> dict[str, Any]:
    return get_type_hints(get_args(options.annotation)[0], include_extras=True)


def _flags(parameter: inspect.Parameter) -> list[inspect.Parameter]:
    if parameter.annotation is Dataset:
        return [
            _flag("dataset", str, "The dataset's name.", inspect.Parameter.empty),
            _flag("scheduler", str, "The address of a Dask scheduler to do the work on."),
        ]
    if parameter.kind is parameter.VAR_KEYWORD:
        return [
            _flag(key, kind, next(note for note in notes if isinstance(note, str)))
            for key, (kind, *notes) in ((key, get_args(hint)) for key, hint in _keys(parameter).items())
        ]
    return [parameter.replace(kind=parameter.KEYWORD_ONLY)]


def _flag(key: str, kind: Any, summary: str, default: Any = None) -> inspect.Parameter:
    if get_origin(kind) is Sequence:
        kind = list[_plain(get_args(kind)[0])]  # type: ignore[misc]
    option = typer.Option(flag(key), help=summary, show_default=False)
    annotation = Annotated[_plain(kind), option]  # type: ignore[valid-type]
    return inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _plain(kind: Any) -> Any:
    """Read as text what Python callers may also give as a path, a date or a mapping."""
    if get_origin(kind) is Annotated:
        return _plain(get_args(kind)[0])
    return str if str in get_args(kind) and get_origin(kind) is not list else kind


@contextmanager
def exit_status() -> Iterator[None]:
    """Turn a failure into one message and its status."""
    try:
        yield
    except (ZoneclfError, psycopg.Error, OSError) as error:
        log.error("%s", f"The database reports: {error}" if isinstance(error, psycopg.Error) else error)
        raise typer.Exit(2 if isinstance(error, InputError) else 1) from None
