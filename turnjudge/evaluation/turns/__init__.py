"""Turn judgments on held-out speakers."""
