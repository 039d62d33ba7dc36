"""Running other programs, and reporting."""
import os
import shlex
import subprocess
import sys
import tempfile
from typing import IO, List, Optional

from . import response_files
from .errors import CommandFailed, UsageError

# Linux limits the whole command line, to as little as this.
LONGEST_COMMAND = 128 * 1024


def report(text: str) -> None:
    """Writes to stderr. File names keep their bytes in any locale."""
    sys.stderr.buffer.write(text.encode('utf-8', 'surrogateescape') + b'\n')
    sys.stderr.buffer.flush()


def answer_of(command: List[str]) -> str:
    """What a query prints on both outputs, or nothing if it is missing or fails."""
    try:
        return os.fsdecode(subprocess.check_output(command, stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT))
    except (OSError, subprocess.CalledProcessError):
        return ''


class Runner:
    """Runs the commands of one call of the driver, and names their temporary files."""

    def __init__(self, scratch: str, verbose: bool) -> None:
        self._scratch = scratch
        self._verbose = verbose

    def new_folder(self) -> str:
        return tempfile.mkdtemp(dir=self._scratch)

    def new_path(self, name: str) -> str:
        return os.path.join(self.new_folder(), name)

    def show(self, command: List[str]) -> None:
        if self._verbose:
            report(' '.join(shlex.quote(word) for word in command))

    def run(self, command: List[str], folder: str = '.', output: Optional[IO[bytes]] = None) -> None:
        self.show(command)
        try:
            # make's job server is a pair of open files.
            status = subprocess.call(command, cwd=folder, stdout=output, close_fds=False)
        except OSError as error:
            raise UsageError(f'cannot run {command[0]}: {error.strerror}') from error
        if status != 0:
            raise CommandFailed(status if status > 0 else 128 - status)

    def output_of(self, command: List[str], folder: str = '.') -> str:
        with tempfile.TemporaryFile(dir=self._scratch) as output:
            self.run(command, folder, output)
            output.seek(0)
            return os.fsdecode(output.read())

    def run_compiler(self, compiler: List[str], arguments: List[str]) -> None:
        """For g++ and its kin, which read a long command line from a file."""
        if sum(len(word) + 1 for word in arguments) > LONGEST_COMMAND:
            path = self.new_path('arguments')
            response_files.write(path, arguments)
            arguments = ['@' + path]
        self.run(compiler + arguments)
