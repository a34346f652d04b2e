"""Contract suites that every back end must pass. They need pytest."""

import sys

# Without this, a failed assertion in a suite would not show the values that it compared.
if pytest := sys.modules.get("pytest"):
    pytest.register_assert_rewrite(f"{__name__}.graph_contract", f"{__name__}.model_contract")
