"""Slow, obvious versions of the sparse coders."""

import numpy as np


def optimality_gap(X, D, codes, lam, positive=False, l2=0.0):
    """The largest breach of the lasso's optimality conditions."""
    X, D, codes = (np.asarray(a, np.float64) for a in (X, D, codes))
    slope = (X - codes @ D) @ D.T - l2 * codes
    inactive = (slope if positive else np.abs(slope)) - lam
    return np.where(codes != 0, np.abs(slope - lam * np.sign(codes)), inactive).max(initial=0)


def joint_optimality_gap(Xs, Ds, codes, lam):
    """The largest breach of the joint lasso's optimality conditions."""
    codes = np.array(codes, np.float64)
    slopes = [(X - C @ np.float64(D)) @ D.T for X, D, C in zip(Xs, Ds, codes, strict=True)]
    lengths = np.linalg.norm(codes, axis=0)
    active = np.linalg.norm(slopes - lam * codes / np.where(lengths > 0, lengths, 1), axis=0)
    return np.where(lengths > 0, active, active - lam).max(initial=0)


def lasso_objective(X, D, codes, lam):
    X, D, codes = (np.asarray(a, np.float64) for a in (X, D, codes))
    return ((X - codes @ D) ** 2).sum(axis=1) / 2 + lam * np.abs(codes).sum(axis=1)


def lasso(x, D, lam):
    """One signal, by coordinate descent."""
    code = np.zeros(len(D))
    for _ in range(100_000):
        before = code.copy()
        for j, atom in enumerate(D):
            code[j] = 0
            pull = atom @ (x - code @ D)
            code[j] = np.sign(pull) * max(abs(pull) - lam, 0) / (atom @ atom)
        if np.abs(code - before).max() < 1e-14:
            break
    return code


def omp(x, D, n_nonzero):
    unit = D / np.linalg.norm(D, axis=1, keepdims=True)
    code, support = np.zeros(len(D)), []
    for _ in range(n_nonzero):
        support.append(np.abs(unit @ (x - code @ D)).argmax())
        code[support] = np.linalg.lstsq(D[support].T, x, rcond=None)[0]
    return code


def unit_rows(random, rows, dim, dtype=np.float64):
    values = random.standard_normal((rows, dim))
    return (values / np.linalg.norm(values, axis=1, keepdims=True)).astype(dtype)
