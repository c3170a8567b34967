"""Hidden Markov models of two-party dialogue: recursions and topologies."""
