"""The division of pieces, against brute force and on voices drawn from known speakers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import betabinom, multivariate_t

from turnjudge.turns.diarisation import clustering
from turnjudge.turns.diarisation.clustering import divide
from turnjudge.turns.diarisation.pieces import Pieces


def pieces_of(voices, seconds=1.5):
    count = len(voices)
    spans = [(2.5 * number, 2.5 * number + seconds) for number in range(count)]
    return Pieces(spans, np.arange(count), np.full(count, round(seconds * 50)), np.full(count, seconds), voices)


def spoken_by(speakers, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(0, 1.0, (3, 26))[speakers] + rng.normal(0, 0.7, (len(speakers), 26))


def same_division(sides, speakers):
    return np.array_equal(sides == sides[0], np.asarray(speakers) == speakers[0])


IRREGULAR = [0, 0, 1, 0, 1, 1, 1, 0, 1, 0, 0, 1] * 3


@given(st.integers(0, 1000), st.lists(st.sampled_from([1, -1]), min_size=3, max_size=12))
def test_each_move_scores_as_the_division_it_leads_to(seed, sides):
    search = clustering._Search(pieces_of(np.random.default_rng(seed).normal(size=(len(sides), 4))))
    for score, first, last in zip(search.scores(np.array(sides)), search.firsts, search.lasts, strict=True):
        moved = np.array(sides)
        moved[first:last] *= -1
        assert score == pytest.approx(search.scores(moved)[0], abs=1e-6)


def test_the_score_is_the_bayes_factor_that_scipy_gives():
    sides = np.array([1, -1, -1, 1, -1, 1, 1])
    voices = np.random.default_rng(0).normal(size=(7, 1)) + sides[:, None]
    search = clustering._Search(pieces_of(voices))
    # In one dimension the voices are Student's t. Leaving the mean free costs one of the degrees of freedom.
    freedom = search.prior_weight + 1

    def density(covariance):
        shape = (covariance + 1e6) * search.prior_weight / freedom
        return multivariate_t(np.zeros(7), shape, df=freedom).logpdf(voices[:, 0])

    voice = density(search.noise + clustering._BETWEEN_SPEAKERS * np.outer(sides, sides)) - density(search.noise)
    turns = betabinom(6, *clustering._TURN_TAKING[-1]).logpmf(4) - np.log(15)  # one of 15 orders of 4 changes in 6
    assert search.scores(sides)[0] == pytest.approx(voice + turns, abs=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_two_speakers_are_found_though_they_do_not_alternate(seed):
    division = divide(pieces_of(spoken_by(IRREGULAR, seed)))
    assert same_division(division.sides, IRREGULAR)
    assert division.evidence > 30
    assert division.stranger < 0


@pytest.mark.parametrize("seed", range(5))
def test_one_speaker_gives_no_evidence_of_two(seed):
    assert divide(pieces_of(spoken_by([0] * 36, seed))).evidence < 4


def test_a_mood_that_differs_more_than_the_speakers_is_not_taken_for_one():
    speakers = [0, 1] * 12
    voices = spoken_by(speakers)
    voices[13::2, 0] += 10
    assert same_division(divide(pieces_of(voices)).sides, speakers)


def test_a_piece_between_the_two_voices_has_the_smallest_margin():
    speakers = np.array([0, 0, 0, 1, 1, 1, 0, 1, 0, 0, 1, 1] * 3)
    voices = spoken_by(speakers)
    voices[20] = (voices[speakers == 0].mean(axis=0) + voices[speakers == 1].mean(axis=0)) / 2
    assert divide(pieces_of(voices)).margins.argmin() == 20


def test_a_third_voice_at_the_opening_is_noticed():
    assert divide(pieces_of(spoken_by([2, 2, 2, *IRREGULAR]))).stranger > 5
