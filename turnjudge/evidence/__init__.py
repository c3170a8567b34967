"""Per-turn evidence of dissatisfaction: from the voice, the words and the acts."""
