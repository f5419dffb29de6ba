// Two one-shot calls: NMS on numbers, and Sqrt on packed bytes, whose reply is above 4 MiB.
import { createClient } from "@connectrpc/connect";
import { createGrpcTransport } from "@connectrpc/connect-node";
import { MluOpService } from "./gen/mlupool/v1/mluop_service_pb.js";

if (process.argv.length !== 3) throw new Error("usage: node oneshot.js HOST:PORT");
const ops = createClient(MluOpService, createGrpcTransport({ baseUrl: `http://${process.argv[2]}` }));

function succeeded(response) {
  if (response.status) throw new Error(response.reason);
  return response;
}

const { output } = succeeded(
  await ops.nms({
    boxes: { dims: [3n, 4n], values: [0, 0, 10, 10, 1, 1, 10, 10, 20, 20, 30, 30] },
    confidence: { values: [0.8, 0.9, 0.7] },
  }),
);
console.log("kept", output.values);

const squares = new Float32Array(2_000_000).fill(9);
const { y } = succeeded(await ops.sqrt({ x: { data: new Uint8Array(squares.buffer) } }));
const roots = new Float32Array(Uint8Array.from(y.data).buffer); // A copy, which is aligned.
console.log(roots.length, "roots of", roots.at(-1));
