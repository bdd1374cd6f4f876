"""Runs a Python tap, as ../tap-node.ts runs one in Node: Lambda's Python runtime has no Node to do it.

Its role has no rights. All that it reads and writes passes by the links in its event.
"""

import base64
import gzip
import json
import os
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
import threading
import time
import urllib.request
from http.client import HTTPException
from pathlib import Path

SCRATCH = Path(tempfile.gettempdir(), "penstock-tap")
ATTEMPTS = 5
LOG_BYTES = 256 * 1024


def transfer(url: str, path: Path, upload: bool = False) -> bool:
    """False when there is nothing to download. No error names the link, which is a credential."""
    for attempt in range(1, ATTEMPTS + 1):
        try:
            with path.open("rb" if upload else "wb") as file:
                if upload:
                    headers = {"Content-Length": str(path.stat().st_size), "Content-Type": "application/gzip"}
                    urllib.request.urlopen(urllib.request.Request(url, file, headers, method="PUT"), timeout=60).close()
                else:
                    with urllib.request.urlopen(url, timeout=60) as response:
                        shutil.copyfileobj(response, file)
            return True
        except (OSError, HTTPException) as error:
            status = getattr(error, "code", "nothing")
            if status == 404 and not upload:
                return False
        time.sleep(0.1 * 2**attempt)
    raise RuntimeError(f"S3 answered {status}.")


def run(args: list[str], cwd: Path, env: dict[str, str], deadline: float, read) -> dict[str, str]:
    """Runs Python in a process group that does not outlive it. `read` takes its stdout, and says whether it stopped early."""
    child = subprocess.Popen(
        [sys.executable, *args],
        cwd=cwd,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    log = bytearray()
    timed_out = threading.Event()

    def kill() -> None:
        try:
            os.killpg(child.pid, signal.SIGKILL)
        except ProcessLookupError:
            pass

    def keep_log() -> None:
        while chunk := child.stderr.read1():
            log.extend(chunk)
            del log[:-LOG_BYTES]

    def watch() -> None:
        try:
            child.wait(deadline - time.monotonic())
        except subprocess.TimeoutExpired:
            timed_out.set()
        kill()

    threads = [threading.Thread(target=work) for work in (keep_log, watch)]
    for thread in threads:
        thread.start()
    has_enough = True
    try:
        has_enough = read(child.stdout)
    finally:
        if has_enough:
            kill()
        for thread in threads:
            thread.join()
    code = child.wait()
    start = 0 if len(log) < LOG_BYTES else log.find(b"\n") + 1 or LOG_BYTES
    return {
        "outcome": "done" if has_enough or code == 0 else "timedOut" if timed_out.is_set() else "failed",
        "status": f"exit code {code}" if code >= 0 else f"signal {signal.Signals(-code).name}",
        "log": log[start:].decode(errors="replace"),
    }


def provide_packages(event: dict, deadline: float) -> dict[str, str] | None:
    """Gives how the installer ended, if it failed."""
    archive, home, packages = SCRATCH / "packages.tgz", SCRATCH / "home", SCRATCH / "site-packages"
    if transfer(event["urls"]["getPackages"], archive):
        with tarfile.open(archive) as tar:
            tar.extractall(packages, filter="data")
        return None
    home.mkdir()
    packages.mkdir()
    listed = home / "requirements.txt"
    listed.write_text("\n".join(event["job"]["requirements"]))
    args = ["-I", "-m", "pip", "install", "--no-input", "--disable-pip-version-check", "--target", str(packages), "-r", str(listed)]
    env = {"PATH": os.environ.get("PATH", os.defpath), "HOME": str(home), "TMPDIR": str(home)}
    end = run(args, SCRATCH / "tap", env, deadline, lambda stdout: stdout.read() and False)
    if end["outcome"] != "done":
        return {**end, "outcome": "notInstalled"} if end["outcome"] == "failed" else end
    with tarfile.open(archive, "w:gz", compresslevel=1) as tar:
        tar.add(packages, ".")
    transfer(event["urls"]["putPackages"], archive, upload=True)
    return None


def is_record_of(stream: str, line: bytes) -> bool:
    try:
        message = json.loads(line)
        return message["type"] == "RECORD" and message["stream"] == stream
    except (ValueError, TypeError, KeyError):
        return False


def copy_output(stdout, path: Path, enough: dict | None) -> bool:
    with gzip.open(path, "wb", compresslevel=1) as output:
        if not enough:
            shutil.copyfileobj(stdout, output)
            return False
        count = 0
        for line in stdout:
            output.write(line)
            count += is_record_of(enough["stream"], line)
            if count >= enough["records"]:
                return True
    return False


def run_tap(event: dict) -> dict[str, str]:
    job, urls = event["job"], event["urls"]
    deadline = time.monotonic() + job["limitMs"] / 1000
    transfer(urls["bundle"], SCRATCH / "bundle.json")
    bundle = json.loads((SCRATCH / "bundle.json").read_bytes())
    for name, content in bundle["files"].items():
        path = SCRATCH / "tap" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(base64.b64decode(content))
    failure = job["requirements"] and provide_packages(event, deadline)
    if failure:
        return failure

    args = [*event["flags"], job["entry"], *(["--discover"] if job["discover"] else [])]
    for name, text in {**job["inputs"], "catalog": bundle.get("catalog")}.items():
        if text is not None:
            (SCRATCH / f"{name}.json").write_bytes(text.encode())
            args += [f"--{name}", str(SCRATCH / f"{name}.json")]
    output = SCRATCH / "output.gz"
    end = run(args, SCRATCH / "tap", {}, deadline, lambda stdout: copy_output(stdout, output, job.get("enough")))
    if end["outcome"] == "done" or job.get("enough"):
        transfer(urls["output"], output, upload=True)
    return end


def handler(event: dict, _context: object) -> dict[str, str]:
    shutil.rmtree(SCRATCH, ignore_errors=True)
    SCRATCH.mkdir(mode=0o700)
    try:
        return run_tap(event)
    finally:
        shutil.rmtree(SCRATCH, ignore_errors=True)
