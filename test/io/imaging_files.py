"""Writes DICOM with pydicom. The arrays are in NumPy's order: slices, rows, columns."""

import os

import imagecodecs
import numpy as np
from pydicom import Dataset, dcmwrite, encaps, uid

CODECS = {
    uid.JPEGLSLossless: imagecodecs.jpegls_encode,
    uid.JPEG2000Lossless: lambda frame: imagecodecs.jpeg2k_encode(frame, codecformat="j2k", reversible=True),
    uid.JPEGLosslessSV1: lambda frame: imagecodecs.jpeg8_encode(frame, lossless=True, predictor=1, bitspersample=16),
    uid.JPEGBaseline8Bit: lambda frame: imagecodecs.jpeg8_encode(frame, level=100),
}


def item(**tags):
    dataset = Dataset()
    dataset.update(tags)
    return dataset


def dicom(path, frames, syntax=uid.ExplicitVRLittleEndian, fragments=1, **tags):
    frames = np.asarray(frames)
    colour = frames.ndim == 4
    data = item(SOPClassUID=uid.CTImageStorage, SOPInstanceUID=uid.generate_uid(), SeriesInstanceUID="1.2.3")
    data.update(dict(NumberOfFrames=len(frames), Rows=frames.shape[1], Columns=frames.shape[2]))
    data.update(dict(SamplesPerPixel=3 if colour else 1, PhotometricInterpretation="RGB" if colour else "MONOCHROME2"))
    bits = 8 * frames.itemsize
    data.update(dict(BitsAllocated=bits, BitsStored=bits, PixelRepresentation=int(frames.dtype.kind == "i")))
    data.update({"PlanarConfiguration": 0, "PixelSpacing": [2, 0.5], **tags})
    data.HighBit = data.BitsStored - 1
    data.file_meta = item(TransferSyntaxUID=uid.ExplicitVRLittleEndian if syntax == uid.RLELossless else syntax)
    stored = np.moveaxis(frames, 3, 1) if data.PlanarConfiguration else frames
    data.PixelData = (stored.byteswap() if syntax == uid.ExplicitVRBigEndian else stored).tobytes()
    data["PixelData"].VR = "OW" if bits > 8 else "OB"
    if syntax == uid.RLELossless:
        data.compress(syntax)
    if syntax in CODECS:
        data.PixelData = encaps.encapsulate([bytes(CODECS[syntax](frame)) for frame in frames], fragments, False)
        data["PixelData"].VR = "OB"
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    dcmwrite(path, data, enforce_file_format=True)


def series(folder, volume, positions, orientation=(1, 0, 0, 0, 1, 0), name="{}", **tags):
    """The names run against the positions."""
    for at, (frame, position) in enumerate(zip(volume, positions)):
        place = dict(ImagePositionPatient=list(position), ImageOrientationPatient=list(orientation))
        dicom(f"{folder}/{name.format(len(volume) - at)}", [frame], InstanceNumber=at, **place, **tags)
