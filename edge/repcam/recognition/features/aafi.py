"""Spectra, and their Average Amplitudes of Frequency Intervals."""

import functools

import numpy as np

from repcam.kernels import kernel
from repcam.recognition.recipe import Normalisation

LOWEST_BAND_HZ, HIGHEST_BAND_HZ = 0.25, 6.0
"""Centres of the outer bands, which also take in all that lies beyond them."""


def frame_spectrum(signals: np.ndarray, frames: int) -> np.ndarray:
    """The papers' spectrum: (signal, frames / 2) amplitudes, of rows at most `frames` long.

    The mean goes first, or position would leak into the lowest interval. A shorter row is padded with zeros,
    and scaled to the energy that it would have at full length.
    """
    centred = signals - signals.mean(axis=1, keepdims=True)
    return np.abs(np.fft.rfft(centred, frames)[:, :-1]) * np.sqrt(frames / signals.shape[1])


def interval_aafis(spectrum: np.ndarray, interval: int) -> np.ndarray:
    """The papers' AAFIs: the mean of each `interval` amplitudes in a row."""
    out = np.zeros((len(spectrum), spectrum.shape[1] // interval))
    _interval_means(spectrum, interval, out)
    return out


@kernel
def _interval_means(spectrum: np.ndarray, interval: int, out: np.ndarray) -> None:
    for row in range(len(out)):
        for i in range(out.shape[1] * interval):
            out[row, i // interval] += spectrum[row, i] / interval


def tapered_transform(signals: np.ndarray) -> np.ndarray:
    """Complex (signal, frequency), scaled so that its power sums to a row's variance at any length."""
    taper, length = _taper(signals.shape[1])
    padded = np.zeros((len(signals), length))
    _centre(signals, taper, padded)
    return np.fft.rfft(padded)


@functools.lru_cache(maxsize=64)
def _taper(n: int) -> tuple[np.ndarray, int]:
    length = max(64, 1 << (n - 1).bit_length())
    taper = np.sin(np.pi * np.arange(1, n + 1) / (n + 1))
    return taper * np.sqrt(2 / length / (taper @ taper)), length


@kernel
def _centre(signals: np.ndarray, taper: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(signals)):
        mean = 0.0  # by a loop, as loading a kernel with `sum` imports 10 MB of Numba
        for i in range(len(taper)):
            mean += signals[row, i] / len(taper)
        for i in range(len(taper)):
            out[row, i] = (signals[row, i] - mean) * taper[i]


def band_aafis(transform: np.ndarray, bands: int, rate_hz: float) -> np.ndarray:
    """AAFIs in overlapping bands of equal musical width, so that a change of tempo changes them smoothly."""
    out = np.zeros((len(transform), bands))
    _band_amplitudes(transform, _band_places(transform.shape[1], bands, rate_hz), out)
    return out


@functools.lru_cache(maxsize=64)
def _band_places(bins: int, bands: int, rate_hz: float) -> np.ndarray:
    hertz = np.linspace(0, rate_hz / 2, bins).clip(LOWEST_BAND_HZ, HIGHEST_BAND_HZ)
    return np.log(hertz / LOWEST_BAND_HZ) / np.log(HIGHEST_BAND_HZ / LOWEST_BAND_HZ) * (bands - 1)


@kernel
def _band_amplitudes(transform: np.ndarray, places: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(places)):
        band = min(int(places[i]), out.shape[1] - 2)
        upper = places[i] - band
        for row in range(len(out)):
            power = transform[row, i].real ** 2 + transform[row, i].imag ** 2
            out[row, band] += (1 - upper) * power
            out[row, band + 1] += upper * power
    for row in range(len(out)):
        for band in range(out.shape[1]):
            out[row, band] = np.sqrt(out[row, band])


def normalise(aafis: np.ndarray, spectrum: np.ndarray, how: Normalisation, floors: np.ndarray) -> np.ndarray:
    """Divides each row by its spectrum's maximum or average, or takes the logarithm above its floor."""
    if how == "none":
        return aafis
    if how == "log":
        return np.log(aafis + floors[:, None])
    amplitudes = np.abs(spectrum)
    scale = amplitudes.max(axis=1) if how == "maximum" else amplitudes.mean(axis=1)
    return aafis / np.maximum(scale, 1e-12)[:, None]
