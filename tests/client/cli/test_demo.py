import re

import pytest


@pytest.mark.parametrize("embedded", [True, False], ids=["embedded", "grpc"])
def test_it_prints_results_and_timings_for_both_apis(command, server, embedded):
    result = command("demo", **({} if embedded else server.environment("direct")))
    assert result.returncode == 0, result.stderr
    assert re.findall(r"^(.+): first run [\d.]+ ms", result.stdout, re.M) == ["NumPy API", "C-style API"]
    first, second = re.findall(r"kept [1-9]\d* boxes.*\n.*", result.stdout)
    assert first == second
    assert ("the embedded server" if embedded else server.address) in result.stdout


def test_a_missing_server_is_one_line(command, tmp_path):
    result = command("demo", MLUPOOL_ADDRESS=f"unix:{tmp_path}/nobody")
    assert result.returncode == 1
    assert re.fullmatch(r"mlupool: .*nobody.*\n", result.stderr)
