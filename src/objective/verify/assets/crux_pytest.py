"""Runs test files under pytest."""

from __future__ import annotations

import gc
import os
import sys

from crux_channel import Channel

# The canary must fail without ending the run.
OPTIONS = ["--maxfail=0", "--continue-on-collection-errors", "--tb=short", "--no-summary", "-q"]


def main() -> None:
    channel = Channel()
    sys.path.extend(channel.job["tools"])
    # Importing pytest makes little garbage, and looking for it slows the start.
    gc.disable()
    try:
        import pytest
        from crux_reporter import Reporter
    except ImportError as error:
        channel.report({"type": "unusable", "isMissing": True, "message": str(error)})
        channel.finish()
    gc.freeze()
    gc.enable()

    reporter = Reporter(channel)
    channel.enter_project()
    pytest.main(["--rootdir", os.getcwd(), *OPTIONS, *map(os.path.abspath, channel.job["files"])], [reporter])
    reporter.conclude()
    channel.finish()


if __name__ == "__main__":
    main()
