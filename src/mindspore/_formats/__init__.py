"""The file formats of checkpoints and exported models."""
