"""Restore a photograph with K-SVD dictionaries learned from its own damaged patches.

    python examples/denoise.py OUT_DIR

It removes noise (Elad and Aharon, 2006), and then fills in half of the pixels (Mairal, Elad and
Sapiro, 2008). Prints each PSNR, and writes atoms.png, denoised.png and inpainted.png; the last two
show the damage beside its repair. The photograph comes with scikit-learn.
"""

import sys
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image
from sklearn.datasets import load_sample_image
from sklearn.feature_extraction.image import reconstruct_from_patches_2d

import lassotrack

SIDE, SIGMA, TRAINING_PATCHES = 8, 25, 40_000
Floats = NDArray[np.float32]


def patches_of(image: Floats) -> Floats:
    return sliding_window_view(image, (SIDE, SIDE)).reshape(-1, SIDE * SIDE)


def averaged(patches: Floats, shape: tuple[int, ...]) -> Floats:
    return reconstruct_from_patches_2d(patches.reshape(-1, SIDE, SIDE), shape)


def denoise(noisy: Floats, random: np.random.Generator) -> tuple[Floats, Floats]:
    patches = patches_of(noisy)
    means = patches.mean(axis=1, keepdims=True)
    detail, noise_energy = patches - means, (1.1 * SIGMA * SIDE) ** 2
    textured = np.flatnonzero((detail**2).sum(axis=1) > noise_energy)
    atoms, _ = lassotrack.ksvd(detail[random.permutation(textured)[:TRAINING_PATCHES]], 256, 4)
    # Each patch takes atoms until what is left of it looks like noise.
    codes = lassotrack.omp(detail, atoms, tol=noise_energy, sparse=True)
    return averaged(means + codes @ atoms, noisy.shape), atoms


def inpaint(holed: Floats, random: np.random.Generator) -> Floats:
    """Fills in the pixels that are NaN."""
    patches = patches_of(holed)
    means = np.nanmean(patches, axis=1, keepdims=True)
    detail, mask = patches - means, ~np.isnan(patches)
    chosen = random.permutation(len(detail))[:TRAINING_PATCHES]
    atoms, _ = lassotrack.ksvd(detail[chosen], 256, 4, mask=mask[chosen])
    codes = lassotrack.lasso(detail, atoms, 8, mask=mask, sparse=True)
    return np.where(np.isnan(holed), averaged(means + codes @ atoms, holed.shape), holed)


def mosaic(atoms: Floats) -> Floats:
    tiles = (128 + 127 * atoms / np.abs(atoms).max(axis=1, keepdims=True)).reshape(-1, SIDE, SIDE)
    tiles = np.pad(tiles.repeat(3, axis=1).repeat(3, axis=2), ((0, 0), (1, 1), (1, 1)))
    return np.vstack([np.hstack(row) for row in np.split(tiles, 8)])


def save(path: Path, image: Floats) -> None:
    Image.fromarray(image.clip(0, 255).round().astype(np.uint8)).save(path)


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    out, random = Path(sys.argv[1]), np.random.default_rng(0)
    out.mkdir(parents=True, exist_ok=True)
    clean = np.asarray(Image.fromarray(load_sample_image("china.jpg")).convert("L"), np.float32)
    noisy = clean + SIGMA * random.standard_normal(clean.shape, np.float32)
    denoised, atoms = denoise(noisy, random)
    holed = np.where(random.random(clean.shape) < 0.5, clean, np.nan)
    inpainted = inpaint(holed, random)
    local_means = averaged(np.nanmean(patches_of(holed), axis=1).repeat(SIDE**2), clean.shape)
    for name, image in {
        "noisy": noisy,
        "denoised": denoised,
        "holes filled with local means": np.where(np.isnan(holed), local_means, holed),
        "inpainted": inpainted,
    }.items():
        print(f"- {name}: PSNR {10 * np.log10(255**2 / np.mean((image - clean) ** 2)):.2f} dB")
    save(out / "atoms.png", mosaic(atoms))
    save(out / "denoised.png", np.hstack([noisy, denoised]))
    save(out / "inpainted.png", np.hstack([np.nan_to_num(holed), inpainted]))
