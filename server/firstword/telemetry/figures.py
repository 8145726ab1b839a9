"""An utterance's figures, as its log line and its span name them."""

from firstword.core.events import Report

Figures = dict[str, str | int | float]


def describe(report: Report) -> Figures:
    figures: Figures = {
        "outcome": report.reason.name.lower(),
        "text_length": report.text_length,
        "segments": report.segments,
        "cache_hits": report.cache_hits,
        "skipped": report.skipped,
        "tag_problems": report.tag_problems,
    }
    if report.voice:
        figures |= {"voice": report.voice.name, "model_version": report.voice.model_version}
    if report.work:
        figures["spoken_by"] = ",".join(voice.name for voice in report.work)
    if report.error:
        figures["error_code"] = report.error.status.name
    seconds = {
        "audio": report.audio_seconds,
        "compute": report.compute_seconds,
        "stall": report.stall_seconds,
        "text_stall": report.text_stall_seconds,
    }
    if first := report.first_audio:
        seconds |= {
            "time_to_first_audio": first.total,
            "text_wait": first.text_wait,
            "queue": first.queue,
            "text_processing": first.text_processing,
            "synthesis": first.synthesis,
        }
    if report.cancel_seconds is not None:
        seconds["cancel_latency"] = report.cancel_seconds
    return figures | {f"{name}_ms": round(value * 1000, 3) for name, value in seconds.items()}
