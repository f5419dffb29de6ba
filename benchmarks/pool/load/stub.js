// Answers Abs of positive numbers far faster than a pool, so that a generator can fill its core.
const server = require("node:http2").createServer({ settings: { maxConcurrentStreams: 1000 } });

server.on("stream", (stream, headers) => {
  const parts = [];
  stream.on("error", () => {});
  stream.on("data", (part) => parts.push(part));
  stream.on("end", () => {
    if (stream.destroyed) return;
    const message = Buffer.concat(parts);
    message[5] = 0x1a; // After gRPC's five bytes, the request's field 1 becomes the response's field 3.
    const times = headers["mlupool-timed"] ? { "mlupool-times": Array(3).fill(process.hrtime.bigint()).join() } : {};
    stream.respond({ ":status": 200, "content-type": "application/grpc" }, { waitForTrailers: true, sendDate: false });
    stream.on("wantTrailers", () => stream.sendTrailers({ "grpc-status": 0, ...times }));
    stream.end(message);
  });
});
server.listen(0, "127.0.0.1", () => console.log(`listening on 127.0.0.1:${server.address().port}`));
