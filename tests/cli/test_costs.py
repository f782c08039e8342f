import re

from tests.support.model import ScriptedModel, call


async def test_usage_budget_and_audit_tell_of_a_real_turn(terminal):
    async with ScriptedModel() as model:
        model.queue(call("run_command", command="GH_TOKEN=abc123 true"), "It ran.")
        settings = {"CHECKBACK_MODEL": "anthropic:claude-sonnet-4-5", "CHECKBACK_APPROVALS": "auto"}
        serve = await terminal.serve(**model.env("anthropic"), **settings)
        assert "It ran." in (await terminal.run("chat", typing="try it\n")).out
        assert "each person: $0.0001" in (await terminal.run("budget", "each", "0.0001")).out
        assert "is used up" in (await terminal.run("chat", typing="again\n")).out
        assert len(model.prompts) == 2

    shown = (await terminal.run("usage", "--person", "owner")).out
    assert re.search(r"agent +assistant +1 +200 +120 +0 +20 +\$0.0006", shown), shown
    [run] = (await terminal.json("audit", "--action", "run", "--since", "1h"))["entries"]
    assert (run["who"], run["detail"]) == ("assistant for Owner", "GH_TOKEN=[secret] true")
    assert "CHECKBACK_APPROVALS=auto" in (await terminal.run("why", run["subject_id"])).out
    assert "each person: from off to $0.0001" in (await terminal.run("audit")).out
    await serve.expect(r"Audit: run .*GH_TOKEN=\[secret\] true")
