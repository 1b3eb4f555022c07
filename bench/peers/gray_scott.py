"""Times Gray-Scott steps in float32 with periodic walls, by NumPy, by Numba or by a plain CUDA kernel."""

import functools
import json
import os
import sys
import time

import numpy as np


def with_numpy(u, v, steps, F, k, Du, Dv, dt):
    def laplacian(a):
        return sum((np.roll(a, step, axis) for axis in range(a.ndim) for step in (-1, 1)), -2 * a.ndim * a)

    start = time.perf_counter()
    for _ in range(steps):
        reaction = u * v * v
        u, v = u + dt * (Du * laplacian(u) - reaction + F * (1 - u)), v + dt * (Dv * laplacian(v) + reaction - (F + k) * v)
    return time.perf_counter() - start, v


@functools.cache
def numba_step(solid):
    import numba

    one, sides = np.float32(1), np.float32(6 if solid else 4)

    @numba.njit(inline="always", fastmath=True)
    def laplacian(a, row, near, x, left, right):
        around = a[row, left] + a[row, right] + a[near[0], x] + a[near[1], x]
        if solid:
            around += a[near[2], x] + a[near[3], x]
        return around - sides * a[row, x]

    @numba.njit(inline="always", fastmath=True)
    def update(u, v, next_u, next_v, row, near, x, left, right, F, k, Du, Dv, dt):
        a, b = u[row, x], v[row, x]
        reaction = a * b * b
        next_u[row, x] = a + dt * (Du * laplacian(u, row, near, x, left, right) - reaction + F * (one - a))
        next_v[row, x] = b + dt * (Dv * laplacian(v, row, near, x, left, right) + reaction - (F + k) * b)

    @numba.njit(parallel=True, fastmath=True)
    def step(u, v, next_u, next_v, ny, F, k, Du, Dv, dt):
        rows, nx = u.shape
        for unsigned in numba.prange(rows):
            row = np.int64(unsigned)
            y = row % ny
            near = (row - y + (y + ny - 1) % ny, row - y + (y + 1) % ny, (row + rows - ny) % rows, (row + ny) % rows)
            # The ends are apart, so that the loop between them is vectorised.
            update(u, v, next_u, next_v, row, near, 0, nx - 1, 1, F, k, Du, Dv, dt)
            for x in range(nx - 2):
                update(u, v, next_u, next_v, row, near, x + 1, x, x + 2, F, k, Du, Dv, dt)
            update(u, v, next_u, next_v, row, near, nx - 1, nx - 2, 0, F, k, Du, Dv, dt)

    return step


def with_numba(u, v, steps, **parameters):
    step, (ny, nx) = numba_step(u.ndim == 3), u.shape[-2:]
    now, later = ([a.reshape(-1, nx).copy() for a in (u, v)] for _ in range(2))
    values = [np.float32(parameters[name]) for name in ("F", "k", "Du", "Dv", "dt")]
    start = time.perf_counter()
    for _ in range(steps):
        step(*now, *later, ny, *values)
        now, later = later, now
    return time.perf_counter() - start, now[1]


CUDA = r"""
__device__ float laplacian(const float* __restrict__ a, int i, int x, int y, int z, int nx, int ny, int nz) {
  const int layer = nx * ny;
  const float around = a[x == 0 ? i + nx - 1 : i - 1] + a[x == nx - 1 ? i - x : i + 1]
                     + a[y == 0 ? i + layer - nx : i - nx] + a[y == ny - 1 ? i - layer + nx : i + nx];
  if (nz == 1) return around - 4.0f * a[i];
  return around + a[z == 0 ? i + (nz - 1) * layer : i - layer] + a[z == nz - 1 ? i - z * layer : i + layer] - 6.0f * a[i];
}

extern "C" __global__ void gray_scott(const float* __restrict__ u, const float* __restrict__ v,
                                      float* __restrict__ next_u, float* __restrict__ next_v, int nx, int ny, int nz,
                                      float F, float k, float Du, float Dv, float dt) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z;
  if (x >= nx || y >= ny) return;
  const int i = x + nx * (y + ny * z);
  const float a = u[i], b = v[i], reaction = a * b * b;
  next_u[i] = a + dt * (Du * laplacian(u, i, x, y, z, nx, ny, nz) - reaction + F * (1.0f - a));
  next_v[i] = b + dt * (Dv * laplacian(v, i, x, y, z, nx, ny, nz) + reaction - (F + k) * b);
}
"""


@functools.cache
def cuda_kernel():
    import cupy

    kernel = cupy.RawKernel(CUDA, "gray_scott")
    kernel.compile()
    return kernel


def with_cuda(u, v, steps, graph=False, **parameters):
    """A thread for each cell and a launch for each step. A graph takes Python out of the launches."""
    import cupy

    kernel, (nz, ny, nx) = cuda_kernel(), (1, *u.shape)[-3:]
    first, second = ([cupy.asarray(a) for a in (u, v)] for _ in range(2))
    rest = (*map(np.int32, (nx, ny, nz)), *(np.float32(parameters[name]) for name in ("F", "k", "Du", "Dv", "dt")))
    blocks, threads = ((nx + 127) // 128, (ny + 1) // 2, nz), (128, 2, 1)
    there, back = (*first, *second, *rest), (*second, *first, *rest)

    def hundred_steps():
        for _ in range(50):
            kernel(blocks, threads, there)
            kernel(blocks, threads, back)

    cupy.cuda.Device().synchronize()
    stream = cupy.cuda.Stream(non_blocking=True)
    with stream:
        launch = hundred_steps
        if graph:
            stream.begin_capture()
            hundred_steps()
            captured = stream.end_capture()
            captured.upload(stream)
            launch = functools.partial(captured.launch, stream)
        stream.synchronize()
        start = time.perf_counter()
        for _ in range(steps // 100):
            launch()
        stream.synchronize()
        seconds = time.perf_counter() - start
    return seconds, first[1].get()


PEERS = {
    "NumPy": with_numpy,
    "Numba": with_numba,
    "CUDA": with_cuda,
    "CUDA graph": functools.partial(with_cuda, graph=True),
}

with os.fdopen(3, "w") as replies:
    for line in sys.stdin:
        request, reply = json.loads(line), {}
        if "file" in request:
            u, v = np.fromfile(request["file"], np.float32).reshape(2, *request["grid"][::-1])
        else:
            seconds, end = PEERS[request["peer"]](u, v, request["steps"], **request["parameters"])
            reply = {"milliseconds": 1000 * seconds, "output": end.sum(dtype=np.float64) - v.sum(dtype=np.float64)}
        print(json.dumps(reply), file=replies, flush=True)
