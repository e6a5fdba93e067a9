"""Every feature beside a peer or a baseline, at three sizes and through each interface."""

import importlib
import logging
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import feature
from engine import SCRIPTS, Engine
from report import Fault, note
from timing import Timing, figure

PLACE = None
TOPICS = Path(__file__).parent.parent / "wide"
# Caches alone can make ten times the work take twice its share of time.
GROWTH_ALLOWED = 2
START_SECONDS = 0.02
COLUMNS = "Feature", "Baseline", "Time", "Small", "Large", "Growth / job's", "Stock Lua", "Command", "Memory"
log = logging.getLogger("bench")


def stock_lua(interpreter):
    modules, library = TOPICS.parents[2] / "lua", interpreter.parent.parent / "lib"
    paths = f"LUA_PATH_5_4={SCRIPTS}/?.lua;{modules}/?.lua;{modules}/?/init.lua;;"
    return Engine(shutil.which("lua5.4"), ("env", paths, f"LUA_CPATH_5_4={library}/?.so;;"))


def in_lua(engine, row, given, side="work"):
    """The figures of lua/wide.lua, and the answer."""
    options = {"script": row.script, "row": row.name, "side": side, "size": given.size}
    options |= {"stem": given.file(""), **({"path": given.path} if row.on else {}), **row.prepare(given)}
    options |= {"batches": feature.BATCHES, "batch": feature.BATCH_SECONDS, "enough": feature.ENOUGH_SECONDS}
    figures, answer = engine.once("wide.lua", options)
    log.info("%s %s at %d: %s", row.name, side, given.size, Timing(figures["seconds"]))
    return figures, answer


def process_seconds(interpreter, arguments):
    def run():
        command = [interpreter, *map(str, arguments)]
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)

    try:
        return feature.least_time(run)[0]
    except subprocess.CalledProcessError as error:
        raise Fault(error.stderr.decode().strip().partition("\n")[0]) from None


def compare(engine, row, given):
    """Bellman's figures, and how many times as long the baseline takes."""
    figures, ours = in_lua(engine, row, given)
    if row.peer:
        seconds, answer = feature.time_peer(row.peer, given)
        log.info("%s baseline at %d: %s", row.name, given.size, Timing(seconds))
        theirs = answer() if row.agree else None
    else:
        other, theirs = in_lua(engine, row, given, "baseline")
        seconds = other["seconds"]
    if row.agree and not (ours.size and row.agree(ours, theirs)):
        raise Fault(f"the answers differ at size {given.size}")
    return figures, seconds / figures["seconds"]


def flagged(text, is_bad):
    return f"**{text}**" if is_bad else text


def growth_cell(row, large, tenfold, growth):
    job = row.job(tenfold) / row.job(large)
    return flagged(f"{growth:.1f} / {job:.3g}", growth > GROWTH_ALLOWED * job)


def memory_cell(row, given, used):
    allowed = row.memory(given)
    return flagged(f"{used / 1e6:.0f} of {allowed / 1e6:.0f} MB", used > allowed)


def measure(engine, row, small, large, tenfold):
    """The cells that follow the row's names."""
    if row.peer:
        feature.time_peer(row.peer, small)  # Imports and compiles, which is not counted against it.
    _, small_ratio = compare(engine, row, small)
    figures, large_ratio = compare(engine, row, large)
    seconds, (grown, _) = figures["seconds"], in_lua(engine, row, tenfold)
    stock, _ = in_lua(stock_lua(engine.interpreter), row, large)
    command = row.command and process_seconds(engine.interpreter, row.command(large))
    return (
        Timing(seconds),
        *(flagged(figure(ratio), ratio < row.target) for ratio in (small_ratio, large_ratio)),
        growth_cell(row, large, tenfold, grown["seconds"] / seconds),
        f"{stock['seconds'] / seconds:.1f}",
        f"{command / (seconds + figures['loading']):.1f}" if command else "",
        memory_cell(row, tenfold, grown["bytes"]) if row.memory else "",
    )


def chosen_rows(patterns):
    for path in sorted(TOPICS.glob("*.py")):
        importlib.import_module(f"wide.{path.stem}")
    wanted = re.compile("|".join(patterns or [""]))
    return [row for row in feature.ROWS if wanted.search(f"{row.script.stem}.{row.name}")]


def run(bench):
    table = bench.table("Speed by feature", *COLUMNS)
    with tempfile.TemporaryDirectory(dir=bench.folder) as folder:
        for row in chosen_rows(bench.rows):
            small, large = row.sizes[0], max(row.sizes[0], bench.count(row.sizes[1]))
            inputs = [feature.given_for(row.on, size, Path(folder)) for size in (small, large, 10 * large)]
            started = time.monotonic()
            with table.attempt(row.feature):
                table.row(row.feature, row.baseline, *measure(bench.engine, row, *inputs))
            log.info("%s took %.1f s", row.name, time.monotonic() - started)
    whole = process_seconds(bench.engine.interpreter, ["solve", "mars_rover"])
    taken = flagged(Timing(whole), whole >= START_SECONDS)
    note(f"`bellman solve mars_rover` takes {taken} as a whole process; the target is under 20 ms.")
