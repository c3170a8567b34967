"""Which calls there are, who the customer is in each, and their ratings."""
