"""What every call has: progress, cancellation, errors that name their cause, and a short answer."""

import asyncio
import contextlib
import itertools
import json
import logging
from collections.abc import Coroutine
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent

from copilot.errors import TactfulError
from copilot.lean.worker import ignore_outcome

logger = logging.getLogger(__name__)

# Clients give up on a call that they hear nothing of.
REPORT_SECONDS = 1.0
# Of Lean's texts, by their field. A proof or a diff is of use only as a whole.
MOST_CHARACTERS = {"error": 2000, "errors": 2000, "message": 2000, "goal": 8000, "goals": 8000}
_DIAGNOSTICS = "\n[grind] Goal diagnostics"


@dataclass
class _Call:
    doing: str = "Working"


_call = ContextVar[_Call]("call")


def tell(doing: str | None) -> None:
    """Says what the current call is at. The engine is shared, and does not know its callers."""
    with contextlib.suppress(LookupError):
        _call.get().doing = doing or "Working"


def _clipped(text: str, most: int) -> str:
    """Both ends stay, since a message begins with its cause and a goal ends in its target."""
    text = text.partition(_DIAGNOSTICS)[0]
    if len(text) <= most:
        return text
    return f"{text[: most // 2]}\n[{len(text) - most:,} characters left out]\n{text[-most // 2 :]}"


def _short(value: Any, within: str = "") -> Any:
    """Without the fields that say nothing, or say it again. To have no goals left is news."""
    if isinstance(value, dict):
        return {
            key: _short(one, key)
            for key, one in value.items()
            if one is not None and (one not in ([], ()) or key == "goals")
            if (within, key) != ("advice", "text")
        }
    if isinstance(value, str) and within in MOST_CHARACTERS:
        return _clipped(value, MOST_CHARACTERS[within])
    return [_short(one, within) for one in value] if isinstance(value, list | tuple) else value


async def answer(context: Context, work: Coroutine[None, None, dict[str, Any]]) -> CallToolResult:
    # The SDK cancels a handler again at every wait, which would cut the engine's clean-up short.
    # So the work has a task of its own, which is cancelled once.
    _call.set(call := _Call())
    task = asyncio.create_task(work)
    task.add_done_callback(ignore_outcome)
    try:
        for count in itertools.count(1):
            if (await asyncio.wait([task], timeout=REPORT_SECONDS))[0]:
                break
            await context.report_progress(count, None, call.doing)
        text = json.dumps(_short(task.result()), ensure_ascii=False, default=str)
    except (TactfulError, OSError) as error:
        raise ToolError(str(error)) from error
    except Exception as error:  # The SDK would keep the cause from the caller.
        logger.exception("a call failed")
        raise ToolError(f"a bug in Tactful ended the call: {error!r}") from error
    finally:
        task.cancel()
    return CallToolResult(content=[TextContent(text=text)], structured_content=json.loads(text))
