"""The release of MindSpore whose behaviour this follows. Ours is `sporeling.__version__`."""

__version__ = "2.10.0"
