"""No message or program makes the device stall others, or take memory that its tenant's limits do not count."""

import subprocess
import sys

import pytest

from tests.faults.costly_programs import PROGRAMS


def output_of(module, *arguments):
    command = [sys.executable, "-m", f"tests.faults.{module}", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, check=False)
    assert not done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def verdicts():
    return output_of("costly_programs")


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_costly_program_is_within_the_budget(verdicts, name):
    assert f"{name}: passed" in verdicts, verdicts


def test_seeded_costly_batches_are_within_the_budget():
    assert output_of("budgets", "0", "150") == "150 of 150 batches were within the budget\n"


def test_random_chains_with_withdrawn_work_give_numpys_values_and_leave_nothing():
    assert output_of("random_chains", "0", "60") == "60 of 60 chains were right\n"
