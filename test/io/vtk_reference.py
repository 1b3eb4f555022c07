"""VTK's datasets to and from the plain values of support.ts."""

import numpy as np
from vtkmodules import vtkCommonCore as core
from vtkmodules import vtkCommonDataModel as model
from vtkmodules import vtkIOLegacy as legacy
from vtkmodules import vtkIOXML as xml
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy

ROLES = ["scalars", "vectors", "normals", "textureCoordinates", "tensors"]
POLY_CELLS = {"vertices": "Verts", "lines": "Lines", "polygons": "Polys", "strips": "Strips"}
CLASSES = {
    "image": model.vtkImageData,
    "rectilinear": model.vtkRectilinearGrid,
    "curvilinear": model.vtkStructuredGrid,
    "unstructured": model.vtkUnstructuredGrid,
    "polydata": model.vtkPolyData,
    "multiblock": model.vtkMultiBlockDataSet,
}
UNITS = core.vtkDataArray.UNITS_LABEL()

messages = core.vtkStringOutputWindow()
core.vtkOutputWindow.SetInstance(messages)


def describe_fields(arrays):
    fields = {}
    for at in range(arrays.GetNumberOfArrays()):
        array = arrays.GetAbstractArray(at)
        field = fields[array.GetName()] = {"components": array.GetNumberOfComponents()}
        if not array.IsNumeric():
            field.update(type="string", values=[array.GetValue(i) for i in range(array.GetNumberOfValues())])
            continue
        values = vtk_to_numpy(array)
        field.update(type=values.dtype.name, values=values.ravel())
        role = arrays.IsArrayAnAttribute(at) if arrays.IsA("vtkDataSetAttributes") else -1
        if 0 <= role < len(ROLES):
            field["role"] = ROLES[role]
        if array.HasAComponentName():
            field["componentNames"] = [array.GetComponentName(i) for i in range(field["components"])]
        if array.GetInformation().Has(UNITS):
            field["units"] = array.GetInformation().Get(UNITS)
    return fields


def lists(cells):
    ids, ends = (vtk_to_numpy(array) for array in (cells.GetConnectivityArray(), cells.GetOffsetsArray()))
    return [ids[start:end] for start, end in zip(ends, ends[1:])]


def describe_cell(data, at, ids):
    if data.GetCellType(at) != 42:
        return {"type": data.GetCellType(at), "ids": ids}
    faces = model.vtkCellArray()
    data.GetPolyhedronFaces(at, faces)
    return {"type": 42, "faces": [face.tolist() for face in lists(faces)]}


def describe(data):
    if data is None:
        return None
    kind = next(kind for kind, base in CLASSES.items() if isinstance(data, base))
    result = {"kind": kind, "point": {}, "cell": {}, "dataset": describe_fields(data.GetFieldData())}
    if kind == "multiblock":
        name = lambda at: data.GetMetaData(at).Get(data.NAME()) or ""
        blocks = [{"name": name(at), "data": describe(data.GetBlock(at))} for at in range(data.GetNumberOfBlocks())]
        return {**result, "blocks": blocks}
    result.update(point=describe_fields(data.GetPointData()), cell=describe_fields(data.GetCellData()))
    if hasattr(data, "GetExtent"):
        low, high = np.reshape(data.GetExtent(), (3, 2)).T
        result.update(dimensions=high - low + 1, start=low)
    if kind == "image":
        direction = [data.GetDirectionMatrix().GetElement(at // 3, at % 3) for at in range(9)]
        result.update(origin=data.GetOrigin(), spacing=data.GetSpacing(), direction=direction)
    elif kind == "rectilinear":
        result["axes"] = [vtk_to_numpy(getattr(data, f"Get{axis}Coordinates")()) for axis in "XYZ"]
    else:
        result["points"] = vtk_to_numpy(data.GetPoints().GetData()).ravel() if data.GetNumberOfPoints() else []
    if kind == "polydata":
        result.update({ours: lists(getattr(data, f"Get{theirs}")()) for ours, theirs in POLY_CELLS.items()})
    if kind == "unstructured":
        cells = lists(data.GetCells()) if data.GetNumberOfCells() else []
        result["cells"] = [describe_cell(data, at, ids) for at, ids in enumerate(cells)]
    return result


def add_fields(arrays, fields):
    for name, field in fields.items():
        if field["type"] == "string":
            array = core.vtkStringArray()
            for value in field["values"]:
                array.InsertNextValue(value)
        else:
            array = numpy_to_vtk(np.array(field["values"], field["type"]).reshape(-1, field["components"]), deep=True)
        array.SetName(name)
        for at, component in enumerate(field.get("componentNames", [])):
            array.SetComponentName(at, component)
        if "units" in field:
            array.GetInformation().Set(UNITS, field["units"])
        arrays.AddArray(array)
        if "role" in field:
            arrays.SetActiveAttribute(name, ROLES.index(field["role"]))


def build(given):
    data = CLASSES[given["kind"]]()
    if "start" in given:
        data.SetExtent([end for low, n in zip(given["start"], given["dimensions"]) for end in (low, low + n - 1)])
    if "origin" in given:
        data.SetOrigin(given["origin"])
        data.SetSpacing(given["spacing"])
        data.SetDirectionMatrix(given["direction"])
    for axis, values in zip("XYZ", given.get("axes", [])):
        getattr(data, f"Set{axis}Coordinates")(numpy_to_vtk(np.array(values, float), deep=True))
    if "points" in given:
        data.SetPoints(core.vtkPoints(data=numpy_to_vtk(np.array(given["points"], float).reshape(-1, 3), deep=True)))
    for ours in POLY_CELLS.keys() & given.keys():
        cells = model.vtkCellArray()
        for ids in given[ours]:
            cells.InsertNextCell(len(ids), ids)
        getattr(data, f"Set{POLY_CELLS[ours]}")(cells)
    for cell in given.get("cells", []):
        ids = core.vtkIdList()
        faces = cell.get("faces")
        for value in [len(faces), *(i for face in faces for i in (len(face), *face))] if faces else cell["ids"]:
            ids.InsertNextId(value)
        data.InsertNextCell(cell["type"], ids)
    add_fields(data.GetPointData(), given["point"])
    add_fields(data.GetCellData(), given["cell"])
    add_fields(data.GetFieldData(), given["dataset"])
    return data


def run(algorithm, path, settings={}):
    """Runs a reader or a writer, and fails on any complaint."""
    algorithm.SetFileName(path)
    for name, value in settings.items():
        getattr(algorithm, f"Set{name}")(value)
    before = len(messages.GetOutput())
    algorithm.Write() if hasattr(algorithm, "Write") else algorithm.Update()
    assert len(messages.GetOutput()) == before, f"{path}: {messages.GetOutput()[before:]}"
    return algorithm


def read(path, reader=None):
    if path.endswith(".vtkhdf"):
        from vtkmodules.vtkIOHDF import vtkHDFReader

        reader = vtkHDFReader()
    reader = reader or (legacy.vtkDataSetReader() if path.endswith(".vtk") else xml.vtkXMLGenericDataObjectReader())
    return run(reader, path).GetOutputDataObject(0)


def write(data, path, settings={}, writer=None):
    writer = writer or (legacy.vtkGenericDataObjectWriter() if path.endswith(".vtk") else xml.vtkXMLDataSetWriter())
    writer.SetInputDataObject(data)
    run(writer, path, settings)
