import * as isoflux from 'isoflux';
import { expect, test } from 'vitest';

const PUBLIC = `Analysis BlowUpError CellType Dataset Filterable Pipeline ReasonForTermination WorkletError abcFlow add
  atomicAdd atomicAnd atomicExchange atomicMax atomicMin atomicOr atomicXor chooseField clamp configure constant cross
  curvilinear defineFilter dispatch divide dot f32 f64 floatBits floatFromBits fromFunction gyroid i32 image implicit
  inspect loadVec3 magnitude maximum minimum mix models multiblock multiply neighbor normalize parameter polydata
  popCount primitives quotient read readColormap rectilinear seeds simulate slider stencil storeVec3 subtract tangle
  trailingZeros u32 uniform unstructured vec3 vec4 wavelet withFields worklet`;

test('the package exports these names and no others', () => {
  expect(Object.keys(isoflux).sort()).toEqual(PUBLIC.split(/\s+/));
});
