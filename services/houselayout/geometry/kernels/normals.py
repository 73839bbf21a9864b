"""A plane through each point's neighbours."""

import numpy as np

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.kernels.compiling import compiled


@compiled("void(f4[:,::1], i4[:,::1], f8, f4[:,::1], i8, i8)", fastmath=True, error_model="numpy")
def fit_planes(points: Floats, neighbours: Ints, stiffness: float, planes: Floats, start: int, stop: int) -> None:
    for i in range(start, stop):
        nx = ny = nz = height = residual = 0.0
        for _ in range(3):
            total = 1.0
            sx = sy = sz = xx = xy = xz = yy = yz = zz = 0.0
            for slot in range(neighbours.shape[1]):
                j = neighbours[i, slot]
                if j >= 0:
                    x, y, z = points[j, 0] - points[i, 0], points[j, 1] - points[i, 1], points[j, 2] - points[i, 2]
                    off = (x * nx + y * ny + z * nz) ** 2 * stiffness
                    weight = 1.0 / (1.0 + off * off)
                    wx, wy, wz = weight * x, weight * y, weight * z
                    total, sx, sy, sz = total + weight, sx + wx, sy + wy, sz + wz
                    xx, xy, xz, yy, yz, zz = (
                        xx + wx * x,
                        xy + wx * y,
                        xz + wx * z,
                        yy + wy * y,
                        yz + wy * z,
                        zz + wz * z,
                    )
            mx, my, mz = sx / total, sy / total, sz / total
            xx, xy, xz, yy, yz, zz = xx - sx * mx, xy - sx * my, xz - sx * mz, yy - sy * my, yz - sy * mz, zz - sz * mz
            # The adjugate's strongest direction is the covariance's weakest, and a few products find it.
            a, b, c = yy * zz - yz * yz, xz * yz - xy * zz, xy * yz - xz * yy
            d, e, f = xx * zz - xz * xz, xy * xz - xx * yz, xx * yy - xy * xy
            nx, ny, nz = (a, b, c) if a >= d and a >= f else (b, d, e) if d >= f else (c, e, f)
            for _ in range(2):
                nx, ny, nz = a * nx + b * ny + c * nz, b * nx + d * ny + e * nz, c * nx + e * ny + f * nz
            length = np.sqrt(nx * nx + ny * ny + nz * nz)
            nx, ny, nz = (nx / length, ny / length, nz / length) if length > 0 else (0.0, 0.0, 1.0)
            height = -(mx * nx + my * ny + mz * nz)
            scatter = nx * nx * xx + ny * ny * yy + nz * nz * zz + 2 * (nx * ny * xy + nx * nz * xz + ny * nz * yz)
            residual = scatter / (total - 4.0) if total > 5.0 else 1.0 / stiffness
        planes[i, 0], planes[i, 1], planes[i, 2], planes[i, 3], planes[i, 4] = nx, ny, nz, height, residual


@compiled("void(f4[:,::1], i4[:,::1], f4[:,::1], f4[:,::1], i8, i8)", fastmath=True)
def choose_normals(points: Floats, neighbours: Ints, planes: Floats, normals: Floats, start: int, stop: int) -> None:
    for i in range(start, stop):
        # A point keeps its own plane unless another is clearly better.
        best, least = i, 0.5 * planes[i, 4]
        for slot in range(neighbours.shape[1]):
            j = neighbours[i, slot]
            if j >= 0:
                height = planes[j, 3]
                for axis in range(3):
                    height += (points[i, axis] - points[j, axis]) * planes[j, axis]
                cost = planes[j, 4] + 0.5 * height * height
                if cost < least:
                    best, least = j, cost
        normals[i, 0], normals[i, 1], normals[i, 2] = planes[best, 0], planes[best, 1], planes[best, 2]
