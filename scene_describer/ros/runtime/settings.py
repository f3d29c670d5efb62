"""A node's parameters as a frozen dataclass: each is declared once, with its default, meaning and range."""

import math
from collections.abc import Sequence
from dataclasses import Field, field, fields, replace
from pathlib import Path
from typing import Any, Generic, TypeVar

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.exceptions import ParameterException
from rclpy.node import Node
from rclpy.parameter import Parameter

from scene_describer.core.errors import InputError
from scene_describer.ros.runtime.respawn_state import RespawnState

Settings = TypeVar("Settings")
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def setting(
    default: Any,
    meaning: str,
    *,
    within: tuple[float, float] | None = None,
    choices: Sequence[str] = (),
    fixed: bool = False,
    items: type = str,
) -> Any:
    """A field of a settings class. A `fixed` one cannot change at run time. A tuple holds `items`."""
    rules = {"meaning": meaning, "within": within, "choices": choices, "fixed": fixed, "items": items}
    return field(default=default, metadata=rules)


def optional_path(text: str) -> Path | None:
    return Path(text).expanduser() if text else None


def allowed_values(entry: Field) -> str:
    rules = entry.metadata
    if rules["choices"]:
        return ", ".join(rules["choices"])
    return "{:g} to {:g}".format(*rules["within"]) if rules["within"] else ""


def _as_kind(entry: Field, kind: type, value: Any) -> Any:
    if kind is float and type(value) is int:
        value = float(value)
    if type(value) is not kind or (isinstance(value, float) and not math.isfinite(value)):
        raise InputError(f"the parameter {entry.name} must be {_KINDS[kind]}, not {value!r}")
    return value


def _plain(word: str) -> str:
    return "".join(filter(str.isalnum, word.lower()))


def _checked(entry: Field, value: Any) -> Any:
    rules = entry.metadata
    if isinstance(entry.default, tuple):
        if isinstance(value, str):
            value = [word.strip() for word in value.split(",") if word.strip()]
        items = [value] if isinstance(value, int | float) else value or ()
        return tuple(_as_kind(entry, rules["items"], item) for item in items)
    if value is False and "off" in rules["choices"]:
        value = "off"  # YAML reads the bare word as false.
    value = _as_kind(entry, type(entry.default), value)
    if rules["choices"]:
        value = next((choice for choice in rules["choices"] if _plain(choice) == _plain(value)), value)
    outside = rules["within"] and not rules["within"][0] <= value <= rules["within"][1]
    if outside or (rules["choices"] and value not in rules["choices"]):
        raise InputError(f"the parameter {entry.name} cannot be {value!r}; it takes {allowed_values(entry)}")
    return value


def _descriptor(entry: Field) -> ParameterDescriptor:
    rules = entry.metadata
    # Typing is dynamic so that 5 is as good as 5.0, and so that a list may be empty.
    descriptor = ParameterDescriptor(
        description=rules["meaning"],
        additional_constraints=allowed_values(entry),
        read_only=rules["fixed"],
        dynamic_typing=True,
    )
    if rules["within"]:
        low, high = map(type(entry.default), rules["within"])
        if isinstance(entry.default, int):
            descriptor.integer_range = [IntegerRange(from_value=low, to_value=high)]
        else:
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    return descriptor


def declare(node: Node, entry: Field) -> Any:
    """Gives the parameter's value."""
    default = list(entry.default) if isinstance(entry.default, tuple) else entry.default
    try:
        return _checked(entry, node.declare_parameter(entry.name, default, _descriptor(entry)).value)
    except ParameterException as error:
        reason = str(error).rpartition("Reason: ")[2]
        raise InputError(f"bad parameter {entry.name}: {reason}") from None


class LiveSettings(Generic[Settings]):
    """Declares the fields of `defaults` on a node, and keeps `current` in step with the parameters."""

    def __init__(self, node: Node, defaults: Any) -> None:
        self._entries = {entry.name: entry for entry in fields(defaults)}
        self.current: Settings = defaults
        self._node = node
        self._state: RespawnState | None = None
        node.add_on_set_parameters_callback(self._on_set)
        for entry in self._entries.values():
            declare(node, entry)
        state = RespawnState(node.get_fully_qualified_name(), vars(self.current))
        for name, value in state.changes.items():
            if node.set_parameters([Parameter(name, value=value)])[0].successful:
                node.get_logger().warning(f"Keeping {name} at {value!r}, as it was set before the restart")
        self._state = state

    def close(self) -> None:
        if self._state:
            self._state.close()

    def _updated(self, settings: Any, parameters: Sequence[Parameter]) -> Any:
        known = [given for given in parameters if given.name in self._entries]
        return replace(settings, **{one.name: _checked(self._entries[one.name], one.value) for one in known})

    def _on_set(self, parameters: Sequence[Parameter]) -> SetParametersResult:
        try:
            self.current = self._updated(self.current, parameters)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        changed = {
            one.name: getattr(self.current, one.name) for one in parameters if one.name in self._entries
        }
        try:
            if self._state and changed:
                self._state.remember(changed)
        except OSError as error:
            self._node.get_logger().warning(f"A restart will undo {', '.join(changed)}: {error}")
        return SetParametersResult(successful=True)
