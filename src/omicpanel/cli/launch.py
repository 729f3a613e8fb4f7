"""Run Snakemake on the packaged workflow, and show its progress."""

import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from omicpanel.errors import InputError
from omicpanel.jobs import ERROR_PREFIX
from omicpanel.packaged import workflow_root

_STEPS = re.compile(r"^(\d+) of (\d+) steps", re.MULTILINE)
_SECONDS_BETWEEN_LINES = 5


def launch(config: Path, own_arguments: list[str], user_arguments: list[str]) -> None:
    """Run in the config's folder. With arguments of theirs, users see Snakemake's own output."""
    folder = config.parent.absolute()
    command = [sys.executable, "-m", "snakemake", *own_arguments]
    command += ["--snakefile", str(workflow_root() / "Snakefile"), "--directory", str(folder)]
    command += ["--configfile", str(config.absolute()), "--scheduler", "greedy"]
    command += ["--rerun-incomplete", *user_arguments]
    if user_arguments:
        if status := subprocess.run(command, check=False).returncode:
            sys.exit(status)
        return
    log = folder / "logs" / "snakemake.log"
    log.parent.mkdir(exist_ok=True)
    with (
        log.open("w") as stream,
        subprocess.Popen(command, stdout=stream, stderr=subprocess.STDOUT) as process,
    ):
        _follow(process, log)
    if process.returncode:
        raise InputError(_cause(log))


def _follow(process: "subprocess.Popen[bytes]", log: Path) -> None:
    """A bar in a terminal; elsewhere a line now and then."""
    console, started = Console(stderr=True), time.time()
    activity = TextColumn("{task.description}", markup=False)
    columns = BarColumn(20), MofNCompleteColumn(), TimeElapsedColumn(), activity
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task, said, said_at = bar.add_task("", total=None), "", started
    with bar:
        while process.poll() is None:
            steps = _STEPS.findall(log.read_text(errors="replace"))
            done, total = map(int, steps[-1]) if steps else (0, 0)
            doing = _latest_activity(log.parent, started)
            bar.update(task, completed=done, total=total or None, description=doing)
            line = f"{done} of {total} steps done; {doing}"
            due = time.time() > said_at + _SECONDS_BETWEEN_LINES
            if steps and due and line != said and not console.is_terminal:
                print(line, file=sys.stderr)
                said, said_at = line, time.time()
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.5)


def _latest_activity(logs: Path, since: float) -> str:
    """The job that last wrote to its log, and how far it is."""
    # Snakemake removes a job's old log just before the job starts.
    with suppress(OSError, ValueError):
        written, path = max((path.stat().st_mtime, path) for path in logs.glob("*/*.log"))
        if written >= since:
            counts = re.findall(
                r"(?:training set|permutation) \d+ of \d+", path.read_text(errors="replace")
            )
            return ", ".join([" ".join(path.stem.split(".")[:2]), *counts[-1:]])
    return ""


def _cause(log: Path) -> str:
    lines = log.read_text(errors="replace").splitlines()
    if plain := [
        line.removeprefix(ERROR_PREFIX) for line in lines if line.startswith(ERROR_PREFIX)
    ]:
        return plain[0]
    if any("LockException" in line for line in lines):
        return (
            f"{log.parents[1]} is locked. If no other run is using it, an earlier one was killed: "
            "repeat the command once with '-- --unlock' at its end, then as it was."
        )
    return "\n".join([f"The workflow failed. The end of {log}:", *lines[-30:]])
