"""Builds VTK's datasets from the engine's descriptions. They keep the arrays that they are given."""

import numpy as np
from vtkmodules import vtkCommonCore as core
from vtkmodules import vtkCommonDataModel as model
from vtkmodules.util.numpy_support import numpy_to_vtk

from .from_vtk import POLY_CELLS, ROLES, SECTIONS

CLASSES = {
    "image": model.vtkImageData,
    "rectilinear": model.vtkRectilinearGrid,
    "curvilinear": model.vtkStructuredGrid,
    "unstructured": model.vtkUnstructuredGrid,
    "polydata": model.vtkPolyData,
    "multiblock": model.vtkMultiBlockDataSet,
}


def _add_fields(arrays, fields):
    for name, field in fields.items():
        if isinstance(field["values"], list):
            array = core.vtkStringArray()
            array.SetNumberOfComponents(field["components"])
            for text in field["values"]:
                array.InsertNextValue(text)
        else:
            array = numpy_to_vtk(field["values"].reshape(-1, field["components"]))
        array.SetName(name)
        for at, component in enumerate(field.get("componentNames", [])):
            array.SetComponentName(at, component)
        arrays.AddArray(array)
        if "role" in field and arrays.IsA("vtkDataSetAttributes"):
            arrays.SetActiveAttribute(name, ROLES.index(field["role"]))


def _cells(given):
    cells = model.vtkCellArray()
    cells.SetData(*(numpy_to_vtk(given[key], True, core.VTK_ID_TYPE) for key in ("offsets", "connectivity")))
    return cells


def _lists(given):
    return np.split(given["connectivity"], given["offsets"][1:-1])


def _set_cells(data, given):
    if "polyhedra" not in given:
        return data.SetCells(numpy_to_vtk(given["types"]), _cells(given["cells"]))
    faces = _lists(given["polyhedra"]["faces"])
    data.Allocate()
    for kind, points, own in zip(given["types"], _lists(given["cells"]), _lists(given["polyhedra"]["cellFaces"])):
        ids = core.vtkIdList()
        for value in [len(own), *(i for face in own for i in (len(faces[face]), *faces[face]))] if len(own) else points:
            ids.InsertNextId(value)
        data.InsertNextCell(kind, ids)


def build(given):
    kind = given["kind"]
    data = CLASSES[kind]()
    if kind == "multiblock":
        for at, block in enumerate(given["blocks"]):
            data.SetBlock(at, block["data"] and build(block["data"]))
            data.GetMetaData(at).Set(data.NAME(), block["name"])
        return data
    if "dimensions" in given:
        data.SetDimensions(given["dimensions"])
    if "points" in given:
        points = core.vtkPoints()
        points.SetData(numpy_to_vtk(given["points"].reshape(-1, 3)))
        data.SetPoints(points)
    if kind == "image":
        data.SetOrigin(given["origin"])
        data.SetSpacing(given["spacing"])
        data.SetDirectionMatrix(given["direction"])
    if kind == "rectilinear":
        data.SetDimensions([len(given[axis]) for axis in "xyz"])
        for axis in "xyz":
            getattr(data, f"Set{axis.upper()}Coordinates")(numpy_to_vtk(given[axis]))
    if kind == "unstructured":
        _set_cells(data, given)
    for ours in POLY_CELLS.keys() & given.keys():
        getattr(data, f"Set{POLY_CELLS[ours]}")(_cells(given[ours]))
    for section, get in SECTIONS.items():
        _add_fields(getattr(data, get)(), given[section])
    return data
