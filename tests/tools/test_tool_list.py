import json

from readroom.tools.catalog import TOOLS


def keywords(schema):
    yield from schema
    for child in [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]:
        assert isinstance(child["type"], str)
        yield from keywords(child)


def test_schemas_are_flat_described_and_small(server, owner):
    tools = owner.rpc("tools/list")["result"]["tools"]
    assert [tool["name"] for tool in tools] == list(TOOLS)
    for tool in tools:
        assert not set(keywords(tool["inputSchema"])) & {"$ref", "$defs", "$schema", "anyOf", "oneOf", "allOf"}
        assert all(argument["description"] for argument in tool["inputSchema"]["properties"].values())
    read_only = server.person("lister").rpc("tools/list")["result"]["tools"]
    # A writer's get_link hands out upload links.
    harmless = [tool for tool in read_only if tool["name"] != "get_link"]
    assert [tool for tool in tools if tool["annotations"]["readOnlyHint"]] == harmless != read_only
    assert all(tool["annotations"]["readOnlyHint"] for tool in read_only)
    assert len(json.dumps(tools, separators=",:")) <= 17_000
    assert len(json.dumps(read_only, separators=",:")) <= 10_000


def test_every_tool_refuses_an_unknown_argument_and_lists_its_own(owner):
    for tool in owner.rpc("tools/list")["result"]["tools"]:
        refusal = owner.refusal(tool["name"], colour="red")
        assert "Unknown argument colour" in refusal
        assert refusal.endswith(", ".join(tool["inputSchema"]["properties"]) + ".")
