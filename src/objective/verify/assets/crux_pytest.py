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
    # Importing pytest and its plugins makes little garbage. The reporter turns the collector on again.
    gc.disable()
    try:
        import pytest
        from crux_reporter import Reporter
    except ImportError as error:
        channel.report({"type": "unusable", "isMissing": True, "message": str(error)})
        channel.finish()
    # Pytest rewrites the assertions of every installed plugin, and here it could not cache that work.
    setattr(sys.modules["_pytest.config"].Config, "_mark_plugins_for_rewrite", lambda *_: None)  # noqa: B010

    reporter = Reporter(channel)
    channel.enter_project()
    pytest.main(["--rootdir", os.getcwd(), *OPTIONS, *(f"./{path}" for path in channel.job["files"])], [reporter])
    reporter.conclude()
    channel.finish()


if __name__ == "__main__":
    main()
