"""How a call's turns get their words, and what is done with those."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Wording:
    """Stored results are kept by its `repr`, so that holds all that the words depend on."""

    recogniser: str = ""  # a model's name or folder; empty if nothing is transcribed
    language: str = ""  # empty if it is to be detected
    revision: str = ""  # of the recogniser's files and of the way it is run
    given: tuple[str, ...] = ()  # the roles whose words stand in a turn table
    keeps_numbers: bool = False
    trusts_customer: bool = field(default=False, repr=False)  # even one who talks like an agent
