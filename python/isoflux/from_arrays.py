"""Describes NumPy's and xarray's arrays to the engine. The last axis is x."""

import numpy as np

AXES = {"x": "x", "lon": "x", "longitude": "x", "y": "y", "lat": "y", "latitude": "y", "z": "z"}


def describe_array(array, **geometry):
    if not 1 <= array.ndim <= 4:
        raise ValueError(f"An array needs the shape (nz, ny, nx) or (nz, ny, nx, components), not {array.shape}.")
    if np.ma.is_masked(array):
        array = array.astype(np.result_type(array.dtype, "float32")).filled(np.nan)
    field = {"values": np.asarray(array), "components": array.shape[3] if array.ndim == 4 else 1}
    return {"kind": "image", "shape": array.shape[:3], "pointData": {"values": field}, **geometry}


def describe_xarray(data):
    """A DataArray, or those variables of a Dataset that have all of its largest one's dimensions."""
    variables = dict(data.data_vars) if hasattr(data, "data_vars") else {data.name or "values": data}
    lead = max(variables.values(), key=lambda variable: variable.size)
    long = [name for name in lead.dims if lead.sizes[name] > 1]
    if len(long) > 3 or any(lead[name].dtype.kind not in "iuf" for name in long):
        raise ValueError(f"The dimensions {long} must be up to three in space. Choose a step with isel.")
    axes = {AXES[str(name).lower()]: name for name in long if str(name).lower() in AXES}
    others = [name for name in reversed(long) if name not in axes.values()]
    axes.update(zip([axis for axis in "xyz" if axis not in axes], others))
    order = [axes[axis] for axis in "zyx" if axis in axes]
    fields = {
        str(name): {"values": variable.squeeze().transpose(*order).values, "components": 1}
        for name, variable in variables.items()
        if set(variable.squeeze().dims) == set(long)
    }
    coordinates = {axis: lead[name].values for axis, name in axes.items()}
    units = [_units(lead[axes[axis]]) if axis in axes else "" for axis in "xyz"]
    return {"kind": "rectilinear", **coordinates, "pointData": fields, "axisUnits": units}


def _units(coordinate):
    return str(coordinate.attrs.get("units", ""))
