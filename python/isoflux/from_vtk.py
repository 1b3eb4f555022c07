"""Describes VTK's datasets to the engine."""

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkIdList

ROLES = ["scalars", "vectors", "normals", "textureCoordinates", "tensors"]
POLY_CELLS = {"vertices": "Verts", "lines": "Lines", "polygons": "Polys", "strips": "Strips"}
SECTIONS = {"pointData": "GetPointData", "cellData": "GetCellData", "fieldData": "GetFieldData"}
POLYHEDRON = 42


def _fields(arrays):
    fields = {}
    for at in range(arrays.GetNumberOfArrays()):
        array = arrays.GetAbstractArray(at)
        field = {"components": array.GetNumberOfComponents()}
        if array.IsA("vtkStringArray"):
            field["values"] = [array.GetValue(index) for index in range(array.GetNumberOfValues())]
        elif array.IsNumeric():
            field["values"] = vtk_to_numpy(array)
            role = arrays.IsArrayAnAttribute(at) if arrays.IsA("vtkDataSetAttributes") else -1
            if 0 <= role < len(ROLES):
                field["role"] = ROLES[role]
            if array.IsA("vtkIdTypeArray"):
                field["categorical"] = True
            if array.HasAComponentName():
                field["componentNames"] = [array.GetComponentName(i) or "" for i in range(field["components"])]
        else:
            continue
        fields[array.GetName() or "values"] = field
    return fields


def _cells(cells):
    if not cells or not cells.GetNumberOfCells():
        return {"connectivity": np.zeros(0, "int32"), "offsets": np.zeros(1, "int32")}
    return {"connectivity": vtk_to_numpy(cells.GetConnectivityArray()), "offsets": vtk_to_numpy(cells.GetOffsetsArray())}


def _polyhedra(data, types):
    faces, cell_faces, ids = [], [[] for _ in types], vtkIdList()
    for cell in np.flatnonzero(types == POLYHEDRON):
        data.GetFaceStream(cell, ids)
        stream = iter([ids.GetId(at) for at in range(1, ids.GetNumberOfIds())])
        for size in stream:
            cell_faces[cell].append(len(faces))
            faces.append([next(stream) for _ in range(size)])
    return {"faces": faces, "cellFaces": cell_faces}


def _geometry(data):
    if data.IsA("vtkRectilinearGrid"):
        axes = {axis.lower(): vtk_to_numpy(getattr(data, f"Get{axis}Coordinates")()) for axis in "XYZ"}
        return {"kind": "rectilinear", **axes}
    if hasattr(data, "GetExtent"):
        low, high = np.reshape(data.GetExtent(), (3, 2)).T
        dimensions = np.maximum(high - low + 1, 0).tolist()
    if data.IsA("vtkImageData"):
        direction = np.reshape([data.GetDirectionMatrix().GetElement(at // 3, at % 3) for at in range(9)], (3, 3))
        origin = data.GetOrigin() + direction @ (low * data.GetSpacing())
        spacing = [step if size > 1 else step or 1 for step, size in zip(data.GetSpacing(), dimensions)]
        return dict(kind="image", dimensions=dimensions, origin=origin, spacing=spacing, direction=direction)
    points = vtk_to_numpy(data.GetPoints().GetData()) if data.GetNumberOfPoints() else np.zeros(0, "float32")
    if data.IsA("vtkStructuredGrid"):
        return {"kind": "curvilinear", "dimensions": dimensions, "points": points}
    if data.IsA("vtkPolyData"):
        lists = {ours: _cells(getattr(data, f"Get{theirs}")()) for ours, theirs in POLY_CELLS.items()}
        return {"kind": "polydata", "points": points, **lists}
    if not data.IsA("vtkUnstructuredGrid"):
        raise TypeError(f"Isoflux takes no {data.GetClassName()}.")
    types = vtk_to_numpy(data.GetCellTypesArray()) if data.GetNumberOfCells() else np.zeros(0, "uint8")
    faces = {"polyhedra": _polyhedra(data, types)} if POLYHEDRON in types else {}
    return {"kind": "unstructured", "points": points, "cells": _cells(data.GetCells()), "types": types, **faces}


def _members(data):
    if data.IsA("vtkMultiBlockDataSet"):
        return [data.GetBlock(at) for at in range(data.GetNumberOfBlocks())]
    if data.IsA("vtkPartitionedDataSetCollection"):
        return [data.GetPartitionedDataSet(at) for at in range(data.GetNumberOfPartitionedDataSets())]
    if data.IsA("vtkPartitionedDataSet"):
        return [data.GetPartition(at) for at in range(data.GetNumberOfPartitions())]
    raise TypeError(f"Isoflux takes no {data.GetClassName()}.")


def describe(data):
    if data.IsA("vtkDataSet"):
        return {**_geometry(data), **{section: _fields(getattr(data, get)()) for section, get in SECTIONS.items()}}
    blocks = []
    for at, member in enumerate(_members(data)):
        name = data.GetMetaData(at).Get(data.NAME()) if data.HasMetaData(at) else None
        blocks.append({"name": name or "", "data": None if member is None else describe(member)})
    return {"kind": "multiblock", "blocks": blocks}
