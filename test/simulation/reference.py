"""Float64 references, on arrays whose last axis is x."""

import numpy as np

MODES = {"periodic": "wrap", "noFlux": "edge"}


def shifted(a, axis, step, wall, mask=None, masked=None):
    """The neighbour `step` along an axis. A wall is a name, or the values beyond its two ends."""
    widths = [(abs(step),) * 2 if at == axis else (0, 0) for at in range(a.ndim)]
    take = lambda padded: padded.take(np.arange(a.shape[axis]) + abs(step) + step, axis)
    mode = MODES[wall] if isinstance(wall, str) else "edge"
    value = take(np.pad(a, widths, mode))
    if mask is not None:
        value = np.where(take(np.pad(mask, widths, mode)), value, a if masked is None else masked)
    if isinstance(wall, str):
        return value
    beyond = take(np.pad(np.zeros(a.shape, bool), widths, constant_values=True))
    return np.where(beyond, wall[step > 0], value)


def laplacian(a, walls=("periodic",) * 3, spacing=(1, 1, 1), **masking):
    """`walls` and `spacing` start with x."""
    along = lambda axis, wall: sum(shifted(a, a.ndim - 1 - axis, step, wall, **masking) for step in (-1, 1)) - 2 * a
    return sum(along(axis, walls[axis]) / spacing[axis] ** 2 for axis in range(a.ndim))


def gray_scott(u, v, F, k, Du, Dv, dt):
    return u + dt * (Du * laplacian(u) - u * v**2 + F * (1 - u)), v + dt * (Dv * laplacian(v) + u * v**2 - (F + k) * v)


def schnakenberg(u, v, d, gamma, a, b, dt):
    return u + dt * (laplacian(u) + gamma * (a - u + u**2 * v)), v + dt * (d * laplacian(v) + gamma * (b - u**2 * v))
