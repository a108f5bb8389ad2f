"""Puts Lean to work on the sorries of one file, and records each result as it comes."""

import asyncio
from collections.abc import Callable, Mapping
from pathlib import Path

from copilot.engine import Effort, Engine
from copilot.engine.falsehoods import AFTER_FALSE, Falsehoods
from copilot.engine.holes import Hole
from copilot.lean.audit import command_at
from copilot.lean.toolchain import project_of
from copilot.lean.worker import WorkerLostError
from copilot.project.fingerprint import Imports
from copilot.results import Result
from copilot.sorries.marks import NO_MARK, Listed, Marked, Marks, is_finding
from copilot.sorries.recheck import recheck
from copilot.sorries.settings import Setting, settings_at
from copilot.text import Document


class Trial:
    """Each `sorry` is taken in the text as it is, so no mark counts on another's proof."""

    def __init__(
        self,
        engine: Engine,
        marks: Marks,
        listed: Listed,
        unsaved: Mapping[Path, Document],
        seconds: float | None,
    ) -> None:
        """With `seconds`, there is a search wherever a better result may be had."""
        self._engine, self._marks, self._unsaved, self._seconds = engine, marks, unsaved, seconds
        self.sheet, self._sorries, self._false = listed.sheet, listed.sorries, Falsehoods()
        self._path, self._text = self.sheet.path, self.sheet.document.text
        self.due = {
            one.gap.start: one.setting
            for one in listed.sorries
            if self.sheet.loaded and one.setting and (seconds or one.leads)
        }

    async def _rechecked(self, one: Marked, hole: Hole) -> Result:
        workspace, refuted = self._engine.workspace, self._false.lemmas
        found, _ = await recheck(workspace, self._path, self._text, hole, one.leads, refuted)
        return found if is_finding(found) else NO_MARK

    async def _result(self, one: Marked) -> Result | None:
        """None if Lean has neither confirmed nor overruled the mark."""
        hole = Hole(one.gap.start, one.gap.stop, "sorry")
        if self._false.reach(hole.start):
            return Result(remark=AFTER_FALSE)
        known = await self._rechecked(one, hole) if one.leads else one.mark or NO_MARK
        # To find no counterexample in the time that there is does not make a statement true.
        if not self._seconds and known == NO_MARK and one.mark and one.mark.refutation:
            return None
        if not self._seconds or (is_finding(known) and known.kind != "conditional"):
            return known
        effort, refuted = Effort(self._seconds, alternatives=False), self._false.lemmas
        answer = await self._engine.suggest(
            self._path, self._text, [hole], effort, wait_for_index=True, refuted=refuted
        )
        return known if known.proof and not is_finding(answer.result) else answer.result

    def _is_current(self, start: int, setting: Setting) -> bool:
        """If an import was saved or built meanwhile, nobody knows which version Lean has read."""
        imports = Imports(project_of(self._path), self._unsaved)
        return settings_at(imports, self._path, self._text, [start])[start].exact == setting.exact

    async def run(self, on_done: Callable[[], None]) -> None:
        if not self.due:
            return
        commands = await self._engine.workspace.outline(self._path, self._text)
        for one in self._sorries:
            start, result = one.gap.start, one.mark
            if setting := self.due.get(start):
                try:
                    result = await self._result(one)
                except WorkerLostError as loss:
                    result = Result(remark=str(loss))
                is_current = await asyncio.to_thread(self._is_current, start, setting)
                if result and is_current:
                    self._marks.record(setting, result)
                on_done()
            if (result := result or one.mark) and result.refutation:
                self._false.note(command_at(commands, start), start, result.refutation)
