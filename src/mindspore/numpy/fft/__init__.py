"""Fourier transforms under NumPy's names for the arguments."""

from __future__ import annotations

from mindspore._arguments import renamed
from mindspore.ops.functions import fourier

_along_axis = renamed(a="input", axis="dim")
_along_axes = renamed(a="input", x="input", axes="dim")

fft = _along_axis(fourier.fft)
fft2 = _along_axes(fourier.fft2)
fftn = _along_axes(fourier.fftn)
ifft = _along_axis(fourier.ifft)
ifft2 = _along_axes(fourier.ifft2)
ifftn = _along_axes(fourier.ifftn)
rfft = _along_axis(fourier.rfft)
rfft2 = _along_axes(fourier.rfft2)
rfftn = _along_axes(fourier.rfftn)
irfft = _along_axis(fourier.irfft)
irfft2 = _along_axes(fourier.irfft2)
irfftn = _along_axes(fourier.irfftn)
hfft = _along_axis(fourier.hfft)
hfft2 = _along_axes(fourier.hfft2)
hfftn = _along_axes(fourier.hfftn)
ihfft = _along_axis(fourier.ihfft)
ihfft2 = _along_axes(fourier.ihfft2)
ihfftn = _along_axes(fourier.ihfftn)
fftshift = _along_axes(fourier.fftshift)
ifftshift = _along_axes(fourier.ifftshift)
fftfreq = fourier.fftfreq
rfftfreq = fourier.rfftfreq
