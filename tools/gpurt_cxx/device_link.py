"""Joins the GPU code of objects that were compiled with --cross-file-calls, so that any linker can finish."""
import mmap
import os
import re
from typing import List

from . import clang, nvcc
from .errors import UsageError
from .process import Runner, answer_of
from .toolchain import HIPCC_FOR_AMD, Toolchain

# Only such objects hold these bytes.
MARKS = {'cuda': b'__cudaRegisterLinkedBinary', 'hip': b'__CLANG_OFFLOAD_BUNDLE__hip'}


def _has_mark(path: str, backend: str) -> bool:
    if not os.path.isfile(path) or os.path.getsize(path) == 0:
        return False
    with open(path, 'rb') as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        is_object = content[:4] == b'\x7fELF' and content[16:18] == b'\1\0'
        return (is_object or content[:7] == b'!<arch>') and content.find(MARKS[backend]) >= 0


def _archive_for(library: str, folders: List[str]) -> str:
    """What the linker takes for -lNAME, or nothing if it is in none of the folders."""
    names = [library[1:]] if library.startswith(':') else [f'lib{library}.so', f'lib{library}.a']
    paths = (os.path.join(folder, name) for folder in folders for name in names)
    return next((path for path in paths if os.path.exists(path)), '')


def _files_in(path: str) -> List[str]:
    """A thin archive, such as Meson makes, only names its members."""
    if not os.path.isfile(path):
        return []
    with open(path, 'rb') as file:
        return answer_of(['ar', 't', path]).splitlines() if file.read(7) == b'!<thin>' else [path]


def _marked_inputs(link: List[str], backend: str) -> List[str]:
    words = [part for word in link for part in (word.split(',')[1:] if word.startswith('-Wl,') else [word])]
    folders = [word[2:] for word in words if word.startswith('-L')] + os.environ.get('LIBRARY_PATH', '').split(':')
    paths = [_archive_for(word[2:], [folder for folder in folders if folder]) if word.startswith('-l') else word
             for before, word in zip([''] + words, words) if before != '-o']
    return [file for file in dict.fromkeys(file for path in paths for file in _files_in(path))
            if _has_mark(file, backend)]


def _is_archive(path: str) -> bool:
    with open(path, 'rb') as file:
        return file.read(7) == b'!<arch>'


def _for_cuda(toolchain: Toolchain, link: List[str], inputs: List[str], runner: Runner) -> List[str]:
    symbols = re.findall(r'^(__cudaRegisterLinkedBinary\S*) (\S)', answer_of(['nm', '-P', '-g'] + inputs), re.M)
    # The build may have done this step already.
    if {name for name, kind in symbols if kind == 'U'} <= {name for name, kind in symbols if kind != 'U'}:
        return link
    # nvcc goes by the suffix.
    named = [runner.new_path('input.a' if _is_archive(path) else 'input.o') if not path.endswith(('.a', '.o')) else path
             for path in inputs]
    for path, name in zip(inputs, named):
        if name != path:
            os.symlink(os.path.abspath(path), name)
    joined = runner.new_path('gpu-code.o')
    # nvlink only warns of an object that was compiled for another architecture, and leaves its loops out.
    runner.run(nvcc.base_command(toolchain) + nvcc.architecture_flags(toolchain) + named + [
        '-dlink', '-Xcompiler=-fPIC', '-Xnvlink=--warning-as-error,--suppress-stack-size-warning', '-o', joined])
    return [joined] + link


def _marked_members(archive: str, runner: Runner) -> List[str]:
    """An archive can hold several members of one name."""
    names = answer_of(['ar', 't', archive]).splitlines()
    members = []
    for index, name in enumerate(names):
        folder = runner.new_folder()
        runner.run(['ar', 'xN', str(names[:index + 1].count(name)), os.path.abspath(archive), name], folder)
        members.append(os.path.join(folder, name))
    return [member for member in members if _has_mark(member, 'hip')]


def _for_hip(toolchain: Toolchain, link: List[str], inputs: List[str], runner: Runner) -> List[str]:
    # hipcc adds shared libraries, which a partial link refuses, so its clang is called directly.
    resources = answer_of(HIPCC_FOR_AMD + [toolchain.hipcc, '-c', '-print-resource-dir']
                          + clang.architecture_flags(toolchain)).splitlines()
    if not resources:
        raise UsageError(f'{toolchain.hipcc} does not say where its clang is; check that it runs')
    hip_clang = os.path.normpath(resources[-1] + '/../../../bin/clang++')
    objects = [path for path in inputs if not _is_archive(path)]
    members = [member for path in inputs if _is_archive(path) for member in _marked_members(path, runner)]
    joined = runner.new_path('gpu-code.o')
    runner.run_compiler([hip_clang], clang.architecture_flags(toolchain) + objects + members + [
        '-fgpu-rdc', clang.OLD_DRIVER, '--hip-link', '-O3', '-r', '-nostdlib', '-no-hip-rt', '-Wl,-z,noexecstack',
        '-o', joined])
    # Or a later link would join it again.
    runner.run(['objcopy', '--remove-section=__CLANG_OFFLOAD_BUNDLE__*', joined])
    return [joined] + [word for word in link if word not in objects]


def with_gpu_code(toolchain: Toolchain, link: List[str], runner: Runner) -> List[str]:
    """Takes a linker's arguments, and gives those to use instead."""
    inputs = _marked_inputs(link, toolchain.backend) if toolchain.backend in MARKS else []
    if not inputs:
        return link
    return (_for_cuda if toolchain.backend == 'cuda' else _for_hip)(toolchain, link, inputs, runner)
