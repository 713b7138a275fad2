"""Denoise a photograph with a K-SVD dictionary learned from its own noisy patches.

    python examples/denoise.py OUT_DIR

Prints the PSNR, and writes atoms.png and denoised.png (noisy beside denoised). The method is Elad
and Aharon's (2006). The photograph comes with scikit-learn, which needs Pillow to read it.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_sample_image
from sklearn.feature_extraction.image import extract_patches_2d, reconstruct_from_patches_2d

import lassotrack

SIDE, SIGMA = 8, 25
Floats = NDArray[np.float32]


def denoise(noisy: Floats, random: np.random.Generator) -> tuple[Floats, Floats]:
    patches = extract_patches_2d(noisy, (SIDE, SIDE)).reshape(-1, SIDE * SIDE)
    estimates = np.repeat(patches.mean(axis=1, keepdims=True), SIDE * SIDE, axis=1)
    detail = patches - estimates
    noise_energy = (1.1 * SIGMA * SIDE) ** 2
    unexplained = np.flatnonzero((detail**2).sum(axis=1) > noise_energy)
    atoms, _ = lassotrack.ksvd(detail[random.permutation(unexplained)[:40_000]], 256, 4)

    # Each patch takes atoms until what is left of it looks like noise.
    for n_nonzero in range(1, 17):
        fit = lassotrack.omp(detail[unexplained], atoms, n_nonzero, sparse=True) @ atoms
        left = detail[unexplained] - fit
        estimates[unexplained] = patches[unexplained] - left
        unexplained = unexplained[(left**2).sum(axis=1) > noise_energy]
    return reconstruct_from_patches_2d(estimates.reshape(-1, SIDE, SIDE), noisy.shape), atoms


def mosaic(atoms: Floats) -> Floats:
    tiles = (128 + 127 * atoms / np.abs(atoms).max(axis=1, keepdims=True)).reshape(-1, SIDE, SIDE)
    tiles = np.pad(tiles.repeat(3, axis=1).repeat(3, axis=2), ((0, 0), (1, 1), (1, 1)))
    return np.vstack([np.hstack(row) for row in np.split(tiles, 8)])


def save(path: Path, image: Floats) -> None:
    path.write_bytes(cv2.imencode(".png", image.clip(0, 255).round().astype(np.uint8))[1])


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    out, random = Path(sys.argv[1]), np.random.default_rng(0)
    out.mkdir(parents=True, exist_ok=True)
    clean = np.float32(cv2.cvtColor(load_sample_image("china.jpg"), cv2.COLOR_RGB2GRAY))
    noisy = clean + SIGMA * random.standard_normal(clean.shape, np.float32)
    denoised, atoms = denoise(noisy, random)
    for name, image in ("noisy", noisy), ("denoised", denoised):
        print(f"{name}: PSNR {10 * np.log10(255**2 / np.mean((image - clean) ** 2)):.2f} dB")
    save(out / "atoms.png", mosaic(atoms))
    save(out / "denoised.png", np.hstack([noisy, denoised]))
