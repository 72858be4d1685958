"""Each call of a tool has a process of its own, so that cancelling it is the same as Ctrl-C."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from mathema import MathemaError

from .answers import Answer, tidy

# Unlike `-m`, this lets no file of the project stand in for a library.
_BOOT = f"""
import sys
sys.path[:] = filter(None, sys.path)
from {__name__} import serve_one
serve_one()
"""
_GRACE = 5  # seconds for an interrupted call to stop its workers


async def call(root: Path, tool: str, arguments: dict[str, Any]) -> Answer:
    """A tool's tidy answer. Raises `MathemaError` if it could do nothing."""
    import anyio

    command = [sys.executable, "-c", _BOOT]
    async with await anyio.open_process(
        command, cwd=root, stderr=None, stdin=subprocess.PIPE, start_new_session=True
    ) as process:
        assert process.stdin and process.stdout
        try:
            await process.stdin.send(json.dumps([str(root), tool, arguments]).encode())
            await process.stdin.aclose()
            reply = b"".join([chunk async for chunk in process.stdout])
            await process.wait()
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError), anyio.move_on_after(_GRACE, shield=True):
                    if sys.platform == "win32":
                        process.terminate()
                    else:
                        os.killpg(process.pid, signal.SIGINT)
                    await process.wait()
    if process.returncode:
        raise MathemaError(f"`{tool}` ended with exit code {process.returncode}")
    error, answer = json.loads(reply)
    if error:
        raise MathemaError(error)
    return dict(answer)


def serve_one() -> None:
    """Answer the request on standard input."""
    from .tools import Tools

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a client may have it ignored
    replies, sys.stdout = sys.stdout, sys.stderr
    folder, tool, arguments = json.load(sys.stdin)
    root = Path(folder)
    try:
        reply = ["", tidy(getattr(Tools(root), tool)(**arguments), root)]
    except MathemaError as error:
        reply = [str(error), None]
    except KeyboardInterrupt:
        sys.exit(130)
    json.dump(reply, replies)
    replies.flush()
