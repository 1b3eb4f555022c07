"""Writes NetCDF and PLOT3D."""

import netCDF4
import numpy as np


def netcdf(path, variables, model="NETCDF4"):
    """Each variable is (dimensions, values, attributes). Values are stored as given, and `time` is unlimited."""
    with netCDF4.Dataset(path, "w", format=model) as file:
        for name, (dimensions, values, attributes) in variables.items():
            values, attributes = np.asarray(values), dict(attributes)
            for dimension, length in zip(dimensions.split(), values.shape):
                if dimension not in file.dimensions:
                    file.createDimension(dimension, None if dimension == "time" else length)
            variable = file.createVariable(
                name, values.dtype, dimensions.split(), fill_value=attributes.pop("_FillValue", None), zlib=True
            )
            variable.setncatts(attributes)
            variable.set_auto_maskandscale(False)
            variable[:] = values


def plot3d(path, blocks, order, real, records, many, blanks=None, conditions=None):
    """Each block has the shape (variables, nz, ny, nx), or without nz if it is flat. No `order` means text."""
    whole = lambda values: np.array(values, f"{order or '='}i4").ravel()
    floats = lambda values: np.array(values, f"{order or '='}f{real}").ravel()
    parts = [[whole(len(blocks))]] if many else []
    parts.append([whole([block.shape[:0:-1] for block in blocks])])
    for block in blocks:
        parts += [[floats(conditions)]] if conditions else []
        parts.append([floats(block)] + ([] if blanks is None else [whole(blanks)]))
    with open(path, "wb") as file:
        for part in parts:
            content = b"".join(values.tobytes() for values in part)
            marker = whole(len(content)).tobytes() if records else b""
            text = " ".join(str(value) for values in part for value in values) + "\n"
            file.write(marker + content + marker if order else text.encode())
