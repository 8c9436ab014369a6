"""examples/serve.py behind MLflow's server, on the loopback address. `make test-serve` runs it."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import vicinal
from sklearn.datasets import load_digits

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "serve.py"


def ask(port, server, queries):
    request = urllib.request.Request(
        f"http://127.0.0.1:{port}/invocations",
        json.dumps({"inputs": queries.tolist()}).encode(),
        {"Content-Type": "application/json"},
    )
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(240):
        assert server.poll() is None
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return json.load(opener.open(request))["predictions"]
        time.sleep(0.5)
    raise TimeoutError("the server did not start")


def test_the_server_answers_as_predict_does(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    digits = load_digits()
    model = vicinal.LCLRDClassifier().fit(digits.images[:100], digits.target[:100])
    model.save("digits.vicinal")
    subprocess.run([sys.executable, EXAMPLE, "digits.vicinal", "packed"], check=True)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = f"mlflow models serve -m packed --env-manager local --host 127.0.0.1 --port {port}"
    with subprocess.Popen(command.split(), start_new_session=True) as server:
        try:
            for queries in (digits.images[100:150], digits.data[150:200]):
                assert ask(port, server, queries) == model.predict(queries).tolist()
        finally:
            os.killpg(server.pid, signal.SIGTERM)
