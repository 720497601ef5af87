"""Building, compiling and caching LLVM IR."""
