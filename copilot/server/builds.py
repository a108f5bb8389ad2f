"""Notices what the user does outside the editor: a build, an update, a new toolchain."""

import asyncio
import contextlib
import time

from copilot.errors import TactfulError
from copilot.server.documents import Revision
from copilot.server.sidecar import Sidecar

POLL_SECONDS = 1.0
# Some remedies touch no file that we know of, such as undoing the edit of an import.
FIRST_RETRY_SECONDS = 15.0
LONGEST_RETRY_SECONDS = 120.0


class BuildWatch:
    """Drops the answers that no longer hold, and tries again a document that did not load."""

    def __init__(self, server: Sidecar) -> None:
        self._server = server
        self._failure: object = None
        self._pause, self._retry_at = FIRST_RETRY_SECONDS, 0.0

    async def run(self) -> None:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            # The status names the problem already, and a build deletes files as they are read.
            with contextlib.suppress(TactfulError, OSError):
                await self._look()

    async def _look(self) -> None:
        for revision in list(self._server.revisions.values()):
            self._server.searches.forget_outdated(revision)
        if (failed := self._server.unloaded) is None:
            self._failure = None
        elif self._is_due(failed):
            # Loading is enough to clear the status.
            async with self._server.engine.workspace.lean(failed.path, failed.text):
                pass

    def _is_due(self, revision: Revision) -> bool:
        """The first try is at once, since a build may have ended just after the failure."""
        workspace = self._server.engine.workspace
        failure = revision.uri, workspace.surroundings(revision.path, revision.text)
        if failure != self._failure:
            self._failure, self._pause = failure, FIRST_RETRY_SECONDS
        elif time.monotonic() < self._retry_at:
            return False
        else:
            self._pause = min(2 * self._pause, LONGEST_RETRY_SECONDS)
        self._retry_at = time.monotonic() + self._pause
        return True
