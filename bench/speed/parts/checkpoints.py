"""A run with checkpoints against one without. Their output must be the same, byte for byte."""

import hashlib
import shutil

from speed.data import Workload
from speed.pairs import compare
from speed.report import Figure, Report
from speed.sitting import Sitting, Timed

WORKLOADS = ["star", "chain", "partitioned"]
LEAST_SHARE = 0.9


def into_file(sitting: Sitting, workload: Workload, checkpoints: bool) -> Timed:
    output, folder = sitting.scratch / "matches.jsonl", sitting.scratch / "checkpoints"
    command = [*sitting.command(workload), "--output", output]
    if checkpoints:
        command += ["--checkpoint", folder]

    def again(timed: Timed) -> None:
        sitting.run_once(workload, timed, command)
        timed.outputs.add(hashlib.sha256(output.read_bytes()).digest())
        output.unlink()
        if checkpoints:
            shutil.rmtree(folder)

    return Timed(again=again)


def measure(sitting: Sitting, names: list[str]) -> Report:
    report = Report("Checkpoints", ["workload", "matches", "M ticks/s without", "with", "share", "MB with"])
    for name in names:
        workload = sitting.data.market(name, sitting.ticks)
        plain, safe = (into_file(sitting, workload, checkpoints) for checkpoints in (False, True))
        compare(sitting, report, name, workload, (plain, safe), "with checkpoints and without")
        report.figures.append(Figure("With checkpoints, of without", name, safe.ratio_to(plain), LEAST_SHARE))
    return report
