"""The experiment of Higashinaka et al. (2010)."""
