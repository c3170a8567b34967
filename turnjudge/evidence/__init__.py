"""The sources of evidence about a turn: the voice, the words and the acts."""
