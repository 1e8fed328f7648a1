"""The one path from a window of trace to a feature vector, for training and for live recognition."""

from itertools import combinations

import numpy as np

from repcam.motion.trace import EVERYWHERE, HEADINGS, Box, Trace
from repcam.recognition.features import aafi, regions
from repcam.recognition.features.filters import apply_filter
from repcam.recognition.features.folding import fold
from repcam.recognition.features.pairs import LEAD_SAMPLES, pair_products
from repcam.recognition.features.signals import GROUPS, MIRRORED_REGIONS, apply_function, held
from repcam.recognition.recipe import Recipe, Signal


class Describer:
    def __init__(self, recipe: Recipe, setting: int = 0) -> None:
        """`setting` picks among the mask settings of a trace that has moments for several."""
        self.recipe, self._setting = recipe, setting
        self._first: dict[Signal, int] = {}
        rows: list[int] = []
        floors: list[float] = []
        self._images: list[tuple[int, int]] = []  # what each signal becomes in a mirror, and its sign
        for name in recipe.signals:
            group = GROUPS[name]
            self._first[name] = first = len(rows)
            rows += group.rows
            floors += [group.floor] * len(group.rows)
            self._images += [
                (first + partner, sign) for partner, sign in zip(group.partners, group.signs, strict=True)
            ]
        self._rows, self._floors = np.array(rows), np.array(floors)
        self._correlated, self._led = self._places(recipe.correlations), self._places(recipe.leads)
        self._per_signal = (
            recipe.window_frames // 2 // recipe.interval if recipe.reads_moments else recipe.bands
        )

        self._phases = 0 if recipe.reads_moments else recipe.phases

        partners, signs = np.array(self._mirror_images()).T
        places = np.arange(len(partners))
        self._partners = partners
        self._odd = (places > partners) | ((places == partners) & (signs < 0))
        self._signs = np.where(self._odd, -signs, signs).astype(float)
        self.size = len(places)

    def scales(self) -> np.ndarray:
        """How much each feature typically differs between activities, whatever a few clips suggest."""
        recipe = self.recipe
        scales = [0.5] * (len(self._rows) * self._per_signal)
        if recipe.layout:
            scales += [0.04] * 72 + [0.4] * regions.SUMMARY
        scales += [0.015] * (72 * self._phases)
        scales += [0.2] * (self.size - len(scales))
        # The size of a difference from the mirror image has lost its sign, and so tells less.
        return np.where(self._odd & recipe.mirror, 2.5, 1) * scales

    def __call__(self, window: Trace, box: Box = EVERYWHERE) -> np.ndarray:
        recipe = self.recipe
        pooled = None if recipe.reads_moments else regions.pool(window, box)
        signals = self._signals(window, pooled)
        parts = [self.aafis(signals)[1].ravel()]
        if pooled and recipe.layout:
            parts.append(pooled.layout)
        if pooled and self._phases:
            parts.append(fold(window.times, pooled.directions, self._phases).ravel())
        if recipe.correlations:
            parts.append(pair_products(signals, self._correlated, self._floors, 0))
        if recipe.leads:
            parts.append(pair_products(signals, self._led, self._floors, LEAD_SAMPLES))
        features = np.concatenate(parts)
        if recipe.mirror:
            # A feature and its mirror image become their sum and the size of their difference.
            features = (features + self._signs * features[self._partners]) / 2
            np.abs(features, out=features, where=self._odd)
        return features.astype(np.float32)

    def signals(self, window: Trace, box: Box = EVERYWHERE) -> np.ndarray:
        """The filtered 1D functions, (signal, time)."""
        return self._signals(window, None if self.recipe.reads_moments else regions.pool(window, box))

    def _signals(self, window: Trace, pooled: regions.Regions | None) -> np.ndarray:
        recipe = self.recipe
        signals = pooled.signals if pooled else held(window.moments[-recipe.window_frames :, self._setting])
        signals = apply_function(signals[self._rows], recipe.function)
        power, noise = recipe.laplace_power, recipe.lee_noise or 0.0
        return apply_filter(signals, recipe.filter, recipe.filter_radius, power=power, noise=noise)

    def aafis(self, signals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The spectrum, which may be complex, and the normalised AAFIs; a row for each signal."""
        recipe = self.recipe
        if recipe.reads_moments:
            spectrum = aafi.frame_spectrum(signals, recipe.window_frames)
            aafis = aafi.interval_aafis(spectrum, recipe.interval)
        else:
            spectrum = aafi.tapered_transform(signals)
            aafis = aafi.band_aafis(spectrum, recipe.bands, regions.RATE_HZ)
        return spectrum, aafi.normalise(aafis, spectrum, recipe.normalisation, self._floors)

    def _places(self, names: tuple[Signal, ...]) -> np.ndarray:
        places = {self._first[name] + i for name in names for i in range(len(GROUPS[name].rows))}
        return np.array(sorted(places), np.int64)

    def _mirror_images(self) -> list[tuple[int, int]]:
        """For each feature, the one that it becomes in a mirror, and with what sign."""
        n = self._per_signal
        images = [(partner * n + band, 1) for partner, _ in self._images for band in range(n)]
        turned = [HEADINGS.index((-right, down)) for right, down in HEADINGS]
        grid = [8 * region + heading for region in MIRRORED_REGIONS for heading in turned]
        if self.recipe.layout:
            images += [(len(images) + place, 1) for place in grid]
            images += [(len(images) + i, sign) for i, sign in enumerate((1, -1, 1))]
        for _ in range(self._phases):
            images += [(len(images) + place, 1) for place in grid]
        for rows, if_swapped in ((self._correlated, 1), (self._led, -1)):
            places = {pair: len(images) + i for i, pair in enumerate(combinations(rows.tolist(), 2))}
            for i, j in places:
                (a, a_sign), (b, b_sign) = self._images[i], self._images[j]
                sign = 1 if self.recipe.function == "speed" else a_sign * b_sign
                images.append((places[a, b], sign) if a < b else (places[b, a], sign * if_swapped))
        return images
