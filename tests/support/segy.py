"""Small SEG-Y and SU files through segyio, which shares no code with clseis."""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import segyio


@dataclass
class Traces:
    samples: np.ndarray  # [trace][sample]
    dt: float  # seconds
    headers: list
    text: str  # the text header; empty for SU

    def __getitem__(self, word):
        """A header word of all traces, unscaled, by its Seismic Unix name: traces["cdp"]."""
        return np.array([header[getattr(segyio.su, word)] for header in self.headers])

    def scaled(self, word):
        """A coordinate word with its scalar applied."""
        scalar = self["scalco"].astype(float)
        return self[word] * np.where(scalar < 0, -1 / np.minimum(scalar, -1), np.maximum(scalar, 1))

    @property
    def times(self):
        return self["delrt"][0] / 1000 + self.dt * np.arange(self.samples.shape[1])


def read(path):
    is_su = Path(path).suffix == ".su"
    opener, endian = (segyio.su.open, sys.byteorder) if is_su else (segyio.open, "big")
    with opener(str(path), ignore_geometry=True, endian=endian) as file:
        headers = [file.header[i] for i in range(file.tracecount)]  # iterating reuses one object
        text = "" if is_su else bytes(file.text[0]).decode("latin-1")
        return Traces(file.trace.raw[:], headers[0][segyio.su.dt] / 1e6, headers, text)


def write(path, samples, dt, **words):
    """Writes IEEE SEG-Y. `words` are whole numbers or arrays of them by Seismic Unix name: sx=..., scalco=-10."""
    samples = np.ascontiguousarray(samples, np.float32)
    count, length = samples.shape
    words = {"trid": 1, "ns": length, "dt": round(dt * 1e6)} | words
    columns = {getattr(segyio.su, name): np.broadcast_to(np.rint(value), count) for name, value in words.items()}
    spec = segyio.spec()
    spec.format, spec.tracecount, spec.samples = 5, count, range(length)
    with segyio.create(str(path), spec) as file:
        file.bin.update(hdt=round(dt * 1e6))
        file.trace = samples
        for i in range(count):
            file.header[i] = {byte: int(column[i]) for byte, column in columns.items()}


def agreement_db(actual, expected):
    """Energy of `expected` over that of the difference; infinite if there is none."""
    expected = np.asarray(expected, float)
    assert np.shape(actual) == expected.shape and expected.any()
    with np.errstate(divide="ignore"):
        return 10 * np.log10(np.sum(expected**2) / np.sum((actual - expected) ** 2))
