"""The MCP SDK's own client, without the async."""

import json
import os
import sys
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters


class Agent:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return {one.name: one for one in self._portal.call(self._client.list_tools).tools}

    def call(self, tool, **arguments):
        return self._portal.call(self._client.call_tool, tool, arguments)

    def reply(self, tool, **arguments):
        """With the rows of its table as dictionaries."""
        result = self.call(tool, **arguments)
        (content,) = result.content
        assert not result.is_error and len(content.text.encode()) <= 2000, content.text
        reply = json.loads(content.text)
        for table in {"objects", "changes"} & set(reply):
            reply[table] = [dict(zip(reply["columns"], row, strict=True)) for row in reply[table]]
        return reply

    def error(self, tool, **arguments):
        result = self.call(tool, **arguments)
        assert result.is_error
        return result.content[0].text


@contextmanager
def connected(server):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Agent(portal, client)


def mcp_command(*arguments):
    program = "import sys; from scene_describer.cli.main import main; sys.exit(main())"
    return StdioServerParameters(
        command=sys.executable, args=["-c", program, "mcp", *map(str, arguments)], env=dict(os.environ)
    )
