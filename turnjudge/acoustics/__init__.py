"""From the samples of one turn to its acoustic features."""
