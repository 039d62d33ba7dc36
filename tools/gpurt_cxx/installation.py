"""What gpurt's build tells the driver."""
from typing import List, NamedTuple


class Installation(NamedTuple):
    version: str
    backends: List[str]  # the GPU back ends that libgpurt holds
    nvcc: str
    hipcc: str
    include_folders: List[str]
    library_folder: str
    libraries: List[str]  # the linker's arguments for libgpurt
