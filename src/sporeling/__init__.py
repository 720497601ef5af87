"""The engine behind Sporeling's `mindspore` package."""

__version__ = "0.1.0"
