"""A model as versioned JSON."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from turnjudge.acoustics.catalogue import FEATURE_VERSION
from turnjudge.errors import TurnjudgeError
from turnjudge.files import whole_file
from turnjudge.limits import LARGEST_MODEL_BYTES
from turnjudge.model.model import FORMAT_VERSION, Model

STARTER = Path(__file__).with_name("starter.json")


@dataclass(frozen=True)
class _Header:
    format: Literal["turnjudge-model"]
    version: int


@dataclass(frozen=True)
class _File(_Header):
    model: Model


def model_json(model: Model) -> bytes:
    return TypeAdapter(_File).dump_json(_File("turnjudge-model", FORMAT_VERSION, model)) + b"\n"


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    """Write `model` as JSON. The file appears whole or not at all."""
    with whole_file(Path(path)) as scratch:
        scratch.write_bytes(model_json(model))


def load_model(path: str | os.PathLike[str]) -> Model:
    """Read a model that `train` saved, or the packaged one by the name "starter"."""
    path = STARTER if str(path) == "starter" else Path(path)
    if not path.is_file():
        raise TurnjudgeError(
            f"{path}: no such model. Make one from your ratings with `turnjudge train`, or try --model starter."
        )
    if path.stat().st_size > LARGEST_MODEL_BYTES:
        raise TurnjudgeError(f"{path}: is larger than any model ({LARGEST_MODEL_BYTES >> 20} MB). Check the path.")
    try:
        text = path.read_bytes()
        version = TypeAdapter(_Header).validate_json(text).version
        if version != FORMAT_VERSION:
            raise TurnjudgeError(
                f"{path}: has format version {version}, and this release reads version {FORMAT_VERSION}. "
                "Upgrade turnjudge, or train the model again."
            )
        model = TypeAdapter(_File).validate_json(text).model
    except OSError as error:
        raise TurnjudgeError(f"{path}: cannot be read ({error.strerror}).") from None
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        place = ".".join(map(str, first["loc"])) or "the file"
        raise TurnjudgeError(
            f"{path}: is not a turnjudge model, or is damaged ({place}: {first['msg']}). "
            "Make one with `turnjudge train`."
        ) from None
    if model.feature_set and model.feature_version != FEATURE_VERSION:
        raise TurnjudgeError(
            f"{path}: was trained on version {model.feature_version} of the features, and this release measures "
            f"version {FEATURE_VERSION}. Upgrade turnjudge, or train the model again."
        )
    return model
