"""Graph passes: differentiate, simplify, choose layouts, fuse and plan memory."""
