"""Finds the GPUs of this machine, and the reasons why one cannot be used."""

from __future__ import annotations

import ctypes
from ctypes import c_int
from functools import cache
from typing import NamedTuple

from sporeling.backends.cuda import api

OLDEST_CARD = (7, 5)
OLDEST_DRIVER = 13000
"""What the libraries of CUDA 13 ask for."""


class Card(NamedTuple):
    """One GPU. `obstacle` is empty if it can be used."""

    handle: int
    name: str
    capability: tuple[int, int]
    obstacle: str


def _card(number: int) -> Card:
    driver, name = api.library("cuda"), ctypes.create_string_buffer(256)
    handle = api.ask(driver.cuDeviceGet, number, kind=c_int)
    driver.cuDeviceGetName(name, len(name), handle)
    major, minor, has_pools = [
        api.ask(driver.cuDeviceGetAttribute, attribute, handle, kind=c_int)
        for attribute in (
            api.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
            api.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
            api.CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED,
        )
    ]
    obstacle = "" if has_pools else "its driver mode has no memory pools"
    if (major, minor) < OLDEST_CARD:
        obstacle = f"its compute capability is {major}.{minor}, below {OLDEST_CARD[0]}.{OLDEST_CARD[1]}"
    return Card(handle, name.value.decode(), (major, minor), obstacle)


@cache
def survey() -> tuple[tuple[Card, ...], str]:
    """Return the cards, or none and the reason."""
    try:
        driver = api.library("cuda")
        version = api.ask(driver.cuDriverGetVersion, kind=c_int)
        if version < OLDEST_DRIVER:
            serves = f"{version // 1000}.{version % 1000 // 10}"
            return (), f"the driver serves CUDA {serves}, but 13.0 is needed (driver 580 or newer)"
        driver.cuInit(0)
        api.library("cublas")
        api.library("cudnn")
        cards = tuple(map(_card, range(api.ask(driver.cuDeviceGetCount, kind=c_int))))
    except (api.Unavailable, api.CudaError) as error:
        return (), str(error).rstrip(".")
    return cards, "" if cards else "the driver finds no GPU"


def obstacle(number: int) -> str:
    """Say why the GPU with this number cannot be used; the text is empty if it can."""
    cards, reason = survey()
    if not reason and number >= len(cards):
        return f"there is no GPU number {number} among the {len(cards)} that are visible"
    return reason or (cards[number].obstacle and f"on the {cards[number].name}, {cards[number].obstacle}")
