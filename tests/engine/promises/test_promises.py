"""Whatever people, the agent, the clock and outages do, the promises 1, 4 and 5 hold.

To search harder, with a new seed each time:
`EXAMPLES=300 pytest --timeout 0 tests/engine/promises`.
"""

import os
import shutil

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.engine.promises.machine import TROUBLES, Waits
from tests.engine.promises.stand_ins import SteppedWorld


def search(new_machine, seeded_with):
    asked = int(os.environ.get("EXAMPLES", 0))
    chosen = settings(
        max_examples=asked or 2,
        stateful_step_count=40 if asked else 10,
        phases=[Phase.generate],  # shrinking would outlast the test's time limit
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(
        new_machine if asked else seed(seeded_with)(new_machine), settings=chosen
    )


class TestWaits:
    @pytest.mark.parametrize("trouble", TROUBLES)
    def test_on_sqlite(self, trouble, tmp_path_factory, sqlite_template, caplog):
        def machine():
            folder = tmp_path_factory.mktemp("waits")
            url = f"sqlite:///{shutil.copy(sqlite_template, folder)}"
            return Waits(SteppedWorld(folder, url), trouble, caplog)

        search(machine, trouble)

    def test_on_postgres(self, tmp_path, postgres, caplog):
        def machine():
            return Waits(SteppedWorld(tmp_path, postgres.create()), "model_outage", caplog)

        search(machine, "postgres")
