"""The whole model: evidence fused in a rating HMM, how it is learnt, and how it is saved."""
