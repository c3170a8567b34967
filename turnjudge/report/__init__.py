"""From judgments to the tables and pages that users read."""
