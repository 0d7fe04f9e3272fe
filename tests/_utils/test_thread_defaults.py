import json
import os
import runpy
import subprocess
import sys

import pytest

from helpers._utils import thread_defaults

WAIT_POLICY = {"OMP_WAIT_POLICY": "PASSIVE", "GOMP_SPINCOUNT": "1000"}
BLAS_LIMIT = {"OPENBLAS_NUM_THREADS": "1"}


@pytest.mark.parametrize(
    ("user_settings", "expected"),
    [
        ({}, WAIT_POLICY | BLAS_LIMIT),
        ({"OMP_WAIT_POLICY": "ACTIVE"}, BLAS_LIMIT),
        ({"OMP_NUM_THREADS": "4"}, WAIT_POLICY),
        ({"GOMP_SPINCOUNT": "5", "OPENBLAS_NUM_THREADS": "3"}, {}),
    ],
)
def test_startup_file_keeps_user_settings_and_defines_no_name(monkeypatch, user_settings, expected):
    monkeypatch.setattr(os, "environ", dict(user_settings))
    namespace = runpy.run_path(thread_defaults.__file__, run_name="__main__")
    assert os.environ == user_settings | expected
    assert [name for name in namespace if not name.startswith("__")] == []


def test_importing_helpers_sets_only_the_wait_policy_without_loading_numpy():
    code = "import helpers, json, os, sys; print(json.dumps([dict(os.environ), list(sys.modules)]))"
    env = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("OMP", "GOMP", "OPENBLAS"))
    }
    environment, modules = json.loads(
        subprocess.check_output([sys.executable, "-c", code], env=env)
    )
    assert WAIT_POLICY.items() <= environment.items()
    assert "OPENBLAS_NUM_THREADS" not in environment
    assert "numpy" not in modules
