"""Models for your own tests, and the contract suites that every back end must pass, which need pytest."""

import sys

from factwalk.models.recording import RecordedModel
from factwalk.testing.scripted_method import ScriptedMethod
from factwalk.testing.scripted_model import ScriptedModel, ToolUse

__all__ = ["RecordedModel", "ScriptedMethod", "ScriptedModel", "ToolUse"]

# Without this, a failed assertion in a suite would not show the values that it compared.
if pytest := sys.modules.get("pytest"):
    pytest.register_assert_rewrite(f"{__name__}.graph_contract", f"{__name__}.model_contract")
