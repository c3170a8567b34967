"""Separating the two speakers of a mono recording, with models fitted within the call."""

from turnjudge.diarisation.separate import separate_speakers

__all__ = ["separate_speakers"]
