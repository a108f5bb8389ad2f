"""Mends proofs that Lean rejects, with the smallest change that Lean accepts."""

from copilot.repair.repairs import Repair, broken_proofs, repair_command, repair_file

__all__ = ["Repair", "broken_proofs", "repair_command", "repair_file"]
