"""A plugin for ParaView, with a filter and its panel for each filter in Isoflux's registry."""

import functools
import inspect
import os
import re
import sys
from xml.sax.saxutils import escape, quoteattr

from paraview.util.vtkAlgorithm import smdomain, smhint, smproperty, smproxy
from vtkmodules.util.vtkAlgorithm import VTKPythonAlgorithmBase
from vtkmodules.vtkCommonDataModel import vtkDataObject, vtkPolyData

# The client lies beside this file. ParaView does not set __file__.
sys.path.insert(0, os.path.dirname(os.path.abspath(inspect.currentframe().f_code.co_filename)))
import isoflux

DEFAULT = "(default)"
INPUT_TYPES = ["vtkDataSet", "vtkCompositeDataSet"]
# ParaView hands over one step at a time.
NEEDS_EVERY_STEP = {"atTime", "pathlines", "streaklines", "temporalStats"}


def _title(name):
    return name[0].upper() + name[1:]


def _label(name):
    return re.sub("(?<=.)[A-Z]", r" \g<0>", _title(name))


def _widget(parameter):
    """The property's type, its default, and its domain. Anything else is text, as on the command line."""
    kind, default = parameter["kind"], parameter.get("default")
    if kind == "boolean" and default is not None:
        return "Int", int(default), '<BooleanDomain name="bool"/>'
    if kind in ("integer", "number") and default is not None:
        return "Int" if kind == "integer" else "Double", default, ""
    if kind == "field":
        source = '<RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>'
        return "String", DEFAULT, f'<ArrayListDomain name="arrays" none_string="{DEFAULT}">{source}</ArrayListDomain>'
    choices = ["true", "false"] if kind == "boolean" else parameter.get("choices")
    if not choices:
        return "String", "", ""
    listed = "".join(f"<String value={quoteattr(choice)}/>" for choice in ([] if default else [DEFAULT]) + choices)
    return "String", default or DEFAULT, f'<StringListDomain name="choices">{listed}</StringListDomain>'


def _setter(name, parameter):
    element, default, domain = _widget(parameter)

    def set_parameter(self, value):
        self.given[name] = bool(value) if element == "Int" and parameter["kind"] == "boolean" else value
        self.Modified()

    # The suffix keeps these apart from the methods of VTK's algorithms.
    set_parameter.__name__ = f"Set{_title(name)}Parameter"
    doc = escape(f"{parameter['doc']} It must be {parameter['expected']}.")
    return smproperty.xml(
        f'<{element}VectorProperty name="{_title(name)}" label="{_label(name)}" command="{set_parameter.__name__}" '
        f'number_of_elements="1" default_values={quoteattr(str(default))}>'
        f"{domain}<Documentation>{doc}</Documentation></{element}VectorProperty>"
    )(set_parameter)


def _define(described):
    name, parameters = described["name"], described["parameters"]
    ports = [key for key, about in parameters.items() if about["kind"] == "dataset" and not about["optional"]]

    def __init__(self):
        VTKPythonAlgorithmBase.__init__(self, nInputPorts=1 + len(ports), inputType="vtkDataObject", outputType="vtkDataObject")
        self.given, self.latest = {}, (None, None)

    def compute(self, inputs):
        datasets = [vtkDataObject.GetData(port) for port in inputs]
        sources = [
            (functools.partial(isoflux.from_vtk.describe, data), (data.GetAddressAsString(""), data.GetMTime()))
            for data in datasets
        ]
        given = {key: value for key, value in self.given.items() if value not in ("", DEFAULT, None)}
        state = (given, [stamp for _, stamp in sources])
        if self.latest[0] != state:
            typed = {key for key, value in given.items() if isinstance(value, str) and parameters[key]["kind"] != "field"}
            values = {key: value for key, value in given.items() if key not in typed}
            texts = {key: given[key] for key in typed}
            reply = isoflux.default_engine().run(name, sources[0], values, texts, dict(zip(ports, sources[1:])))
            self.latest = (state, isoflux.to_vtk.build(reply["dataset"]))
        return self.latest[1]

    def RequestDataObject(self, request, inputs, outputs):
        """ParaView must know the kind of the result first, and only running the filter tells it."""
        for port in range(len(inputs)):
            self.GetInputAlgorithm(port, 0).Update(self.GetInputConnection(port, 0).GetIndex())
        output = vtkDataObject.GetData(outputs)
        try:
            result = compute(self, inputs)
        except isoflux.IsofluxError:
            # The panel may not be filled in yet. RequestData reports the error if it stays.
            result = output or vtkPolyData()
        if not output or output.GetClassName() != result.GetClassName():
            outputs.GetInformationObject(0).Set(vtkDataObject.DATA_OBJECT(), result.NewInstance())
        return 1

    def RequestInformation(self, request, inputs, outputs):
        result, information = self.latest[1], outputs.GetInformationObject(0)
        if hasattr(result, "GetExtent"):
            information.Set(self.GetExecutive().WHOLE_EXTENT(), result.GetExtent(), 6)
        else:
            information.Remove(self.GetExecutive().WHOLE_EXTENT())
        return 1

    def RequestUpdateExtent(self, request, inputs, outputs):
        pipeline = self.GetExecutive()
        for information in (port.GetInformationObject(0) for port in inputs):
            if information.Has(pipeline.WHOLE_EXTENT()):
                information.Set(pipeline.UPDATE_EXTENT(), information.Get(pipeline.WHOLE_EXTENT()), 6)
        return 1

    def RequestData(self, request, inputs, outputs):
        vtkDataObject.GetData(outputs).ShallowCopy(compute(self, inputs))
        return 1

    methods = [__init__, RequestDataObject, RequestInformation, RequestUpdateExtent, RequestData]
    methods += [_setter(key, about) for key, about in parameters.items() if key not in ports]
    members = {"__doc__": described["doc"], "__module__": __name__, **{method.__name__: method for method in methods}}
    defined = type(f"Isoflux{_title(name)}", (VTKPythonAlgorithmBase,), members)
    for port, key in reversed(list(enumerate(["input", *ports]))):
        defined = smproperty.input(name=_title(key), port_index=port)(smdomain.datatype(dataTypes=INPUT_TYPES)(defined))
    defined = smhint.xml('<ShowInMenu category="Isoflux"/>')(defined)
    return smproxy.filter(name=defined.__name__, label=f"Isoflux {_label(name)}")(defined)


for _described in isoflux.default_engine().filters.values():
    if not _described["answers"] and _described["name"] not in NEEDS_EVERY_STEP:
        globals()[f"Isoflux{_title(_described['name'])}"] = _define(_described)
