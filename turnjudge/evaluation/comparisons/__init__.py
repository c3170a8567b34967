"""Setting groups and periods of calls side by side, with estimates that the survey backs."""
