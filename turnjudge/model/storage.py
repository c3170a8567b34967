"""A model as versioned JSON."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from turnjudge.arguments import typed
from turnjudge.errors import TurnjudgeError
from turnjudge.evidence.registry import SOURCES
from turnjudge.files import whole_file
from turnjudge.limits import LARGEST_MODEL_BYTES
from turnjudge.model.model import Model
from turnjudge.schema.features import FEATURE_VERSION

FORMAT_VERSION = 2
STARTERS = {name: Path(__file__).with_name(f"{name}.json") for name in ("starter", "starter-neural")}
_MODEL = TypeAdapter(Model)


@dataclass(frozen=True)
class _File:
    format: Literal["turnjudge-model"]
    version: int
    model: dict


# For each older format version, what turns its "model" into that of the next. Every released version must open.
MIGRATIONS: dict[int, Callable[[dict], dict]] = {1: dict}  # version 2 only added fields that have defaults


def model_json(model: Model) -> bytes:
    stored = _MODEL.dump_python(model, mode="json")
    stored["sources"] = {"links": stored.pop("links"), **dict.fromkeys(SOURCES), **stored["sources"]}
    return to_json({"format": "turnjudge-model", "version": FORMAT_VERSION, "model": stored}) + b"\n"


def _model_of(file: _File) -> Model:
    stored = file.model
    for version in range(file.version, FORMAT_VERSION):
        stored = MIGRATIONS[version](stored)
    sources = {name: own for name, own in TypeAdapter(dict).validate_python(stored.get("sources")).items() if own}
    return _MODEL.validate_python(stored | {"links": sources.pop("links", None), "sources": sources})


@typed
def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    """Write `model` as JSON. The file appears whole or not at all."""
    with whole_file(Path(path)) as scratch:
        scratch.write_bytes(model_json(model))


@typed
def load_model(path: str | os.PathLike[str]) -> Model:
    """Read a model that `train` saved, or a packaged one by the name "starter" or "starter-neural"."""
    path = STARTERS.get(str(path), Path(path))
    if not path.is_file():
        raise TurnjudgeError(
            f"{path}: no such model. Make one from your ratings with `turnjudge train`, or try --model starter."
        )
    if path.stat().st_size > LARGEST_MODEL_BYTES:
        raise TurnjudgeError(f"{path}: is larger than any model ({LARGEST_MODEL_BYTES >> 20} MB). Check the path.")
    try:
        file = TypeAdapter(_File).validate_json(path.read_bytes())
        if file.version not in (*MIGRATIONS, FORMAT_VERSION):
            raise TurnjudgeError(
                f"{path}: has format version {file.version}, and this release reads up to version {FORMAT_VERSION}. "
                "Upgrade turnjudge, or train the model again."
            )
        model = _model_of(file)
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
