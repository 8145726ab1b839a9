"""Gets a predictor for a voice file that is not one of the makers', without delaying the start."""

import logging
import threading
import time
from collections.abc import Callable

from firstword.engines.downloads import file_hash
from firstword.engines.engine import EngineSettings
from firstword.engines.kokoro.catalogue import VoicePack
from firstword.engines.kokoro.networks import BUILDER_VERSION
from firstword.engines.kokoro.predictor import SHIPPED, Predictor, Regression, read
from firstword.engines.prepared import prepare
from firstword.errors import FirstwordError

log = logging.getLogger(__name__)

CORRECTION_FILE = "correction.npz"
OPENING_SECONDS = 0.5  # Enough to open what an earlier start has fitted.


def find_predictor(
    pack: VoicePack, shipped: Predictor, settings: EngineSettings, use: Callable[[Predictor], None]
) -> None:
    """Calls `use`, now or from another thread, once a predictor has passed the quality gate."""

    def fit() -> None:
        began, key = time.monotonic(), [BUILDER_VERSION, file_hash(SHIPPED), pack.digest]
        entry = prepare(
            settings.cache_dir,
            "kokoro-fit",
            [*key, pack.language],
            "firstword.engines.kokoro.fitting:fit_voice",
            f"{pack.name} (fitting it, so that it streams)",
            cache=settings.cache_dir,
            parts=[(part.path, share) for part, share in pack.parts],
            idle=not settings.fit,
        )
        if not entry.facts["passes"]:
            warn(f"streamed, it fails the quality gate {entry.facts['checks']}")
            return
        path = entry.folder / CORRECTION_FILE
        use(shipped.corrected(read(Regression, path)) if path.exists() else shipped)
        log.info("%s streams, after %.0f s", pack.name, time.monotonic() - began)

    def fit_or_warn() -> None:
        try:
            fit()
        except FirstwordError as error:
            warn(str(error))

    def warn(reason: str) -> None:
        log.warning("%s speaks a segment at a time, which starts later: %s", pack.name, reason)

    if settings.fit:
        fit()
    else:
        thread = threading.Thread(target=fit_or_warn, name="kokoro-fit", daemon=True)
        thread.start()
        thread.join(OPENING_SECONDS)
