"""`extract --engine praat` against the plain Parselmouth script that defines the 64 features."""

import runpy

import numpy as np
import pandas as pd
import pytest

import turnjudge
from turnjudge.acoustics.bands import BANDS
from turnjudge.acoustics.silence import find_gaps
from turnjudge.schema.features import PAPER_NAMES


@pytest.mark.parametrize("band", BANDS)
@pytest.mark.parametrize(("corpus", "every"), [("emodb", 45), ("ravdess", 110)])
def test_the_praat_engine_gives_the_scripts_values(shared, band, corpus, every):
    script, folder = runpy.run_path(str(shared / "tools/praat_baseline.py")), shared / "corpora" / corpus
    turns, rate = pd.read_csv(folder / "turns.csv")[::every], BANDS[band].rate
    turns["file"] = [str(folder / file) for file in turns.file]
    clips = [script["load"](t.file, rate)[round(t.start * rate) : round(t.end * rate)] for t in turns.itertuples()]
    wanted = pd.DataFrame(script["features"](clip, band) for clip in clips)
    assert sorted(wanted) == sorted(PAPER_NAMES)
    assert len(PAPER_NAMES) == 64

    got = turnjudge.extract(folder, turns=turns, band=band, engine="praat", jobs=1)
    whole = np.array([not len(find_gaps(clip.astype(np.float32), rate)) for clip in clips])
    assert whole.sum() >= 7
    np.testing.assert_allclose(got.loc[whole, wanted.columns], wanted[whole], rtol=1e-4)
