"""Devices, the kernel launcher, the thread pool and map helpers."""
