"""Update rules in NumPy, one element at a time as the papers give them. Each maps state and a gradient to state."""

import numpy as np


def shrink(x, amount):
    return np.sign(x) * np.maximum(np.abs(x) - amount, 0)


def momentum(w, a, g, lr, mu, nesterov=False):
    a = mu * a + g
    return w - lr * (g + mu * a if nesterov else a), a


def adam(w, m, v, g, lr, t, b1=0.9, b2=0.999, eps=1e-8, nesterov=False, peak=None):
    m, v = b1 * m + (1 - b1) * g, b2 * v + (1 - b2) * g * g
    top, bottom = b1 * m + (1 - b1) * g if nesterov else m, v if peak is None else np.maximum(peak, v)
    w = w - lr * np.sqrt(1 - b2**t) / (1 - b1**t) * top / (np.sqrt(bottom) + eps)
    return (w, m, v) if peak is None else (w, m, v, bottom)


def adam_decay(w, m, v, g, lr, decay, b1=0.9, b2=0.999, eps=1e-6):
    m, v = b1 * m + (1 - b1) * g, b2 * v + (1 - b2) * g * g
    return w - lr * (m / (np.sqrt(v) + eps) + decay * w), m, v


def adamax(w, m, u, g, lr, t, b1=0.9, b2=0.999, eps=1e-8):
    m, u = b1 * m + (1 - b1) * g, np.maximum(b2 * u, np.abs(g))
    return w - lr / (1 - b1**t) * m / (u + eps), m, u


def lamb(w, m, v, g, lr, t, decay, b1=0.9, b2=0.999, eps=1e-6):
    m, v = b1 * m + (1 - b1) * g, b2 * v + (1 - b2) * g * g
    first, second = m / (1 - b1**t), v / (1 - b2**t)
    trust = min(np.linalg.norm(w) / np.linalg.norm(first / np.sqrt(second + eps) + decay * w), 10)
    return w - lr * trust * (first / (np.sqrt(second) + eps) + decay * w), m, v


def lars(w, g, decay, coefficient=0.001, eps=1e-5):
    size = np.linalg.norm(w)
    return coefficient * size / (np.linalg.norm(g) + decay * size + eps) * (g + decay * w)


def adagrad(w, a, g, lr, eps=0):
    a = a + g * g
    return w - lr * g / (np.sqrt(a) + eps), a


def proximal(w, g, lr, l1, l2):
    return shrink(w - lr * g, lr * l1) / (1 + lr * l2)


def proximal_adagrad(w, a, g, lr, l1, l2):
    return proximal(w, g, lr / np.sqrt(a + g * g), l1, l2), a + g * g


def dual_averaging(w, s, a, g, lr, l1, l2, t):
    s, a = s + g, a + g * g
    return -lr * shrink(s, l1 * t) / (l2 * t * lr + np.sqrt(a)), s, a


def ftrl(w, n, z, g, lr, l1, l2, power=-0.5, shrinkage=0):
    z = z + g + 2 * shrinkage * w - ((n + g * g) ** -power - n**-power) / lr * w
    n = n + g * g
    return np.where(np.abs(z) > l1, (np.sign(z) * l1 - z) / (n**-power / lr + 2 * l2), 0), n, z


def adadelta(w, a, u, g, lr, rho, eps):
    a = rho * a + (1 - rho) * g * g
    step = np.sqrt(u + eps) / np.sqrt(a + eps) * g
    return w - lr * step, a, rho * u + (1 - rho) * step**2


def rmsprop(w, s, m, g, lr, rho, mu, eps, mean=None):
    s = rho * s + (1 - rho) * g * g
    centre = 0 if mean is None else rho * mean + (1 - rho) * g
    m = mu * m + lr * g / np.sqrt(s - centre**2 + eps)
    return (w - m, s, m) if mean is None else (w - m, s, m, centre)


def rprop(w, previous, size, g):
    size = np.clip(size * np.select([g * previous > 0, g * previous < 0], [1.2, 0.5], 1), 1e-6, 50)
    g = np.where(g * previous < 0, 0, g)
    return w - size * np.sign(g), g, size


def adafactor(w, m, rows, columns, g, lr, b1, b2, decay=0):
    rows, columns = b2 * rows + (1 - b2) * (g * g).mean(1), b2 * columns + (1 - b2) * (g * g).mean(0)
    step = g / np.sqrt(np.outer(rows, columns) / rows.mean())
    lr = lr * np.sqrt((w * w).mean())
    m = b1 * m + (1 - b1) * lr * step / max(1, np.sqrt((step * step).mean()))
    return w - m - decay * lr * w, m, rows, columns
