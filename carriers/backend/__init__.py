"""Devices, the kernel launcher, the thread pool and map helpers."""

from typing import Literal

Device = Literal["auto", "cpu", "cuda"]
