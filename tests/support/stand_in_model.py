"""A model on loopback that asks for one read_file call, in the protocols of Anthropic, OpenAI and Google."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def _strings(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for item in value for text in _strings(item)]
    return [value] if isinstance(value, str) else []


def _is_ours(name):
    return "readroom" in name and name.endswith("read_file")


def _anthropic(request, arguments):
    blocks = [block for message in request["messages"] for block in message["content"] if isinstance(block, dict)]
    results = [block["content"] for block in blocks if block["type"] == "tool_result"]
    names = [tool["name"] for tool in request.get("tools", []) if _is_ours(tool["name"])]
    block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}, "end_turn"
    if names and not results:
        block, stop = {"type": "tool_use", "id": "toolu_1", "name": names[0], "input": {}}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": request["model"], "content": []}
    return results, [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def _openai(request, arguments):
    results = [item["output"] for item in request["input"] if item.get("type") == "function_call_output"]
    groups = [tool["name"] for tool in request["tools"] if "readroom" in tool.get("name", "")]
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    if groups and not results:
        item = {"type": "function_call", "call_id": "call_1", "namespace": groups[0], "name": "read_file"}
        item["arguments"] = json.dumps(arguments)
    return results, [
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "response_1"}},
    ]


def _google(request, arguments):
    parts = [part for content in request["contents"] for part in content["parts"]]
    results = [part["functionResponse"]["response"] for part in parts if "functionResponse" in part]
    tools = [tool for group in request.get("tools", []) for tool in group.get("functionDeclarations", [])]
    names = [tool["name"] for tool in tools if _is_ours(tool["name"])]
    part = {"functionCall": {"name": names[0], "args": arguments}} if names and not results else {"text": "Done."}
    return results, [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


_PROTOCOLS = {"/v1/messages": _anthropic, "/v1/responses": _openai, ":streamGenerateContent": _google}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        protocol = next((protocol for ending, protocol in _PROTOCOLS.items() if path.endswith(ending)), None)
        if protocol is None:
            self.send_error(404)
            return
        results, events = protocol(request, self.server.arguments)
        if results:
            self.server.result = "\n".join(_strings(results))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())


class StandInModel(ThreadingHTTPServer):
    """`result` is the text that it was given as the result of its call."""

    def __init__(self, arguments):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.arguments, self.result = arguments, None
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()
