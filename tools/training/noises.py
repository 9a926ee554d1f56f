"""What the field adds to speech, synthesised. Engines and rain are kept out of training, for testing."""

import numpy as np
from scipy import signal

RATE_HZ = 16000


def _shaped(rng, count, log_gain):
    hz = np.fft.rfftfreq(count, 1 / RATE_HZ)
    return np.fft.irfft(np.fft.rfft(rng.standard_normal(count)) * np.exp(log_gain(np.maximum(hz, 20))), count)


def _drift(rng, count, per_s):
    knots = rng.standard_normal(int(count / RATE_HZ * per_s) + 2)
    return np.interp(np.arange(count) / RATE_HZ * per_s, np.arange(len(knots)), knots)


def room(rng, count):
    slope, bumps = rng.uniform(-1.2, 0.3), rng.normal(0, rng.uniform(0, 0.8), 12)
    return _shaped(rng, count, lambda hz: slope * np.log(hz) + np.interp(np.log(hz), np.linspace(3, 9, 12), bumps))


def wind(rng, count):
    corner_hz, steep = rng.uniform(40, 500), rng.uniform(0.5, 1.5)
    gusts = np.exp(rng.uniform(0.3, 1) * _drift(rng, count, rng.uniform(0.5, 6)))
    return gusts * _shaped(rng, count, lambda hz: -steep * np.log1p((hz / corner_hz) ** 2))


def insects(rng, count):
    centre_hz, width_hz, time_s = rng.uniform(2500, 7500), rng.uniform(20, 900), np.arange(count) / RATE_HZ
    song = _shaped(rng, count, lambda hz: -(((hz - centre_hz) / width_hz) ** 2))
    pulses = (1 + np.sin(2 * np.pi * rng.uniform(10, 90) * time_s)) ** rng.uniform(0, 3)
    return song * pulses / (1 + np.exp(8 * (np.sin(2 * np.pi * rng.uniform(0.3, 5) * time_s) - rng.uniform(0, 1.5))))


def hum(rng, count, pitches_hz=(50, 60, 100, 120)):
    phase = 2 * np.pi * rng.choice(pitches_hz) * rng.uniform(0.99, 1.01) * np.arange(count) / RATE_HZ
    fall = rng.uniform(0.3, 2.5)
    return sum(
        rng.lognormal() * k**-fall * np.sin(k * phase + rng.uniform(0, 7)) for k in range(1, rng.integers(2, 30))
    )


def birds(rng, count):
    hz = rng.uniform(1200, 5000) * np.exp(0.15 * _drift(rng, count, rng.uniform(5, 40)))
    return np.sin(2 * np.pi * np.cumsum(hz) / RATE_HZ) * np.maximum(_drift(rng, count, rng.uniform(3, 12)) - 0.4, 0)


def knocks(rng, count):
    hits = rng.lognormal(0, 0.7, count) * (rng.random(count) < rng.uniform(0.5, 4) / RATE_HZ)
    hits[rng.integers(count // 2)] = 1
    return room(rng, count) * signal.lfilter([1], [1, -np.exp(-1 / rng.uniform(20, 800))], hits)


def flutter(rng, count):
    """Noise whose level wavers, as of a fan, leaves or water."""
    beat = np.sin(2 * np.pi * np.cumsum(rng.uniform(3, 70) * np.exp(0.1 * _drift(rng, count, 3))) / RATE_HZ)
    return room(rng, count) * np.exp(
        rng.uniform(0, 1.5) * beat + rng.uniform(0, 0.6) * _drift(rng, count, rng.uniform(20, 300))
    )


def engine(rng, count):
    turns = np.cumsum(rng.uniform(15, 45) * (1 + 0.03 * _drift(rng, count, 1))) / RATE_HZ
    firing = np.diff(np.floor(turns), prepend=0) * rng.lognormal(0, 0.2, count)
    exhaust = room(rng, 1200) * np.exp(-np.arange(1200) / 250)
    sound = signal.fftconvolve(firing, exhaust)[:count]
    return sound / sound.std() + 0.3 * unit_level(room(rng, count))


def rain(rng, count):
    drops = rng.standard_normal(count) * rng.lognormal(0, 0.8, count) * (rng.random(count) < rng.uniform(0.005, 0.05))
    return signal.sosfilt(signal.butter(1, [rng.uniform(200, 900), 6000], "band", fs=RATE_HZ, output="sos"), drops)


def unit_level(sound):
    return (sound / (sound.std() + 1e-12)).astype(np.float32)


TRAINED = (room, room, room, room, wind, wind, flutter, flutter, flutter, insects, hum, birds, knocks)
UNHEARD = (engine, rain)
