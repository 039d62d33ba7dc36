"""The parts of gpurt-kernels."""
