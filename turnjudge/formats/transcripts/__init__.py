"""Reading transcripts as timed cues, and writing results as annotations."""
