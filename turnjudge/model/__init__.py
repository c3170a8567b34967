"""A trained model: judging, explaining and storing."""
