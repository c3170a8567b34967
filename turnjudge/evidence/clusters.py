"""Named clusters of short texts, each a set of weighted terms. Prompts and topics are both of this kind."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from turnjudge.arrays import Number, require
from turnjudge.evidence.terms import Terms

FEWEST_USERS = 3  # callers or calls. A rarer term is dropped: it teaches nothing, and may be someone's name
LINKED = 2000  # texts whose every pair is compared. The others join the clusters that those show.
_CENTRE_TERMS = 30
_BLOCK = 8192  # texts compared with the centres at once


@dataclass(frozen=True)
class Clusters:
    """A text belongs to the centre at the smallest angle from it, if that is near enough."""

    names: tuple[str, ...]  # of each centre; several may share one
    centres: tuple[dict[str, Number], ...]
    weights: dict[str, Number]  # of the terms
    other_weight: Number  # of any other term, which only makes its text less like every centre
    least_cosine: Number

    def __post_init__(self) -> None:
        require(len(self.names) == len(self.centres) > 0, "needs a name a centre")

    @cached_property
    def _centres(self) -> pd.DataFrame:
        """(terms, centres)"""
        return pd.DataFrame(self.centres).fillna(0).T

    def of(self, terms: Terms) -> np.ndarray:
        """The name of each text's cluster, or None."""
        weights = pd.Series(self.weights, dtype=float).reindex(terms.names, fill_value=self.other_weight).to_numpy()
        known = np.flatnonzero(terms.names.isin(self._centres.index))
        centres = self._centres.loc[terms.names[known]].to_numpy()
        found = nearest(directions(terms.present, weights)[:, known], centres, self.least_cosine)
        return np.array([*self.names, None], object)[found]


def callers_of(turns: pd.DataFrame) -> np.ndarray:
    """For each row, a number for its call's customer. A call that names none has one of its own."""
    calls, given = turns["call"], turns.reindex(columns=["speaker"])["speaker"].astype("str")
    speakers = given.where(turns["role"] == "customer").groupby(calls, sort=False).transform("first")
    return pd.factorize(speakers.fillna(calls))[0]


def directions(present: sparse.csr_array, weights: np.ndarray | float = 1.0) -> sparse.csr_array:
    """The rows with weighted columns, and a length of 1."""
    rows = sparse.csr_array(present.multiply(weights), dtype=float)
    rows.data /= np.repeat(np.sqrt(rows.power(2).sum(axis=1)).clip(min=1e-12), np.diff(rows.indptr))
    return rows


def nearest(rows: sparse.csr_array, centres: np.ndarray | sparse.csr_array, least_cosine: float) -> np.ndarray:
    """For each row the number of a column of `centres`, or -1."""
    found = np.full(rows.shape[0], -1)
    for first in range(0, len(found) * bool(centres.shape[1]), _BLOCK):
        cosines = rows[first : first + _BLOCK] @ centres
        cosines = cosines.toarray() if isinstance(cosines, sparse.sparray) else cosines
        found[first : first + _BLOCK] = np.where(cosines.max(axis=1) >= least_cosine, cosines.argmax(axis=1), -1)
    return found


def linked(rows: sparse.csr_array, least_cosine: float) -> np.ndarray:
    """Average linkage: a number for each row, the same for those whose mean cosine is at least that."""
    from scipy.cluster.hierarchy import fcluster, linkage  # only training needs them
    from scipy.spatial.distance import squareform

    if rows.shape[0] < 2:
        return np.zeros(rows.shape[0], int)
    distances = (1 - squareform((rows @ rows.T).toarray(), checks=False)).clip(min=0)
    return fcluster(linkage(distances, "average"), 1 - least_cosine, "distance") - 1


def members(cluster: np.ndarray, weights: np.ndarray | float = 1.0) -> sparse.csr_array:
    """(clusters, rows), for sums over each cluster. A row of cluster -1 is in none."""
    rows = np.flatnonzero(cluster >= 0)
    values = np.broadcast_to(weights, len(cluster))[rows]
    return sparse.csr_array((values, (cluster[rows], rows)), (cluster.max(initial=-1) + 1, len(cluster)))


def stored(centres: sparse.csr_array, terms: pd.Index) -> tuple[dict[str, float], ...]:
    """Each centre by its weightiest terms."""
    kept = []
    for centre in (centres[[number]] for number in range(centres.shape[0])):
        best = np.lexsort((terms[centre.indices], -centre.data))[:_CENTRE_TERMS]
        best = best[centre.data[best] > 0]
        values = centre.data[best] / np.linalg.norm(centre.data[best])
        kept.append(dict(zip(terms[centre.indices[best]], values.round(4).tolist(), strict=True)))
    return tuple(kept)
