"""What every step of one run needs."""

import os
from typing import List

from gpurt_cxx.process import Runner

from .arguments import Arguments
from .programs import Installation


def read(path: str) -> str:
    with open(path, 'rb') as file:
        return os.fsdecode(file.read())


def own_file(name: str) -> str:
    return os.path.join(os.path.dirname(__file__), name)


class Workshop(Runner):
    def __init__(self, scratch: str, arguments: Arguments, installation: Installation) -> None:
        super().__init__(scratch, arguments.verbose)
        self.arguments = arguments
        self.include_flags = ['-I' + folder for folder in installation.include_folders]
        self.kernel_compiler = installation.kernel_compiler

    def write(self, name: str, text: str) -> str:
        path = self.new_path(name)
        with open(path, 'wb') as file:
            file.write(os.fsencode(text))
        return path

    def make(self, name: str, command: List[str]) -> str:
        """Runs a command that takes -o."""
        path = self.new_path(name)
        self.run(command + ['-o', path])
        return path

    def ask_kernel_compiler(self, name: str, words: List[str]) -> str:
        """Gives a file with the answer."""
        path = self.new_path(name)
        with open(path, 'wb') as output:
            self.run([self.kernel_compiler] + words, output=output)
        return path
