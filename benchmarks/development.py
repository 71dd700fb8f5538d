"""The families that the estimator was developed on."""

import numpy as np
from scipy.special import expit

from benchmarks.problems import Families, Rng, Sampler, gaussian, normal, scored


def waves(rng: Rng) -> Sampler:
    pitch, phase = rng.uniform(1.5, 2.5), rng.uniform(0, 6)
    return scored(normal(rng, 8), lambda x: 3 * (x[:, 1] - 1.2 * np.sin(pitch * x[:, 0] + phase) + 0.4 * x[:, 2]))


def shells(rng: Rng) -> Sampler:
    radii = np.sort(rng.uniform(0.2, 0.5, 3)) + np.array([0.8, 1.5, 2.2])
    return scored(normal(rng, 10), lambda x: -4 * (np.linalg.norm(x[:, :4], axis=1)[:, None] - radii) ** 2)


def products(rng: Rng) -> Sampler:
    a, b = rng.uniform(1.5, 3, 2)
    return scored(normal(rng, 12), lambda x: a * x[:, 0] * x[:, 1] * x[:, 2] + b * x[:, 3] * x[:, 4])


def parity(rng: Rng) -> Sampler:
    strength = rng.uniform(1.5, 2.5)
    return scored(lambda rows: rng.uniform(-1, 1, (rows, 15)), lambda x: strength * np.sign(x[:, :3]).prod(1))


def counts(rng: Rng) -> Sampler:
    rates = np.exp(rng.normal(size=30) + 0.25 * rng.normal(size=(5, 30)))
    return scored(
        lambda rows: rng.poisson(rates[rng.integers(5, size=rows)]).astype(float),
        lambda x: x @ np.log(rates).T - rates.sum(1),
    )


def grades(rng: Rng) -> Sampler:
    slope, cuts = rng.normal(size=15), np.linspace(-5, 5, 5)

    def logits(x: np.ndarray) -> np.ndarray:
        return np.log(np.diff(expit(cuts - (x @ slope)[:, None]), prepend=0, append=1) + 1e-300)

    return scored(normal(rng, 15), logits)


def collinear(rng: Rng) -> Sampler:
    lag = np.abs(np.subtract.outer(np.arange(40), np.arange(40)))
    return gaussian(rng, 0.28 * rng.normal(size=(3, 40)), np.linalg.cholesky(0.98**lag).T)


def hundred(rng: Rng) -> Sampler:
    return gaussian(rng, 1.2 * rng.normal(size=(100, 12)))


def wide(rng: Rng) -> Sampler:
    return gaussian(rng, np.pad(0.45 * rng.normal(size=(2, 15)), [(0, 0), (0, 485)]))


def teacher(rng: Rng) -> Sampler:
    inner, outer = rng.normal(size=(10, 6)) / 2, rng.normal(size=(6, 4)) * 2
    return scored(normal(rng, 10), lambda x: np.tanh(x @ inner) @ outer)


def board(rng: Rng) -> Sampler:
    strength = rng.uniform(1.2, 2.5)
    return scored(lambda rows: rng.random((rows, 6)), lambda x: strength * (-1) ** np.floor(3 * x[:, :2]).sum(1))


def blobs(rng: Rng) -> Sampler:
    return gaussian(rng, 0.6 * rng.normal(size=(4, 8)))


def spirals(rng: Rng) -> Sampler:
    twist, arms = rng.uniform(2, 3), np.arange(3) * 2 * np.pi / 3
    turn = np.linalg.qr(rng.normal(size=(10, 10)))[0]

    def logits(x: np.ndarray) -> np.ndarray:
        plane = x @ turn[:, 0] + 1j * (x @ turn[:, 1])
        return 4 * np.cos((np.angle(plane) + twist * np.abs(plane))[:, None] - arms)

    return scored(normal(rng, 10), logits)


