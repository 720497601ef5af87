"""Settings of MindSpore's own kernels."""


def accept(value: object) -> None:
    """Accept a setting that tunes MindSpore's kernels for a device. It changes nothing here."""
