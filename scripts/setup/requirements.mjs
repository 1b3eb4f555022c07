// What each command needs, by its name on conda-forge. `pip` is the name on PyPI, where the tool is there too.

export const nodeMajor = 26;

export const forBuild = [{ conda: 'nodejs', version: String(nodeMajor) }];

export const forProduct = [
  ...forBuild,
  // Fixed from the start, so that adding VTK later never replaces the interpreter.
  { conda: 'python', version: '3.12' },
  { conda: 'jupyterlab', version: '4', pip: 'jupyterlab' },
];

export const forLite = [...forProduct, { conda: 'jupyterlite-core', version: '0.7', pip: 'jupyterlite-core' }];

const references = [
  // The rest of conda-forge's `vtk` is video export.
  { conda: 'vtk-base', version: '9.7', pip: 'vtk' },
  { conda: 'numpy', pip: 'numpy' },
];

const softwareAdapter = process.platform === 'linux' ? [{ conda: 'mesa-lavapipe' }, { conda: 'libvulkan-loader' }] : [];

export const forTests = [
  ...forLite,
  ...references,
  ...softwareAdapter,
  { conda: 'scipy', pip: 'scipy' },
  { conda: 'pyarrow', pip: 'pyarrow' },
  // These write the files that the readers are tested on.
  ...['h5py', 'netcdf4', 'tifffile', 'imagecodecs', 'pydicom', 'zarr', 'nibabel'].map((pip) => ({ conda: pip, pip })),
  // The Python client takes their arrays.
  ...['pyvista', 'xarray'].map((pip) => ({ conda: pip, pip })),
  { conda: 'papermill', pip: 'papermill' },
  { conda: 'jupyter_kernel_test', pip: 'jupyter_kernel_test' },
];

export const forBenchmarks = [...forProduct, ...references, { conda: 'viskores' }, { conda: 'numba', pip: 'numba' }];
