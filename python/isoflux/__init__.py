"""Isoflux's filters for Python. They run in one engine process, which this starts on first use.

    surface = isoflux.contour(volume, 0.5, normals=False)

The data is a NumPy array, an xarray, or a PyVista or VTK dataset. The result is a PyVista dataset, or without PyVista
a VTK one. `dir(isoflux)` lists the filters, and `help` describes each.
"""

import functools
import re

import numpy as np

from . import from_arrays, from_vtk, to_vtk
from .engine import Engine, IsofluxError

__all__ = ["Engine", "IsofluxError", "default_engine", "volume"]


@functools.lru_cache(maxsize=None)
def default_engine():
    return Engine()


def volume(array, origin=(0, 0, 0), spacing=(1, 1, 1)):
    """An array of the shape (nz, ny, nx), placed in space. `origin` and `spacing` are in the order x, y, z."""
    return functools.partial(from_arrays.describe_array, array, origin=origin, spacing=spacing)


def _is_dataset(value):
    return hasattr(value, "IsA") or hasattr(value, "coords") or isinstance(value, functools.partial)


def _source(data):
    """Arrays can change in place with no sign of it, so there is no stamp."""
    if isinstance(data, functools.partial):
        return data, None
    if not _is_dataset(data):
        return volume(np.asanyarray(data)), None
    return functools.partial(from_vtk.describe if hasattr(data, "IsA") else from_arrays.describe_xarray, data), None


def _snake_case(name):
    return re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", name)


def _wrapped(data):
    try:
        import pyvista
    except ImportError:
        return data
    return pyvista.wrap(data)


def _function(described):
    name, positional, parameters = (described[key] for key in ("name", "positional", "parameters"))
    names = {_snake_case(key): key for key in parameters}

    def call(data, /, *leading, **options):
        if len(leading) > len(positional):
            raise TypeError(f"Call it as {_snake_case(name)}({', '.join(['data', *positional])}, **options).")
        groups = {"values": {}, "texts": {}, "datasets": {}}
        for key, value in [*zip(positional, leading), *((names.get(key, key), value) for key, value in options.items())]:
            if _is_dataset(value):
                groups["datasets"][key] = _source(value)
            elif value is not None:
                is_code = parameters.get(key, {}).get("kind") == "function"
                groups["texts" if is_code else "values"][key] = value
        reply = default_engine().run(name, _source(data), **groups)
        return _wrapped(to_vtk.build(reply["dataset"])) if "dataset" in reply else reply["answer"]

    lines = [f"{_snake_case(key)}: {about['expected']}\n    {about['doc']}" for key, about in parameters.items()]
    call.__name__, call.__doc__ = _snake_case(name), "\n".join([described["doc"], "", *lines])
    return call


def _filters():
    return {_snake_case(name): described for name, described in default_engine().filters.items()}


def __getattr__(name):
    if name.startswith("_") or name not in _filters():
        raise AttributeError(f"Isoflux has no filter '{name}'. dir(isoflux) lists them.")
    return _function(_filters()[name])


def __dir__():
    return [*__all__, *_filters()]
