import numpy as np
import pytest

from repcam.recognition.features import aafi
from repcam.recognition.features.signals import apply_function, held


@pytest.mark.parametrize("interval", [1, 2, 8, 64, 256])
def test_interval_means_equal_their_twin(interval):
    spectrum = np.random.default_rng(interval).random((3, 256))
    np.testing.assert_allclose(
        aafi.interval_aafis(spectrum, interval), spectrum.reshape(3, -1, interval).mean(axis=2)
    )


def test_a_sine_lands_in_one_of_the_papers_32_aafis_wherever_it_is_and_whenever_it_starts():
    wave = 40 + 3 * np.sin(2 * np.pi * 20 * np.arange(512) / 512 + 1)
    # Its one amplitude is 3 * 512 / 2, in the third interval of 8.
    wanted = 3 * 256 / 8 * (np.arange(32) == 2)
    np.testing.assert_allclose(
        aafi.interval_aafis(aafi.frame_spectrum(wave[None], 512), 8)[0], wanted, atol=1e-9
    )


def test_a_shorter_clip_is_scaled_to_the_same_energy():
    wave = np.sin(2 * np.pi * np.arange(512) / 16)[None]
    short, full = (np.square(aafi.frame_spectrum(wave[:, :n], 512)).sum() for n in (96, 512))
    assert short == pytest.approx(full)


@pytest.mark.parametrize(
    ("how", "wanted"), [("none", [2, 6]), ("maximum", [0.25, 0.75]), ("average", [0.5, 1.5])]
)
def test_normalisation(how, wanted):
    spectrum = np.array([[1.0, 3, 8, 4]])
    np.testing.assert_allclose(
        aafi.normalise(aafi.interval_aafis(spectrum, 2), spectrum, how, np.zeros(1))[0], wanted
    )


@pytest.mark.parametrize("length", [4, 45, 150])
def test_band_amplitudes_equal_their_twin(length):
    signals = np.random.default_rng(length).normal(5, 1, (3, length))
    taper, size = np.sin(np.pi * np.arange(1, length + 1) / (length + 1)), 256 if length > 64 else 64
    centred = (signals - signals.mean(axis=1, keepdims=True)) * taper
    power = np.abs(np.fft.rfft(centred, size)) ** 2 * 2 / size / (taper @ taper)
    octaves, centres = np.log2(np.fft.rfftfreq(size, 1 / 15) + 1e-9), np.log2(np.geomspace(0.25, 6, 6))
    shares = np.array([np.interp(octaves, centres, band) for band in np.eye(6)])
    np.testing.assert_allclose(
        aafi.band_aafis(aafi.tapered_transform(signals), 6, 15), np.sqrt(power @ shares.T)
    )


@pytest.mark.parametrize(
    ("function", "wanted"),
    [("location", [3, 5, 5, 1]), ("direction", [0, 1, 0, -1]), ("speed", [0, 2, 0, 4])],
)
def test_the_papers_1d_functions(function, wanted):
    assert apply_function(np.array([[3.0, 5, 5, 1]]), function).tolist() == [wanted]


def test_a_frame_with_no_motion_holds_the_last_centroid():
    moments = np.outer([0, 2, 0, 0, 5, 0], np.ones(5))
    assert held(moments)[1].tolist() == [2, 2, 2, 2, 5, 5]
