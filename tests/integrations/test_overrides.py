"""What the plugins override or borrow, held against each framework's newest source."""

import ast

import pytest

from firstword_bench.frameworks import CLIENT, framework_python, newest_release

SERVICE_BASES = [
    "pipecat/services/tts_service.py:TTSService",
    "pipecat/services/ai_service.py:AIService",
    "pipecat/processors/frame_processor.py:FrameProcessor",
]
BASES = {
    "pipecat/service.py:FirstwordTTSService": SERVICE_BASES,
    "pipecat/words.py:WordSequencer": [
        "pipecat/utils/context/aggregated_frame_sequencer.py:AggregatedFrameSequencer"
    ],
    "livekit.py:TTS": ["livekit/agents/tts/tts.py:TTS"],
    "livekit.py:_WholeText": ["livekit/agents/tts/tts.py:ChunkedStream"],
    "livekit.py:_Tokens": ["livekit/agents/tts/tts.py:SynthesizeStream"],
}


def classes(root, places):
    for path, name in (place.split(":") for place in places):
        body = ast.parse((root / path).read_text("utf-8")).body
        yield next(node for node in body if getattr(node, "name", "") == name)


def methods(nodes):
    """By name, with the first class's taking precedence."""
    functions = ast.FunctionDef | ast.AsyncFunctionDef
    return {f.name: f for node in nodes[::-1] for f in node.body if isinstance(f, functions)}


def attributes(nodes):
    return {
        use.attr
        for node in nodes
        for use in ast.walk(node)
        if isinstance(use, ast.Attribute) and getattr(use.value, "id", "") == "self"
    }


def accepts(ours, theirs):
    """Whether every call that suits their method suits ours."""
    mine, base = ([a.arg for a in (*f.args.args, *f.args.kwonlyargs)] for f in (ours, theirs))
    takes_any_more = ours.args.vararg and ours.args.kwarg
    return type(ours) is type(theirs) and mine == (base[: len(mine)] if takes_any_more else base)


@pytest.mark.parametrize("place", BASES)
def test_the_newest_release_has_what_the_plugin_relies_on(place):
    name = "pipecat" if place.startswith("pipecat") else "livekit"
    [packages] = framework_python(name).parents[1].glob("lib/*/site-packages")
    ours = list(classes(CLIENT / "firstword_client", [place]))
    installed = list(classes(packages, BASES[place]))
    newest = list(classes(newest_release(name, capped=False), BASES[place]))

    overridden = methods(ours).keys() & {*methods(installed), *methods(newest)} - {"__init__"}
    assert overridden
    for method in overridden:
        assert accepts(methods(ours)[method], methods(newest)[method]), method
    borrowed = attributes(ours) & {*attributes(installed), *methods(installed)}
    assert borrowed <= {*attributes(newest), *methods(newest)}
