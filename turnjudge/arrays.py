"""Array fields of the dataclasses that make up a saved model."""

from typing import Annotated

import numpy as np
from pydantic import PlainSerializer, PlainValidator

LARGEST = 1e100  # beyond any fitted value, and small enough that products of two stay finite


def _numbers(value: object) -> np.ndarray:
    try:
        array = np.array(value, dtype=float)
    except (TypeError, OverflowError) as error:
        raise ValueError("is not a list of numbers") from error
    if not (np.abs(array) < LARGEST).all():
        raise ValueError("holds a value that is not a usable number")
    return array


Array = Annotated[np.ndarray, PlainValidator(_numbers), PlainSerializer(lambda array: array.tolist())]
Number = Annotated[float, PlainValidator(lambda value: float(_numbers(value).reshape(())))]


def require(condition: object, complaint: str) -> None:
    """For a dataclass to check that its parts fit together."""
    if not condition:
        raise ValueError(complaint)
