"""What is worth knowing of a statement before anyone works on its proof. Knows no interface."""

from copilot.check.questions import check_statement, check_theorem, theorem_at
from copilot.check.review import Review

__all__ = ["Review", "check_statement", "check_theorem", "theorem_at"]
