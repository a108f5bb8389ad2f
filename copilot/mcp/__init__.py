"""The Model Context Protocol server. docs/agents.md describes it."""

from copilot.mcp.tools import serve

__all__ = ["serve"]
