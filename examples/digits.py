"""Classify scikit-learn's digits by MJDL, against the same classifier without gradient descent.

    python examples/digits.py

The pixels and their gradients are two feature groups, each with its own dictionary.
"""

import numpy as np
from sklearn.datasets import load_digits
from sklearn.model_selection import StratifiedKFold, cross_val_score

from lassotrack.estimators import MJDLClassifier

digits = load_digits()
gradients = np.stack(np.gradient(digits.images, axis=(1, 2)), axis=1).reshape(-1, 128)
X, groups = np.hstack([digits.data, gradients]), [slice(0, 64), slice(64, None)]
folds = StratifiedKFold(5, shuffle=True, random_state=0)

print("| Atoms a group | K-SVD and ridge alone | With gradient descent |\n|---|---|---|")
for atoms in 20, 50, 200:
    models = [MJDLClassifier(atoms, groups=groups, epochs=n, random_state=0) for n in (0, 10)]
    before, after = (cross_val_score(model, X, digits.target, cv=folds).mean() for model in models)
    print(f"| {atoms} | {before:.3f} | {after:.3f} |")
