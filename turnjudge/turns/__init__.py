"""Finding turns and speakers in audio, and what their times say."""
