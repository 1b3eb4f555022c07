// Times Viskores' contour. Reads lines of "load <n> <file of n^3 floats>" and "contour <value>".
#include <viskores/cont/DataSetBuilderUniform.h>
#include <viskores/cont/Initialize.h>
#include <viskores/cont/RuntimeDeviceTracker.h>
#include <viskores/filter/contour/Contour.h>

#include <chrono>
#include <cstdio>
#include <fstream>
#include <iostream>

static viskores::cont::DataSet load(viskores::Id n, const std::string& file) {
  viskores::cont::ArrayHandleBasic<viskores::Float32> values;
  values.Allocate(n * n * n);
  std::ifstream(file, std::ios::binary).read(reinterpret_cast<char*>(values.GetWritePointer()), 4 * n * n * n);
  auto volume = viskores::cont::DataSetBuilderUniform::Create(viskores::Id3(n), viskores::Vec3f(-3), viskores::Vec3f(6.0 / (n - 1)));
  volume.AddPointField("values", values);
  return volume;
}

int main() {
  viskores::cont::Initialize();
  viskores::cont::GetRuntimeDeviceTracker().ForceDevice(viskores::cont::DeviceAdapterTagOpenMP{});
  viskores::cont::DataSet volume;
  for (std::string command; std::cin >> command;) {
    if (command == "load") {
      viskores::Id n;
      std::string file;
      std::getline(std::cin >> n >> std::ws, file);
      volume = load(n, file);
      dprintf(3, "{}\n");
      continue;
    }
    double value;
    std::cin >> value;
    const auto start = std::chrono::steady_clock::now();
    viskores::filter::contour::Contour contour;
    contour.SetActiveField("values");
    contour.SetIsoValue(value);
    contour.SetGenerateNormals(true);
    contour.SetFieldsToPass(viskores::filter::FieldSelection(viskores::filter::FieldSelection::Mode::None));
    const auto surface = contour.Execute(volume);
    const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
    dprintf(3, "{\"milliseconds\": %f, \"output\": [%lld, %lld]}\n", taken.count(),
            static_cast<long long>(surface.GetNumberOfPoints()), static_cast<long long>(surface.GetNumberOfCells()));
  }
}
