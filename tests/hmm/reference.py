"""The same model as hmmlearn sees it: one flat list of states."""

import numpy as np
from hmmlearn.hmm import CategoricalHMM

from turnjudge.hmm.speaker_hmm import SMOOTHING


def as_hmmlearn(model, **options):
    states = 2 * model.slots
    priors = dict.fromkeys(("startprob_prior", "transmat_prior"), 1 + SMOOTHING)
    own = np.repeat([0, 1], model.slots)[:, None] == model.symbol_party
    flat = CategoricalHMM(
        states,
        n_features=len(model.emission),
        init_params="",
        emissionprob_prior=1 + SMOOTHING * own,
        **priors,
        **options,
    )
    flat.startprob_ = model.initial.ravel()
    flat.transmat_ = model.transition.transpose(0, 2, 1, 3).reshape(states, states)
    flat.emissionprob_ = np.tile(model.emission.T, (2, 1)) * own
    return flat
