"""The two ways to write the generator's residual blocks, which give the same result."""

from dataclasses import dataclass

from firstword.engines.graphs import overlap_save
from firstword.engines.graphs.builder import Value
from firstword.engines.graphs.layers import Conv, settle, to_planes, to_rows


class PlaneLayout:
    """Direct convolutions, which OpenVINO and torch fuse with the arithmetic around them."""

    def enter(self, rows: Value, channels: int = 0) -> Value:
        """Given its channels, a runtime converts it only once for all who read it."""
        return settle(to_planes(rows), channels) if channels else to_planes(rows)

    def leave(self, x: Value, channels: int) -> Value:
        return to_rows(x, channels)

    def planes(self, x: Value) -> Value:
        return x

    def terms(self, terms: Value, norms: int, channels: int) -> list[tuple[Value, Value]]:
        # In the convolutions' layout, or OpenVINO converts to and from theirs around every snake.
        x = settle(terms.transpose(0, 3, 1, 2), channels)
        columns = (x.slice(3, norm, norm + 1) for norm in range(norms))
        return [(column.slice(2, 0, 1), column.slice(2, 1, 2)) for column in columns]

    def convolve(self, conv: Conv, x: Value) -> Value:
        return conv(x)

    def square(self, x: Value) -> Value:
        return x.op("Pow", 2.0)

    def average(self, x: Value, mask: Value) -> Value:
        return (x * mask).op("ReduceMean", [2, 3]) / mask.op("ReduceMean", [2, 3])


@dataclass(frozen=True)
class RowLayout:
    """For ONNX Runtime on this CPU: each convolution in the form that is fastest on `windows`."""

    windows: tuple[int, ...]

    def enter(self, rows: Value, channels: int = 0) -> Value:
        return rows

    def leave(self, x: Value, channels: int) -> Value:
        return x

    def planes(self, x: Value) -> Value:
        return to_planes(x)

    def terms(self, terms: Value, norms: int, channels: int) -> list[tuple[Value, Value]]:
        x = terms.reshape(0, -1, channels)
        return [(x.slice(1, n, n + 1), x.slice(1, norms + n, norms + n + 1)) for n in range(norms)]

    def convolve(self, conv: Conv, x: Value) -> Value:
        return overlap_save.fastest(conv, self.windows)(x)

    def square(self, x: Value) -> Value:
        return x * x

    def average(self, x: Value, mask: Value) -> Value:
        return mask.transpose(0, 2, 1) @ x / mask.op("ReduceSum", [1])


Layout = PlaneLayout | RowLayout
