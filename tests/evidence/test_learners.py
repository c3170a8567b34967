import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics.pairwise import rbf_kernel

from turnjudge.evidence.learning import Equations
from turnjudge.evidence.lexicon import LexiconLearner
from turnjudge.evidence.voice import VoiceLearner
from turnjudge.evidence.words import Words, word_terms
from turnjudge.model.fusion import call_means
from turnjudge.schema.scale import Scale
from turnjudge.training.calibration import best_threshold, fit_link, link_for_share


def one_a_turn(target):
    return [Equations(sparse.eye_array(len(target), format="csr"), target, of_calls=False)]


def terms_of(*texts):
    return word_terms(list(texts), [None] * len(texts))


def test_the_voice_model_is_kernel_ridge_regression_with_an_intercept():
    rng, turns = np.random.default_rng(0), np.arange(120)
    values = rng.normal(size=(120, 5))
    target = values[:, 0] ** 2 + values[:, 1]
    basis = VoiceLearner(list("abcde"), values, list("abcde")).basis(turns, one_a_turn(target), 5)
    weights = basis.solve(one_a_turn(target), [0.3])
    model = basis.model(weights[:, 0])
    eigenvalues, vectors = np.linalg.eigh(rbf_kernel(model.scaling.bounded(values) * model.relevance, gamma=0.5))
    embedded = vectors * np.sqrt(eigenvalues.clip(min=0))
    expected = Ridge(0.3).fit(embedded, target).predict(embedded) - target.mean()
    np.testing.assert_allclose(model.of_values(values), expected, atol=0.03)
    np.testing.assert_allclose(basis.scores(turns, weights)[:, 0], model.of_values(values), atol=1e-9)


def test_the_words_model_is_ridge_regression_for_every_penalty():
    rng, turns = np.random.default_rng(0), np.arange(200)
    terms = terms_of(*(" ".join(rng.choice(list("abcdefgh"), 4)) for _ in turns))
    target = rng.normal(size=200) + terms.present[:, [0]].toarray().ravel()
    basis = LexiconLearner(Words, terms, turns).basis(turns, [], 0)
    weights = basis.solve(one_a_turn(target), [1.0, 10.0])
    for column, penalty in zip(weights.T, (1.0, 10.0), strict=True):
        np.testing.assert_allclose(column, Ridge(penalty).fit(basis.design.toarray(), target).coef_, atol=1e-4)
    np.testing.assert_allclose(basis.model(weights[:, 0]).scores(terms), basis.scores(turns, weights)[:, 0])


def test_rare_words_and_numbers_stay_out_of_a_model():
    terms, turns = terms_of("card 4711 please", "card 99 please", "card 5 for Quillon"), np.arange(3)
    basis = LexiconLearner(Words, terms, turns).basis(turns, [], 0)
    model = basis.model(basis.solve(one_a_turn(np.array([0.0, 1, 0])), [1.0])[:, 0])
    assert set(model.terms) == {"said:card", "said:0", "said:card 0"}
    assert np.isnan(model.scores(terms_of("unheard of"))).all()


@pytest.mark.parametrize(
    ("text", "tokens"),
    [("Straße, NEIN!", {"strasse", "nein", "!"}), ("不对", {"不", "对"}), ("नहीं जी", {"नहीं", "जी"}), ("", set())],
)
def test_words_are_found_in_any_script(text, tokens):
    assert {name.removeprefix("said:") for name in terms_of(text).names if " " not in name} - {""} == tokens


def test_a_link_is_logistic_regression():
    rng = np.random.default_rng(0)
    scores = rng.normal(3, 5, 5000)
    labels = (rng.random(5000) < expit(0.4 * scores - 3)) * 1.0
    link, theirs = fit_link(scores, labels), LogisticRegression(C=1e6).fit(scores[:, None], labels)
    assert (link.slope, link.intercept) == pytest.approx((theirs.coef_[0, 0], theirs.intercept_[0]), rel=0.01)
    assert 0 < fit_link(-scores, labels).slope < 0.01


@given(st.floats(0.01, 0.99), st.floats(-0.8, 0.8), st.integers(0, 99))
def test_a_link_for_a_share_gives_that_share(share, correlation, seed):
    scores = np.random.default_rng(seed).gamma(2, 3, 200)
    assert expit(link_for_share(scores, share, correlation).logits(scores)).mean() == pytest.approx(share, abs=1e-6)


def test_a_rare_class_gets_a_low_threshold():
    scores = np.random.default_rng(0).normal(size=5000)
    assert best_threshold(expit(2 * scores)) == pytest.approx(0.5, abs=0.02)
    assert best_threshold(expit(scores - 3.5)) < 0.2


def test_later_turns_weigh_more_in_a_calls_mean():
    np.testing.assert_allclose(call_means(np.array([0, 0, 1])).toarray(), [[0.4, 0.6, 0], [0, 0, 1]])


def test_ratings_suggest_a_share_of_dissatisfied_turns():
    assert Scale(0, 10, 6).shares(np.array([0, 3, 6, 8, 10])).tolist() == [1, 0.75, 0.5, 0.25, 0]
    assert Scale(0, 1, 0).shares(np.array([0, 1])).tolist() == [1, 0]
