"""Serves the tools through the official MCP SDK."""

from collections.abc import Callable
from functools import wraps
from importlib.metadata import version
from inspect import getdoc
from threading import Lock
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from scene_describer.agents.tools import Tools
from scene_describer.core.errors import InputError

_INSTRUCTIONS = (
    "What a robot's depth camera sees and remembers of a room. No tool moves the robot or makes it speak. "
    "Replies are JSON. Tables have `columns`, and `more` counts the rows left out. Positions are metres in "
    "`frame`, in which `up` is up. A size is two level sides, then the height. An age is the seconds since a "
    "thing was last seen. An id stays with its object. Names can be wrong, and what is not listed may merely "
    "not have been seen."
)


def build_server(tools: Tools) -> MCPServer:
    server = MCPServer(
        "scene_describer", instructions=_INSTRUCTIONS, version=version("scene_describer"), log_level="WARNING"
    )
    lock = Lock()  # The SDK runs calls side by side.

    def add(tool: Callable[..., Any], read_only: bool = True) -> None:
        @wraps(tool)
        def guarded(**arguments: Any) -> Any:
            try:
                with lock:
                    return tool(**arguments)
            except (InputError, OSError) as error:
                raise ToolError(str(error)) from None

        hints = ToolAnnotations(read_only_hint=read_only, destructive_hint=False, open_world_hint=False)
        server.add_tool(guarded, description=getdoc(tool), annotations=hints, structured_output=False)

    for tool in (tools.describe, tools.list_objects, tools.ask, tools.find, tools.changes):
        add(tool)
    add(tools.teach, read_only=False)
    add(tools.picture)
    return server
