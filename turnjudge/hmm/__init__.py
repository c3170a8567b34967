"""Hidden Markov models of two-party dialogue, and the rating models built from them."""
