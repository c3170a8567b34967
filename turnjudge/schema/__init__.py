"""The values that every stage shares: turns, cues, columns, statuses and scales."""
