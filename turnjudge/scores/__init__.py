"""From judgments to the tables that users read."""
