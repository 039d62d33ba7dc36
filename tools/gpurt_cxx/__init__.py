"""The parts of gpurt-c++. They are private to it, and need only Python 3.6 and its standard library."""
