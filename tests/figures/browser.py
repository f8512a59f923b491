import os
import shutil
import subprocess

import pytest


def rendered(page, scratch):
    """The page's DOM, as headless Chromium builds it."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is absent")
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    flags += ["--disable-dev-shm-usage"]  # a container's /dev/shm is small, and shared
    command = [chromium, *flags, f"--user-data-dir={scratch}", "--dump-dom", page.as_uri()]
    # Chromium dies if the path of its socket, which is in TMPDIR, is too long.
    env = {name: value for name, value in os.environ.items() if name != "TMPDIR"}
    done = subprocess.run(command, capture_output=True, text=True, env=env, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout
