"""Python's libraries as what the core's encoders need."""

import http.client
import os
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Run = Callable[[bytes, list[int], int], NDArray[np.float32]]
_FLOATS = {"tensor(float)": np.float32, "tensor(float16)": np.float16}
_NO_TELEMETRY = "ORT_DISABLE_TELEMETRY"


@contextmanager
def _as_value_error(prefix: str, *kinds: type[Exception]) -> Iterator[None]:
    try:
        yield
    except kinds as error:
        raise ValueError(f"{prefix}{error}") from error


class _SameHostKeepsToken(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, req: urllib.request.Request, *arguments: Any) -> Any:
        moved, token = super().redirect_request(req, *arguments), req.get_header("Authorization")
        if moved and token and _origin(moved) == _origin(req):
            moved.add_unredirected_header("Authorization", token)
        return moved


def _origin(request: urllib.request.Request) -> tuple[str, ...]:
    return urllib.parse.urlsplit(request.full_url)[:2]


def open_url(url: str, token: str, patience: int) -> Callable[[int], bytes] | int:
    """A function that reads the answer, or the HTTP status of a refusal."""
    request = urllib.request.Request(url)
    if token:
        request.add_unredirected_header("Authorization", f"Bearer {token}")
    faults = OSError, http.client.HTTPException
    opener = urllib.request.build_opener(_SameHostKeepsToken)
    with _as_value_error("", *faults):
        try:
            read: Callable[[int], bytes] = opener.open(request, timeout=patience).read
        except urllib.error.HTTPError as refusal:
            return refusal.code
    return _as_value_error("", *faults)(read)


def runtime() -> Any:
    """Its official builds report to their maker, unless a variable forbids that as they start."""
    was_set = _NO_TELEMETRY in os.environ
    os.environ.setdefault(_NO_TELEMETRY, "1")
    try:
        import onnxruntime
    except ImportError as error:
        raise ImportError("an encoder needs ONNX Runtime: pip install 'vicinal[photos]'") from error
    finally:
        if not was_set:
            os.environ.pop(_NO_TELEMETRY, None)
    return onnxruntime


def open_onnx(model: Path | bytes) -> tuple[list[int], list[str], list[bool], Run]:
    """The members of the core's OnnxModel."""
    # The runtime's errors have no common base class.
    or_fail = "ONNX Runtime cannot run the encoder: ", Exception
    options = runtime().SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    with _as_value_error(*or_fail):
        session = runtime().InferenceSession(model, options, ["CPUExecutionProvider"])
        first, outputs = session.get_inputs()[0], session.get_outputs()

    @_as_value_error(*or_fail)
    def run(values: bytes, shape: list[int], output: int) -> NDArray[np.float32]:
        pixels = np.frombuffer(values, np.float32).reshape(shape).astype(_FLOATS[first.type])
        (found,) = session.run([outputs[output].name], {first.name: pixels})
        return np.ascontiguousarray(found, np.float32)

    return (
        [length if isinstance(length, int) else -1 for length in first.shape],
        [output.name for output in outputs],
        [port.type in _FLOATS for port in (first, *outputs)],
        run,
    )
