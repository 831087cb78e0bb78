// A loopback proxy that adds the token, for the conformance suite, which cannot send one. It keeps Host and Origin.
// node add_token.js PORT_OF_THE_SERVER prints its own port.
import http from "node:http";

const proxy = http.createServer((request, response) => {
  const headers = { ...request.headers, authorization: `Bearer ${process.env.READROOM_TOKEN}` };
  const target = { host: "127.0.0.1", port: process.argv[2], method: request.method, path: request.url, headers };
  const forwarded = http.request(target, (reply) => {
    response.writeHead(reply.statusCode, reply.headers).flushHeaders();
    reply.pipe(response);
  });
  forwarded.on("error", () => response.destroy());
  response.on("close", () => forwarded.destroy());
  request.pipe(forwarded);
});
proxy.listen(0, "127.0.0.1", () => console.log(proxy.address().port));
