"""How long each id lasts, and which frames have any sound."""

import numpy as np
import numpy.typing as npt

from firstword.audio import Floats

Steps = npt.NDArray[np.int64]

LONGEST_ID_STEPS = 100  # Bounds what a freak duration can cost.


def whole_steps(durations: Floats, rates: Floats | None) -> Steps:
    """At the voice's own rate, they are rounded as the published model rounds them.

    At another, each run of ids keeps its total. Most ids last a step or two, so rounding them one
    by one would miss it by far. Where a step each is already too long, some get none.
    """
    steps = np.clip(np.rint(durations), 1, LONGEST_ID_STEPS).astype(np.int64)
    if rates is None:
        return steps
    edges = [0, *np.flatnonzero(np.diff(rates)) + 1, len(steps)]
    for start, stop in zip(edges, edges[1:], strict=False):
        if rates[start] != 1:
            wanted = steps[start:stop] / rates[start]
            # Those that have more than one step pay for those that have less, if they can.
            least = np.minimum(1, wanted.mean())
            spare = np.maximum(wanted - least, 0)
            fair = least + spare * (wanted.sum() - least * len(wanted)) / max(spare.sum(), 1e-9)
            steps[start:stop] = np.diff(np.floor(np.cumsum(fair) + 0.5), prepend=0)
    return steps
