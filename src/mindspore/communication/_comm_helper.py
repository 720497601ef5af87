"""A path that programs import `GlobalComm` from."""

from mindspore._groups import GlobalComm as GlobalComm
