"""Runs and times the benchmarks' VTK snippets, in one scope that lasts."""

import json
import os
import sys
import textwrap
import time

import numpy as np
import vtk
from vtk.util.numpy_support import numpy_to_vtk, vtk_to_numpy

vtk.vtkSMPTools.SetBackend("TBB")


def run(algorithm, data=None, **settings):
    """Sets `Name=value` through `SetName`, updates, and gives the output."""
    if data is not None:
        algorithm.SetInputData(data)
    for name, value in settings.items():
        getattr(algorithm, f"Set{name}")(*(value if isinstance(value, tuple) else [value]))
    algorithm.Update()
    return algorithm.GetOutputDataObject(0)


def plain(name):
    """VTK's own class, where it would otherwise swap in a Viskores filter."""
    vtk.vtkObjectFactory.SetAllEnableFlags(False, name)
    made = getattr(vtk, name)()
    vtk.vtkObjectFactory.SetAllEnableFlags(True, name)
    return made


def memory(field):
    with open("/proc/self/status") as status:
        return next(1024 * int(line.split()[1]) for line in status if line.startswith(field))


def reset_peak():
    try:
        with open("/proc/self/clear_refs", "w") as refs:
            refs.write("5")
        return memory("VmRSS")
    except OSError:
        return None


scope = dict(vtk=vtk, np=np, run=run, plain=plain, numpy_to_vtk=numpy_to_vtk, vtk_to_numpy=vtk_to_numpy)
with os.fdopen(3, "w") as replies:
    for line in sys.stdin:
        request = json.loads(line)
        scope.update(request["variables"], result=None)
        code = compile(textwrap.dedent(request["code"]), "<peer>", "exec")
        before = reset_peak()
        start = time.perf_counter()
        exec(code, scope)
        reply = {"milliseconds": 1000 * (time.perf_counter() - start)}
        if before is not None:
            reply["peakBytes"] = memory("VmHWM") - before
        reply["output"] = eval(request["output"], scope)
        print(json.dumps(reply, default=lambda value: value.tolist()), file=replies, flush=True)
