"""Functions from entry points that bring options of their own to a command."""

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any

Command = Callable[..., None]


def takes_options_of(plugins: Iterable[Callable[..., Any]]) -> Callable[[Command], Command]:
    """Add the plug-ins' options to a command, which takes them as `**options`. Those of one name are one option."""

    def decorate(command: Command) -> Command:
        parameters = {name: option for plugin in plugins for name, option in _options(plugin).items()}
        own = inspect.signature(command, eval_str=True).parameters
        merged = [parameter for parameter in own.values() if parameter.kind != parameter.VAR_KEYWORD]
        merged += [option.replace(kind=option.KEYWORD_ONLY) for name, option in parameters.items() if name not in own]

        @functools.wraps(command)
        def with_options(*arguments: Any, **options: Any) -> None:
            command(*arguments, **options)

        with_options.__signature__ = inspect.Signature(merged)  # type: ignore[attr-defined]
        return with_options

    return decorate


def options_for(plugin: Callable[..., Any], options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: options[name] for name in _options(plugin)}


def _options(plugin: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(plugin, eval_str=True).parameters
    return {name: parameter for name, parameter in parameters.items() if parameter.default is not parameter.empty}
