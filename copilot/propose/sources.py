"""All sources, in the order in which they are asked."""

from collections.abc import Collection

from copilot.errors import TactfulError
from copilot.model import open_model
from copilot.propose import SOURCE_NAMES, Source
from copilot.propose.automation import Automation
from copilot.propose.chains import Chains
from copilot.propose.inductions import Inductions
from copilot.propose.inequalities import Inequalities
from copilot.propose.instances import HypothesisInstances, LemmaInstances
from copilot.propose.lookup import Lookup
from copilot.propose.loops import Loops
from copilot.propose.mathematics import Mathematics
from copilot.propose.memory import Memory
from copilot.propose.model import LanguageModel
from copilot.propose.premises import Inherited, Premises
from copilot.propose.retrievers import Retrievers
from copilot.propose.structure import Structure


def open_sources(retrievers: Retrievers, without: Collection[str]) -> list[Source]:
    if unknown := sorted(set(without) - set(SOURCE_NAMES)):
        raise TactfulError(f"no source is named {unknown[0]}: they are {', '.join(SOURCE_NAMES)}")
    sources = [
        Automation(),
        Structure(),
        Inductions(None if "premises" in without else retrievers),
        Loops(),
        Inequalities(),
        Mathematics(),
        HypothesisInstances(),
        Premises(retrievers),
        Inherited(retrievers),
        LemmaInstances(retrievers),
        Chains(retrievers),
        Lookup(),
        Memory(retrievers),
    ]
    if "model" not in without and (model := open_model()):
        sources.append(LanguageModel(retrievers, model))
    return [source for source in sources if source.name not in without]
