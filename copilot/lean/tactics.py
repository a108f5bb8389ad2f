"""The tactic blocks of a proof and their tactics, as Lean parsed them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from copilot.lean.syntax import ATOM, Command, Syntax

SEQUENCES = ("Tactic.tacticSeq1Indented", "Tactic.tacticSeqBracketed")
_CLOSING = ("by", "decreasing_by", "·", ".", "=>", "{")


@dataclass(eq=False)
class Block:
    opener: Syntax
    """The token before it, such as `by`, `·`, `=>` or `all_goals`."""
    parent: "Tactic | None"
    tactics: list["Tactic"] = field(default_factory=list)

    @property
    def start(self) -> int:
        return self.tactics[0].start

    @property
    def stop(self) -> int:
        return self.tactics[-1].stop

    @property
    def closes(self) -> bool:
        """It has to close its goals. Other blocks hand theirs on to what follows."""
        return self.opener.text in _CLOSING


@dataclass(eq=False)
class Tactic:
    node: Syntax
    block: Block

    @property
    def start(self) -> int:
        return self.node.start

    @property
    def stop(self) -> int:
        return self.node.stop

    @property
    def keyword(self) -> str:
        node = self.node
        while node.children:
            node = node.children[0]
        return node.text

    @property
    def earlier(self) -> Iterator["Tactic"]:
        """The tactics that led to this one, the latest first."""
        tactics = self.block.tactics
        yield from reversed(tactics[: tactics.index(self)])
        if self.block.parent:
            yield self.block.parent
            yield from self.block.parent.earlier

    def parts(self) -> Iterator[Syntax]:
        """Its own nodes, without those of the blocks in it."""
        pending = [self.node]
        while pending:
            if (node := pending.pop()).kind not in SEQUENCES:
                yield node
                pending += reversed(node.children)


def blocks_in(command: Command, start: int, stop: int) -> list[Block]:
    """Those that begin in a range, in the order of the text."""
    blocks, owners = [], dict[Syntax | None, Tactic]()
    for node in command.node.find(*SEQUENCES):
        parts = [part for part in node.children if part.kind != ATOM]
        if parts and start <= node.start < stop:
            outer = node.parent
            while outer and outer not in owners:
                outer = outer.parent
            block = Block(command.tokens_in(0, parts[0].start)[-1], owners.get(outer))
            block.tactics += [owners.setdefault(part, Tactic(part, block)) for part in parts]
            blocks.append(block)
    return blocks
