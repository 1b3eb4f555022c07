"""Times a plain CUDA kernel for RK4 advection: a thread for each seed. It takes the commands of advection.cpp."""

import json
import os
import sys
import time

import cupy as cp
import numpy as np

kernel = cp.RawKernel(
    r"""
__device__ float3 along(float3 a, float3 b, float t) { return make_float3(a.x + t * b.x, a.y + t * b.y, a.z + t * b.z); }
__device__ float3 mix(float3 a, float3 b, float t) { return along(a, along(b, a, -1.0f), t); }

__device__ bool sample(const float3* __restrict__ field, int n, float3 p, float3& v) {
  const float last = n - 1;
  if (!(p.x >= 0 && p.y >= 0 && p.z >= 0 && p.x <= last && p.y <= last && p.z <= last)) return false;
  const int i = min((int)p.x, n - 2), j = min((int)p.y, n - 2), k = min((int)p.z, n - 2);
  const float x = p.x - i, y = p.y - j, z = p.z - k;
  const float3 *a = field + i + n * (j + n * k), *b = a + n * n;
  v = mix(mix(mix(a[0], a[1], x), mix(a[n], a[n + 1], x), y), mix(mix(b[0], b[1], x), mix(b[n], b[n + 1], x), y), z);
  return true;
}

extern "C" __global__ void advect(const float3* __restrict__ field, int n, const float3* seeds, int count, float dt,
                                  int steps, float3* ends, int* taken) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  if (id >= count) return;
  float3 p = seeds[id], a, b, c, d;
  int step = 0;
  for (; step < steps; step++) {
    if (!sample(field, n, p, a) || (a.x == 0 && a.y == 0 && a.z == 0)) break;
    if (!sample(field, n, along(p, a, dt / 2), b) || !sample(field, n, along(p, b, dt / 2), c)) break;
    if (!sample(field, n, along(p, c, dt), d)) break;
    p = along(p, along(along(a, d, 1.0f), along(b, c, 1.0f), 2.0f), dt / 6);
  }
  ends[id] = p;
  taken[id] = step;
}
""",
    "advect",
)


def advect(dt, steps):
    count = len(seeds)
    ends, taken = cp.empty_like(seeds), cp.empty(count, cp.int32)
    cp.cuda.Device().synchronize()
    start = time.perf_counter()
    arguments = (field, np.int32(size), seeds, np.int32(count), np.float32(dt), np.int32(steps), ends, taken)
    kernel(((count + 255) // 256,), (256,), arguments)
    cp.cuda.Device().synchronize()
    milliseconds = 1000 * (time.perf_counter() - start)
    return {"milliseconds": milliseconds, "output": ends.get().mean(axis=0, dtype=np.float64).tolist()}


with os.fdopen(3, "w") as replies:
    for line in sys.stdin:
        command, first, second = line.rstrip("\n").split(" ", 2)
        reply = {}
        if command == "field":
            size, field = int(first), cp.asarray(np.fromfile(second, np.float32))
        elif command == "seeds":
            seeds = cp.asarray(np.fromfile(second, np.float32).reshape(-1, 3))
        else:
            advect(float(first), 1)  # Compiles the kernel, and wakes the GPU.
            reply = advect(float(first), int(second))
        print(json.dumps(reply), file=replies, flush=True)
