import numpy as np
import pytest

from turnjudge import TurnjudgeError
from turnjudge.pretrained.sentences import FOLDER_VARIABLE, embed

TEXTS = ["My card was declined at the shop.", "Meine Karte wurde im Laden abgelehnt.", "The weather is lovely today."]


def test_a_translation_is_near_and_another_subject_is_far():
    english, german, other = embed(TEXTS)
    assert english @ german > 0.85 and english @ other < 0.2


def test_it_gives_what_the_reference_implementation_does():
    recorded = [0.0398, 0.1257, 0.0035, 0.0391, 0.0224, -0.0141, 0.0193, -0.0138]  # by transformers 5.27
    np.testing.assert_allclose(embed(TEXTS[:1])[0, :8], recorded, atol=5e-4)


def test_a_text_does_not_depend_on_its_batch_and_a_long_one_is_cut():
    long = "it is broken " * 100
    together = embed([*TEXTS, long, long + "and late", *["no"] * 64])
    np.testing.assert_allclose(together[0], embed(TEXTS[:1])[0], atol=1e-5)
    np.testing.assert_allclose(together[3], together[4], atol=1e-5)


def test_a_folder_without_the_encoder_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(TurnjudgeError, match="text encoder cannot be read"):
        embed(TEXTS)
