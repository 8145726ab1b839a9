import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from firstword.audio.quality import snr_db
from firstword.engines.graphs.builder import Graph
from firstword.engines.graphs.layers import Conv
from firstword.engines.graphs.overlap_save import BLOCKS, OverlapSave, fastest
from firstword.runtimes.onnx_runtime import open_session


def random_conv(taps, dilation):
    random = np.random.default_rng(taps)
    weight, bias = (random.standard_normal(shape, np.float32) for shape in ((6, 4, taps), 6))
    return Conv(weight, bias, dilation)


def agreement_db(conv, layer, rows):
    x = Graph().input("x", ["batch", "time", conv.inputs])
    model = x.graph.model(direct=conv.on_rows(x), other=layer(x))
    feed = {"x": np.random.default_rng(rows).standard_normal((2, rows, conv.inputs), np.float32)}
    return snr_db(*open_session(model.SerializeToString(), threads=1).run(None, feed))


@settings(max_examples=40)
@given(
    st.sampled_from((3, 5, 7, 11)), st.integers(1, 12), st.sampled_from(BLOCKS), st.integers(1, 300)
)
def test_overlap_save_equals_the_convolution_at_any_length(taps, dilation, block, rows):
    conv = random_conv(taps, dilation)
    assert agreement_db(conv, OverlapSave(conv, max(block, taps + 1)), rows) > 80


def test_whichever_form_is_fastest_is_the_same_convolution():
    conv = random_conv(7, 3)
    assert agreement_db(conv, fastest(conv, [50, 200]), 77) > 80
