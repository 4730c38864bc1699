"""What the tests and the benchmarks share: the built binaries and the services around them, all on loopback."""
