// Times Viskores' ParticleAdvection. Reads lines of "field <n> <file of 3 n^3 floats>", on a grid of unit spacing,
// "seeds <count> <file of 3 count floats>" and "advect <dt> <steps>".
#include <viskores/Particle.h>
#include <viskores/cont/DataSetBuilderUniform.h>
#include <viskores/cont/Initialize.h>
#include <viskores/cont/RuntimeDeviceTracker.h>
#include <viskores/filter/flow/ParticleAdvection.h>

#include <chrono>
#include <cstdio>
#include <fstream>
#include <iostream>

using Vectors = viskores::cont::ArrayHandleBasic<viskores::Vec3f_32>;

static Vectors load(viskores::Id count) {
  std::string file;
  std::getline(std::cin >> std::ws, file);
  Vectors values;
  values.Allocate(count);
  std::ifstream(file, std::ios::binary).read(reinterpret_cast<char*>(values.GetWritePointer()), 12 * count);
  return values;
}

int main() {
  viskores::cont::Initialize();
  viskores::cont::GetRuntimeDeviceTracker().ForceDevice(viskores::cont::DeviceAdapterTagOpenMP{});
  viskores::cont::DataSet volume;
  Vectors seeds;
  for (std::string command; std::cin >> command;) {
    if (command != "advect") {
      viskores::Id n;
      std::cin >> n;
      if (command == "seeds") seeds = load(n);
      else {
        volume = viskores::cont::DataSetBuilderUniform::Create(viskores::Id3(n));
        volume.AddPointField("velocity", load(n * n * n));
      }
      dprintf(3, "{}\n");
      continue;
    }
    double dt;
    viskores::Id steps;
    std::cin >> dt >> steps;
    viskores::cont::ArrayHandleBasic<viskores::Particle> particles;
    particles.Allocate(seeds.GetNumberOfValues());
    const auto* from = seeds.GetReadPointer();
    auto* to = particles.GetWritePointer();
    for (viskores::Id id = 0; id < seeds.GetNumberOfValues(); id++) to[id] = viskores::Particle(from[id], id);

    const auto start = std::chrono::steady_clock::now();
    viskores::filter::flow::ParticleAdvection advection;
    advection.SetActiveField("velocity");
    advection.SetStepSize(dt);
    advection.SetNumberOfSteps(steps);
    advection.SetSeeds(particles);
    advection.SetFieldsToPass(viskores::filter::FieldSelection(viskores::filter::FieldSelection::Mode::None));
    const auto result = advection.Execute(volume);
    const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;

    const auto positions = result.GetCoordinateSystem().GetDataAsMultiplexer();
    const auto ends = positions.ReadPortal();
    viskores::Vec3f_64 mean(0);
    for (viskores::Id id = 0; id < ends.GetNumberOfValues(); id++) mean += viskores::Vec3f_64(ends.Get(id));
    mean = mean / double(ends.GetNumberOfValues());
    dprintf(3, "{\"milliseconds\": %f, \"output\": [%f, %f, %f]}\n", taken.count(), mean[0], mean[1], mean[2]);
  }
}