def additive(rng: Rng) -> Sampler:
    pitch, size = rng.uniform(0.5, 2.5, 20), rng.normal(size=(20, 3)) * 0.8
    return scored(normal(rng, 25), lambda x: np.sin(x[:, :20] * pitch + pitch**3) @ size)


def deep_rules(rng: Rng) -> Sampler:
    columns, cuts = rng.integers(20, size=31), rng.uniform(0.3, 0.7, 31)
    leaves = np.log(rng.dirichlet(np.full(3, 0.3), 32) + 1e-3)

    def logits(x: np.ndarray) -> np.ndarray:
        node = np.zeros(len(x), int)
        for _ in range(5):
            node = 2 * node + 1 + (x[np.arange(len(x)), columns[node]] > cuts[node])
        return leaves[node - 31]

    return scored(lambda rows: rng.random((rows, 20)), logits)


def words(rng: Rng) -> Sampler:
    rates = np.exp(rng.normal(size=400) + 0.35 * rng.normal(size=(4, 400)))
    rates /= rates.sum(1, keepdims=True)
    return scored(
        lambda rows: rng.multinomial(rng.integers(10, 60, rows), rates[rng.integers(4, size=rows)]).astype(float),
        lambda x: x @ np.log(rates).T,
    )


def dense_wide(rng: Rng) -> Sampler:
    return gaussian(rng, 0.09 * rng.normal(size=(3, 400)))


def factors(rng: Rng) -> Sampler:
    loadings = rng.normal(size=(300, 5))
    return gaussian(rng, 0.1 * rng.normal(size=(2, 300)), np.eye(300) + 0.1 * loadings @ loadings.T)


def quadric(rng: Rng) -> Sampler:
    form = rng.normal(size=(12, 12)) / 3
    return scored(lambda rows: rng.uniform(-1.7, 1.7, (rows, 12)), lambda x: ((x @ form) * x).sum(1) - np.trace(form))


def bits(rng: Rng) -> Sampler:
    groups, sizes = np.array([rng.choice(20, 4, replace=False) for _ in range(2)]), rng.uniform(1, 2, 2)
    return scored(lambda rows: rng.choice([-1.0, 1.0], (rows, 20)), lambda x: x[:, groups].prod(2) @ sizes)


def turned_xor(rng: Rng) -> Sampler:
    turn = np.linalg.qr(rng.normal(size=(30, 30)))[0][:, :2]
    return scored(normal(rng, 30), lambda x: 4 * (x @ turn).prod(1))


def categories(rng: Rng) -> Sampler:
    effects = rng.normal(size=(8, 10, 3)) * 0.7
    return scored(
        lambda rows: rng.integers(10, size=(rows, 8)) * 1.0, lambda x: effects[np.arange(8), x.astype(int)].sum(1)
    )


def spectra(rng: Rng) -> Sampler:
    blur = np.exp(-np.square(np.subtract.outer(np.arange(60), np.arange(60)) / 6)) + 0.02 * np.eye(60)
    return gaussian(rng, np.pad(0.55 * rng.normal(size=(4, 10)), [(0, 0), (25, 25)]), blur)


DEVELOPMENT: Families = {
    "wavy boundary": (3000, waves),
    "shells": (3000, shells),
    "products of columns": (4000, products),
    "parity of three": (3000, parity),
    "Poisson counts": (3000, counts),
    "ordered grades": (3000, grades),
    "collinear columns": (2000, collinear),
    "a hundred classes": (4000, hundred),
    "500 columns, 600 rows": (600, wide),
    "hidden network": (4000, teacher),
    "chequerboard": (3000, board),
    "few rows": (400, blobs),
    "turned spirals": (4000, spirals),
    "twenty smooth effects": (4000, additive),
    "deep rules": (4000, deep_rules),
    "word counts": (2000, words),
    "400 weak columns": (500, dense_wide),
    "factor noise": (500, factors),
    "quadric": (3000, quadric),
    "parities of four": (3000, bits),
    "turned XOR": (3000, turned_xor),
    "coded categories": (3000, categories),
    "spectra": (2000, spectra),
}
