"""The pages that open from disk: the report of scored calls, and that of an evaluation."""
