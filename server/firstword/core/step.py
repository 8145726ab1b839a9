"""One step: a worker moves a batch of one voice's jobs on, for about ten milliseconds."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from firstword.core.costs import Usage
from firstword.core.scheduler import STEP_SECONDS
from firstword.core.segment_job import JobState, SegmentJob
from firstword.runtimes import AbortedError, StepControl

LEAST_AUDIO_SECONDS = 0.01


def run_step(
    jobs: Sequence[SegmentJob], audio_seconds: float, control: StepControl
) -> Usage | None:
    """A failure is not raised, but ends the jobs that it concerns. None if no model ran."""
    try:
        start = time.monotonic()
        fresh = [job for job in jobs if job.state is JobState.UNPLANNED and _read(job)]
        read = time.monotonic()
        planned_audio = _plan(fresh, control) if fresh else 0.0
        planned = time.monotonic()
        sounding = [job for job in jobs if job.state is JobState.SOUNDING]
        if not fresh and not sounding:
            return None
        control.ends_at = planned + STEP_SECONDS
        audio = _advance(sounding, audio_seconds, control)
    except AbortedError:
        return None
    end, working = time.monotonic(), {*fresh, *sounding}
    for job in working:
        job.synthesis_seconds += end - read
    if all(job.error for job in working):
        return None
    characters = sum(job.characters for job in fresh)
    return Usage(
        planned - start, end - planned if sounding else 0, characters, planned_audio, audio
    )


def _read(job: SegmentJob) -> bool:
    start = time.monotonic()
    to_plan = _guarded(job, job.read)
    job.text_seconds += time.monotonic() - start
    return bool(to_plan)


def _plan(jobs: Sequence[SegmentJob], control: StepControl) -> float:
    try:
        jobs[0].choice.voice.engine.plan([job.speech for job in jobs], control)
    except AbortedError:
        raise
    except Exception as error:
        planned = 0.0
        for job in jobs:  # One text may be to blame, so each is tried alone.
            if len(jobs) > 1 and _guarded(job, job.begin_again):
                planned += _plan([job], control)
            else:
                job.fail(error)
        return planned
    return sum(_guarded(job, job.planned) or 0.0 for job in jobs)


def _advance(jobs: Sequence[SegmentJob], audio_seconds: float, control: StepControl) -> float:
    """Until each has something to send, or the step's time is up."""
    seconds = 0.0
    while active := [job for job in jobs if job.state is JobState.SOUNDING and not job.events]:
        engine = active[0].choice.voice.engine
        rate = engine.voice.sample_rate
        wanted = max(audio_seconds, LEAST_AUDIO_SECONDS, *(job.shortfall for job in active))
        try:
            pieces = engine.advance([job.speech for job in active], round(wanted * rate), control)
        except AbortedError:
            raise
        except Exception as error:
            for job in active:
                job.fail(error)
            break
        for job, piece in zip(active, pieces, strict=True):
            seconds += len(piece) / rate
            _guarded(job, job.accept, piece)
        if control.over:
            break
    return seconds


def _guarded(job: SegmentJob, action: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return action(*arguments)
    except Exception as error:
        job.fail(error)
        return None
