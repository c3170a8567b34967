"""The experiments behind the accuracy figures. `scripts/accuracy.py` runs them."""
