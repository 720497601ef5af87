"""What this build of the package is for."""

__package_name__ = "sporeling"
__backend__ = "ms"
__device_target__ = ["cpu"]
