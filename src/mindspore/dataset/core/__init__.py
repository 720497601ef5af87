"""A path that programs import `config` from."""
