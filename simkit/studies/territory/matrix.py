"""Two-player games of opposed interests, given as a matrix that the row player wants high."""

import numpy as np

from simkit.model import Array

_DECIMALS = 4


def equilibrium(payoffs: Array) -> tuple[Array, Array]:
    """Each player's shares, rounded so that they can be typed."""
    return _safest(payoffs), _safest(-payoffs.T)


def exploitability(high: Array, low: Array, rows: Array, columns: Array) -> float:
    """What the two could gain, added up, if each alone switched to a best response. Sampled payoffs give a bound."""
    return max(0.0, float((high @ columns).max() - (rows @ low).min()))


def _safest(payoffs: Array) -> Array:
    """The mix of rows whose worst column is best."""
    from scipy.optimize import linprog

    rows, columns = payoffs.shape
    scaled = (payoffs - payoffs.min()) / (np.ptp(payoffs) or 1)  # the solver's tolerances are absolute
    solution = linprog(
        c=np.append(np.zeros(rows), -1),
        A_ub=np.column_stack([-scaled.T, np.ones(columns)]),
        b_ub=np.zeros(columns),
        A_eq=np.append(np.ones(rows), 0)[None],
        b_eq=[1],
    )
    shares = solution.x[:rows].clip(min=0).round(_DECIMALS)
    shares[shares.argmax()] += 1 - shares.sum()
    return np.asarray(shares.round(_DECIMALS))
