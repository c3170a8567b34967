"""What a run says of how far its model can be trusted on its calls, in the terminal and in the report."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from turnjudge.model.model import Model


@dataclass(frozen=True)
class Reliability:
    model: Model
    unlike: Sequence[str] = ()  # the titles of the sources in which the calls are unlike the training data
    measured: Sequence[str] = ()  # sentences with the figures on the calls' own labels and ratings

    @property
    def notice(self) -> str | None:
        if not self.unlike:
            return None
        return (
            f"These calls are unlike those that the model learnt from, in {' and in '.join(self.unlike)}. "
            "Its held-out quality does not apply to them, and its judgments may be far off. "
            "Train a model on calls like these."
        )

    @property
    def held_out(self) -> str | None:
        """The model's own figure, if it has one that applies."""
        return self.model.quality.summary if self.model.quality and not self.unlike else None

    def sentences(self) -> list[str]:
        """All but the notice. That a model is no better than chance is said whatever the calls are like."""
        model = replace(self.model, quality=None) if self.unlike else self.model
        is_poor = self.unlike and self.model.quality and not self.model.quality.beats_chance
        warning = " It did no better than chance even there, so do not rely on its judgments." if is_poor else ""
        return [model.description + warning, *self.measured]
