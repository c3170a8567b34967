"""Separating the two speakers of a mono recording, with models fitted within the call."""
