"""Measuring many calls: tasks, workers, and the table of their results."""
