"""Measures and simple transforms of images."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._paths import offer
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from sporeling.base import check
from sporeling.lib import image_quality, joining, views

__getattr__ = offer(__name__, "mindspore.nn.layer", "mindspore._extended")


class PSNR(Cell):
    """The peak signal-to-noise ratio, in decibels, of each pair of images whose values span `max_val`."""

    def __init__(self, max_val: float = 1.0) -> None:
        super().__init__()
        self.max_val = check.number("PSNR", "max_val", max_val, 0, ends="()")

    def construct(self, img1: Tensor, img2: Tensor) -> Tensor:
        return image_quality.psnr(img1, img2, self.max_val)


class SSIM(Cell):
    """The structural similarity of each pair of images whose values span `max_val`, under a Gaussian window."""

    def __init__(
        self, max_val: float = 1.0, filter_size: int = 11, filter_sigma: float = 1.5, k1: float = 0.01, k2: float = 0.03
    ) -> None:
        super().__init__()
        op = type(self).__name__
        self.max_val = check.number(op, "max_val", max_val, 0, ends="()")
        self.filter_size = check.positive_int(op, "filter_size", filter_size)
        self.filter_sigma = check.number(op, "filter_sigma", filter_sigma, 0, ends="()")
        self.k1, self.k2 = check.number(op, "k1", k1), check.number(op, "k2", k2)

    def construct(self, img1: Tensor, img2: Tensor) -> Tensor:
        return image_quality.ssim(img1, img2, self.max_val, self.filter_size, self.filter_sigma, self.k1, self.k2)


class MSSSIM(SSIM):
    """The product of the structural similarities at successive halvings, each raised to one of `power_factors`."""

    def __init__(
        self,
        max_val: float = 1.0,
        power_factors: Sequence[float] = (0.0448, 0.2856, 0.3001, 0.2363, 0.1333),
        filter_size: int = 11,
        filter_sigma: float = 1.5,
        k1: float = 0.01,
        k2: float = 0.03,
    ) -> None:
        super().__init__(max_val, filter_size, filter_sigma, k1, k2)
        self.power_factors = tuple([check.number("MSSSIM", "power_factors", power) for power in power_factors])
        if not self.power_factors:
            raise ValueError("For 'MSSSIM', 'power_factors' must not be empty.")

    def construct(self, img1: Tensor, img2: Tensor) -> Tensor:
        window = self.filter_size, self.filter_sigma, self.k1, self.k2
        return image_quality.multiscale_ssim(img1, img2, self.max_val, self.power_factors, *window)


class ImageGradients(Cell):
    """The differences to the next row and to the next column, which are 0 at the last."""

    def construct(self, images: Tensor) -> tuple[Tensor, Tensor]:
        check.rank("ImageGradients", "images", views.require_tensor("ImageGradients", "images", images).shape, 4)
        down, across = images[:, :, 1:] - images[:, :, :-1], images[..., 1:] - images[..., :-1]
        return joining.pad_constant(down, [(0, 1), (0, 0)]), joining.pad_constant(across, [(0, 1)])


class CentralCrop(Cell):
    """Keeps the middle `central_fraction` of the rows and columns."""

    def __init__(self, central_fraction: float) -> None:
        super().__init__()
        check.instance("CentralCrop", "central_fraction", central_fraction, float)
        self.central_fraction = check.number("CentralCrop", "central_fraction", central_fraction, 0, 1, "(]")

    def construct(self, image: Tensor) -> Tensor:
        check.rank("CentralCrop", "image", views.require_tensor("CentralCrop", "image", image).shape, 3, 4)
        height, width = image.shape[-2:]
        top, left = [int((extent - extent * self.central_fraction) / 2) for extent in (height, width)]
        return image[..., top : height - top, left : width - left]
