"""The pages that open from disk: that of scored calls, and that of an evaluation."""
