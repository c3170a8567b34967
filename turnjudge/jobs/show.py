"""`show_model`: what a trained model has learnt about states and acts."""

from pathlib import Path

from turnjudge.arguments import typed
from turnjudge.errors import TurnjudgeError
from turnjudge.files import refuse_overwrite
from turnjudge.jobs.options import DEFAULT_MODEL, Place
from turnjudge.model.model import Model
from turnjudge.model.storage import load_model
from turnjudge.report.model_view import ModelView, view_of

PICTURE_FORMATS = (".svg", ".png", ".pdf")


@typed
def show_model(model: Model | Place = DEFAULT_MODEL, *, picture: Place | None = None) -> ModelView:
    """The states, likeliest acts and main transitions of a model or its file, and the acts of unhappy callers.

    With `picture`, they are also drawn to that .svg, .png or .pdf file.
    """
    if picture is not None:
        if Path(picture).suffix.lower() not in PICTURE_FORMATS:
            raise TurnjudgeError(f"{picture}: is not a picture's name. End it in {', '.join(PICTURE_FORMATS)}.")
        refuse_overwrite([Path(picture)], [model])
    view = view_of(model if isinstance(model, Model) else load_model(model))
    if picture is not None:
        from turnjudge.report.model_picture import save_picture  # matplotlib is slow to import

        save_picture(view, Path(picture))
    return view
